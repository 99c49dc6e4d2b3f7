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

    `moves` lead from the one that was played to the reference's, and mend one thing at a time: the UNO call, the colour
    that is named, and the card. Each step has a kind of mistake, and a `gap`: how much merit it gains.
    """

    number: int
    position: Position
    moves: list[Move]
    kinds: list[str]
    gaps: list[float]

    def to_main_step(self) -> "Departure":
        """The same, as far as the step that gains most merit. Its last kind and its last move then fit each other."""
        steps = self.gaps.index(max(self.gaps)) + 1
        return self._replace(moves=self.moves[: steps + 1], kinds=self.kinds[:steps], gaps=self.gaps[:steps])

    def entry(self, move: Move) -> Entry:
        """A move as its entry of `legal`, less any UNO call that it left out."""
        return entry_of(move) | ({"bluff": True} if is_bluff(self.position, move) else {})


def departures(
    game: StoredGame, seat: int, rounds: Container[int] | None = None, tracker: Tracker | None = None
) -> Iterator[Departure]:
    """A seat's departures in some rounds, or in all. While each is yielded, the `tracker` stands at its question."""
    for number, position, move in choices(game, seat, rounds, tracker):
        if position.round > MOST_ROUNDS:
            return
        if departure := departure_at(number, position, move):
            yield departure


def choices(
    game: StoredGame, seat: int, rounds: Container[int] | None = None, tracker: Tracker | None = None
) -> Iterator[tuple[int, Position, Move]]:
    """The number, the true position and the move of each of a seat's choices. Raises DamagedDataError."""
    replay = Replay(game)
    engine = replay.engine
    for number, move in replay.turns([seat]):
        if tracker:
            tracker.see(orjson.loads(engine.question(0)))
        if move != FORFEIT and (rounds is None or engine.rounds in rounds):
            yield number, position_of(engine), move


def departure_at(number: int, position: Position, played: Move) -> Departure | None:
    """None if the move is the reference player's, or has as much merit."""
    [called] = (move for move in position.moves() if move == played or (card_of(move) and move ^ UNO == played))
    is_call_missed = called > played and position.rules["uno_penalty"]
    moves = [played, called] if is_call_missed else [called]
    merits = reference.merits(position)
    best = max(merits, key=merits.__getitem__)
    if card_of(called) and card_of(called) == card_of(best) and len(position.hands[position.seat or 0]) == 1:
        return None  # it goes out, whatever colour it names
    same_card = [move for move in merits if card_of(move) == card_of(called) and color_of(move) and color_of(called)]
    for better in (max(same_card, key=merits.__getitem__, default=called), best):
        if merits.get(better, -math.inf) > merits.get(moves[-1], -math.inf):
            moves.append(better)
    if len(moves) == 1:
        return None
    kinds = [kind_of(position, worse, better) for worse, better in pairwise(moves)]
    gaps = [merits[better] - merits[worse] if worse in merits else math.inf for worse, better in pairwise(moves)]
    return Departure(number, position, moves, kinds, gaps)
