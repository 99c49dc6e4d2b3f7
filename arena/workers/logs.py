"""The log file that the parent and its workers share."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from multiprocessing_logging import MultiProcessingHandler

LOG_NAME = "arena.log"

_LOGGER = logging.getLogger("arena")
_LOGGER.addHandler(logging.NullHandler())


class LogFile(logging.FileHandler):
    """A log file that ignores write errors, so that a full disk neither stops the games nor fills the screen."""

    def __init__(self, folder: Path, name: str = LOG_NAME) -> None:
        super().__init__(folder / name, encoding="utf-8", errors="backslashreplace", delay=True)
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s [%(process)d] %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)

    def handleError(self, record: logging.LogRecord) -> None:
        pass

    def close(self) -> None:
        with suppress(OSError):
            super().close()


@contextmanager
def logging_to(folder: Path) -> Iterator[None]:
    """Send this process's log to the folder's log file."""
    handler = LogFile(folder)
    _LOGGER.setLevel(logging.INFO)
    _LOGGER.addHandler(handler)
    try:
        yield
    finally:
        _LOGGER.removeHandler(handler)
        handler.close()


class WorkerLog:
    """Carries one worker's log to the parent. Make it before the fork.

    Each worker has its own: one killed while it held the lock of a shared queue would hang all the others.
    """

    def __init__(self, folder: Path) -> None:
        self._handler = MultiProcessingHandler("worker-log", LogFile(folder))

    def in_worker(self) -> None:
        """Call in the worker after the fork, to send its log to the parent."""
        _LOGGER.setLevel(logging.INFO)
        _LOGGER.handlers = [self._handler]

    def in_parent(self) -> None:
        """Call in the parent after the fork, so that the queue ends when the worker does, even within a record."""
        self._handler.queue._writer.close()

    def close(self) -> None:
        """Write the last records and close the log. Call once the worker has exited."""
        self._handler._receive_thread.join(1)  # first, since close() would have it call qsize(), which macOS lacks
        self._handler.close()
