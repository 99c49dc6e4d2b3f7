"""The lock on the submissions folder."""

import fcntl
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def locked(submissions: Path | None, writing: bool = False) -> Iterator[None]:
    """Keep a reader from seeing a bot's new files without their receipt, or the moment when it has no files."""
    with ExitStack() as stack:
        if submissions and writing:
            submissions.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # a network file system may not lock a folder, and a reader may find none
            if submissions:
                stack.callback(os.close, folder := os.open(submissions, os.O_RDONLY))
                fcntl.flock(folder, fcntl.LOCK_EX if writing else fcntl.LOCK_SH)
        yield
