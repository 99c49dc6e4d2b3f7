"""The system, on Linux and macOS."""

import fcntl
import os
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import IO, Any

APART: dict[str, Any] = {"process_group": 0}
PLAIN_READ = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
START_METHOD = "fork" if sys.platform == "linux" else "spawn"  # forking saves every import, but is unsafe on macOS

_PARENT_CHECK_SECONDS = 0.25

starting_workers = nullcontext


class ProcessTree:
    """A program with all that it starts. They end with `kill`, or with this process, however that ends."""

    def __init__(self, command: Sequence[str], folder: str, environment: Mapping[str, str], stderr: IO[bytes]) -> None:
        self.root = subprocess.Popen(
            command, 0, None, subprocess.PIPE, subprocess.PIPE, stderr, cwd=folder, env=environment, **APART
        )
        script = f"read line; kill -s KILL -- -{self.root.pid} 2>/dev/null"
        self._watcher = subprocess.Popen(["/bin/sh", "-c", script], stdin=subprocess.PIPE, **APART)

    def kill(self) -> None:
        """End the program and all that it has started."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.root.pid, signal.SIGKILL)
        self._watcher.kill()
        self._watcher.communicate()
        self.root.wait()


def as_typed(command: Sequence[str], input_file: str = "") -> str:
    """A bot's command as its author would type it, reading from a file if one is named."""
    return shlex.join(command) + (f" < {input_file}" if input_file else "")


def await_exit_of(parent: int) -> None:
    """Wait until this process's parent has ended."""
    while os.getppid() == parent:
        time.sleep(_PARENT_CHECK_SECONDS)


def find_program(name: str, path: str) -> str | None:
    """The file that a bare name in a bot's command stands for."""
    return shutil.which(name, path=path)


@contextmanager
def locked_folder(folder: Path, is_shared: bool = False, waits: bool = True) -> Iterator[None]:
    """Hold a lock on a folder. Raises OSError if the lock cannot be taken."""
    descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    try:
        fcntl.flock(descriptor, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | (0 if waits else fcntl.LOCK_NB))
        yield
    finally:
        os.close(descriptor)


def lower_priority(niceness: int) -> None:
    """Let other work go before this process and its children."""
    os.nice(niceness)


def sync(path: Path) -> None:
    """Wait until a file, or the list of a folder's names, is on the disk."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


def try_lock(file: IO[bytes], is_shared: bool = False) -> bool:
    """Lock a file until it is closed, here and in any fork. Returns False if it is locked already."""
    try:
        fcntl.flock(file, (fcntl.LOCK_SH if is_shared else fcntl.LOCK_EX) | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def try_lock_byte(file: IO[bytes], place: int) -> bool:
    """Lock one byte of a file for this process alone, and not for its forks. Returns False if it is locked already."""
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB, 1, place)
    except (BlockingIOError, PermissionError):
        return False
    return True


def unlock_byte(file: IO[bytes], place: int) -> None:
    """Undo `try_lock_byte`."""
    fcntl.lockf(file, fcntl.LOCK_UN, 1, place)


def wait_for_pipes(pipes: Sequence[Any], seconds: float) -> list[Any]:
    """Return the multiprocessing pipes that can be read, after waiting up to `seconds` for one."""
    from multiprocessing.connection import wait  # here, so that commands with no workers start sooner

    return wait(pipes, seconds)
