"""An interval for a share of games, such as a win rate."""

import math

import numpy as np
from numpy.typing import ArrayLike

from arena.rating.model import Z95

_FEWEST_DEALS = 4


def share_interval(successes: ArrayLike, deals: ArrayLike) -> tuple[float, float]:
    """A 95% interval for the mean of `successes`, which holds 0 to 1 for each game, where games share `deals`.

    It is Wilson's interval for the equivalent number of independent games. With no games it is (0, 1).
    """
    values = np.asarray(successes, np.float64)
    if not values.size:
        return 0.0, 1.0
    _, deal_of, sizes = np.unique(deals, return_inverse=True, return_counts=True)
    share = float(values.mean())
    independent = values.size * share * (1 - share)
    # With few deals, or few games on the rarer side, the spread says little. Then lean towards the worst case,
    # in which each deal is worth one game.
    worst_case_weight = max(1 / (1 + independent), 1 / len(sizes) ** 1.5)
    inflation = worst_case_weight * float(sizes @ sizes) / values.size
    if worst_case_weight < 1:
        spread = float(((np.bincount(deal_of, values) - share * sizes) ** 2).sum()) * len(sizes) / (len(sizes) - 1)
        inflation += (1 - worst_case_weight) * spread / independent
    added = Z95**2 * inflation / values.size
    centre = share + added / 2
    half = math.sqrt(added * (share * (1 - share) + added / 4))
    low = (centre - half) / (1 + added)
    high = (centre + half) / (1 + added)
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def mean_interval(values: ArrayLike, deals: ArrayLike) -> tuple[float, float]:
    """A 95% interval for the mean of any `values`, where games share `deals`. It is Student's, clustered by deal."""
    values = np.asarray(values, np.float64)
    _, deal_of, sizes = np.unique(deals, return_inverse=True, return_counts=True)
    if (freedom := len(sizes) - 1) < _FEWEST_DEALS:
        return -math.inf, math.inf
    mean = float(values.mean())
    error = math.sqrt(((np.bincount(deal_of, values) - mean * sizes) ** 2).sum() * len(sizes) / freedom) / values.size
    quantile = Z95 + (Z95**3 + Z95) / (4 * freedom) + 2.9 / freedom**2  # Fisher's expansion of Student's t
    return mean - quantile * error, mean + quantile * error
