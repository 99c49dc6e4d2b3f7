"""The fair clock: a bot is charged for the time that it runs or sleeps, never for the time that the host takes.

Time is taken in laps of a few milliseconds. A lap costs the processor time of all the bot's threads and processes,
plus what is left of the lap after every wait for a core, the bot's or the referee's.
"""

import time

from arena.sandbox.meter import REAPED_ERROR_NS, Meter, thread_core_wait_ns
from arena.sandbox.process import Process

MS = 1_000_000  # nanoseconds, which are the unit of every time here unless its name says otherwise
QUICK_NS = MS  # a reply this quick is within every limit, so it needs no stopwatch

_LAP_NS = 10 * MS
_SHORT_LAP_NS = 2 * MS  # a process that exits takes its clocks with it, so a bot that forks is read more often
_SUSPENDED_NS = 50 * MS  # a lap that overruns by more than this means that the machine was suspended
_NEGLIGIBLE_NS = MS // 10
_TIMED_REPLIES = 8  # how many replies are timed after a start, or after a slow reply
_OUT_OF_TURN_NS = MS // 20  # allowed for each reply: every bot takes a little time to get back to its read


class Stopwatch:
    """Times one reply. `spent` is the charge so far, `computed` the bot's processor time, and `wall` the time elapsed.

    This base class is for a program that cannot be measured. It charges all the time for which the machine is awake.
    """

    def __init__(self, process: Process, allowed: int) -> None:
        self.allowed = allowed
        self.spent = 0
        self.computed = 0
        self.wall = 0
        self._process = process
        self._lap_start = time.perf_counter_ns()

    def ms_to_lap(self) -> float:
        """Milliseconds until the next lap is due, which the referee may sleep. Zero or less when it is due."""
        lap_end = self._lap_start + self._lap_length()
        return (lap_end - time.perf_counter_ns()) / MS

    def lap(self) -> None:
        """Bring the charge up to date."""
        now = time.perf_counter_ns()
        elapsed = min(now - self._lap_start, self._lap_length() + _SUSPENDED_NS)
        self.wall += elapsed
        self.spent += elapsed
        self._lap_start = now

    def was_computing(self) -> bool:
        """Whether the bot spent the time computing, and not sleeping."""
        return self._process.is_computing()

    def _lap_length(self) -> int:
        """The usual length of a lap, or what is left of the time allowed if that is less, but at least 1 ms."""
        time_left = self.allowed - self.spent
        return min(_LAP_NS, max(MS, time_left))


class FairStopwatch(Stopwatch):
    """A stopwatch that leaves out the time that the host takes."""

    def __init__(self, process: Process, meter: Meter, allowed: int) -> None:
        self._meter = meter
        meter.refresh()
        # The readings at the start of the current lap.
        self._cpu = meter.cpu()
        self._changes = meter.changes
        self._doubts = meter.doubts
        # `cpu_with_reaped` as it was when the reply began. It is not read until the bot has forked.
        self._reaped_baseline = meter.cpu_with_reaped() if meter.has_forked else None
        self._referee_ns = _referee_time()
        super().__init__(process, allowed)

    def was_computing(self) -> bool:
        return self.computed > self.spent // 2

    def lap(self) -> None:
        """Charge the bot's processor time in this lap, plus the time for which it was idle by its own choice."""
        meter = self._meter
        length = self._lap_length()
        now = time.perf_counter_ns()
        meter.refresh()
        cpu = meter.cpu()
        referee_ns = _referee_time()
        wall = now - self._lap_start
        used = cpu - self._cpu
        # A process may also have started and exited unseen, but only if the bot has run, since it must run to fork.
        processes_changed = meter.changes != self._changes or (used and meter.doubts != self._doubts)
        if wall > length + _SUSPENDED_NS:
            wall = length
            idle = 0
        elif processes_changed:
            # Only a measured wait is excused: the rest of the lap may be the work of a process that has now gone.
            waited, _ = meter.waiting()
            idle = min(wall, length) - used - waited
        else:
            referee_used = referee_ns - self._referee_ns
            idle = min(wall - referee_used, length + MS) - used
            if idle > _NEGLIGIBLE_NS:
                waited, still_waiting = meter.waiting()
                idle = 0 if still_waiting else idle - waited
        self.wall += wall
        self.computed += used
        self.spent += used + max(0, idle)
        if meter.has_forked:
            self._count_reaped()
        self._cpu = cpu
        self._referee_ns = referee_ns
        self._lap_start = now
        self._changes = meter.changes
        self._doubts = meter.doubts

    def _count_reaped(self) -> None:
        """Charge for children too short-lived to be measured, whose time shows roughly in their parents' totals."""
        total = self._meter.cpu_with_reaped()
        if self._reaped_baseline is None:
            self._reaped_baseline = total - self.computed
        self.computed = max(self.computed, total - self._reaped_baseline - REAPED_ERROR_NS)
        self.spent = max(self.spent, self.computed)

    def _lap_length(self) -> int:
        usual_length = _SHORT_LAP_NS if self._meter.has_forked else _LAP_NS
        time_left = self.allowed - self.spent
        return min(usual_length, max(MS, time_left))


def start_stopwatch(process: Process, allowed: int) -> Stopwatch:
    """Start the fairest stopwatch that there is for a process."""
    return FairStopwatch(process, process.meter, allowed) if process.meter else Stopwatch(process, allowed)


def _referee_time() -> int:
    """How long the referee has run or waited to run. It shares the bot's core, so the bot may be waiting for it."""
    return time.thread_time_ns() + thread_core_wait_ns()


class TimingPolicy:
    """Decides whether a bot's next replies need the stopwatch.

    A game's bots share one core, and most reply in microseconds. A bot that is slower, or computes out of turn, is
    timed for its next `replies_to_time` replies. The others are paused while it thinks, and it is paused once it
    replies.

    `cpu`, `charged` and `replies` are the bot's running totals of processor time, of time charged, and of replies.
    """

    def __init__(self, cpu: int, charged: int, replies: int) -> None:
        self.replies_to_time = _TIMED_REPLIES
        self._next_penalty = 8 * _TIMED_REPLIES
        self._cpu = cpu
        self._charged = charged
        self._replies = replies

    def uncharged_cpu(self, cpu: int, charged: int) -> int:
        """The bot's processor time since the last reading, less the time charged for its turns."""
        new_cpu = cpu - self._cpu
        newly_charged = charged - self._charged
        return max(0, new_cpu - newly_charged)

    def after_inspection(self, cpu: int, charged: int, replies: int) -> None:
        """Time the bot if it computed out of turn, and twice as long for each repeat, so that it gains little."""
        new_replies = replies - self._replies
        tolerated = MS + new_replies * _OUT_OF_TURN_NS
        if self.uncharged_cpu(cpu, charged) > tolerated:
            self.replies_to_time = self._next_penalty
            self._next_penalty = 2 * self._next_penalty
        self._cpu = cpu
        self._charged = charged
        self._replies = replies

    def after_timed_reply(self, spent: int, cpu: int, charged: int, replies: int) -> None:
        """Count down the replies to time, or start the count again if this reply was slow."""
        was_slow = spent > QUICK_NS // 2
        at_least = _TIMED_REPLIES if was_slow else 0
        self.replies_to_time = max(self.replies_to_time - 1, at_least)
        self._cpu = cpu
        self._charged = charged
        self._replies = replies
