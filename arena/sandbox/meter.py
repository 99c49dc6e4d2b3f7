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
# Parts of `procfs.stat`. They are slices, so that a process that has gone gives an empty list.
_STATE = slice(0, 1)
_FLAGS = slice(6, 7)
_REAPED_TICKS = slice(13, 15)  # the user time and system time of the children that a process has reaped


def _newest_pid() -> int:
    """Return the id that was last given to a process or thread, which is the last field of /proc/loadavg."""
    return int(procfs.read("loadavg").rpartition(b" ")[2] or 0)


def thread_core_wait_ns() -> int:
    """Nanoseconds that this thread has spent waiting for a core."""
    fields = procfs.read("thread-self/schedstat").split()
    return int(fields[1]) if fields else 0


class Meter:
    """Measures the processes and threads of one group. `refresh` finds them; the other methods read those found.

    `changes` goes up when a process starts or exits.
    `doubts` goes up when a process may have both started and exited between two refreshes, unseen.
    """

    def __init__(self, group: int) -> None:
        self.changes = 0
        self.doubts = 0
        self.has_forked = False
        self._group = group
        self._cpu = {group: 0}  # the last reading of each process's processor time
        self._waited = {group: 0}  # the last reading of each thread's time spent waiting for a core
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
        new_ids = range(self._seen_up_to + 1, newest + 1)
        has_wrapped_round = newest < self._seen_up_to
        # All of /proc is also scanned at intervals, since an id is given out just before its process can be seen.
        if has_wrapped_round or len(new_ids) > _MOST_TO_PROBE or now > self._next_full_scan:
            self._next_full_scan = now + _FULL_SCAN_NS
            for process in filter(self._is_in_group, procfs.numbered("")):
                self._add(process, process)
                for thread in procfs.numbered(f"{process}/task"):
                    self._add(thread, process)
        else:
            for task in new_ids:
                if self._is_in_group(task):
                    process_id = re.search(rb"\nTgid:\s*(\d+)", procfs.read(f"{task}/status"))
                    if process_id:
                        self._add(task, int(process_id[1]))
        if self.has_forked and newest != self._seen_up_to:
            self.doubts += 1
        self._seen_up_to = newest

    def cpu(self) -> int:
        """Nanoseconds of processor time used so far. A process that has gone counts as far as it was last read."""
        for process, before in list(self._cpu.items()):
            try:
                # This is how Linux numbers a process's CPU clock, as in `clock_getcpuclockid`.
                now = time.clock_gettime_ns(~process << 3 | 2)
                self._cpu[process] = now
                self._cpu_total += max(0, now - before)
            except OSError:  # the process has gone
                del self._cpu[process]
                self.changes += 1
        return self._cpu_total

    def cpu_with_reaped(self) -> int:
        """Nanoseconds used by the live processes and the children that they have reaped, to within REAPED_ERROR_NS."""
        ticks = sum(int(field) for process in self._cpu for field in procfs.stat(process)[_REAPED_TICKS])
        return sum(self._cpu.values()) + ticks * _TICK_NS

    def waiting(self) -> tuple[int, bool]:
        """Nanoseconds spent waiting for a core since the last call, and whether some of the wait cannot be read.

        The kernel adds a wait to a thread's total only when the wait ends, and forgets the total with the thread.
        """
        waited = 0
        is_incomplete = False
        for thread, before in list(self._waited.items()):
            fields = procfs.read(f"{thread}/schedstat").split()
            state = procfs.stat(thread)[_STATE]
            if fields:
                self._waited[thread] = int(fields[1])
                waited += int(fields[1]) - before
            if not state:  # the thread has gone, and its last waits with it
                del self._waited[thread]
                is_incomplete = True
            elif state == [b"R"]:  # it is ready to run, so it may be waiting now
                is_incomplete = True
            elif state == [b"D"] and not is_incomplete:  # it is blocked in the kernel, as on a slow disk
                is_incomplete = not self._awaits_a_child()
        return waited, is_incomplete

    def tasks(self) -> int:
        """Return how many processes and threads the group has, after forgetting those that have gone."""
        gone = [thread for thread in self._waited if not self._is_in_group(thread)]
        for thread in gone:
            del self._waited[thread]
        return len(self._waited)

    def _awaits_a_child(self) -> bool:
        """Whether a child has yet to execute a program. Until then, its `vfork` parent seems to wait for the disk."""
        return any(int(flags) & _HAS_NOT_EXECUTED for process in self._cpu for flags in procfs.stat(process)[_FLAGS])

    def _is_in_group(self, task: int) -> bool:
        with contextlib.suppress(OSError):
            return os.getpgid(task) == self._group
        return False

    def _add(self, thread: int, process: int) -> None:
        self._waited.setdefault(thread, 0)
        if process not in self._cpu:
            self._cpu[process] = 0
            self.has_forked = True
            self.changes += 1
