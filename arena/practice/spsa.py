"""Searching for the best values of parameters from noisy matches, by SPSA (Spall, 1992), as fishtest does.

Each try moves every parameter up or down at random, plays those values against their mirror image, and steps towards
the side that won. Steps are measured in shares of each range, and results in their own spread, so an author
sets nothing.
"""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from arena.bots.parameters import Parameter, Values
from arena.rating.model import Floats

# Both shrink as the tries go on. The figures were chosen on simulated bots, with one to twenty parameters.
_FIRST_STEP = 0.06
_STEP_DECAY = 0.6
_FIRST_REACH = 0.3  # how far from the centre a value is tried
_REACH_DECAY = 0.2
_TRIES_BEFORE_DECAY = 20
_OFFSET = 0.5  # of the reach. Moving both sides alike shows whether a parameter matters even once it is at its best.
_CLEAR_EFFECT = 2.3  # an F statistic that luck exceeds about one time in ten


class Try(NamedTuple):
    """Two sets of values that have played, and the points by which the first led."""

    first: Values
    second: Values
    lead: float


class Spsa:
    """One search. Tries can be under way side by side, and be added in any order."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._parameters = parameters
        self._centres = [self._shares({each.name: each.value for each in parameters})]
        self._tries: list[Try] = []
        self._squares = 0.0

    def next_pair(self, rng: Random) -> tuple[Values, Values]:
        """Two sets of values to play against each other."""
        reach = self._decayed(_FIRST_REACH, _REACH_DECAY)
        first = {}
        second = {}
        for parameter, centre in zip(self._parameters, self._centres[-1].tolist(), strict=True):
            middle = min(max(centre + rng.choice((-1, 1)) * _OFFSET * reach, 0), 1)
            # Two whole numbers must differ.
            own_reach = max(reach, 0.51 / (parameter.max - parameter.min)) if parameter.is_whole else reach
            change = rng.choice((-1, 1)) * own_reach
            first[parameter.name] = parameter.value_at(middle + change)
            second[parameter.name] = parameter.value_at(middle - change)
        return first, second

    def add(self, done: Try) -> None:
        """Step towards the side of a try that won."""
        self._squares += done.lead**2
        spread = math.sqrt(self._squares / (len(self._tries) + 1)) or 1
        direction = np.sign(self._shares(done.first) - self._shares(done.second))
        step = self._decayed(_FIRST_STEP, _STEP_DECAY) * done.lead / spread
        self._centres.append(np.clip(self._centres[-1] + step * direction, 0, 1))
        self._tries.append(done)

    @property
    def best(self) -> Values:
        """The best guess so far: the mean of the later half of the centres, which is steadier than the last."""
        shares = np.mean(self._centres[len(self._centres) // 2 :], axis=0).tolist()
        return {each.name: each.value_at(share) for each, share in zip(self._parameters, shares, strict=True)}

    def without_effect(self) -> list[str]:
        """The parameters for which a parabola explains no more of the results than luck would."""
        count = len(self._parameters)
        if len(self._tries) < 4 * count:
            return []
        first = np.array([self._shares(each.first) for each in self._tries])
        second = np.array([self._shares(each.second) for each in self._tries])
        terms = np.hstack([first - second, first**2 - second**2])
        leads = np.array([each.lead for each in self._tries])
        unexplained, rank = _fit(terms, leads)
        noise = unexplained / (len(leads) - rank)
        found = []
        for place, parameter in enumerate(self._parameters):
            without, lower_rank = _fit(np.delete(terms, [place, count + place], axis=1), leads)
            if without - unexplained <= _CLEAR_EFFECT * (rank - lower_rank) * noise:
                found.append(parameter.name)
        return found

    def _shares(self, values: Values) -> Floats:
        return np.array([each.share_of(values[each.name]) for each in self._parameters])

    def _decayed(self, first: float, decay: float) -> float:
        return first / math.pow(1 + len(self._tries) / _TRIES_BEFORE_DECAY, decay)


def _fit(terms: Floats, leads: Floats) -> tuple[float, int]:
    """The squares that a least-squares fit leaves unexplained, and how many of its terms are independent."""
    weights, _, rank, _ = np.linalg.lstsq(terms, leads, rcond=None)
    return float(((leads - terms @ weights) ** 2).sum()), int(rank)
