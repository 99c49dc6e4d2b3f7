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
_SOCKET_KB = 256  # what its buffer can hold
_KCMP_VM = 1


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
    """Return the bytes held now, or one process's peak if that is more. Far below `limit`, it is an estimate.

    Raises PermissionError if a process's sockets are hidden.
    """
    statuses = {process: status for process in processes if (status := _status(process))}
    peak = max((status.peak for status in statuses.values()), default=0)
    held = sum(status.held for status in statuses.values())
    in_sockets_at_most = _SOCKET_KB * sum(status.most_descriptors for status in statuses.values())
    # Forked processes share pages. Counting each page once is slow, so it is done only when it matters.
    if (held + in_sockets_at_most) * 1024 > limit:
        if len(statuses) > 1:
            held = sum(
                _proportional_size(process) for process in statuses if not _uses_parents_memory(process, statuses)
            )
        if with_sockets:
            held += _SOCKET_KB * len({file.st_ino for file in _open_files(statuses) if stat.S_ISSOCK(file.st_mode)})
    return max(peak, held) * 1024


def _process_and_threads(process: int) -> Iterator[int]:
    """Yield the ids to look a process up by. Once its first thread has exited, only the others show it."""
    yield process
    yield from procfs.numbered(f"{process}/task")


def _status(process: int) -> _Status | None:
    found = (_STATUS.search(procfs.read(f"{task}/status")) for task in _process_and_threads(process))
    return next((_Status(*map(int, fields.groups())) for fields in found if fields), None)


def _proportional_size(process: int) -> int:
    if share := _PROPORTIONAL_SIZE.search(procfs.read(f"{process}/smaps_rollup")):
        return int(share[1])
    status = _status(process)  # read again, since it may have exited
    return status.held if status else 0


def _uses_parents_memory(process: int, statuses: dict[int, _Status]) -> bool:
    """Whether a process runs in its parent's memory, as a child of `vfork` does until it executes a program."""
    from arena.sandbox.launcher import linux  # here, since `holds_too_much` is for every system

    own = statuses[process]
    if own.parent not in statuses:
        return False
    try:
        return linux.call("kcmp", process, own.parent, _KCMP_VM, 0, 0) == 0
    except OSError:  # containers refuse that call
        return (own.peak, own.held) == (statuses[own.parent].peak, statuses[own.parent].held)


def _open_files(processes: Iterable[int]) -> Iterator[os.stat_result]:
    for process in processes:
        yield from next(filter(None, map(procfs.open_files, _process_and_threads(process))), [])


def holds_too_much(folders: Iterable[str], processes: Iterable[int], most_bytes: int, most_files: int) -> bool:
    """Whether the folders exceed either limit, counting deleted files that the processes keep open.

    Raises PermissionError if a process's files are hidden.
    """
    deleted = (file for file in _open_files(processes) if stat.S_ISREG(file.st_mode) and not file.st_nlink)
    sizes = {file.st_ino: file.st_size for file in deleted}
    unread = list(folders)
    while unread and len(sizes) <= most_files:
        try:
            with os.scandir(unread.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        status = entry.stat(follow_symlinks=False)
                        sizes[status.st_ino] = status.st_size if stat.S_ISREG(status.st_mode) else 0
                        if stat.S_ISDIR(status.st_mode):
                            unread.append(entry.path)
                    if len(sizes) > most_files:
                        break
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if error.errno in (errno.EMFILE, errno.ENFILE, errno.ENOMEM):  # no fault of the program's
                raise
            return True  # a folder that is too deep or unreadable could hold anything
    return len(sizes) > most_files or sum(sizes.values()) > most_bytes
