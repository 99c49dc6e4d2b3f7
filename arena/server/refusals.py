"""The error with which the server refuses a request."""

from arena.errors import UsageError


class RefusalError(UsageError):
    """A request cannot be granted. The message names the cause and the fix, and `status` is the HTTP status."""

    def __init__(self, message: str, status: int = 400, headers: dict[str, str] | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.headers = headers or {}
