"""Finding the moves of a game at which a seat did not do as the reference player would."""

import math
from collections.abc import Container, Iterator
from itertools import pairwise
from typing import NamedTuple

import orjson

from arena.model.record import StoredGame
from arena.referee.replay import Replay
from arena.review.kinds import card_of, color_of, is_bluff, kind_of
from arena.uno import Position, reference
from arena.uno.moves import FORFEIT, UNO, Entry, Move, entry_of
from arena.uno.resume import position_of
from arena.uno.tracker import Tracker

MOST_ROUNDS = 200
"""Only so many rounds of one game are reviewed, since a very long one would take many minutes."""


class Departure(NamedTuple):
    """A move that is not the reference player's.

    `moves` starts with the move that was played, and ends with the reference player's. Each step from a move to the
    next mends one thing: the UNO call, then the colour that is named, then the card. A move's merit is the reference
    player's score for it.
    """

    number: int
    position: Position
    moves: list[Move]
    kinds: list[str]  # for each step, the kind of mistake that it mends
    gaps: list[float]  # for each step, the merit that it gains

    def to_main_step(self) -> "Departure":
        """A copy that ends with the step that gains most merit, so that its last kind and move are the main ones."""
        steps = self.gaps.index(max(self.gaps)) + 1
        return self._replace(moves=self.moves[: steps + 1], kinds=self.kinds[:steps], gaps=self.gaps[:steps])


def entry_in(position: Position, move: Move) -> Entry:
    """A move as its entry of `legal` in a position, less any UNO call that the move left out."""
    entry = entry_of(move)
    if is_bluff(position, move):
        return entry | {"bluff": True}
    return entry


def departures(
    game: StoredGame, seat: int, rounds: Container[int] | None = None, tracker: Tracker | None = None
) -> Iterator[Departure]:
    """Yield a seat's departures in some rounds, or in all. A `tracker` is kept in step, as in `choices`."""
    for number, position, move in choices(game, seat, rounds, tracker):
        if position.round > MOST_ROUNDS:
            return
        if departure := departure_at(number, position, move):
            yield departure


def choices(
    game: StoredGame, seat: int, rounds: Container[int] | None = None, tracker: Tracker | None = None
) -> Iterator[tuple[int, Position, Move]]:
    """Yield the number, the true position and the move of each of a seat's choices. Raises DamagedDataError.

    When a choice is yielded, the `tracker` has seen the seat's questions up to and including that one.
    """
    replay = Replay(game)
    engine = replay.engine
    for number, move in replay.turns([seat]):
        if tracker:
            tracker.see(orjson.loads(engine.question(0)))
        if move != FORFEIT and (rounds is None or engine.rounds in rounds):
            yield number, position_of(engine), move


def departure_at(number: int, position: Position, played: Move) -> Departure | None:
    """How a move departs from the reference player's. None if it is the same move, or has as much merit."""
    listed = _as_listed(position, played)
    moves = [listed]
    left_out_call = listed > played  # they can differ only in the UNO bit
    if left_out_call and position.rules["uno_penalty"]:
        moves = [played, listed]

    merits = reference.merits(position)
    best = max(merits, key=lambda move: merits[move])
    plays_best_card = card_of(listed) and card_of(listed) == card_of(best)
    if plays_best_card and len(position.hands[position.seat or 0]) == 1:
        return None  # it goes out, whatever colour it names
    for better in (_with_best_color(listed, merits), best):
        if merits.get(better, -math.inf) > merits.get(moves[-1], -math.inf):
            moves.append(better)
    if len(moves) == 1:
        return None

    kinds = []
    gaps = []
    for worse, better in pairwise(moves):
        kinds.append(kind_of(position, worse, better))
        # A move that the reference player would not even consider has no merit.
        gaps.append(merits[better] - merits[worse] if worse in merits else math.inf)
    return Departure(number, position, moves, kinds, gaps)


def _as_listed(position: Position, played: Move) -> Move:
    """A move as `legal` lists it: with the UNO call if it leaves one card, and otherwise without."""
    [listed] = (move for move in position.moves() if move == played or (card_of(move) and move ^ UNO == played))
    return listed


def _with_best_color(move: Move, merits: dict[Move, float]) -> Move:
    """The move of most merit that differs from `move` only in the colour that it names, or else `move` itself."""
    if not color_of(move):
        return move
    same_card = [other for other in merits if card_of(other) == card_of(move) and color_of(other)]
    return max(same_card, key=lambda other: merits[other], default=move)
