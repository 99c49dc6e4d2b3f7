"""The engine: one game, advanced a move at a time by the referee, replays, verification and the Python API."""

import copy
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any

import orjson

from arena.uno.cards import CARDS, COLORS, DECK, Card, Color, points
from arena.uno.deal import Deal
from arena.uno.events import emit, event
from arena.uno.moves import CHOICE_OF, FORFEIT, Move, first_move, move_of
from arena.uno.moves import IllegalMoveError as IllegalMoveError
from arena.uno.round import NOBODY, Phase, Round, Tally
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules

_STALLS_THAT_END_A_GAME = 3


def _table_text(top: Card, color: Color, direction: int, phase: Phase = "play", previous_color: Color = "") -> str:
    named = f'"{color}"' if color else "null"
    previous = f',"previous_color":"{previous_color}"' if phase == "penalty" else ""
    return f'"],"top":"{top}","color":{named}{previous},"direction":{direction},"counts":['


def _pile_text(cards: int, pending: int) -> str:
    return f'],"draw_pile":{cards},"pending":{pending},"scores":['


# The parts of a `turn` message that are written in advance. Each ends where the next list of values begins.
_OPENING_TEXTS = {
    phase: [f'{{"type":"turn","phase":"{phase}","seat":{seat},"hand":["' for seat in range(MAX_SEATS)]
    for phase in ("play", "drawn", "penalty", "catch", "color")
}
_TABLE_TEXTS = {
    direction: {top: {color: _table_text(top, color, direction) for color in (*COLORS, "")} for top in CARDS}
    for direction in (1, -1)
}
_PILE_TEXTS = [_pile_text(cards, 0) for cards in range(len(DECK))]


