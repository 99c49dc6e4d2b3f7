"""Refereeing one game, either straight through or a move at a time."""

from collections.abc import Mapping, Sequence

import orjson

from arena.model.match import Fixture
from arena.model.record import Fault, Record, SeatStats
from arena.model.settings import SandboxLevel
from arena.protocol.lines import Message
from arena.referee.faults import FaultError
from arena.referee.player import HumanPlayer, Player
from arena.referee.process_player import ProcessPlayer
from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.events import Event
from arena.uno.moves import FORFEIT, Move
from arena.uno.round import NOBODY
from arena.uno.rules import Rules


class Referee:
    """One game between `players`, by seat. Seats with a fault in `absent` forfeit before the first deal.

    `play` runs a game of bots to its end. Otherwise, until `seat` is None, call `step` for a bot and `answer` for one
    of the `people`. Only one thread may use a referee at a time.

    `reused` has the seats whose process played the previous game. What such a process did wrong after its last
    question there shows only at its first question here. Such a fault goes in `earlier_faults`, and forfeits nothing.
    """

    def __init__(
        self,
        fixture: Fixture,
        rules: Rules,
        players: Sequence[Player],
        absent: Sequence[Fault],
        reused: Mapping[int, ProcessPlayer],
    ) -> None:
        self._fixture = fixture
        self.people = {seat: player for seat, player in enumerate(players) if isinstance(player, HumanPlayer)}
        self.earlier_faults: dict[int, FaultError] = {}
        self._players = players
        self._absent = tuple(fault.seat for fault in absent)
        self._faults = list(absent)
        self._reused = dict(reused)
        self._clock: list[tuple[int, int]] = []  # see `Record.clock`
        self._totals_at_start = [(player.replies, player.total_ns) for player in players]
        self._engine = Engine(len(players), rules, Deal(fixture.key), self._absent)
        for player in players:
            player.begin_game()

    @property
    def seat(self) -> int | None:
        """The seat that must choose now, or None once the game is over."""
        return None if self._engine.seat == NOBODY else self._engine.seat

    @property
    def faults(self) -> tuple[Fault, ...]:
        """The faults of this game so far."""
        return tuple(self._faults)

    def question(self) -> Message:
        """The `turn` message for `seat`, which only that seat may see. Looking changes nothing."""
        if self.seat is None:
            raise ValueError("the game is over, so no seat has a question")
        line = self._engine.question(self._players[self.seat].time_ms)
        return dict(orjson.loads(line))

    def events(self, seat: int) -> list[Event]:
        """All that a person's seat has seen in this game so far, whoever's turn it is."""
        sent = self.people[seat].events
        unsent = [orjson.loads(text) for text in self._engine.inboxes[seat]]
        return sent + unsent

    def step(self) -> None:
        """Let the bot whose turn it is make one move, or forfeit. Does nothing if it is no bot's turn."""
        if self.seat not in self.people:
            self.play(one_move=True)

    def answer(self, seat: int, reply: Message) -> None:
        """Make a person's move. Raises IllegalMoveError, and changes nothing, if it is illegal or out of turn."""
        if seat != self.seat or seat not in self.people:
            raise IllegalMoveError(f"the game is not waiting for a person in seat {seat}")
        self._engine.legal_move(reply)  # raises here, where `play` would make the person forfeit
        self.people[seat].reply = reply
        self.play(one_move=True)

    def check_quotas(self) -> None:
        """Stop any bot that is over its quota; it forfeits at its next question. Call often while a person thinks."""
        for player in self._players:
            if isinstance(player, ProcessPlayer):
                player.inspect()

    def play(self, one_move: bool = False) -> None:
        """Ask the players for moves until the game ends. Raises OverdueError or HostError if the host spoils it."""
        # This loop runs for every decision of every tournament: add no call or attribute lookup to it.
        engine = self._engine
        players = self._players
        reused = self._reused
        question = engine.question
        apply = engine.apply
        while (seat := engine.seat) != NOBODY:
            player = players[seat]
            time_ms = player.time_ms
            request = question(time_ms)
            try:
                if reused and seat in reused:
                    apply(self._ask_reused_process(seat, request))
                else:
                    apply(player.ask(request))
            except IllegalMoveError:
                self._forfeit(seat, player.reject(request))
            except FaultError as fault:
                self._forfeit(seat, fault)
            else:
                if player.time_ms != time_ms:
                    self._clock.append((len(engine.moves) - 1, player.time_ms))
            if one_move:
                return

    def _ask_reused_process(self, seat: int, request: bytes) -> Move:
        """Ask a reused process its first question of this game.

        If it fails in a way that the previous game may have caused, a fresh process is asked instead. That works
        because a first question has every event of the game so far.
        """
        player = self._reused.pop(seat)
        caught_up = player.running and player.connection.has_caught_up()
        try:
            move = player.ask(request)
            if not self._engine.allows(move):
                raise player.reject(request)
        except FaultError as fault:
            crashed_earlier = fault.kind == "crash" and (fault.before_request or not caught_up)
            stray_output = fault.kind == "malformed" or (fault.kind == "illegal" and not caught_up)
            if not (crashed_earlier or stray_output):
                raise
            player.start()
            move = player.ask(request)
            fault.request = b""
            self.earlier_faults[seat] = fault
        return move

    def _forfeit(self, seat: int, fault: FaultError) -> None:
        self._faults.append(fault.at(seat))
        self._engine.apply(FORFEIT)

    def finish(self, level: SandboxLevel) -> Record:
        """Once the game is over, send each player its `end` message and return the game's record."""
        for seat, player in enumerate(self._players):
            if fault := player.end_game(self._engine.end_message(seat)):
                self._faults.append(fault.at(seat, forfeit=False))
        engine = self._engine
        fixture = self._fixture
        return Record(
            number=fixture.number,
            key=fixture.key,
            seating=fixture.seating,
            absent=self._absent,
            moves=bytes(engine.moves),
            clock=tuple(self._clock),
            rounds=engine.rounds,
            stalled_rounds=engine.stalled_rounds,
            stats=tuple(self._stats_of(seat) for seat in range(engine.seats)),
            faults=tuple(self._faults),
            level=level,
        )

    def _stats_of(self, seat: int) -> SeatStats:
        player = self._players[seat]
        replies_at_start, ns_at_start = self._totals_at_start[seat]
        decisions = player.replies - replies_at_start
        total_ns = player.total_ns - ns_at_start
        return seat_stats(self._engine, seat, decisions, total_ns, player.worst_ns)


def seat_stats(engine: Engine, seat: int, decisions: int, total_ns: int = 0, worst_ns: int = 0) -> SeatStats:
    """A seat's stats for a finished game: the engine's counts, with the referee's count of replies and time."""
    tally = engine.tallies[seat]
    return SeatStats(
        rank=engine.ranks[seat],
        score=engine.scores[seat],
        forfeited=int(seat in engine.forfeits),
        rounds_won=tally.rounds_won,
        decisions=decisions,
        bluffs=tally.bluffs,
        challenges=tally.challenges,
        challenges_won=tally.challenges_won,
        missed_calls=tally.missed_calls,
        catches=tally.catches,
        draws_by_choice=tally.draws_by_choice,
        total_us=total_ns // 1000,
        worst_us=worst_ns // 1000,
    )
