"""The player for a bot that runs as a process: starting it, asking it, and keeping its time and quota."""

from collections.abc import Callable
from os import write
from time import perf_counter_ns

from arena.model.settings import Limits
from arena.protocol.lines import KNOWN_REPLIES, is_blank, remember
from arena.referee import faults
from arena.referee.clock import MS, QUICK_NS, Stopwatch, TimingPolicy, start_stopwatch
from arena.referee.connection import Connection, decode
from arena.referee.faults import FaultError
from arena.sandbox.process import Process
from arena.uno.moves import Move


class ProcessPlayer:
    """A `Player` backed by a process. A fault ends the process, and `start` launches another."""

    def __init__(self, launch: Callable[[], Process], hello: bytes, limits: Limits) -> None:
        self.opponents: list[ProcessPlayer] = []
        self.running = False
        self.last_chance = False  # the game will not be played again, so an overdue reply is a timeout
        self.deferred_fault: FaultError | None = None  # found out of turn; it counts at the next question
        self.startup_ns = 0
        self.replies = 0
        self.total_ns = 0
        self._launch = launch
        self._hello = hello
        self._limits = limits
        self._fast_until = 0  # `ask` may take its fast path until `perf_counter_ns` reaches this
        self._last_reply = b""
        self.begin_game()

    def start(self) -> None:
        """Launch a fresh process and wait for its `ready`. Raises FaultError."""
        process = self._launch()
        connection = Connection(process)
        self.connection = connection
        self.running = True
        if process.bare_pipes:  # unpacked here, so that the fast path of `ask` has the fewest lookups
            self._stdin, self._read, self._poll, self._answered = process.bare_pipes
        connection.unsent = self._hello
        watch = start_stopwatch(process, self._limits.startup_ms * MS)
        try:
            reply = self._timed_reply(watch, "`startup_ms` of its launch")
            if decode(reply).get("action") != "ready":
                raise faults.illegal(self._hello, reply)
            connection.check_quota()
        except FaultError as fault:
            raise self._stop_for(fault, self._hello) from None
        self.startup_ns = watch.spent
        self._timing = TimingPolicy(process.cpu(), self.total_ns, self.replies)
        self._after_reply()

    def begin_game(self) -> None:
        """Refill the bank of time."""
        self._bank_ns = self._limits.bank_ms * MS
        self.time_ms = self._limits.move_ms + self._limits.bank_ms
        self.worst_ns = 0

    def ask(self, request: bytes) -> Move:
        """Send a question and return the move that the reply names, legal or not. Raises FaultError.

        This is the fast path, for a reply that comes at once and has been seen before. It runs for nearly every move
        of a tournament, so add no call to it. Every other case goes to `_ask_slowly`.
        """
        start = perf_counter_ns()
        if start > self._fast_until:
            self._inspect_all_if_due(start)
            return self._ask_slowly(request, sent=0, start=perf_counter_ns())
        try:
            sent = write(self._stdin, request)
        except OSError:
            sent = 0
        if sent != len(request):
            return self._ask_slowly(request, sent, start)
        # The write usually hands the core to the bot, so a quick bot has answered already and needs no poll.
        reply = self._read(256)
        if not reply and self._poll(1) == self._answered:
            reply = self._read(256)
        if reply:
            self._last_reply = reply
            took = perf_counter_ns() - start
            move = KNOWN_REPLIES.get(reply)
            if move is not None and took < QUICK_NS:
                self.replies += 1
                self.total_ns += took
                if took > self.worst_ns:
                    self.worst_ns = took
                return move
            self.connection.receive(reply)
        return self._ask_slowly(request, sent, start)

    def reject(self, request: bytes) -> FaultError:
        """Stop the process and return its fault, when the move that `ask` just returned is not legal."""
        self.replies -= 1  # `ask` counted it, but an illegal reply is no decision
        fault = self.deferred_fault or self.connection.fault_for(request, self._last_reply)
        return self._stop_for(fault, request)

    def end_game(self, message: bytes) -> FaultError | None:
        """Send the `end` message, or return the fault that the bot made after its last question."""
        fault = self.deferred_fault
        self.deferred_fault = None
        self.send(message)
        return fault

    def send(self, line: bytes) -> None:
        """Send a line that needs no reply. What the pipe will not take goes with the next question."""
        if not self.running:
            return
        self.connection.unsent += line
        self.connection.flush()
        if self.connection.unsent:
            self._fast_until = 0

    def pause(self) -> None:
        """Suspend the process until its next question."""
        if self.running:
            self._fast_until = 0
            self.connection.process.pause()

    def stop(self) -> None:
        """Kill the process, with all that it started."""
        if self.running:
            self.running = False
            self._fast_until = 0
            self.connection.process.close()

    def inspect(self) -> None:
        """Between the bot's turns, stop it if it is over its quota, and pause it if it has been computing."""
        if not self.running:
            return
        try:
            self.connection.check_quota()
        except FaultError as fault:
            self.deferred_fault = self._stop_for(fault, b"")
            return
        self._timing.after_inspection(self.connection.process.cpu(), self.total_ns, self.replies)
        if self._timing.replies_to_time:
            self.pause()
        elif self._fast_until:  # the fast path is open, and stays so until the next inspection
            self._fast_until = self.connection.next_inspection

    def _inspect_all_if_due(self, now: int) -> None:
        if now > self.connection.next_inspection:
            for player in (self, *self.opponents):
                player.inspect()

    def _ask_slowly(self, request: bytes, sent: int, start: int) -> Move:
        """Finish what the fast path of `ask` could not, once `sent` bytes of the request have been written."""
        if self.deferred_fault:
            raise self._stop_for(self.deferred_fault, request)
        connection = self.connection
        connection.unsent += request[sent:]
        try:
            self._last_reply, spent = self._await_reply(start)
            move = remember(self._last_reply, decode(self._last_reply))
            if move is None or connection.has_not_read(request):
                raise connection.fault_for(request, self._last_reply)
        except FaultError as fault:
            raise self._stop_for(fault, request) from None
        self.replies += 1
        self.total_ns += spent
        self.worst_ns = max(self.worst_ns, spent)
        overtime = max(0, spent - self._limits.move_ms * MS)
        self._bank_ns = max(0, self._bank_ns - overtime)
        self.time_ms = self._limits.move_ms + self._bank_ns // MS
        self._after_reply()
        return move

    def _await_reply(self, start: int) -> tuple[bytes, int]:
        """Wait for the reply, and return it with the nanoseconds to charge for it."""
        connection = self.connection
        timing = self._timing
        if not timing.replies_to_time and (reply := connection.reply_before(start + QUICK_NS)):
            return reply, perf_counter_ns() - start
        process = connection.process
        watch = start_stopwatch(process, self._limits.move_ms * MS + self._bank_ns)
        if not timing.replies_to_time:
            # No stopwatch ran so far, and the host may have been slow: charge only the bot's processor time.
            elapsed = perf_counter_ns() - start
            watch.computed = min(elapsed, timing.uncharged_cpu(process.cpu(), self.total_ns))
            watch.spent = watch.computed
        try:
            reply = self._timed_reply(watch, "`move_ms` and what was left of `bank_ms`")
        except FaultError as fault:
            bank_was_mostly_spent = 2 * self._bank_ns < self._limits.bank_ms * MS
            if fault.kind == "timeout" and bank_was_mostly_spent:
                raise faults.bank_spent() from None
            raise
        timing.after_timed_reply(watch.spent, process.cpu(), self.total_ns + watch.spent, self.replies + 1)
        return reply, watch.spent

    def _timed_reply(self, watch: Stopwatch, limit: str) -> bytes:
        """Pause the opponents, which share the core, and wait for the reply under the stopwatch."""
        for opponent in self.opponents:
            opponent.pause()
        return self.connection.reply_in_time(watch, limit, self.last_chance)

    def _after_reply(self) -> None:
        """Check that no stray output followed a good reply, then pause the bot or allow it the fast path."""
        connection = self.connection
        if not is_blank(connection.received):
            self.deferred_fault = self._stop_for(faults.unasked(connection.received), b"")
        elif self._timing.replies_to_time:
            self.pause()
        else:
            may_be_fast = connection.process.bare_pipes and not (connection.unsent or connection.closed)
            self._fast_until = connection.next_inspection if may_be_fast else 0

    def _stop_for(self, fault: FaultError, request: bytes) -> FaultError:
        """End the process because of a fault, and return the fault with its evidence added."""
        fault.request = request
        self.deferred_fault = None
        if self.running:
            fault.stderr = self.connection.process.stderr_tail()
            fault.before_request = self.connection.has_not_read(request)
        self.stop()
        return fault