class Engine:
    """A game's rounds, scores and forfeits. `seat` must answer `question()`, until it is NOBODY and the game is over.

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
        self._clock_text = ""  # the scores and the time, as the latest question had them
        self._time_ms = -1  # that time, or -1 if the scores have changed
        for seat in self.forfeits:
            emit(self.inboxes, event("forfeit", seat=seat))
        if self._too_few_seats_left():
            self._end_game()
        else:
            self._begin_round()
            self._advance()

    def copy(self) -> "Engine":
        """An independent game in the same state, hidden cards and future shuffles included."""
        clone = copy.copy(self)
        clone.scores = self.scores[:]
        clone.moves = self.moves[:]
        clone.forfeits = dict(self.forfeits)
        clone.tallies = [replace(tally) for tally in self.tallies]
        clone.inboxes = [inbox[:] for inbox in self.inboxes]
        if self.rounds:
            clone.round = self.round.copy(clone.inboxes, clone.tallies)
        return clone

    def question(self, time_ms: int) -> bytes:
        """The `turn` message for `seat`, as a line. Joining text is twice as quick as encoding objects."""
        current = self.round
        seat = self.seat
        cards = '","'.join(current.hands[seat])
        if current.pending:
            table = _table_text(current.top, current.color, current.direction, current.phase, current.previous_color)
            pile = _pile_text(len(current.pile), current.pending)
        else:
            table = _TABLE_TEXTS[current.direction][current.top][current.color]
            pile = _PILE_TEXTS[len(current.pile)]
        if time_ms != self._time_ms:
            self._time_ms = time_ms
            self._clock_text = f'{",".join(map(str, self.scores))}],"time_ms":{time_ms},"events":['
        return (
            f"{_OPENING_TEXTS[current.phase][seat]}{cards}{table}{','.join(current.counts)}{pile}{self._clock_text}"
            f'{",".join(self.inboxes[seat])}],"legal":[{",".join(current.legal.values())}]}}\n'
        ).encode()

    def end_message(self, seat: int) -> bytes:
        """The `end` message for a seat, as a line, once the game is over."""
        return f'{{"type":"end","events":[{",".join(self.inboxes[seat])}]}}\n'.encode()

    def allows(self, move: Move) -> bool:
        """Whether a move answers the open question."""
        return self.seat != NOBODY and CHOICE_OF[move] in self.round.legal

    def legal_move(self, reply: Mapping[str, Any]) -> Move:
        """The move that a reply names. Raises IllegalMoveError unless it answers the open question."""
        if self.seat == NOBODY:
            raise IllegalMoveError("the game is over")
        if (move := move_of(reply)) is None or not self.allows(move):
            raise IllegalMoveError(f"{reply} is not one of {orjson.loads(self.question(0))['legal']}")
        return move

    def apply(self, move: Move) -> None:
        """Take the answer of `seat`, or its forfeit, and run on to the next question."""
        seat = self.seat
        if seat == NOBODY or CHOICE_OF[move] not in (current := self.round).legal:
            if seat == NOBODY or move != FORFEIT:
                raise IllegalMoveError(f"move {move} is not legal now")
            self._forfeit(seat)
            return
        self.moves.append(move)
        self.inboxes[seat].clear()
        current.apply(move)
        self.seat = seat = current.seat
        if seat == NOBODY or self.forfeits:
            self._advance()

    @property
    def decisions(self) -> int:
        """How many `turn` messages have been answered so far."""
        return len(self.moves) - self.moves.count(FORFEIT)

    def _forfeit(self, seat: int) -> None:
        self.moves.append(FORFEIT)
        self.inboxes[seat].clear()
        self.forfeits[seat] = len(self.moves)
        emit(self.inboxes, event("forfeit", seat=seat))
        if self._too_few_seats_left():
            self._end_game()
        else:
            self._advance()

    def _too_few_seats_left(self) -> bool:
        return self.seats - len(self.forfeits) < MIN_SEATS

    def _advance(self) -> None:
        """Pass over finished rounds and forfeited seats, to the next question or the end of the game."""
        while True:
            current = self.round
            if current.seat in self.forfeits:
                current.apply(first_move(current.legal, len(current.hands[current.seat])))
            elif current.seat != NOBODY:
                self.seat = current.seat
                return
            else:
                self._score_round()
                if self._is_last_round():
                    self._end_game()
                    return
                self._begin_round()

    def _begin_round(self) -> None:
        self.rounds += 1
        self.round = self._deal_round()

    def _deal_round(self) -> Round:
        return Round(self.rounds, self.rules, self.deal, self.inboxes, self.tallies)

    def _score_round(self) -> None:
        current = self.round
        held = [points(hand) for hand in current.hands]
        winner = current.winner
        stalled = current.winner == NOBODY
        if stalled:
            self.stalled_rounds += 1
            winner = min(((current.dealer + 1 + step) % self.seats for step in range(self.seats)), key=held.__getitem__)
        held[winner] = 0
        self.scores[winner] += sum(held)
        self.tallies[winner].rounds_won += 1
        for tally, lost in zip(self.tallies, held, strict=True):
            tally.conceded += lost
        self._time_ms = -1
        outcome = {"winner": winner, "points": sum(held), "hands": current.hands, "scores": self.scores}
        emit(self.inboxes, event("round_end", **outcome, stalled=stalled))

    def _is_last_round(self) -> bool:
        if self.stalled_rounds == _STALLS_THAT_END_A_GAME:
            return True
        if self.rules.rounds is None:
            return max(self.scores) >= self.rules.target
        return self.rounds == self.rules.rounds

    def _end_game(self) -> None:
        sort_keys = [
            (0, self.forfeits[seat]) if seat in self.forfeits else (1, score, -tally.conceded, tally.rounds_won)
            for seat, (score, tally) in enumerate(zip(self.scores, self.tallies, strict=True))
        ]
        self.ranks = [1 + sum(other > key for other in sort_keys) for key in sort_keys]
        self.seat = NOBODY
        emit(self.inboxes, event("game_end", scores=self.scores, ranks=self.ranks))
