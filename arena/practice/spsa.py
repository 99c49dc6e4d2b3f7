"""Searching for the best values of parameters from noisy matches, by SPSA (Spall, 1992), as fishtest does.

Each try moves every parameter up or down at random, plays those values against their mirror image, and steps towards
the side that won. A value is measured as a share of its parameter's range, and a result in units of the results'
spread, so an author has nothing to set.
"""

import math
from collections.abc import Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from arena.bots.parameters import Parameter, Values
from arena.rating.model import Floats

# The step and the reach both shrink as the tries go on.
# These figures were chosen on simulated bots, with one to twenty parameters.
_FIRST_STEP = 0.06  # how far the centre moves after a try
_STEP_DECAY = 0.6
_FIRST_REACH = 0.3  # how far from the centre a value is tried
_REACH_DECAY = 0.2
_TRIES_BEFORE_DECAY = 20
_OFFSET = 0.5  # of the reach. Moving both sides alike shows whether a parameter matters even once it is at its best.
_CLEAR_EFFECT = 2.3  # an F statistic that luck exceeds about one time in ten
_LEAST_WHOLE_REACH = 0.51  # just over a half, so that the two sides round to different whole numbers
_LEAST_TRIES_PER_PARAMETER = 4  # before any parameter is said to have no effect


class Try(NamedTuple):
    """Two sets of values that have played, and the points by which the first led."""

    first: Values
    second: Values
    lead: float


class Spsa:
    """One search. Tries can be under way side by side, and be added in any order."""

    def __init__(self, parameters: Sequence[Parameter]) -> None:
        self._parameters = parameters
        start = {parameter.name: parameter.value for parameter in parameters}
        self._centres = [self._shares(start)]  # where the search stood at its start, and after each try
        self._tries: list[Try] = []
        self._sum_of_squared_leads = 0.0

    def next_pair(self, rng: Random) -> tuple[Values, Values]:
        """Two sets of values to play against each other, on opposite sides of a point near the current centre."""
        reach = self._decayed(_FIRST_REACH, _REACH_DECAY)
        first = {}
        second = {}
        for parameter, centre in zip(self._parameters, self._centres[-1].tolist(), strict=True):
            offset = rng.choice((-1, 1)) * _OFFSET * reach
            middle = min(max(centre + offset, 0), 1)
            distance = reach
            if parameter.is_whole:
                distance = max(reach, _LEAST_WHOLE_REACH / (parameter.max - parameter.min))
            change = rng.choice((-1, 1)) * distance
            first[parameter.name] = parameter.value_at(middle + change)
            second[parameter.name] = parameter.value_at(middle - change)
        return first, second

    def add(self, finished: Try) -> None:
        """Record a try, and step towards the side that won it."""
        self._sum_of_squared_leads += finished.lead**2
        tries = len(self._tries) + 1
        spread = math.sqrt(self._sum_of_squared_leads / tries) or 1  # 1 while every lead has been 0
        direction = np.sign(self._shares(finished.first) - self._shares(finished.second))
        step = self._decayed(_FIRST_STEP, _STEP_DECAY) * finished.lead / spread
        self._centres.append(np.clip(self._centres[-1] + step * direction, 0, 1))
        self._tries.append(finished)

    @property
    def best(self) -> Values:
        """The best guess so far: the mean of the later half of the centres, which is steadier than the last."""
        later_half = self._centres[len(self._centres) // 2 :]
        shares = np.mean(later_half, axis=0).tolist()
        pairs = zip(self._parameters, shares, strict=True)
        return {parameter.name: parameter.value_at(share) for parameter, share in pairs}

    def without_effect(self) -> list[str]:
        """The names of the parameters that seem not to matter.

        The leads are fitted with a parabola in each parameter. A parameter has no effect if leaving its two terms out
        makes the fit no worse than luck would, by an F test.
        """
        count = len(self._parameters)
        if len(self._tries) < _LEAST_TRIES_PER_PARAMETER * count:
            return []
        first = np.array([self._shares(finished.first) for finished in self._tries])
        second = np.array([self._shares(finished.second) for finished in self._tries])
        terms = np.hstack([first - second, first**2 - second**2])  # the linear terms, and then the squared ones
        leads = np.array([finished.lead for finished in self._tries])
        unexplained, rank = _fit(terms, leads)
        noise = unexplained / (len(leads) - rank)
        names = []
        for index, parameter in enumerate(self._parameters):
            other_terms = np.delete(terms, [index, count + index], axis=1)
            unexplained_without, rank_without = _fit(other_terms, leads)
            if unexplained_without - unexplained <= _CLEAR_EFFECT * (rank - rank_without) * noise:
                names.append(parameter.name)
        return names

    def _shares(self, values: Values) -> Floats:
        """Each value as a share of its parameter's range, from 0 to 1."""
        return np.array([parameter.share_of(values[parameter.name]) for parameter in self._parameters])

    def _decayed(self, initial: float, decay: float) -> float:
        """What an initial step or reach has shrunk to, after the tries so far."""
        return initial / math.pow(1 + len(self._tries) / _TRIES_BEFORE_DECAY, decay)


def _fit(terms: Floats, leads: Floats) -> tuple[float, int]:
    """Fit the leads by least squares. Return the sum of the squared residuals, and how many terms are independent."""
    weights, _, rank, _ = np.linalg.lstsq(terms, leads, rcond=None)
    residuals = leads - terms @ weights
    return float((residuals**2).sum()), int(rank)
