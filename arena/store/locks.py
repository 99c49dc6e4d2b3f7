"""The locks in a results folder. None of them stops a command from writing, and each ends with its process."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from arena.errors import ArenaError, HostError
from arena.system import try_lock, try_lock_byte, unlock_byte

_SCHEDULER_FILE = "lock"
_SERVER_FILE = "server.lock"
_CHECKS_FILE = "checks.lock"
_SERVER_TRIES = 20
_SERVER_PAUSE_SECONDS = 0.05

# Folders that this process schedules. The system's lock cannot tell two holders in one process apart.
# Each folder has a token of its holder's, so that one `setdefault` both tests and claims it, even among threads.
_scheduled_here: dict[Path, object] = {}


class BusyError(ArenaError):
    """Another process is the scheduler."""


def make_folder(results: Path) -> None:
    """Make a results folder, unless it is there. Only its owner may read it, since it holds the seeds."""
    with _explaining_write_errors(results):
        results.mkdir(mode=0o700, parents=True, exist_ok=True)


@contextmanager
def scheduler_lock(results: Path) -> Iterator[None]:
    """Hold the lock of the one process that chooses fields and plays games. Raises BusyError."""
    busy = BusyError(
        f"Another arena command is playing the games in {results}. Wait for it to end, or pass --results DIR. "
        "Every command that plays no games works meanwhile."
    )
    # This comes first, since closing the lock file anywhere in a process releases that process's lock.
    token = object()
    holder = _scheduled_here.setdefault(results.resolve(), token)
    if holder is not token:
        raise busy
    with ExitStack() as stack:
        stack.callback(_scheduled_here.pop, results.resolve())
        file = stack.enter_context(_open_lock_file(results, _SCHEDULER_FILE))
        if not try_lock_byte(file, 0):
            raise busy
        yield


@contextmanager
def server_lock(results: Path) -> Iterator[None]:
    """Hold the lock of a results folder's one server. Raises ArenaError if another server holds it."""
    with _open_lock_file(results, _SERVER_FILE) as file:
        for _ in range(_SERVER_TRIES):  # `is_served` holds the lock for a moment
            if try_lock(file):
                break
            time.sleep(_SERVER_PAUSE_SECONDS)
        else:
            raise ArenaError(f"Another `arena serve` is using {results}. Stop it first.")
        yield


def is_served(results: Path) -> bool:
    """Whether a server is running on a results folder."""
    if not (results / _SERVER_FILE).exists():
        return False
    with open(results / _SERVER_FILE, "rb") as file:
        return not try_lock(file, is_shared=True)


class Claims:
    """The hand-ins that this process is checking. A hand-in whose checker has died is free for another checker."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def take(self, hand_in_id: int) -> bool:
        """Claim a hand-in, and return whether it was free."""
        return try_lock_byte(self._file, hand_in_id)

    def release(self, hand_in_id: int) -> None:
        """Give a claim up."""
        unlock_byte(self._file, hand_in_id)


@contextmanager
def open_claims(results: Path) -> Iterator[Claims]:
    """Open this process's claims, which end with the block. A process may have them open only once at a time."""
    with _open_lock_file(results, _CHECKS_FILE) as file:
        yield Claims(file)


def _open_lock_file(results: Path, name: str) -> IO[bytes]:
    make_folder(results)
    with _explaining_write_errors(results / name):
        return open(results / name, "ab")


@contextmanager
def _explaining_write_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HostError(f"Cannot write to {path}: {error.strerror}. Check its permissions and --results.") from None
