"""Check ratings against the `trueskill` package, which defines the model."""

import math

import numpy as np

from arena.rating.model import BETA, MU, SIGMA, Floats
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
    fit = ratings.fit
    outcomes = Outcomes(results)
    if not np.array_equal(outcomes.placed, fit.outcomes.placed) or outcomes.bots != len(ratings.mu):
        return math.inf  # these are the ratings of other results
    gradient, precision = fit.product_of_messages(outcomes, ratings.mu)
    errors: list[float] = [*(gradient / np.sqrt(precision)), *(precision / fit.precision - 1)]
    errors += _differences_from_package(outcomes, ratings, precision)
    return float(np.nan_to_num(np.abs(errors), nan=math.inf).max(initial=0))


def _differences_from_package(outcomes: Outcomes, ratings: Ratings, precision: Floats) -> list[float]:
    """Let the package rate a sample of the outcomes. Return how far its means and precisions are from the fit's."""
    import trueskill  # Only this check needs it.

    fit = ratings.fit
    package = trueskill.TrueSkill(MU, SIGMA, BETA, tau=0, draw_probability=outcomes.draw_probability)
    outcome_count = len(outcomes.counts)
    stride = outcome_count // _MOST_OUTCOMES + 1
    differences = []
    for outcome in range(0, outcome_count, stride):
        means, variances = fit.without_one_game(slice(outcome, outcome + 1), ratings.mu)
        teams_before = [
            (trueskill.Rating(mean, math.sqrt(variance)),)
            for mean, variance in zip(means.flat, variances.flat, strict=True)
        ]
        ranks = [0, *np.cumsum(~outcomes.tied[:, outcome])]
        try:
            teams_after = package.rate(teams_before, ranks, min_delta=1e-9)
        except FloatingPointError:  # The package cannot rate bots over 200 points apart.
            continue
        for bot, (rating,) in zip(outcomes.placed[:, outcome], teams_after, strict=True):
            # In units of what one game can do, or the check would grow blind as the games add up.
            differences.append((rating.mu - ratings.mu[bot]) * precision[bot] * BETA)
            differences.append((rating.pi - fit.precision[bot]) * BETA**2)
    return differences
