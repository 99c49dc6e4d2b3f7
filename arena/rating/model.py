"""The TrueSkill model of one game, for many games at once. It matches the `trueskill` package, with no drift.

Arrays are indexed by place, winner first, then by game. Link n is the comparison between places n and n + 1.

A message is a Gaussian held as its precision and as its weighted mean, which is its precision times its mean.
In that form, messages multiply by adding.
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
        # [link, game]: the Gaussian that stands for each comparison.
        self._precision, self._weighted_mean = np.zeros((2, *tied.shape))

    def refine(self, mean: Floats, variance: Floats) -> Floats:
        """Refit each comparison, given these beliefs about the skills.

        Return the precision of the message that each game sends to each of its bots' skills.
        """
        prior = 1 / (variance + BETA**2)  # the precision of each performance, before any comparison
        prior_mean = prior * mean
        # The messages that reach each place from the links above it and below it: precisions and weighted means.
        above, above_mean, below, below_mean = np.zeros((4, *mean.shape))

        def performance(place: int, precision: Floats, weighted_mean: Floats) -> tuple[Floats, Floats]:
            """The mean and the variance of a place's performance, given the messages from one side only."""
            combined_variance = 1 / (prior[place] + precision[place])
            return combined_variance * (prior_mean[place] + weighted_mean[place]), combined_variance

        def send_up(link: int, lower_mean: Floats, lower_variance: Floats) -> None:
            damping = 1 / (1 + self._precision[link] * lower_variance)
            below[link] = damping * self._precision[link]
            below_mean[link] = below[link] * lower_mean + damping * self._weighted_mean[link]

        def send_down(link: int, upper_mean: Floats, upper_variance: Floats) -> None:
            damping = 1 / (1 + self._precision[link] * upper_variance)
            above[link + 1] = damping * self._precision[link]
            above_mean[link + 1] = above[link + 1] * upper_mean - damping * self._weighted_mean[link]

        for link in reversed(self._links[1:]):
            send_up(link, *performance(link + 1, below, below_mean))
        down_and_back_up = [*self._links, *reversed(self._links[:-1])]
        for link in down_and_back_up:
            upper_mean, upper_variance = performance(link, above, above_mean)
            lower_mean, lower_variance = performance(link + 1, below, below_mean)
            self._refit_link(link, upper_mean - lower_mean, upper_variance + lower_variance)
            send_up(link, lower_mean, lower_variance)
            send_down(link, upper_mean, upper_variance)
        return _in_series(above + below, BETA**-2)

    def gradients(self, skills: Floats) -> Floats:
        """The slope of each game's log-likelihood in each of these skills."""
        # Each link's gradient depends on its neighbours' through the shared performance. That is a tridiagonal system,
        # which the Thomas algorithm solves: eliminate down the chain, and then substitute back up.
        coupling = BETA**2 * self._precision
        uncoupled = self._weighted_mean - self._precision * (skills[:-1] - skills[1:])
        by_link = np.zeros((len(skills) + 1, skills.shape[1]))  # link n is row n + 1, between two rows of zeros
        share_of_next = np.zeros_like(skills)
        for link in self._links:
            pivot = 1 + coupling[link] * (2 - share_of_next[link])
            share_of_next[link + 1] = coupling[link] / pivot
            by_link[link + 1] = (uncoupled[link] + coupling[link] * by_link[link]) / pivot
        for row in reversed(self._links[1:]):
            by_link[row] += share_of_next[row] * by_link[row + 1]
        # A place is pushed up by the link below it, and down by the link above it.
        return by_link[1:] - by_link[:-1]

    def information(self) -> Iterator[tuple[int, Floats]]:
        """Yield each gap between places, from 1 up, with the precision given to each skill difference across it."""
        noise_precision = BETA**-2
        # The precision that reaches each place from the links above it and below it, if the skills are known.
        above, below = np.zeros((2, len(self._links) + 1, self._precision.shape[1]))
        for link in self._links:
            above[link + 1] = _in_series(self._precision[link], noise_precision + above[link])
        for link in reversed(self._links):
            below[link] = _in_series(self._precision[link], noise_precision + below[link + 1])
        # The performances form a Gaussian Markov chain, so covariance falls by one factor with each link.
        factor_by_link = below[:-1] / (noise_precision + below[1:])
        covariance = noise_precision**2 / (noise_precision + above + below)
        for link in self._links:
            covariance = covariance[:-1] * factor_by_link[link:]
            yield link + 1, covariance

    def _refit_link(self, link: int, lead: Floats, variance: Floats) -> None:
        """Set a link's Gaussian so that it moves this belief about the upper place's lead as the real result does."""
        deviation = np.sqrt(variance)
        # TrueSkill calls these two v and w.
        mean_shift, variance_drop = _update_on_win((lead - self._margin) / deviation)
        ties = self._ties[link]
        if ties.size:
            mean_shift[ties], variance_drop[ties] = _update_on_tie(
                lead[ties] / deviation[ties], self._margin / deviation[ties]
            )
        new_variance = variance * (1 - variance_drop)
        self._precision[link] = variance_drop / new_variance
        self._weighted_mean[link] = (variance_drop * lead + mean_shift * deviation) / new_variance


def _in_series(first: Floats, second: Floats | float) -> Floats:
    """The precision of the sum of two independent Gaussians that have these precisions."""
    return first * second / (first + second)


def _update_on_win(lead: Floats) -> tuple[Floats, Floats]:
    """The rise in a standard normal's mean, and the fall in its variance, if it is above `-lead`."""
    x = lead.clip(-_EDGE, _EDGE)
    shift = math.sqrt(2 / math.pi) * np.exp(-(x**2) / 2) / _erfc(-x / math.sqrt(2))  # pdf(x) / cdf(x)
    beyond_edge = np.maximum(x - lead, 0)  # out there, the mean follows the bound one for one
    return shift + beyond_edge, shift * (shift + x)


def _update_on_tie(lead: Floats, margin: Floats) -> tuple[Floats, Floats]:
    """The rise in a standard normal's mean, and the fall in its variance, if it is within `margin` of `-lead`.

    The density is integrated numerically, because the closed form loses digits.
    """
    x = _NODES[:, None] * margin
    density = _WEIGHTS[:, None] * np.exp(x * (lead - x / 2))
    density /= density.sum(axis=0)
    mean = (density * x).sum(axis=0)
    variance = (density * (x - mean) ** 2).sum(axis=0)
    return mean - lead, 1 - variance
