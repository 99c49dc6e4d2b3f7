"""What one game says of each of its bots, with the luck of the cards taken out."""

import math
from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np

from arena.luck import seat_luck
from arena.model.record import Record
from arena.model.settings import Settings

_LEAST_SCALE = 150  # points; even a short game can be won by about this many


class Result(NamedTuple):
    """One bot's result in a game, or its mean over several."""

    share: float  # of the win: tied winners split a game, and so do all seats if all forfeit
    adjusted_share: float  # less luck
    margin: float  # its score less the mean of the others', and less luck


def mean_result(results: Sequence[Result]) -> Result:
    """The mean of some results, field by field."""
    return Result(
        share=fmean(result.share for result in results),
        adjusted_share=fmean(result.adjusted_share for result in results),
        margin=fmean(result.margin for result in results),
    )


def points_scale(settings: Settings) -> float:
    """About how many points a game is played for."""
    rules = settings.rules
    points = _LEAST_SCALE * math.sqrt(rules.rounds * (settings.seats - 1)) if rules.rounds else rules.target
    return max(points, _LEAST_SCALE)


def seat_results(record: Record, settings: Settings, use_luck: bool = True) -> list[Result]:
    """Each seat's result in a game. With `use_luck`, the luck of the cards is taken out."""
    seats = len(record.stats)
    won = np.array([stats.won for stats in record.stats], float)
    shares = won / won.sum() if won.any() else np.full(seats, 1 / seats)
    if any(stats.forfeited for stats in record.stats):
        # The score at a forfeit says nothing, and would let a losing bot stop its losses.
        scores = np.array([0 if stats.forfeited else points_scale(settings) for stats in record.stats], float)
    else:
        scores = np.array([stats.score for stats in record.stats], float)
    adjusted_shares = shares
    if use_luck:
        luck_in_wins, luck_in_points = np.array(record.luck or seat_luck(record, settings.rules)).T
        adjusted_shares = shares - luck_in_wins
        scores = scores - luck_in_points
    # This equals each seat's score less the mean of the other seats'.
    margins = (scores - scores.mean()) * seats / (seats - 1)
    by_seat = zip(shares.tolist(), adjusted_shares.tolist(), margins.tolist(), strict=True)
    return [Result(share, adjusted_share, margin) for share, adjusted_share, margin in by_seat]
