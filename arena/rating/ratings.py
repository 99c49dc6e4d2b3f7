"""Ratings as a leaderboard shows them."""

import math
from dataclasses import dataclass, field

import numpy as np
import rustworkx

from arena.rating.covariance import covariance, difference_variance
from arena.rating.fit import Fit
from arena.rating.model import SIGMA, Z95, Floats, Ints
from arena.rating.results import Outcomes, Results

_TIED_GAP = 0.25  # in standard errors. Separating closer bots would take over 60 times the games, so none is forecast.
_DECIMALS = 8  # so that rounding noise cannot order bots with the same record


@dataclass(frozen=True, eq=False)
class Ratings:
    """Each bot's rating and its uncertainty. Arrays are indexed by the bot's number."""

    mu: Floats
    sigma: Floats  # the standard error of mu, relative to the mean of the bots that have a rated game
    rank_ranges: Ints  # [bot, 2]: the best and worst rank that the bot could hold, given the luck in its games
    groups: tuple[tuple[int, ...], ...]  # bots linked by rated games; a bot with none is a group of its own
    games: int
    gaps: Floats = field(repr=False)  # [bot, bot]: the first's lead in standard errors; 0 between groups
    fit: Fit = field(repr=False)

    def separated(self, first: int, second: int) -> bool:
        """Whether two bots differ in strength, with 95% confidence."""
        return bool(abs(self.gaps[first, second]) > Z95)

    def more_games(self, first: int, second: int) -> int | None:
        """About how many more games of the whole schedule would separate the two, if the gap between them holds.

        0 if they are separated already. None if they look equal, or are in different groups.
        """
        gap = abs(float(self.gaps[first, second]))
        return None if gap < _TIED_GAP else max(0, math.ceil(self.games * ((Z95 / gap) ** 2 - 1)))


def rate(results: Results) -> Ratings:
    """Rate bots by TrueSkill over all the games, whatever their order, with errors that allow for shared deals."""
    fit = Fit(Outcomes(results))
    joint = covariance(fit)
    meetings = rustworkx.PyGraph.from_adjacency_matrix((fit.information > 0).astype(np.float64))
    groups = tuple(sorted(tuple(sorted(group)) for group in rustworkx.connected_components(meetings)))
    linked = np.zeros(joint.shape, bool)
    for group in groups:
        linked[np.ix_(group, group)] = True

    sigma = np.full(results.bots, SIGMA)
    if (rated := linked.sum(axis=1) > 1).any():
        among = joint[np.ix_(rated, rated)]
        sigma[rated] = np.sqrt(among.diagonal() - 2 * among.mean(axis=1) + among.mean())

    mu = fit.mu.round(_DECIMALS)
    errors = np.sqrt(difference_variance(joint))
    gaps = np.divide(np.subtract.outer(mu, mu), errors, out=np.zeros_like(errors), where=linked & (errors > 0))
    ahead = gaps > Z95
    rank_ranges = np.column_stack([1 + ahead.sum(axis=0), results.bots - ahead.sum(axis=1)])
    return Ratings(mu, sigma, rank_ranges, groups, len(results.deals), gaps, fit)
