"""One game, driven step by step. The referee, replays, verification and human play all drive this."""

import copy
from collections.abc import Collection
from dataclasses import replace

from arena.uno.cards import COLORS, points
from arena.uno.deal import Deal
from arena.uno.events import emit, event
from arena.uno.legal import CHOICE_OF, first_move
from arena.uno.moves import FORFEIT, Move
from arena.uno.round import NOBODY, NUMERALS, Round
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules
from arena.uno.tally import Tally

_COLOR_TEXT = {color: f'"{color}"' for color in COLORS} | {"": "null"}
_STALLS_THAT_END_A_GAME = 3


class IllegalMoveError(ValueError):
    """The move is not among those that the seat was offered. The game is unchanged."""


class Engine:
    """Rounds, scores and forfeits. `seat` must answer `question()`, until it is NOBODY and the game is over.

    `absent` seats forfeit together before the first deal. If that ends the game, there is no `round`.
    """

    round: Round

    def __init__(self, seats: int, rules: Rules, deal: Deal, absent: Collection[int] = ()) -> None:
        if not MIN_SEATS <= seats <= MAX_SEATS:
            raise ValueError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {seats}")
        self.seats = seats
        self.rules = rules
        self.deal = deal
        self.seat = NOBODY
        self.scores = [0] * seats
        self.ranks: list[int] = []
        self.rounds = 0
        self.stalled_rounds = 0
        self.tallies = [Tally() for _ in range(seats)]
        self.moves = bytearray()  # every answer and forfeit: with the deal, all that is needed to replay the game
        self.forfeits = dict.fromkeys(sorted(absent), 0)  # a later forfeit has a higher number
        self.inboxes = [
            [event("game_start", seat=seat, seats=seats, seed=deal.bot_seed(seat))] for seat in range(seats)
        ]
        self._scores_text = ",".join("0" * seats)
        for seat in self.forfeits:
            emit(self.inboxes, event("forfeit", seat=seat))
        if self._abandoned():
            self._end_game()
        else:
            self._begin_round()
            self._run_on()

    def copy(self) -> "Engine":
        """An independent game in the same state, hidden cards and future shuffles included."""
        twin = copy.copy(self)
        twin.scores, twin.moves, twin.forfeits = self.scores[:], self.moves[:], dict(self.forfeits)
        twin.tallies = [replace(tally) for tally in self.tallies]
        twin.inboxes = [inbox[:] for inbox in self.inboxes]
        if self.rounds:
            twin.round = self.round.copy(twin.inboxes, twin.tallies)
        return twin

    def question(self, time_ms: int) -> bytes:
        """The `turn` message for `seat`, as a line. Joining text is twice as quick as encoding objects."""
        table, seat = self.round, self.seat
        phase, color, cards = table.phase, _COLOR_TEXT[table.color], '","'.join(table.hands[seat])
        if phase == "penalty":
            color = f'{color},"previous_color":"{table.previous_color}"'
        return (
            f'{{"type":"turn","phase":"{phase}","seat":{NUMERALS[seat]},"hand":["{cards}"],"top":"{table.top}",'
            f'"color":{color},"direction":{"1" if table.direction > 0 else "-1"},"counts":[{",".join(table.counts)}],'
            f'"draw_pile":{NUMERALS[len(table.pile)]},"pending":{NUMERALS[table.pending]},'
            f'"scores":[{self._scores_text}],"time_ms":{time_ms},"events":[{",".join(self.inboxes[seat])}],'
            f'"legal":[{",".join(table.legal.values())}]}}\n'
        ).encode()

    def end_message(self, seat: int) -> bytes:
        """The `end` message for a seat, as a line, once the game is over."""
        return f'{{"type":"end","events":[{",".join(self.inboxes[seat])}]}}\n'.encode()

    def allows(self, move: Move) -> bool:
        """Whether a move answers the open question."""
        return self.seat != NOBODY and CHOICE_OF[move] in self.round.legal

    def apply(self, move: Move) -> None:
        """Take the answer of `seat`, or its forfeit, and run on to the next question."""
        seat = self.seat
        if seat == NOBODY or (CHOICE_OF[move] not in self.round.legal and move != FORFEIT):
            raise IllegalMoveError(f"move {move} is not legal now")
        table = self.round
        self.moves.append(move)
        self.inboxes[seat].clear()
        if move == FORFEIT:
            self._forfeit(seat)
            return
        table.apply(move)
        self.seat = seat = table.seat
        if seat == NOBODY or self.forfeits:
            self._run_on()

    @property
    def decisions(self) -> int:
        """The `turn` messages answered so far."""
        return len(self.moves) - self.moves.count(FORFEIT)

    def _forfeit(self, seat: int) -> None:
        self.forfeits[seat] = len(self.moves)
        emit(self.inboxes, event("forfeit", seat=seat))
        if self._abandoned():
            self._end_game()
        else:
            self._run_on()

    def _abandoned(self) -> bool:
        return self.seats - len(self.forfeits) < MIN_SEATS

    def _run_on(self) -> None:
        """Pass over finished rounds and forfeited seats, to the next question or the end of the game."""
        while True:
            table = self.round
            if table.seat in self.forfeits:
                table.apply(first_move(table.legal, len(table.hands[table.seat])))
            elif table.seat != NOBODY:
                self.seat = table.seat
                return
            else:
                self._score_round()
                if self._decided():
                    self._end_game()
                    return
                self._begin_round()

    def _begin_round(self) -> None:
        self.rounds += 1
        self.round = Round(self.rounds, self.rules, self.deal, self.inboxes, self.tallies)

    def _score_round(self) -> None:
        table = self.round
        held = [points(hand) for hand in table.hands]
        winner, stalled = table.winner, table.winner == NOBODY
        if stalled:
            self.stalled_rounds += 1
            winner = min(((table.dealer + 1 + step) % self.seats for step in range(self.seats)), key=held.__getitem__)
        held[winner] = 0
        self.scores[winner] += sum(held)
        self.tallies[winner].rounds_won += 1
        for tally, lost in zip(self.tallies, held, strict=True):
            tally.conceded += lost
        self._scores_text = ",".join(map(str, self.scores))
        outcome = {"winner": winner, "points": sum(held), "hands": table.hands, "scores": self.scores}
        emit(self.inboxes, event("round_end", **outcome, stalled=stalled))

    def _decided(self) -> bool:
        if self.stalled_rounds == _STALLS_THAT_END_A_GAME:
            return True
        if self.rules.rounds is None:
            return max(self.scores) >= self.rules.target
        return self.rounds == self.rules.rounds

    def _end_game(self) -> None:
        merits = [
            (0, self.forfeits[seat]) if seat in self.forfeits else (1, score, -tally.conceded, tally.rounds_won)
            for seat, (score, tally) in enumerate(zip(self.scores, self.tallies, strict=True))
        ]
        self.ranks = [1 + sum(other > merit for other in merits) for merit in merits]
        self.seat = NOBODY
        emit(self.inboxes, event("game_end", scores=self.scores, ranks=self.ranks))
