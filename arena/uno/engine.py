"""The engine: one game, advanced a move at a time by the referee, replays, verification and the Python API."""

import copy
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

import orjson

from arena.uno.cards import CARDS, COLORS, DECK, Card, Color, points
from arena.uno.deal import Deal
from arena.uno.events import emit, event
from arena.uno.moves import CHOICE_OF, FORFEIT, Move, first_move, move_of
from arena.uno.moves import IllegalMoveError as IllegalMoveError
from arena.uno.position import Position
from arena.uno.round import NOBODY, Phase, Round, Tally
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules

_STALLS_THAT_END_A_GAME = 3


def _table_text(top: Card, color: Color, direction: int, phase: Phase = "play", previous_color: Color = "") -> str:
    """The part of a `turn` message between the cards of `hand` and the numbers of `counts`."""
    color_json = f'"{color}"' if color else "null"
    previous = f',"previous_color":"{previous_color}"' if phase == "penalty" else ""
    return f'"],"top":"{top}","color":{color_json}{previous},"direction":{direction},"counts":['


def _pile_text(cards: int, pending: int) -> str:
    """The part of a `turn` message between the numbers of `counts` and those of `scores`."""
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
    """A game's rounds, scores and forfeits. `seat` must answer `question()`. Once the game is over, `seat` is NOBODY.

    The `absent` seats forfeit together before the first deal. If that ends the game, there is no `round`.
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
        self.forfeits = dict.fromkeys(sorted(absent), 0)  # by seat: a number that is higher for a later forfeit
        self.inboxes = [
            [event("game_start", seat=seat, seats=seats, seed=deal.bot_seed(seat))] for seat in range(seats)
        ]
        self._cached_text = ""  # the part of the latest question that gave the scores and `time_ms`
        self._cached_time_ms = -1  # the `time_ms` in that text, or -1 if the text must be written again
        for seat in self.forfeits:
            emit(self.inboxes, event("forfeit", seat=seat))
        if self._too_few_seats_left():
            self._end_game()
        else:
            self._begin_round()
            self._advance()

    @classmethod
    def at_position(cls, position: Position, history: Iterable[Mapping[str, Any]] = ()) -> "Engine":
        """A game that stands at the position, with no events waiting. It has every field that `__init__` sets.

        `history` has the game's `round_start`, `round_end` and `forfeit` events so far. They decide which seats are
        still asked, and how ties are broken.
        """
        if position.seat is None:
            raise ValueError("the round of this position is over")
        seats = len(position.hands)
        engine = object.__new__(cls)
        engine.seats = seats
        engine.rules = Rules.model_validate(position.rules)
        engine.deal = Deal(str(position.seed).encode())
        engine.seat = position.seat
        engine.scores = list(position.scores)
        engine.ranks = []
        engine.rounds = position.round
        engine.stalled_rounds = 0
        engine.tallies = [Tally() for _ in range(seats)]
        engine.moves = bytearray()
        engine.forfeits = {}
        engine.inboxes = [[] for _ in range(seats)]
        engine._cached_text = ""
        engine._cached_time_ms = -1
        engine.round = Round.at_position(position, engine.rules, engine.deal, engine.inboxes, engine.tallies)
        engine._restore_history(history)
        return engine

    def _restore_history(self, history: Iterable[Mapping[str, Any]]) -> None:
        """Set the forfeits, the stalled rounds and the tallies that break ties, from a game's earlier events."""
        has_dealt = False
        for past in history:
            if past["event"] == "round_start":
                has_dealt = True
            elif past["event"] == "forfeit":
                # The numbers start below zero, so that every forfeit still to come counts as later.
                # Those before the first deal share the lowest number.
                order = len(self.forfeits) + 1 if has_dealt else 0
                self.forfeits[past["seat"]] = order - self.seats
            else:  # `round_end`
                if past["stalled"]:
                    self.stalled_rounds += 1
                self.tallies[past["winner"]].rounds_won += 1
                for seat, hand in enumerate(past["hands"]):
                    if seat != past["winner"]:
                        self.tallies[seat].conceded += points(hand)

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
        if current.pending:  # the texts that are written in advance have no penalty
            table = _table_text(current.top, current.color, current.direction, current.phase, current.previous_color)
            pile = _pile_text(len(current.pile), current.pending)
        else:
            table = _TABLE_TEXTS[current.direction][current.top][current.color]
            pile = _PILE_TEXTS[len(current.pile)]
        if time_ms != self._cached_time_ms:
            self._cached_time_ms = time_ms
            self._cached_text = f'{",".join(map(str, self.scores))}],"time_ms":{time_ms},"events":['
        return (
            f"{_OPENING_TEXTS[current.phase][seat]}{cards}{table}{','.join(current.counts)}{pile}{self._cached_text}"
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
        move = move_of(reply)
        if move is None or not self.allows(move):
            legal = orjson.loads(self.question(0))["legal"]
            raise IllegalMoveError(f"{reply} is not one of {legal}")
        return move

    def apply(self, move: Move) -> None:
        """Take the answer of `seat`, or its forfeit, and run on to the next question."""
        seat = self.seat
        if seat == NOBODY:
            raise IllegalMoveError(f"move {move} is not legal now")
        current = self.round
        if CHOICE_OF[move] not in current.legal:
            if move != FORFEIT:
                raise IllegalMoveError(f"move {move} is not legal now")
            self._forfeit(seat)
            return
        self.moves.append(move)
        self.inboxes[seat].clear()
        current.apply(move)
        seat = current.seat
        self.seat = seat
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
        """Run on to the next question or the end of the game: move for forfeited seats, and score and deal rounds."""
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
        """The next round. A subclass may deal another kind of `Round`."""
        return Round(self.rounds, self.rules, self.deal, self.inboxes, self.tallies)

    def _score_round(self) -> None:
        current = self.round
        hand_points = [points(hand) for hand in current.hands]
        winner = current.winner
        stalled = winner == NOBODY
        if stalled:
            # The hand with the fewest points wins. A tie goes to the first such seat after the dealer.
            self.stalled_rounds += 1
            seats_after_dealer = [(current.dealer + 1 + step) % self.seats for step in range(self.seats)]
            winner = min(seats_after_dealer, key=hand_points.__getitem__)
        hand_points[winner] = 0  # the winner concedes nothing, even if it still holds cards
        points_won = sum(hand_points)
        self.scores[winner] += points_won
        self.tallies[winner].rounds_won += 1
        for tally, conceded in zip(self.tallies, hand_points, strict=True):
            tally.conceded += conceded
        self._cached_time_ms = -1  # the scores in the cached text are out of date
        outcome = {"winner": winner, "points": points_won, "hands": current.hands, "scores": self.scores}
        emit(self.inboxes, event("round_end", **outcome, stalled=stalled))

    def _is_last_round(self) -> bool:
        if self.stalled_rounds == _STALLS_THAT_END_A_GAME:
            return True
        if self.rules.rounds is None:
            return max(self.scores) >= self.rules.target
        return self.rounds == self.rules.rounds

    def _end_game(self) -> None:
        keys = [self._ranking_key(seat) for seat in range(self.seats)]
        seats_ahead = [sum(other > key for other in keys) for key in keys]
        self.ranks = [1 + ahead for ahead in seats_ahead]
        self.seat = NOBODY
        emit(self.inboxes, event("game_end", scores=self.scores, ranks=self.ranks))

    def _ranking_key(self, seat: int) -> tuple[int, ...]:
        """A key that is greater for a better result. Seats that forfeited come last, the earliest of them lowest."""
        if seat in self.forfeits:
            return 0, self.forfeits[seat]
        tally = self.tallies[seat]
        return 1, self.scores[seat], -tally.conceded, tally.rounds_won
