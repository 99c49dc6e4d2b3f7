"""An interval for a share of games, such as a win rate."""

import math

import numpy as np
from numpy.typing import ArrayLike

from arena.rating.model import Z95, Floats

_FEWEST_DEGREES_OF_FREEDOM = 4


def share_interval(successes: ArrayLike, deals: ArrayLike) -> tuple[float, float]:
    """A 95% interval for the mean of `successes`, which holds 0 to 1 for each game, where games share `deals`.

    It is Wilson's interval for the equivalent number of independent games. With no games it is (0, 1).
    """
    values = np.asarray(successes, np.float64)
    if not values.size:
        return 0.0, 1.0
    share = float(values.mean())
    # Wilson's interval: z squared over the equivalent number of games widens it, and pulls it towards a half.
    pull = Z95**2 * _variance_inflation(values, deals, share) / values.size
    centre = share + pull / 2
    half_width = math.sqrt(pull * (share * (1 - share) + pull / 4))
    low = (centre - half_width) / (1 + pull) if share > 0 else 0.0
    high = (centre + half_width) / (1 + pull) if share < 1 else 1.0
    return low, high


def _variance_inflation(values: Floats, deals: ArrayLike, share: float) -> float:
    """How many times more the sum of the values varies than it would if the games shared no deals."""
    _, deal_of, sizes = np.unique(deals, return_inverse=True, return_counts=True)
    independent_variance = values.size * share * (1 - share)
    # With few deals, or few games on the rarer side, the spread says little. Then lean towards the worst case,
    # in which each deal is worth one game.
    worst_case_weight = max(1 / (1 + independent_variance), 1 / len(sizes) ** 1.5)
    inflation: float = worst_case_weight * float(sizes @ sizes) / values.size
    if worst_case_weight < 1:
        excess_by_deal = np.bincount(deal_of, values) - share * sizes
        measured_variance = float((excess_by_deal**2).sum()) * len(sizes) / (len(sizes) - 1)
        inflation += (1 - worst_case_weight) * measured_variance / independent_variance
    return inflation


def mean_interval(values: ArrayLike, deals: ArrayLike) -> tuple[float, float]:
    """A 95% interval for the mean of any `values`, where games share `deals`. It is Student's, clustered by deal."""
    values = np.asarray(values, np.float64)
    _, deal_of, sizes = np.unique(deals, return_inverse=True, return_counts=True)
    freedom = len(sizes) - 1
    if freedom < _FEWEST_DEGREES_OF_FREEDOM:
        return -math.inf, math.inf
    mean = float(values.mean())
    excess_by_deal = np.bincount(deal_of, values) - mean * sizes
    error = math.sqrt((excess_by_deal**2).sum() * len(sizes) / freedom) / values.size
    quantile = Z95 + (Z95**3 + Z95) / (4 * freedom) + 2.9 / freedom**2  # Fisher's expansion of Student's t
    return mean - quantile * error, mean + quantile * error
