"""The fair clock: a bot is charged for the time that it runs or sleeps, never for the time that the host takes.

Time is taken in laps of a few milliseconds. A lap costs the processor time of all the bot's threads and processes,
plus what is left of the lap after every wait for a core, the bot's or the referee's.
"""

import time

from arena.sandbox.meter import REAPED_ERROR_NS, Meter, own_wait
from arena.sandbox.process import Process

MS = 1_000_000
QUICK_NS = MS  # a reply this quick is within every limit, so it needs no stopwatch

_LAP_NS = 10 * MS
_SHORT_LAP_NS = 2 * MS  # a process that exits takes its clocks with it, so a bot that forks is read more often
_SUSPENDED_NS = 50 * MS
_NEGLIGIBLE_NS = MS // 10
_TIMED_REPLIES = 8
_OUT_OF_TURN_NS = MS // 20  # allowed for each reply: every bot takes a little time to get back to its read


class Stopwatch:
    """Times one reply. `spent` is the charge so far, `computed` its processor time, `wall` the time elapsed.

    This one is for a program that cannot be measured. It charges all the time that passes while the machine is awake.
    """

    def __init__(self, process: Process, allowed: int) -> None:
        self.allowed = allowed
        self.spent = self.computed = self.wall = 0
        self._process = process
        self._lap_start = time.perf_counter_ns()

    def ms_to_lap(self) -> float:
        """Milliseconds until the next lap is due, which the referee may sleep. Zero or less when it is due."""
        return (self._lap_start + self._lap_length() - time.perf_counter_ns()) / MS

    def lap(self) -> None:
        """Bring the charge up to date."""
        now = time.perf_counter_ns()
        elapsed = min(now - self._lap_start, self._lap_length() + _SUSPENDED_NS)
        self.wall += elapsed
        self.spent += elapsed
        self._lap_start = now

    def was_computing(self) -> bool:
        """Whether the time went on work, and not on sleep."""
        return self._process.is_computing()

    def _lap_length(self) -> int:
        return min(_LAP_NS, max(MS, self.allowed - self.spent))


class FairStopwatch(Stopwatch):
    """A stopwatch that leaves out the time that the host takes."""

    def __init__(self, process: Process, meter: Meter, allowed: int) -> None:
        self._meter = meter
        meter.refresh()
        self._cpu = meter.cpu()
        self._changes = meter.changes
        self._doubts = meter.doubts
        self._with_reaped = meter.cpu_with_reaped() if meter.has_forked else None
        self._own = _own_time()
        super().__init__(process, allowed)

    def was_computing(self) -> bool:
        return self.computed > self.spent // 2

    def lap(self) -> None:
        meter = self._meter
        length = self._lap_length()
        now = time.perf_counter_ns()
        meter.refresh()
        cpu = meter.cpu()
        own = _own_time()
        wall = now - self._lap_start
        used = cpu - self._cpu
        if wall > length + _SUSPENDED_NS:
            wall = length
            idle = 0
        elif meter.changes != self._changes or (used and meter.doubts != self._doubts):  # it must run to fork
            idle = min(wall, length) - used - meter.waiting()[0]  # the rest may be the work of a process now gone
        else:
            idle = min(wall - (own - self._own), length + MS) - used
            if idle > _NEGLIGIBLE_NS:
                waited, still_waiting = meter.waiting()
                idle = 0 if still_waiting else idle - waited
        self.wall += wall
        self.computed += used
        self.spent += used + max(0, idle)
        if meter.has_forked:
            self._count_reaped()
        self._cpu = cpu
        self._own = own
        self._lap_start = now
        self._changes = meter.changes
        self._doubts = meter.doubts

    def _count_reaped(self) -> None:
        """Charge for children too short-lived to be measured, whose time shows roughly in their parents' totals."""
        total = self._meter.cpu_with_reaped()
        if self._with_reaped is None:
            self._with_reaped = total - self.computed
        self.computed = max(self.computed, total - self._with_reaped - REAPED_ERROR_NS)
        self.spent = max(self.spent, self.computed)

    def _lap_length(self) -> int:
        return min(_SHORT_LAP_NS if self._meter.has_forked else _LAP_NS, max(MS, self.allowed - self.spent))


def stopwatch(process: Process, allowed: int) -> Stopwatch:
    """Start the fairest stopwatch that there is for a process."""
    return FairStopwatch(process, process.meter, allowed) if process.meter else Stopwatch(process, allowed)


def _own_time() -> int:
    """Time that the referee ran or waited to run. It shares the bot's core, and may be what the bot waits for."""
    return time.thread_time_ns() + own_wait()


class TimingPolicy:
    """Decides whether a bot's next replies need the stopwatch. `cpu`, `charged` and `replies` are running totals.

    A game's bots share one core, and most reply in microseconds. One that is slower, or computes out of turn, is timed
    for its next `replies_to_time` replies: the others are paused while it thinks, and it is paused once it replies.
    """

    def __init__(self, cpu: int, charged: int, replies: int) -> None:
        self.replies_to_time = _TIMED_REPLIES
        self._next_penalty = 8 * _TIMED_REPLIES
        self._cpu = cpu
        self._charged = charged
        self._replies = replies

    def uncharged_cpu(self, cpu: int, charged: int) -> int:
        """The bot's processor time since the last reading, less the time charged for its turns."""
        return max(0, cpu - self._cpu - (charged - self._charged))

    def after_inspection(self, cpu: int, charged: int, replies: int) -> None:
        """Time the bot if it computed out of turn, and twice as long for each repeat, so that it gains little."""
        if self.uncharged_cpu(cpu, charged) > MS + (replies - self._replies) * _OUT_OF_TURN_NS:
            self.replies_to_time = self._next_penalty
            self._next_penalty = 2 * self._next_penalty
        self._cpu = cpu
        self._charged = charged
        self._replies = replies

    def after_timed_reply(self, spent: int, cpu: int, charged: int, replies: int) -> None:
        """Count down the replies to time, or start the count again if this reply was slow."""
        self.replies_to_time = max(self.replies_to_time - 1, _TIMED_REPLIES if spent > QUICK_NS // 2 else 0)
        self._cpu = cpu
        self._charged = charged
        self._replies = replies
