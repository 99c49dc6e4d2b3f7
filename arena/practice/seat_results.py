"""What one game says of each of its bots, with the luck of the cards taken out."""

import math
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


def points_scale(settings: Settings) -> float:
    """About how many points a game is played for."""
    rules = settings.rules
    length = _LEAST_SCALE * math.sqrt(rules.rounds * (settings.seats - 1)) if rules.rounds else rules.target
    return max(length, _LEAST_SCALE)


def seat_results(record: Record, settings: Settings, use_luck: bool = True) -> list[Result]:
    """Each seat's result."""
    won, forfeited, scores = np.array([(each.won, each.forfeited, each.score) for each in record.stats], float).T
    shares = won / won.sum() if won.any() else np.full(len(won), 1 / len(won))
    if forfeited.any():  # the score at a forfeit says nothing, and would let a losing bot stop its losses
        scores = points_scale(settings) * (1 - forfeited)
    adjusted = shares
    if use_luck:
        wins, points = np.array(record.luck or seat_luck(record, settings.rules)).T
        adjusted = shares - wins
        scores = scores - points
    margins = (scores - scores.mean()) * len(scores) / (len(scores) - 1)
    return list(map(Result, shares.tolist(), adjusted.tolist(), margins.tolist()))
