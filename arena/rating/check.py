"""Check ratings against the `trueskill` package, which defines the model."""

import math

import numpy as np

from arena.rating.model import BETA, MU, SIGMA
from arena.rating.ratings import Ratings
from arena.rating.results import Outcomes, Results

FIXED_POINT_TOLERANCE = 1e-3

_MOST_OUTCOMES = 200


def fixed_point_error(results: Results, ratings: Ratings) -> float:
    """How far the ratings are from being TrueSkill's answer for these results. Below FIXED_POINT_TOLERANCE passes.

    Two things must hold. Each bot's rating is its prior times the messages of all its games. And with one game's
    messages left out, the package's `rate()` of that game gives the ratings back; that is tried on up to 200
    outcomes, evenly spread.
    """
    import trueskill  # Only this check needs it.

    fit = ratings.fit
    outcomes = Outcomes(results)
    if not (np.array_equal(outcomes.placed, fit.outcomes.placed) and outcomes.bots == len(ratings.mu)):
        return math.inf
    gradient, precision = fit.product_of_messages(outcomes, ratings.mu)
    errors = [*(gradient / np.sqrt(precision)), *(precision / fit.precision - 1)]

    package = trueskill.TrueSkill(MU, SIGMA, BETA, tau=0, draw_probability=outcomes.draw_probability)
    kinds = len(outcomes.counts)
    for outcome in range(0, kinds, kinds // _MOST_OUTCOMES + 1):
        means, variances = fit.without(slice(outcome, outcome + 1), ratings.mu)
        before = [(trueskill.Rating(m, math.sqrt(v)),) for m, v in zip(means.flat, variances.flat, strict=True)]
        try:
            after = package.rate(before, [0, *np.cumsum(~outcomes.tied[:, outcome])], min_delta=1e-9)
        except FloatingPointError:  # The package cannot rate bots over 200 points apart.
            continue
        for bot, (rating,) in zip(outcomes.placed[:, outcome], after, strict=True):
            # In units of what one game can do, or the check would grow blind as the games add up.
            errors.append((rating.mu - ratings.mu[bot]) * precision[bot] * BETA)
            errors.append((rating.pi - fit.precision[bot]) * BETA**2)
    return float(np.nan_to_num(np.abs(errors), nan=math.inf).max(initial=0))
