"""Ratings as a leaderboard shows them."""

import math
from dataclasses import dataclass, field

import numpy as np

from arena.rating.covariance import covariance, difference_variance
from arena.rating.fit import Fit
from arena.rating.model import SIGMA, Z95, Flags, Floats, Ints
from arena.rating.results import Outcomes, Results

_LEVEL = 0.25  # Under this many standard errors apart, a forecast would be over 60 times the games, and mere noise.
_DECIMALS = 8  # so that rounding noise cannot order bots with the same record


@dataclass(frozen=True, eq=False)
class Ratings:
    """What the games say of each bot. Arrays go by the bot's number."""

    mu: Floats
    sigma: Floats  # the standard error of mu, relative to the mean of the bots that have a rated game
    rank_ranges: Ints  # [bot, 2]: the best and worst rank that the bots it is `separated` from leave open
    groups: tuple[tuple[int, ...], ...]  # bots linked by rated games; a bot with none is a group of its own
    games: int
    gaps: Floats = field(repr=False)  # [bot, bot]: the first's lead in standard errors; 0 between groups
    fit: Fit = field(repr=False)

    def separated(self, first: int, second: int) -> bool:
        """Whether the two differ, with 95% confidence."""
        return bool(abs(self.gaps[first, second]) > Z95)

    def more_games(self, first: int, second: int) -> int | None:
        """About how many more games of the whole schedule would separate the two, if the gap between them holds.

        0 if they are separated already. None if they look level, or are in different groups.
        """
        gap = abs(float(self.gaps[first, second]))
        return None if gap < _LEVEL else max(0, math.ceil(self.games * ((Z95 / gap) ** 2 - 1)))


def rate(results: Results) -> Ratings:
    """TrueSkill over all the games, whatever their order, with errors that allow for shared deals."""
    fit = Fit(Outcomes(results))
    joint = covariance(fit)
    group_of = _group_numbers(fit.information > 0)
    linked = np.equal.outer(group_of, group_of)

    sigma = np.full(results.bots, SIGMA)
    if (rated := linked.sum(axis=1) > 1).any():
        among = joint[np.ix_(rated, rated)]
        sigma[rated] = np.sqrt(among.diagonal() - 2 * among.mean(axis=1) + among.mean())

    mu = fit.mu.round(_DECIMALS)
    errors = np.sqrt(difference_variance(joint))
    gaps = np.divide(np.subtract.outer(mu, mu), errors, out=np.zeros_like(errors), where=linked & (errors > 0))
    ahead = gaps > Z95
    rank_ranges = np.column_stack([1 + ahead.sum(axis=0), results.bots - ahead.sum(axis=1)])
    groups = tuple(tuple(np.flatnonzero(group_of == group).tolist()) for group in np.unique(group_of))
    return Ratings(mu, sigma, rank_ranges, groups, len(results.deals), gaps, fit)


def _group_numbers(met: Flags) -> Ints:
    """For each bot, the lowest number of any bot that a chain of meetings links it to."""
    group_of = np.full(len(met), -1)
    for first in range(len(met)):
        reached = np.array([first] if group_of[first] < 0 else [], np.intp)
        while reached.size:
            group_of[reached] = first
            reached = np.flatnonzero(met[reached].any(axis=0) & (group_of < 0))
    return group_of
