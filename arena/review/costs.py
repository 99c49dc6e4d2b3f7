"""What a seat's departures cost, by playing on from the true hands.

Over many games, this method averages over exactly the hands that really occur, and needs no model of the opponent.
One side's costs less the other's then add up to the margin between them, by the performance difference lemma.
"""

from itertools import groupby
from random import Random
from typing import NamedTuple

import numpy as np

from arena.model.record import StoredGame
from arena.review.departures import Departure, departures
from arena.review.playouts import margins_after, with_shuffled_pile

_SHUFFLES_PER_ROUND = 100  # shared among the round's departures
_MOST_SHUFFLES_PER_MOVE = 32  # Beyond this, the error is mostly from the hidden cards.
_FEWEST_SHUFFLES_PER_MOVE = 2
_MOST_DEPARTURES_PER_ROUND = _SHUFFLES_PER_ROUND // _FEWEST_SHUFFLES_PER_MOVE


class Cost(NamedTuple):
    """What one step of a departure cost."""

    number: int  # the move's
    round: int
    kind: str
    points: float  # of margin
    weight: float  # how many such steps this one stands for: more than 1 if its round was sampled
    gap: float  # the merit that the step gains


def costs_of(game: StoredGame, seat: int) -> list[Cost]:
    """The costs of a seat's departures. In a round with very many, only a random sample is priced."""
    costs = []
    for round_number, group in groupby(departures(game, seat), lambda departure: departure.position.round):
        in_round = list(group)
        rng = Random(f"{game.record.key.hex()} {seat} {round_number}")
        sample = rng.sample(in_round, min(len(in_round), _MOST_DEPARTURES_PER_ROUND))
        shuffles = min(_MOST_SHUFFLES_PER_MOVE, _SHUFFLES_PER_ROUND // len(sample))
        weight = len(in_round) / len(sample)
        for departure in sample:
            costs += _step_costs(departure, shuffles, weight, rng)
    return costs


def _step_costs(departure: Departure, shuffles: int, weight: float, rng: Random) -> list[Cost]:
    """The cost of each step of a departure: the margin that the step gains, averaged over shuffles of the pile."""
    number, position, moves, kinds, gaps = departure
    margins = [margins_after(with_shuffled_pile(position, rng), moves) for _ in range(shuffles)]
    gains = np.diff(margins)  # [shuffle, step]
    steps = zip(kinds, gains.mean(axis=0).tolist(), gaps, strict=True)
    return [Cost(number, position.round, kind, points, weight, gap) for kind, points, gap in steps]
