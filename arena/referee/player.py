"""One bot at a table: its process, its bank of time, and its replies."""

import io
import os
import select
from collections.abc import Callable
from time import monotonic_ns

from arena.model.settings import Limits
from arena.protocol.lines import KNOWN_REPLIES, is_blank, remember
from arena.referee import faults
from arena.referee.conversation import Conversation, decode
from arena.referee.faults import FaultError
from arena.referee.stopwatch import MS, Stopwatch
from arena.referee.trust import QUICK_NS, Trust
from arena.sandbox.process import Process
from arena.uno.moves import Move


class Player:
    """After a FaultError the process is gone, and `start` makes another. `replies` and `total_ns` never go back."""

    def __init__(self, launch: Callable[[], Process], hello: bytes, limits: Limits) -> None:
        self.rivals: list[Player] = []
        self.running = False
        self.last_chance = False  # the game will not be played again, so an overdue reply is a timeout
        self.pending: FaultError | None = None  # found out of turn, so it takes effect at the next question
        self.startup_ns = self.replies = self.total_ns = 0
        self._launch = launch
        self._hello = hello
        self._limits = limits
        self._trusted_until = 0
        self._last_reply = b""
        self.begin_game()

    def start(self) -> None:
        """Launch a fresh process and wait for its `ready`. Raises FaultError."""
        process = self._launch()
        self.conversation = talk = Conversation(process)
        self.running = True
        self._stdin, self._poll = process.stdin, talk.channel.poller.poll
        self._read = io.FileIO(process.stdout, closefd=False).read  # None when there is nothing, where os.read raises
        self._answered = [(process.stdout, select.POLLIN)]
        talk.channel.unsent = self._hello
        watch = Stopwatch(process.meter, self._limits.startup_ms * MS)
        try:
            reply = self._timed_reply(watch, "`startup_ms` of its launch")
            if decode(reply).get("action") != "ready":
                raise faults.illegal(self._hello, reply)
            talk.inspect()
        except FaultError as fault:
            raise self._dismiss(fault, self._hello) from None
        self.startup_ns = watch.spent
        self._trust = Trust(process.meter.cpu(), self.total_ns, self.replies)
        self._rest()

    def begin_game(self) -> None:
        """Fill the bank."""
        self._bank = self._limits.bank_ms * MS
        self.time_ms = self._limits.move_ms + self._limits.bank_ms
        self.worst_ns = 0

    def ask(self, request: bytes) -> Move:
        """Send a question and return the move that the reply names, legal or not. Raises FaultError."""
        start = monotonic_ns()
        if start > self._trusted_until:
            return self._ask_slowly(request, 0, self._inspect_table(start))
        try:
            sent = os.write(self._stdin, request)
        except OSError:
            sent = 0
        # The write usually hands the core to the bot, so a quick one has answered already and needs no poll.
        if sent == len(request) and (reply := self._read(256) or (self._poll(1) == self._answered and self._read(256))):
            self._last_reply = reply
            took = monotonic_ns() - start
            move = KNOWN_REPLIES.get(reply)
            if move is not None and took < QUICK_NS:
                self.replies += 1
                self.total_ns += took
                if took > self.worst_ns:
                    self.worst_ns = took
                return move
            self.conversation.channel.take(reply)
        return self._ask_slowly(request, sent, start)

    def reject(self, request: bytes) -> FaultError:
        """The fault, when the move that `ask` just returned is not legal."""
        self.replies -= 1
        return self._dismiss(self.pending or self.conversation.why_wrong(request, self._last_reply), request)

    def tell(self, line: bytes) -> None:
        """Send a line that needs no reply. What the pipe will not take goes with the next question."""
        if not self.running:
            return
        channel = self.conversation.channel
        channel.unsent += line
        channel.flush()
        if channel.unsent:
            self._trusted_until = 0

    def pause(self) -> None:
        """Keep it off the core until its next question."""
        if self.running:
            self._trusted_until = 0
            self.conversation.process.pause()

    def stop(self) -> None:
        """Kill the process, with all that it started."""
        if self.running:
            self.running, self._trusted_until = False, 0
            self.conversation.process.close()

    def inspect(self) -> None:
        """Look at it between its turns: is it within its quota, and has it been computing?"""
        if not self.running:
            return
        try:
            self.conversation.inspect()
        except FaultError as fault:
            self.pending = self._dismiss(fault, b"")
            return
        self._trust.inspected(self.conversation.process.meter.cpu(), self.total_ns, self.replies)
        if self._trust.watched_for:
            self.pause()
        elif self._trusted_until:
            self._trusted_until = self.conversation.next_inspection

    def _inspect_table(self, now: int) -> int:
        if now > self.conversation.next_inspection:
            for player in (self, *self.rivals):
                player.inspect()
        return monotonic_ns()

    def _ask_slowly(self, request: bytes, sent: int, start: int) -> Move:
        """All that the fast path of `ask` leaves, once `sent` bytes of the request have been written."""
        if self.pending:
            raise self._dismiss(self.pending, request)
        talk = self.conversation
        talk.channel.unsent += request[sent:]
        try:
            self._last_reply, spent = self._exchange(start)
            move = remember(self._last_reply, decode(self._last_reply))
            if move is None or talk.has_not_read(request):
                raise talk.why_wrong(request, self._last_reply)
        except FaultError as fault:
            raise self._dismiss(fault, request) from None
        self.replies += 1
        self.total_ns += spent
        self.worst_ns = max(self.worst_ns, spent)
        self._bank = max(0, self._bank - max(0, spent - self._limits.move_ms * MS))
        self.time_ms = self._limits.move_ms + self._bank // MS
        self._rest()
        return move

    def _exchange(self, start: int) -> tuple[bytes, int]:
        """The reply, and the nanoseconds to charge for it."""
        talk, trust = self.conversation, self._trust
        if not trust.watched_for and (reply := talk.reply_before(start + QUICK_NS)):
            return reply, monotonic_ns() - start
        meter = talk.process.meter
        watch = Stopwatch(meter, self._limits.move_ms * MS + self._bank)
        if not trust.watched_for:
            # Nobody was watching, and the host may have been the slow one: only its processor time is certain.
            watch.spent = watch.computed = min(monotonic_ns() - start, trust.unexplained(meter.cpu(), self.total_ns))
        try:
            reply = self._timed_reply(watch, "`move_ms` and what was left of `bank_ms`")
        except FaultError as fault:
            if fault.kind == "timeout" and 2 * self._bank < self._limits.bank_ms * MS:
                raise faults.bank_spent() from None
            raise
        trust.timed(watch.spent, meter.cpu(), self.total_ns + watch.spent, self.replies + 1)
        return reply, watch.spent

    def _timed_reply(self, watch: Stopwatch, limit: str) -> bytes:
        for rival in self.rivals:
            rival.pause()
        return self.conversation.reply_in_time(watch, limit, self.last_chance)

    def _rest(self) -> None:
        """After a good reply: see that it said no more, and pause it or trust it."""
        channel = self.conversation.channel
        if not is_blank(channel.received):
            self.pending = self._dismiss(faults.unasked(channel.received), b"")
        elif self._trust.watched_for:
            self.pause()
        else:
            self._trusted_until = 0 if channel.unsent or channel.closed else self.conversation.next_inspection

    def _dismiss(self, fault: FaultError, request: bytes) -> FaultError:
        """Add the evidence to a fault, and end the process."""
        fault.request, self.pending = request, None
        if self.running:
            fault.stderr = self.conversation.process.stderr_tail()
            fault.before_request = self.conversation.has_not_read(request)
        self.stop()
        return fault
