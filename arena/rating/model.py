"""The TrueSkill model of one game, for many games at once. It is the `trueskill` package's, with no drift.

Arrays go by place, winner first, and then by game. A message is a Gaussian held as its precision and as its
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

# numpy has no normal distribution function, so pdf(x) / cdf(x) comes from a table, as wide as floats allow.
_EDGE, _STEPS = 36, 128
_GRID = np.arange(-_EDGE * _STEPS, _EDGE * _STEPS + 1) / _STEPS
_RATIO = np.exp(-(_GRID**2) / 2) * math.sqrt(2 / math.pi) / [math.erfc(-x / math.sqrt(2)) for x in _GRID.tolist()]
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(12)


def draw_margin(draw_probability: float) -> float:
    """How close two performances must be to tie."""
    return NormalDist().inv_cdf((1 + draw_probability) / 2) * math.sqrt(2) * BETA


class Games:
    """Games, each a chain of comparisons between one place and the next.

    The messages along the chain are kept between calls of `sweep`, so repeated calls converge on the exact update.
    """

    def __init__(self, tied: Flags, margin: float) -> None:
        """`tied` says which places share their rank with the next one."""
        self._ties = [np.flatnonzero(row) for row in tied]
        self._margin = margin
        self._from_below = np.zeros((2, len(tied) + 1, tied.shape[1]))

    def sweep(self, mean: Floats, variance: Floats) -> tuple[Floats, Floats, Floats]:
        """What the games say of the players' skills, given these beliefs about them.

        Returns each message's precision, its precision times its mean, and the precision with which each
        comparison pins the difference of its two performances.
        """
        own = 1 / (variance + BETA**2)
        own_mean = own * mean
        below, below_mean = self._from_below
        above, above_mean = np.zeros_like(self._from_below)
        links = len(self._ties)
        pinned = np.empty((links, mean.shape[1]))
        for link in [*range(links), *reversed(range(links - 1))]:
            upper = 1 / (own[link] + above[link])
            lower = 1 / (own[link + 1] + below[link + 1])
            upper_mean = upper * (own_mean[link] + above_mean[link])
            lower_mean = lower * (own_mean[link + 1] + below_mean[link + 1])
            total = upper + lower
            spread = np.sqrt(total)
            lead = upper_mean - lower_mean
            v, w = _win((lead - self._margin) / spread)
            if (ties := self._ties[link]).size:
                v[ties], w[ties] = _draw(lead[ties] / spread[ties], self._margin / spread[ties])
            v *= spread
            up, down = total - w * upper, total - w * lower
            below[link], below_mean[link] = w / up, (w * upper_mean + v) / up
            above[link + 1], above_mean[link + 1] = w / down, (w * lower_mean - v) / down
            pinned[link] = w / (total * (1 - w))
        precision = above + below
        noise = 1 + BETA**2 * precision  # between a performance and the skill behind it
        return precision / noise, (above_mean + below_mean) / noise, pinned


def information(pinned: Floats) -> Iterator[tuple[int, Floats]]:
    """For each gap between places, the precision that each game gives to the skill differences across that gap."""
    own = BETA**-2
    links = len(pinned)
    above, below = np.zeros((2, links + 1, pinned.shape[1]))
    for link in range(links):
        above[link + 1] = _in_series(pinned[link], own + above[link])
        below[-link - 2] = _in_series(pinned[-link - 1], own + below[-link - 1])
    # The performances form a Gaussian Markov chain, so covariance falls by one factor with each link.
    carried = below[:-1] / (own + below[1:])
    covariance = own**2 / (own + above + below)
    for gap in range(1, links + 1):
        covariance = covariance[:-1] * carried[gap - 1 :]
        yield gap, covariance


def _in_series(first: Floats, second: Floats) -> Floats:
    return first * second / (first + second)


def _win(lead: Floats) -> tuple[Floats, Floats]:
    """How a standard normal's mean rises, and its variance falls, on learning that it is above `-lead`."""
    x = lead.clip(-_EDGE, _EDGE)
    nearest = (x * _STEPS + (_EDGE * _STEPS + 0.5)).astype(np.intp)
    at, v = _GRID.take(nearest), _RATIO.take(nearest)
    step, excess = x - at, v + at
    w = v * excess
    v -= step * (w + step / 2 * (v - w * (excess + v)))  # Taylor's series, from v' = -w
    w = v * (v + x)
    return v + np.maximum(x - lead, 0), w


def _draw(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """The same on learning that it is within `margin` of `-lead`. The closed form cancels badly, so integrate."""
    x = _NODES[:, None] * margin
    density = _WEIGHTS[:, None] * np.exp(x * (lead - x / 2))
    density /= density.sum(axis=0)
    mean = (density * x).sum(axis=0)
    return mean - lead, 1 - (density * (x - mean) ** 2).sum(axis=0)
