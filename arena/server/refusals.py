"""The error with which the server refuses a request, and the refusals that more than one place gives."""

from arena.errors import UsageError

FULL_DISK = "The server's disk is full, so this was not saved. Tell the organiser, and try again later."


def too_large(limit_mb: int) -> str:
    """The sentence that refuses an upload for its size."""
    return f"The upload is over the limit of {limit_mb:,} MB. Leave out build output, libraries and training data."


class RefusalError(UsageError):
    """A request cannot be granted. The message names the cause and the fix, and `status` is the HTTP status."""

    def __init__(self, message: str, status: int = 400, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}
