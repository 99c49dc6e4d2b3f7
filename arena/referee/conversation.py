"""Waiting for one process's reply, and finding the fault when no good one comes."""

import os
from time import monotonic_ns
from typing import Any

from arena.protocol import lines
from arena.referee import faults
from arena.referee.channel import Channel
from arena.referee.faults import FaultError, OverdueError
from arena.referee.stopwatch import MS, Stopwatch
from arena.sandbox.process import Process

_INSPECTION_NS = 20 * MS
_EXIT_REPORT_S = 1


class Conversation:
    """One process, from launch to exit."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.channel = Channel(process)
        self.next_inspection = 0

    def reply_before(self, deadline: int) -> bytes | None:
        """The reply, if it comes before the monotonic clock reaches `deadline`."""
        self.process.resume()
        self.channel.flush()
        while monotonic_ns() < deadline and not self.channel.closed:
            if reply := self.channel.next_line():
                return reply
            self.channel.wait(1)
        return None

    def reply_in_time(self, watch: Stopwatch, limit: str, last_chance: bool) -> bytes:
        """The reply. Raises FaultError if it does not come within the time that `limit` names.

        Raises OverdueError if the host seems to be at fault, unless this is the `last_chance`.
        """
        channel = self.channel
        self.process.resume()
        channel.flush()
        out_of_time = False
        while not (reply := channel.next_line()):
            if channel.closed or (out_of_time and self.process.exit_status() is not None):
                status = self.process.exit_status(_EXIT_REPORT_S)
                raise faults.crash(status, self.process.stderr_tail(), channel.received)
            if out_of_time:
                raise faults.timeout(limit, channel.received, channel.unread() > 0, watch.computed > watch.spent // 2)
            out_of_time = watch.ms_to_lap() <= 0 and self._time_is_up(watch, last_chance)
            # Even when time is up, look once more: it may be the referee that was late.
            channel.wait(0 if out_of_time else max(0, watch.ms_to_lap()))
            if channel.flush():  # a long message is free while the bot keeps reading it
                watch.lap()
                watch.spent = watch.computed = 0
                out_of_time = False
        watch.lap()
        if watch.computed > watch.allowed:
            raise faults.timeout(limit, b"", unread=False, computing=True)
        return reply

    def inspect(self) -> None:
        """Raise FaultError if it is over its quota."""
        self.next_inspection = monotonic_ns() + _INSPECTION_NS
        if excess := self.process.excess():
            raise faults.resources(excess)

    def has_not_read(self, request: bytes) -> bool:
        """Whether all of the latest request is still unread."""
        return self.channel.unread() >= len(request)

    def why_wrong(self, request: bytes, reply: bytes) -> FaultError:
        """A line that does not fit the question was not meant for it, if it came too soon or another follows."""
        too_soon = self.has_not_read(request)
        self.channel.wait(0)
        if too_soon or not lines.is_blank(self.channel.received):
            return faults.unasked(reply)
        return faults.illegal(request, reply)

    def has_caught_up(self) -> bool:
        """Whether it has read all that it was sent, given a moment to."""
        if self.channel.unread() and not self.process.paused:
            os.sched_yield()
        return not self.channel.unread()

    def wind_down(self, milliseconds: float) -> bool:
        """Let it read the last of its input and exit. Waits about so long, and says whether it has finished."""
        channel = self.channel
        self.process.resume()
        channel.flush()
        if not channel.unsent:
            self.process.close_stdin()
        if not channel.closed:
            channel.wait(milliseconds)
        return channel.closed and self.process.exit_status(milliseconds / 1000) is not None

    def _time_is_up(self, watch: Stopwatch, last_chance: bool) -> bool:
        watch.lap()
        if monotonic_ns() > self.next_inspection:
            self.inspect()
        overdue = watch.wall > 10_000 * MS + 20 * watch.allowed
        if overdue and not last_chance:
            raise OverdueError
        return overdue or watch.spent > watch.allowed


def decode(reply: bytes) -> dict[str, Any]:
    """The object on a line. Raises FaultError."""
    if len(reply.rstrip(b"\r\n")) > lines.MAX_REPLY_BYTES:
        raise faults.too_long(reply)
    try:
        return lines.decode(reply)
    except lines.MalformedReplyError as error:
        raise faults.malformed(str(error), reply) from None
