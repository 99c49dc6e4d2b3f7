"""The review of one game: its clear mistakes, and what each seat owed to the cards and to its choices."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial

from arena.luck import game_luck
from arena.model.record import StoredGame
from arena.rating.model import Z95, Floats
from arena.review.costs import Cost, costs_of
from arena.review.marks import Mark, marks_of
from arena.workers.computing import Computer

_PARTS = 4  # of each seat's rounds, so that the cores stay busy
_SHUFFLES_A_ROUND = 50


@dataclass(frozen=True, slots=True)
class SeatReview:
    """One seat's game, in points of margin: its score less the mean of the others'."""

    seat: int
    luck: float  # what the cards gave it
    cost: float  # what its choices gave up, beside the reference player's
    error: float  # half of that cost's 95% interval


@dataclass(frozen=True, slots=True)
class GameReview:
    """The marks are in the order of the moves."""

    marks: list[Mark]
    seats: list[SeatReview]


def review_game(game: StoredGame, computer: Computer, seats: Iterable[int] | None = None) -> GameReview:
    """Review some seats of a game, or all. Raises DamagedDataError."""
    seats = list(range(len(game.bots)) if seats is None else seats)
    parts = [range(first, game.record.rounds + 1, _PARTS) for first in range(1, min(_PARTS, game.record.rounds) + 1)]
    jobs = [(seat, rounds) for seat in seats for rounds in parts]
    found = computer.run([partial(_review_part, game, *job) for job in jobs])
    luck = margin_luck(game).sum(axis=0)
    summaries = []
    for seat in seats:
        costs = [cost for job, (_, own) in zip(jobs, found, strict=True) if job[0] == seat for cost in own]
        total = sum(cost.weight * cost.points for cost in costs)
        error = Z95 * math.sqrt(sum(cost.weight**2 * cost.variance for cost in costs))
        summaries.append(SeatReview(seat, float(luck[seat]), total, error))
    return GameReview(sorted((mark for marks, _ in found for mark in marks), key=lambda mark: mark.move), summaries)


def margin_luck(game: StoredGame) -> Floats:
    """[card, seat]: what each card that left the pile added to each seat's margin."""
    points = game_luck(game.record, game.rules).points
    seats = len(game.bots)
    margins: Floats = (points - points.mean(axis=1, keepdims=True)) * seats / (seats - 1)
    return margins


def _review_part(game: StoredGame, seat: int, rounds: range) -> tuple[list[Mark], list[Cost]]:
    return marks_of(game, seat, rounds), costs_of(game, seat, rounds, _SHUFFLES_A_ROUND)
