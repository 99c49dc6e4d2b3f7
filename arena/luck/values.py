"""The fitted values of cards. `python -m benchmarks.fit_luck` makes values.npz, and is the only thing that may."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from arena.luck.features import Array, Features

FILE = Path(__file__).with_name("values.npz")
POINTS_UNIT = 100
EFFECTS = 2  # on a seat's chance of winning the round, and on its points from the round
ROLES = 3  # the seat that drew, the next seat, and all the others together


class Network(NamedTuple):
    """Two hidden layers, which turn a position into the worth of each feature of a card, for each effect and role."""

    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    worth: Array  # [hidden, effect * role * feature]

    def hidden(self, position: Array) -> tuple[Array, Array]:
        """The outputs of the lower and the upper hidden layer, for each position."""
        lower = np.maximum(position @ self.first + self.first_bias, 0)
        return lower, np.maximum(lower @ self.second + self.second_bias, 0)

    def effects(self, upper: Array, surprise: Array) -> Array:
        """[card, effect, role]: each card's effects, given the upper layer's output for its position.

        They are linear in `surprise`, which is why their mean is zero.
        """
        worth = (upper @ self.worth).reshape(len(upper), -1, surprise.shape[1])
        effects: Array = np.matmul(worth, surprise[:, :, None]).reshape(len(upper), EFFECTS, -1)
        return effects


def network_name(seats: int) -> str:
    """The name of the network for a table. One serves two seats, and another serves all larger tables."""
    return "two" if seats == 2 else "more"


@cache
def _network(name: str) -> Network:
    with np.load(FILE) as arrays:
        return Network._make(arrays[f"{name} {field}"].astype(np.float32) for field in Network._fields)


def round_effects(features: Features, seats: int) -> Array:
    """[card, effect, seat]: what each card's luck does to each seat's chance of the round, and to its points."""
    network = _network(network_name(seats))
    draw = features.draw
    _, upper = network.hidden(features.position)
    by_role = network.effects(upper, features.surprise)
    cards = np.arange(len(by_role))
    # Every seat starts with a share of the last role's effect. The drawer and the next seat then get their own instead.
    by_seat = np.repeat(by_role[:, :, -1:] / max(seats - 2, 1), seats, axis=2)
    by_seat[cards, :, draw.seat] = by_role[:, :, 0]
    by_seat[cards, :, draw.next_seat] = by_role[:, :, 1]
    by_seat[:, 1] *= POINTS_UNIT  # effect 1 is on points
    return by_seat
