"""Noticing that the machine's clock has been set forward or back, which must not decide a deadline."""

from datetime import datetime, timedelta
from pathlib import Path

from arena import times
from arena.model.entrant import Span
from arena.store import Store
from arena.store.facts import ClockReading

TOLERANCE = timedelta(minutes=10)
"""A smaller change is taken for an ordinary correction."""


def read_clock() -> ClockReading:
    """The time, and how long the machine has been up. The second is left out where the system does not tell it."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        uptime = float(Path("/proc/uptime").read_text().split()[0])
    except OSError:
        return ClockReading(times.now(), "", 0)
    return ClockReading(times.now(), boot, uptime)


def clock_jump(store: Store) -> Span | None:
    """The time that the clock has skipped or gone back over since a run last trusted it. The true time is in there."""
    now = read_clock()
    if not (then := store.facts.clock.get()):
        return None
    if now.boot and now.boot == then.boot and now.uptime >= then.uptime:
        expected = then.time + timedelta(seconds=now.uptime - then.uptime)
    else:  # the machine has been off for an unknown time, so only a step back can be seen
        expected = max(then.time, now.time)
    return Span(*sorted([expected, now.time])) if abs(now.time - expected) > TOLERANCE else None


def is_in_future(moment: datetime) -> bool:
    """Whether a stored moment is still to come, so that the clock is wrong now or was wrong then."""
    return moment > times.now() + TOLERANCE
