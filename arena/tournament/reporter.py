"""`Reporter`, through which a run speaks to a terminal or to a server."""

from typing import Protocol


class Reporter(Protocol):
    """Where a run sends its messages and its progress."""

    def say(self, sentence: str) -> None: ...
    def warn(self, sentence: str) -> None: ...
    def progress(self, played: int, total: int) -> None: ...
