"""How much memory a program's processes hold together."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from arena.sandbox import procfs
from arena.sandbox.launcher import linux

# Each field must begin a line, since a process chooses the name on the first one.
_STATUS = re.compile(
    rb"\nPPid:\s*(\d+).*?\nFDSize:\s*(\d+).*?\nVmHWM:\s*(\d+).*?\nVmRSS:\s*(\d+).*?\nVmPTE:\s*(\d+)", re.DOTALL
)
_SHARE = re.compile(rb"\nPss:\s*(\d+)")
_SOCKET_KB = 256  # what its buffer can hold
_KCMP_VM = 1


class _Status(NamedTuple):
    """Sizes are in KB."""

    parent: int
    most_descriptors: int
    peak: int
    resident: int
    page_tables: int

    @property
    def held(self) -> int:
        return self.resident + self.page_tables


def held_by(processes: Sequence[int], limit: int) -> int:
    """Bytes: the sum now, or one process's peak if that is more. It is exact only when it is near `limit`, or over."""
    statuses = {process: status for process in processes if (status := _status(process))}
    peak = max((status.peak for status in statuses.values()), default=0)
    held = sum(status.held for status in statuses.values())
    in_sockets_at_most = _SOCKET_KB * sum(status.most_descriptors for status in statuses.values())
    # Forked processes share pages. Counting each page once is slow, so it is done only when it matters.
    if (held + in_sockets_at_most) * 1024 > limit:
        if len(statuses) > 1:
            held = sum(_share(process) for process in statuses if not _borrows_memory(process, statuses))
        held += _SOCKET_KB * len({socket for process in statuses for socket in _sockets(process)})
    return max(peak, held) * 1024


def _views(process: int) -> Iterator[int]:
    """A process whose first thread has exited shows itself only through the others."""
    yield process
    yield from procfs.numbered(f"{process}/task")


def _status(process: int) -> _Status | None:
    found = (_STATUS.search(procfs.read(f"{view}/status")) for view in _views(process))
    return next((_Status(*map(int, fields.groups())) for fields in found if fields), None)


def _share(process: int) -> int:
    if share := _SHARE.search(procfs.read(f"{process}/smaps_rollup")):
        return int(share[1])
    status = _status(process)  # anew, since it may have exited
    return status.held if status else 0


def _borrows_memory(process: int, statuses: dict[int, _Status]) -> bool:
    """A child of `vfork` or `posix_spawn` runs in its parent's memory until it executes a program."""
    own = statuses[process]
    if own.parent not in statuses:
        return False
    try:
        return linux.call("kcmp", process, own.parent, _KCMP_VM, 0, 0) == 0
    except OSError:  # containers refuse that call
        return (own.peak, own.held) == (statuses[own.parent].peak, statuses[own.parent].held)


def _sockets(process: int) -> Iterator[str]:
    for view in _views(process):
        if descriptors := procfs.numbered(f"{view}/fd"):
            for descriptor in descriptors:
                with contextlib.suppress(OSError):
                    if (target := os.readlink(f"/proc/{view}/fd/{descriptor}")).startswith("socket:"):
                        yield target
            return
