"""The review of one game: its clear mistakes, and what each seat owed to the cards and to its choices."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from itertools import chain

from arena.luck import game_luck
from arena.model.record import StoredGame
from arena.rating.model import Floats
from arena.review.marks import Mark, marks_of
from arena.workers.computing import Computer

_PARTS = 4  # Each seat's rounds are split into this many calls, so that the cores stay busy.


@dataclass(frozen=True, slots=True)
class SeatReview:
    """One seat's game, in points of margin: its score less the mean of the others'."""

    seat: int
    luck: float  # what the cards gave it
    cost: float  # of its clear mistakes. What its other choices cost is lost in the noise of one game.
    mistakes: int


@dataclass(frozen=True, slots=True)
class GameReview:
    """A game's clear mistakes, in the order of the moves, and a summary for each seat that was reviewed."""

    marks: list[Mark]
    seats: list[SeatReview]


def review_game(game: StoredGame, computer: Computer, seats: Iterable[int] | None = None) -> GameReview:
    """Review some seats of a game, or all. Raises DamagedDataError."""
    seats = list(range(len(game.bots)) if seats is None else seats)
    last_round = game.record.rounds
    parts = [range(first, last_round + 1, _PARTS) for first in range(1, min(_PARTS, last_round) + 1)]
    calls = []
    for seat in seats:
        calls += [partial(marks_of, game, seat, rounds) for rounds in parts]
    marks_by_call = computer.run(calls, "marking moves")
    marks = sorted(chain.from_iterable(marks_by_call), key=lambda mark: mark.move)

    luck = margin_luck(game).sum(axis=0).tolist()
    costs_by_seat = {seat: [mark.cost for mark in marks if mark.seat == seat] for seat in seats}
    seat_reviews = [SeatReview(seat, luck[seat], sum(costs), len(costs)) for seat, costs in costs_by_seat.items()]
    return GameReview(marks, seat_reviews)


def margin_luck(game: StoredGame) -> Floats:
    """What each card that left the pile added to each seat's margin, as an array indexed by [card, seat]."""
    points = game_luck(game.record, game.rules).points
    seats = len(game.bots)
    # This equals each seat's points less the mean of the other seats'.
    margins: Floats = (points - points.mean(axis=1, keepdims=True)) * seats / (seats - 1)
    return margins
