"""The TrueSkill model of one game, for many games at once. It is the `trueskill` package's, with no drift.

Arrays are indexed by place, winner first, then by game. A message is a Gaussian held as its precision and as its
precision times its mean, so that messages multiply by adding.
"""

import math
from collections.abc import Iterator
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.integer[Any]]
Flags = NDArray[np.bool_]

MU = 25.0
SIGMA = MU / 3
BETA = SIGMA / 2
Z95 = NormalDist().inv_cdf(0.975)

_EDGE = 36  # in standard deviations: a little beyond this, the normal density underflows
_erfc = np.vectorize(math.erfc, otypes=[np.float64])  # scipy's is quicker, but slow to import, and over 100 MB
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def draw_margin(draw_probability: float) -> float:
    """How close two performances must be to tie."""
    return NormalDist().inv_cdf((1 + draw_probability) / 2) * math.sqrt(2) * BETA


class GameChains:
    """Games, each a chain of comparisons between the performance at one place and at the next.

    Each comparison is approximated by a Gaussian on the difference of the two performances. `refine` improves these
    approximations, and repeated calls converge on TrueSkill's update.
    """

    def __init__(self, tied: Flags, margin: float) -> None:
        """`tied` says which places share their rank with the next one."""
        self._ties = [np.flatnonzero(row) for row in tied]
        self._margin = margin
        self._links = range(len(tied))
        self._precision, self._weighted_mean = np.zeros((2, *tied.shape))

    def refine(self, mean: Floats, variance: Floats) -> Floats:
        """Refit each comparison, given these beliefs about the skills. Returns the precision of their messages."""
        own = 1 / (variance + BETA**2)
        own_mean = own * mean
        above, above_mean, below, below_mean = np.zeros((4, *mean.shape))

        def side(place: int, precision: Floats, weighted_mean: Floats) -> tuple[Floats, Floats]:
            spread = 1 / (own[place] + precision[place])
            return spread * (own_mean[place] + weighted_mean[place]), spread

        def send_up(link: int, lower_mean: Floats, lower: Floats) -> None:
            kept = 1 / (1 + self._precision[link] * lower)
            below[link] = kept * self._precision[link]
            below_mean[link] = below[link] * lower_mean + kept * self._weighted_mean[link]

        for link in self._links[:0:-1]:
            send_up(link, *side(link + 1, below, below_mean))
        for link in [*self._links, *self._links[-2::-1]]:
            upper_mean, upper = side(link, above, above_mean)
            lower_mean, lower = side(link + 1, below, below_mean)
            self._compare(link, upper_mean - lower_mean, upper + lower)
            send_up(link, lower_mean, lower)
            kept = 1 / (1 + self._precision[link] * upper)
            above[link + 1] = kept * self._precision[link]
            above_mean[link + 1] = above[link + 1] * upper_mean - kept * self._weighted_mean[link]
        return _in_series(above + below, BETA**-2)

    def gradients(self, skills: Floats) -> Floats:
        """The slope of each game's log-likelihood in each of these skills."""
        # Each link's gradient depends on its neighbours' through the shared performance: a tridiagonal system.
        coupling = BETA**2 * self._precision
        free = self._weighted_mean - self._precision * (skills[:-1] - skills[1:])
        by_link = np.zeros((len(skills) + 1, skills.shape[1]))
        onward = np.zeros_like(skills)
        for link in self._links:
            pivot = 1 + coupling[link] * (2 - onward[link])
            onward[link + 1] = coupling[link] / pivot
            by_link[link + 1] = (free[link] + coupling[link] * by_link[link]) / pivot
        for link in self._links[:0:-1]:
            by_link[link] += onward[link] * by_link[link + 1]
        return by_link[1:] - by_link[:-1]

    def information(self) -> Iterator[tuple[int, Floats]]:
        """For each gap between places, the precision that each game gives to the skill differences across it."""
        own = BETA**-2
        above, below = np.zeros((2, len(self._links) + 1, self._precision.shape[1]))
        for link in self._links:
            above[link + 1] = _in_series(self._precision[link], own + above[link])
            below[-link - 2] = _in_series(self._precision[-link - 1], own + below[-link - 1])
        # The performances form a Gaussian Markov chain, so covariance falls by one factor with each link.
        carried = below[:-1] / (own + below[1:])
        covariance = own**2 / (own + above + below)
        for link in self._links:
            covariance = covariance[:-1] * carried[link:]
            yield link + 1, covariance

    def _compare(self, link: int, lead: Floats, variance: Floats) -> None:
        """Choose the Gaussian that moves this belief about a difference just as the comparison itself would."""
        spread = np.sqrt(variance)
        v, w = _win((lead - self._margin) / spread)
        if (ties := self._ties[link]).size:
            v[ties], w[ties] = _draw(lead[ties] / spread[ties], self._margin / spread[ties])
        left = variance * (1 - w)
        self._precision[link] = w / left
        self._weighted_mean[link] = (w * lead + v * spread) / left


def _in_series(first: Floats, second: Floats | float) -> Floats:
    return first * second / (first + second)


def _win(lead: Floats) -> tuple[Floats, Floats]:
    """How a standard normal's mean rises, and its variance falls, on learning that it is above `-lead`."""
    x = lead.clip(-_EDGE, _EDGE)
    v = math.sqrt(2 / math.pi) * np.exp(-(x**2) / 2) / _erfc(-x / math.sqrt(2))  # pdf(x) / cdf(x)
    return v + np.maximum(x - lead, 0), v * (v + x)


def _draw(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """Like `_win`, on learning that it is within `margin` of `-lead`. It integrates: the closed form loses digits."""
    x = _NODES[:, None] * margin
    density = _WEIGHTS[:, None] * np.exp(x * (lead - x / 2))
    density /= density.sum(axis=0)
    mean = (density * x).sum(axis=0)
    return mean - lead, 1 - (density * (x - mean) ** 2).sum(axis=0)
