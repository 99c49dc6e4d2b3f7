"""The review of one game: its clear mistakes, and what each seat owed to the cards and to its choices."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from arena.luck import game_luck
from arena.model.record import StoredGame
from arena.rating.model import Floats
from arena.review.marks import Mark, marks_of
from arena.workers.computing import Computer

_PARTS = 4  # of each seat's rounds, so that the cores stay busy


@dataclass(frozen=True, slots=True)
class SeatReview:
    """One seat's game, in points of margin: its score less the mean of the others'."""

    seat: int
    luck: float  # what the cards gave it
    cost: float  # of its clear mistakes. What its other choices cost is lost in the noise of one game.
    mistakes: int


@dataclass(frozen=True, slots=True)
class GameReview:
    """The marks are in the order of the moves."""

    marks: list[Mark]
    seats: list[SeatReview]


def review_game(game: StoredGame, computer: Computer, seats: Iterable[int] | None = None) -> GameReview:
    """Review some seats of a game, or all. Raises DamagedDataError."""
    seats = list(range(len(game.bots)) if seats is None else seats)
    parts = [range(first, game.record.rounds + 1, _PARTS) for first in range(1, min(_PARTS, game.record.rounds) + 1)]
    found = computer.run([partial(marks_of, game, seat, rounds) for seat in seats for rounds in parts], "marking moves")
    marks = sorted((mark for part in found for mark in part), key=lambda mark: mark.move)
    luck = margin_luck(game).sum(axis=0).tolist()
    costs = {seat: [mark.cost for mark in marks if mark.seat == seat] for seat in seats}
    return GameReview(marks, [SeatReview(seat, luck[seat], sum(own), len(own)) for seat, own in costs.items()])


def margin_luck(game: StoredGame) -> Floats:
    """[card, seat]: what each card that left the pile added to each seat's margin."""
    points = game_luck(game.record, game.rules).points
    seats = len(game.bots)
    margins: Floats = (points - points.mean(axis=1, keepdims=True)) * seats / (seats - 1)
    return margins
