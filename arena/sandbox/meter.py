"""Measuring a process group through /proc. Where there is no /proc, every reading is zero."""

import contextlib
import os
import re
import time

from arena.sandbox import procfs
from arena.system import IS_LINUX

_FULL_SCAN_NS = 500_000_000
_MOST_TO_PROBE = 512
_TICK_NS = 1_000_000_000 // os.sysconf("SC_CLK_TCK") if IS_LINUX else 0
REAPED_ERROR_NS = 2 * _TICK_NS  # user and system time are each rounded to a tick
_HAS_NOT_EXECUTED = 0x40  # in the flags of a forked process


def _newest_pid() -> int:
    return int(procfs.read("loadavg").rpartition(b" ")[2] or 0)


def own_wait() -> int:
    """Nanoseconds that this thread has spent waiting for a core."""
    fields = procfs.read("thread-self/schedstat").split()
    return int(fields[1]) if fields else 0


class Meter:
    """The processes and threads of one group. `refresh` finds them; the other methods read those found.

    `changes` goes up when a process starts or exits, and `doubts` when one may have done both between two refreshes.
    """

    def __init__(self, group: int) -> None:
        self.changes = self.doubts = 0
        self.has_forked = False
        self._group = group
        self._cpu = {group: 0}  # by process
        self._waited = {group: 0}  # by thread
        self._cpu_total = 0
        self._seen_up_to = group
        self._next_full_scan = time.monotonic_ns() + _FULL_SCAN_NS

    @property
    def processes(self) -> list[int]:
        """The ids of the processes found."""
        return list(self._cpu)

    def refresh(self) -> None:
        """Look for new processes and threads. Only ids given out since the last look can be new, so this is quick."""
        newest = _newest_pid()
        now = time.monotonic_ns()
        new = range(self._seen_up_to + 1, newest + 1)
        if newest < self._seen_up_to or len(new) > _MOST_TO_PROBE or now > self._next_full_scan:
            # The ids wrapped round, or one was given out just before its process could be seen.
            self._next_full_scan = now + _FULL_SCAN_NS
            for process in filter(self._is_ours, procfs.numbered("")):
                self._add(process, process)
                for thread in procfs.numbered(f"{process}/task"):
                    self._add(thread, process)
        else:
            for task in new:
                if self._is_ours(task) and (found := re.search(rb"\nTgid:\s*(\d+)", procfs.read(f"{task}/status"))):
                    self._add(task, int(found[1]))
        self.doubts += self.has_forked and newest != self._seen_up_to
        self._seen_up_to = newest

    def cpu(self) -> int:
        """Nanoseconds of processor time used so far. A process that has gone counts as far as it was last read."""
        for process, before in list(self._cpu.items()):
            try:
                self._cpu[process] = now = time.clock_gettime_ns(~process << 3 | 2)  # that process's CPU clock
                self._cpu_total += max(0, now - before)
            except OSError:
                del self._cpu[process]
                self.changes += 1
        return self._cpu_total

    def cpu_with_reaped(self) -> int:
        """Nanoseconds used by the live processes and the children that they have reaped, to within REAPED_ERROR_NS."""
        ticks = sum(int(field) for process in self._cpu for field in procfs.stat(process)[13:15])
        return sum(self._cpu.values()) + ticks * _TICK_NS

    def waiting(self) -> tuple[int, bool]:
        """Nanoseconds spent waiting for a core since the last call, and whether some of the wait cannot be read.

        The kernel adds a wait to a thread's total only when the wait ends, and forgets the total with the thread.
        """
        waited = 0
        unread = False
        for thread, before in list(self._waited.items()):
            fields = procfs.read(f"{thread}/schedstat").split()
            state = procfs.stat(thread)[:1]
            if fields:
                self._waited[thread] = int(fields[1])
                waited += int(fields[1]) - before
            if not state:
                del self._waited[thread]
            unread = unread or state in ([], [b"R"]) or (state == [b"D"] and not self._awaits_a_child())
        return waited, unread

    def tasks(self) -> int:
        """How many processes and threads there are."""
        for thread in [thread for thread in self._waited if not self._is_ours(thread)]:
            del self._waited[thread]
        return len(self._waited)

    def _awaits_a_child(self) -> bool:
        """Whether a child has yet to execute a program. Until then, its `vfork` parent seems to wait for the disk."""
        return any(int(flags) & _HAS_NOT_EXECUTED for process in self._cpu for flags in procfs.stat(process)[6:7])

    def _is_ours(self, task: int) -> bool:
        with contextlib.suppress(OSError):
            return os.getpgid(task) == self._group
        return False

    def _add(self, thread: int, process: int) -> None:
        self._waited.setdefault(thread, 0)
        if process not in self._cpu:
            self._cpu[process] = 0
            self.has_forked = True
            self.changes += 1
