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
    """Read the time, the id of this boot and the uptime. On a system without /proc, only the time is known."""
    try:
        boot = Path("/proc/sys/kernel/random/boot_id").read_text()
        uptime = float(Path("/proc/uptime").read_text().split()[0])
    except OSError:
        return ClockReading(times.now(), "", 0)
    return ClockReading(times.now(), boot, uptime)


def clock_jump(store: Store) -> Span | None:
    """The span that the clock has skipped or gone back over since a run last trusted it. None if it has not jumped.

    The true time lies within that span.
    """
    now = read_clock()
    trusted = store.facts.clock.get()
    if not trusted:
        return None
    is_same_boot = now.boot and now.boot == trusted.boot and now.uptime >= trusted.uptime
    if is_same_boot:
        expected = trusted.time + timedelta(seconds=now.uptime - trusted.uptime)
    else:  # the machine has been off for an unknown time, so only a step back can be seen
        expected = max(trusted.time, now.time)
    if abs(now.time - expected) <= TOLERANCE:
        return None
    return Span(min(expected, now.time), max(expected, now.time))


def is_in_future(moment: datetime) -> bool:
    """Whether a stored moment is still to come, so that the clock is wrong now or was wrong then."""
    return moment > times.now() + TOLERANCE
