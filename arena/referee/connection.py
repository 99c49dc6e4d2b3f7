"""Talking to a bot's process through its pipes. No call blocks past its time limit, or buffers much output."""

import os
import re
from time import perf_counter_ns

from arena.protocol import lines
from arena.protocol.lines import MAX_REPLY_BYTES, Message
from arena.referee import faults
from arena.referee.clock import MS, Stopwatch
from arena.referee.faults import FaultError, OverdueError
from arena.sandbox.process import Process

_BLANK = re.compile(rb"(?:\s+|\xef\xbb\xbf)*")  # white space and byte-order marks
_INSPECTION_NS = 20 * MS  # the time between two checks of a bot's quota
_EXIT_REPORT_SECONDS = 1
# A reply is overdue after this much real time, plus this many times its allowance, whatever the bot has been charged.
_OVERDUE_NS = 10_000 * MS
_OVERDUE_ALLOWANCES = 20


class Connection:
    """Sends lines to one process, waits for its replies, and names the fault when no good reply comes."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.next_inspection = 0  # when the quota is next due to be checked, by `perf_counter_ns`
        self.unsent = b""
        self.received = b""
        self.closed = False  # whether the bot has closed its stdout
        self._blank_bytes = 0  # skipped since the bot's last line

    def flush(self) -> bool:
        """Write as much as the pipe will take. Return whether it took anything."""
        sent = self.process.write(self.unsent) if self.unsent else 0
        self.unsent = self.unsent[sent:]
        return bool(sent)

    def wait(self, milliseconds: float) -> None:
        """Sleep until the bot writes, or makes room for what is unsent, and read what it wrote."""
        if (data := self.process.read(milliseconds, bool(self.unsent))) is not None:
            self.receive(data)

    def receive(self, data: bytes) -> None:
        """Buffer the result of a read from the bot's stdout, where no bytes means that it closed."""
        if not data:
            self.closed = True
        if len(self.received) <= MAX_REPLY_BYTES + 2:  # the longest reply may end with "\r\n"
            self.received += data

    def next_line(self) -> bytes | None:
        """Take the next line that is not blank, with its newline. Returns None if no whole line has come yet.

        A line that is already too long is returned unfinished. Raises FaultError after more than MAX_REPLY_BYTES of
        blank output, which would otherwise keep the referee busy off the bot's clock.
        """
        rest = _BLANK.sub(b"", self.received, count=1)
        self._blank_bytes += len(self.received) - len(rest)
        if self._blank_bytes > MAX_REPLY_BYTES:
            raise faults.too_long(b"")
        newline = rest.find(b"\n")
        if newline >= 0:
            end = newline + 1
        elif len(rest) > MAX_REPLY_BYTES + 1:
            end = len(rest)
        else:
            self.received = rest
            return None
        self.received = rest[end:]
        self._blank_bytes = 0
        return rest[:end]

    def unread(self) -> int:
        """Bytes meant for the bot that it has not read. Where the system cannot tell, only `unsent` counts."""
        return self.process.unread() + len(self.unsent)

    def reply_before(self, deadline: int) -> bytes | None:
        """Wait for the reply until `perf_counter_ns` reaches `deadline`. Returns None if it has not come by then."""
        self.process.resume()
        self.flush()
        while perf_counter_ns() < deadline and not self.closed:
            if reply := self.next_line():
                return reply
            self.wait(1)
        return None

    def reply_in_time(self, watch: Stopwatch, limit: str, last_chance: bool) -> bytes:
        """Wait for the reply, and return it. Raises FaultError if the bot crashes, or uses more than `watch` allows.

        `limit` names that allowance in the fault's text. Raises OverdueError if the host seems to be at fault, unless
        this is the `last_chance`.
        """
        self.process.resume()
        self.flush()
        out_of_time = False
        while not (reply := self.next_line()):
            if self.closed or (out_of_time and self.process.exit_status() is not None):
                raise self._fault_at_exit()
            if out_of_time:
                raise faults.timeout(limit, self.received, unread=self.unread() > 0, computing=watch.was_computing())
            if watch.ms_to_lap() <= 0:
                out_of_time = self._lap_and_check_time(watch, last_chance)
            # Even when time is up, look once more: it may be the referee that was late.
            self.wait(0 if out_of_time else max(0, watch.ms_to_lap()))
            if self.flush():  # a long message is free while the bot keeps reading it
                watch.lap()
                watch.spent = 0
                watch.computed = 0
                out_of_time = False
        watch.lap()
        if watch.computed > watch.allowed:
            raise faults.timeout(limit, b"", unread=False, computing=True)
        return reply

    def _fault_at_exit(self) -> FaultError:
        """The fault of a bot that has exited or closed its stdout: going over its quota if it did, or else a crash."""
        status = self.process.exit_status(_EXIT_REPORT_SECONDS)
        if excess := self.process.excess_at_exit():
            return faults.resources(excess)
        return faults.crash(status, self.process.stderr_tail(), self.received)

    def check_quota(self) -> None:
        """Raise FaultError if the process is over its limit on memory, processes or scratch space."""
        self.next_inspection = perf_counter_ns() + _INSPECTION_NS
        if excess := self.process.excess():
            raise faults.resources(excess)

    def has_not_read(self, request: bytes) -> bool:
        """Whether all of the latest request is still unread."""
        return self.unread() >= len(request)

    def fault_for(self, request: bytes, reply: bytes) -> FaultError:
        """The fault for a reply that is not legal. If it came too soon or more follows, it was stray output."""
        too_soon = self.has_not_read(request)
        self.wait(0)
        if too_soon or not lines.is_blank(self.received):
            return faults.unasked(reply)
        return faults.illegal(request, reply)

    def has_caught_up(self) -> bool:
        """Whether the bot has read all that it was sent, after yielding the core to it once."""
        if self.unread() and not self.process.paused:
            os.sched_yield()
        return not self.unread()

    def await_exit(self, milliseconds: float) -> bool:
        """Let the bot read the last of its input, wait about `milliseconds`, and return whether it has exited."""
        self.process.resume()
        self.flush()
        if not self.unsent:
            self.process.close_stdin()
        if not self.closed:
            self.wait(milliseconds)
        return self.closed and self.process.exit_status(milliseconds / 1000) is not None

    def _lap_and_check_time(self, watch: Stopwatch, last_chance: bool) -> bool:
        """Take a lap, check the quota if that is due, and return whether the bot is out of time.

        An overdue reply raises OverdueError. On the `last_chance` it counts as out of time instead.
        """
        watch.lap()
        if perf_counter_ns() > self.next_inspection:
            self.check_quota()
        overdue = watch.wall > _OVERDUE_NS + _OVERDUE_ALLOWANCES * watch.allowed
        if overdue and not last_chance:
            raise OverdueError
        return overdue or watch.spent > watch.allowed


def decode(reply: bytes) -> Message:
    """The JSON object in a reply. Raises FaultError if the reply is too long or malformed."""
    if len(reply.rstrip(b"\r\n")) > MAX_REPLY_BYTES:
        raise faults.too_long(reply)
    try:
        return lines.decode(reply)
    except lines.MalformedReplyError as error:
        raise faults.malformed(str(error), reply) from None
