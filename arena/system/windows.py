"""The system, on Windows. `posix` says what each name does."""

import sys

assert sys.platform == "win32"  # so that mypy reads on only there

import msvcrt
import os
import shutil
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import psutil
import win32api
import win32con
import win32job

APART: dict[str, Any] = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
PLAIN_READ = os.O_RDONLY | os.O_BINARY
START_METHOD = "spawn"

_FILE_TOOLS = {"mv": "move", "cp": "copy"}  # which recipes use, and the same in shutil
_OTHER_NAMES = {"cc": ("gcc", "clang"), "c++": ("g++", "clang++")}


class ProcessTree:
    """A job object, which ends its processes when its last handle is closed."""

    def __init__(self, command: Sequence[str], folder: str, environment: Mapping[str, str], stderr: IO[bytes]) -> None:
        self._job = win32job.CreateJobObject(None, "")
        limits = win32job.QueryInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation)
        limits["BasicLimitInformation"]["LimitFlags"] = (
            win32job.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | win32job.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
        )
        win32job.SetInformationJobObject(self._job, win32job.JobObjectExtendedLimitInformation, limits)
        words = _for_windows(command)
        self.root = subprocess.Popen(
            words,
            bufsize=0,
            executable=_program(words[0], folder, environment["PATH"]),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            cwd=folder,
            env={**os.environ, **environment, "TEMP": environment["TMPDIR"], "TMP": environment["TMPDIR"]},
            creationflags=APART["creationflags"] | win32con.CREATE_SUSPENDED,  # so that no child starts outside the job
        )
        try:
            rights = win32con.PROCESS_SET_QUOTA | win32con.PROCESS_TERMINATE
            win32job.AssignProcessToJobObject(self._job, win32api.OpenProcess(rights, False, self.root.pid))
            psutil.Process(self.root.pid).resume()
        except BaseException:
            self.root.kill()
            raise

    def kill(self) -> None:
        win32job.TerminateJobObject(self._job, 1)
        self._job.Close()
        self.root.wait()


def _for_windows(command: Sequence[str]) -> list[str]:
    """Adapt a command that was written for Linux: its tools for files, and Java's class path."""
    program, *arguments = command
    if program in _FILE_TOOLS:
        return [
            sys.executable,
            "-I",
            "-c",
            f"import shutil, sys; shutil.{_FILE_TOOLS[program]}(*sys.argv[1:])",
            *arguments,
        ]
    if program in ("java", "javac") and "-cp" in arguments[:-1]:
        place = arguments.index("-cp") + 1
        arguments[place] = arguments[place].replace(":", ";")
    return [program, *arguments]


def _program(name: str, folder: str, path: str) -> str:
    """Find a program from the bot's folder or on the bot's PATH. Popen would use this process's own."""
    if os.path.dirname(name):
        file = os.path.normpath(os.path.join(folder, name))
        return f"{file}.exe" if os.path.isfile(f"{file}.exe") else file
    return find_program(name, path) or name


def find_program(name: str, path: str) -> str | None:
    if name in _FILE_TOOLS:
        return sys.executable
    return next(filter(None, (shutil.which(each, path=path) for each in (name, *_OTHER_NAMES.get(name, ())))), None)


def as_typed(command: Sequence[str], input_file: str = "") -> str:
    words = ["python", *command[1:]] if command[0] == "python3" else _for_windows(command)
    return (f"Get-Content {input_file} | " if input_file else "") + subprocess.list2cmdline(words)


def await_exit_of(parent: int) -> None:
    with suppress(psutil.NoSuchProcess):
        psutil.Process(parent).wait()


@contextmanager
def locked_folder(folder: Path, is_shared: bool = False, waits: bool = True) -> Iterator[None]:
    """Windows cannot lock a folder. A caller that would wait goes ahead, and any other is told that it is locked."""
    if not waits:
        raise BlockingIOError
    yield


def lower_priority(niceness: int) -> None:
    psutil.Process().nice(psutil.BELOW_NORMAL_PRIORITY_CLASS)


@contextmanager
def starting_workers() -> Iterator[None]:
    """Make the workers that start in this block inherit ignoring Ctrl-C, so that it cannot interrupt their start."""
    win32api.SetConsoleCtrlHandler(None, True)
    try:
        yield
    finally:
        win32api.SetConsoleCtrlHandler(None, False)


def sync(path: Path) -> None:
    if not path.is_dir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())


def try_lock(file: IO[bytes], is_shared: bool = False) -> bool:
    return try_lock_byte(file, 0)


def try_lock_byte(file: IO[bytes], place: int) -> bool:
    try:
        _lock_byte(file, place, msvcrt.LK_NBLCK)
    except PermissionError:
        return False
    return True


def unlock_byte(file: IO[bytes], place: int) -> None:
    _lock_byte(file, place, msvcrt.LK_UNLCK)


def _lock_byte(file: IO[bytes], place: int, mode: int) -> None:
    os.lseek(file.fileno(), place, os.SEEK_SET)
    msvcrt.locking(file.fileno(), mode, 1)


def wait_for_pipes(pipes: Sequence[Any], seconds: float) -> list[Any]:
    from multiprocessing.connection import wait

    try:
        return wait(pipes, seconds)
    except InterruptedError:
        time.sleep(0.001)  # Ctrl-C sets an event that fails every later wait, until a sleep clears it
        return []
