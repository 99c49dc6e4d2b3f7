"""What a seat's departures cost, by playing on from the true hands.

Over many games that averages over exactly the hands that really occur, with no model of the opponent. One side's
costs less the other's then add up to the margin between them: this is known as the performance difference lemma.
"""

from itertools import groupby
from random import Random
from typing import NamedTuple

import numpy as np

from arena.model.record import StoredGame
from arena.review.departures import Departure, departures
from arena.review.playouts import margins_after, with_shuffled_pile

_SHUFFLES_A_ROUND = 100
_MOST_SHUFFLES = 32  # for one move. Beyond this, the error is mostly from the hidden cards.
_FEWEST_SHUFFLES = 2


class Cost(NamedTuple):
    """What one step of a departure cost, in points of margin. It stands for `weight` such steps."""

    number: int
    round: int
    kind: str
    points: float
    weight: float
    gap: float


def costs_of(game: StoredGame, seat: int) -> list[Cost]:
    """The cost of a seat's departures. In a round with very many, some are drawn by lot."""
    costs = []
    for number, in_round in groupby(departures(game, seat), lambda each: each.position.round):
        found = list(in_round)
        rng = Random(f"{game.record.key.hex()} {seat} {number}")
        drawn = rng.sample(found, min(len(found), _SHUFFLES_A_ROUND // _FEWEST_SHUFFLES))
        shuffles = min(_MOST_SHUFFLES, _SHUFFLES_A_ROUND // len(drawn))
        for departure in drawn:
            costs += _costs(departure, shuffles, len(found) / len(drawn), rng)
    return costs


def _costs(departure: Departure, shuffles: int, weight: float, rng: Random) -> list[Cost]:
    number, position, moves, kinds, gaps = departure
    gains = np.diff([margins_after(with_shuffled_pile(position, rng), moves) for _ in range(shuffles)])
    steps = zip(kinds, gains.mean(axis=0).tolist(), gaps, strict=True)
    return [Cost(number, position.round, kind, points, weight, gap) for kind, points, gap in steps]
