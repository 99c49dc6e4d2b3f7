"""Measuring how much memory and disk a program's processes use together."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from arena.sandbox import procfs

# Each field must begin a line, since a process chooses the name on the first one.
_STATUS = re.compile(
    rb"\nPPid:\s*(\d+).*?\nFDSize:\s*(\d+).*?\nVmHWM:\s*(\d+).*?\nVmRSS:\s*(\d+).*?\nVmPTE:\s*(\d+)", re.DOTALL
)
_PROPORTIONAL_SIZE = re.compile(rb"\nPss:\s*(\d+)")
_SOCKET_KB = 256  # what a socket's buffer can hold
_KCMP_VM = 1  # asks `kcmp` whether two processes have the same address space


class _Status(NamedTuple):
    """The fields of /proc/PID/status that concern memory. Sizes are in KB."""

    parent: int
    most_descriptors: int
    peak: int
    resident: int
    page_tables: int

    @property
    def held(self) -> int:
        return self.resident + self.page_tables


def memory_used(processes: Sequence[int], limit: int, with_sockets: bool = True) -> int:
    """Return the bytes that the processes hold now, or one process's peak if that is more.

    The result is an estimate if it is well below `limit`. Raises PermissionError if a process's sockets are hidden.
    """
    statuses = {process: status for process in processes if (status := _status(process))}
    peak = max((status.peak for status in statuses.values()), default=0)
    held = sum(status.held for status in statuses.values())
    in_sockets_at_most = _SOCKET_KB * sum(status.most_descriptors for status in statuses.values())
    # Forked processes share pages. Counting each page once is slow, so it is done only when it matters.
    if (held + in_sockets_at_most) * 1024 > limit:
        if len(statuses) > 1:
            with_own_memory = (process for process in statuses if not _uses_parents_memory(process, statuses))
            held = sum(_proportional_size(process) for process in with_own_memory)
        if with_sockets:
            sockets = {file.st_ino for file in _open_files(statuses) if stat.S_ISSOCK(file.st_mode)}
            held += _SOCKET_KB * len(sockets)
    return max(peak, held) * 1024


def _process_and_threads(process: int) -> Iterator[int]:
    """Yield the ids to look a process up by. Once its first thread has exited, only the others show it."""
    yield process
    yield from procfs.numbered(f"{process}/task")


def _status(process: int) -> _Status | None:
    """Read a process's memory from /proc, or return None if the process has exited."""
    for task in _process_and_threads(process):
        if fields := _STATUS.search(procfs.read(f"{task}/status")):
            return _Status(*map(int, fields.groups()))
    return None


def _proportional_size(process: int) -> int:
    """Return the KB that a process holds, with each shared page divided among the processes that share it."""
    if share := _PROPORTIONAL_SIZE.search(procfs.read(f"{process}/smaps_rollup")):
        return int(share[1])
    status = _status(process)  # read again, since it may have exited
    return status.held if status else 0


def _uses_parents_memory(process: int, statuses: dict[int, _Status]) -> bool:
    """Whether a process runs in its parent's memory, as a child of `vfork` does until it executes a program."""
    from arena.sandbox.launcher import linux  # here, since `exceeds_disk_quota` is for every system

    status = statuses[process]
    if status.parent not in statuses:
        return False
    try:
        return linux.call("kcmp", process, status.parent, _KCMP_VM, 0, 0) == 0
    except OSError:  # containers refuse that call, so equal sizes are taken as the sign
        parent = statuses[status.parent]
        return status.peak == parent.peak and status.held == parent.held


def _open_files(processes: Iterable[int]) -> Iterator[os.stat_result]:
    """Yield the status of each file that the processes have open."""
    for process in processes:
        for task in _process_and_threads(process):
            if files := procfs.open_files(task):
                yield from files
                break  # all of a process's threads have the same files


def exceeds_disk_quota(folders: Iterable[str], processes: Iterable[int], most_bytes: int, most_files: int) -> bool:
    """Whether the folders exceed either limit, counting deleted files that the processes keep open.

    Raises PermissionError if a process's files are hidden.
    """
    deleted = (file for file in _open_files(processes) if stat.S_ISREG(file.st_mode) and file.st_nlink == 0)
    sizes = {file.st_ino: file.st_size for file in deleted}  # by inode, so that hard links count once
    pending = list(folders)
    while pending and len(sizes) <= most_files:
        try:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        status = entry.stat(follow_symlinks=False)
                        sizes[status.st_ino] = status.st_size if stat.S_ISREG(status.st_mode) else 0
                        if stat.S_ISDIR(status.st_mode):
                            pending.append(entry.path)
                    if len(sizes) > most_files:
                        break
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):  # no fault of the program's
                raise
            return True  # a folder that is too deep or unreadable could hold anything
    return len(sizes) > most_files or sum(sizes.values()) > most_bytes
