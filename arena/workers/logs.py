"""The log file that the parent and its workers share."""

import logging
import os
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from logging.handlers import WatchedFileHandler
from pathlib import Path

from multiprocessing_logging import MultiProcessingHandler

LOG_NAME = "arena.log"
MOST_LOG_BYTES = 10 << 20

_DRAIN_SECONDS = 1
_POLL_SECONDS = 0.005

_LOGGER = logging.getLogger("arena")
_LOGGER.addHandler(logging.NullHandler())


class LogFile(WatchedFileHandler):
    """A log file that several processes may write. When it is full, `.1` is added to its name and a new one begins.

    It ignores write errors, so that a full disk neither stops the games nor fills the screen.
    """

    def __init__(self, folder: Path, name: str = LOG_NAME) -> None:
        super().__init__(folder / name, encoding="utf-8", errors="backslashreplace", delay=True)
        self.setFormatter(logging.Formatter("%(asctime)s %(levelname)s [%(process)d] %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            super().emit(record)
            if os.path.getsize(self.baseFilename) > MOST_LOG_BYTES:
                os.replace(self.baseFilename, f"{self.baseFilename}.1")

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
    """A queue that carries one worker's log to the parent. It must be made before the fork.

    Each worker has its own: one killed while it held the lock of a shared queue would hang all the others.
    """

    def __init__(self, folder: Path) -> None:
        self._handler = MultiProcessingHandler("worker-log", LogFile(folder))

    def attach_in_worker(self) -> None:
        """Call in the worker after the fork, to send its log to the parent."""
        _LOGGER.setLevel(logging.INFO)
        _LOGGER.handlers = [self._handler]

    def close(self) -> None:
        """Let the last records through, and close the log. Call once the worker has exited."""
        queue = self._handler.queue
        deadline = time.monotonic() + _DRAIN_SECONDS
        while not queue.empty() and time.monotonic() < deadline:
            time.sleep(_POLL_SECONDS)
        # The handler closes once the size is 0. A killed worker leaves the true size too high, and macOS has none.
        queue.qsize = lambda: 0 if queue.empty() else 1
        # Closing takes up to 0.2 seconds, or 5 if the worker was killed within a record, so nobody waits for it.
        threading.Thread(target=self._handler.close, daemon=True).start()
