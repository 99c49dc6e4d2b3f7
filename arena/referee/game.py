"""Refereeing one game."""

from collections.abc import Sequence

from arena.model.batch import Fixture
from arena.model.record import Fault, Record, SeatStats
from arena.model.sandbox_level import SandboxLevel
from arena.referee.faults import FaultError
from arena.referee.player import Player
from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.moves import FORFEIT, Move
from arena.uno.round import NOBODY
from arena.uno.rules import Rules


class Referee:
    """Plays one game between `players`, by seat. Those with a fault in `absent` forfeit before the first deal.

    `reused_seats` are the seats whose process played the game before. What such a process did wrong after its last
    question there shows only at its first question here. It is listed in `earlier_faults`, and costs no game.
    """

    def __init__(
        self, fixture: Fixture, rules: Rules, players: Sequence[Player], absent: Sequence[Fault], reused_seats: set[int]
    ) -> None:
        self.earlier_faults: dict[int, FaultError] = {}
        self._fixture = fixture
        self._players = players
        self._absent = tuple(fault.seat for fault in absent)
        self._faults = list(absent)
        self._reused_seats = reused_seats
        self._clock: list[tuple[int, int]] = []
        self._before = [(player.replies, player.total_ns) for player in players]
        self._engine = Engine(len(players), rules, Deal(fixture.key), self._absent)

    def play(self, level: SandboxLevel) -> Record:
        """Play to the end. Raises OverdueError or HostError if the host spoils the game."""
        engine, players = self._engine, self._players
        for player in players:
            player.begin_game()
        question, apply, reused_seats = engine.question, engine.apply, self._reused_seats
        while (seat := engine.seat) != NOBODY:
            player = players[seat]
            time_ms = player.time_ms
            request = question(time_ms)
            try:
                if reused_seats and seat in reused_seats:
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
        self._send_end_messages()
        return self._record(level)

    def _ask_reused_process(self, seat: int, request: bytes) -> Move:
        """A first question holds the whole game so far, so a fresh process can take over from a faulty one."""
        self._reused_seats.remove(seat)
        player = self._players[seat]
        caught_up = player.running and player.conversation.has_caught_up()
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

    def _send_end_messages(self) -> None:
        for seat, player in enumerate(self._players):
            if player.pending:
                self._faults.append(player.pending.at(seat, forfeit=False))
                player.pending = None
            else:
                player.tell(self._engine.end_message(seat))

    def _record(self, level: SandboxLevel) -> Record:
        engine, fixture = self._engine, self._fixture
        return Record(
            number=fixture.number,
            key=fixture.key,
            seating=fixture.seating,
            absent=self._absent,
            moves=bytes(engine.moves),
            clock=tuple(self._clock),
            rounds=engine.rounds,
            stalled_rounds=engine.stalled_rounds,
            stats=tuple(
                seat_stats(engine, seat, player.replies - replies, player.total_ns - total_ns, player.worst_ns)
                for seat, (player, (replies, total_ns)) in enumerate(zip(self._players, self._before, strict=True))
            ),
            faults=tuple(self._faults),
            level=level,
        )


def seat_stats(engine: Engine, seat: int, decisions: int, total_ns: int = 0, worst_ns: int = 0) -> SeatStats:
    """A seat's part in a finished game."""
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
