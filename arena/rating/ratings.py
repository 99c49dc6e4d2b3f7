"""Ratings as a leaderboard shows them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import rustworkx

from arena.rating.covariance import errors_of
from arena.rating.fit import Fit
from arena.rating.model import SIGMA, Z95, Floats
from arena.rating.results import Outcomes, Results

_TIED_GAP = 0.25  # in standard errors. Separating closer bots would take over 60 times the games, so none is forecast.
_DECIMALS = 8  # so that rounding noise cannot order bots with the same record


@dataclass(frozen=True, eq=False)
class Ratings:
    """Each bot's rating and its uncertainty. Arrays are indexed by the bot's number."""

    mu: Floats
    sigma: Floats  # the standard error of mu, relative to the mean of the bots that have a rated game
    groups: tuple[tuple[int, ...], ...]  # bots linked by rated games; a bot with none is a group of its own
    games: int
    # [bot, bot], for the bots that are compared: the first's lead in standard errors; 0 between groups.
    gaps: Floats = field(repr=False)
    fit: Fit = field(repr=False)

    def rank_ranges(self, bots: Sequence[int]) -> list[tuple[int, int]]:
        """The best and the worst rank that each of these bots could hold among them, given the luck in its games."""
        # [bot, bot]: whether the first is clearly ahead of the second.
        ahead = self.gaps[np.ix_(bots, bots)] > Z95
        best = 1 + ahead.sum(axis=0)
        worst = len(bots) - ahead.sum(axis=1)
        return list(zip(best.tolist(), worst.tolist(), strict=True))

    def separated(self, first: int, second: int) -> bool:
        """Whether two bots differ in strength, with 95% confidence."""
        return bool(abs(self.gaps[first, second]) > Z95)

    def more_games(self, first: int, second: int) -> int | None:
        """About how many more games of the whole schedule would separate the two, if the gap between them holds.

        0 if they are separated already. None if they look equal, or are in different groups.
        """
        gap = abs(float(self.gaps[first, second]))
        if gap < _TIED_GAP:
            return None
        growth = (Z95 / gap) ** 2  # a standard error falls with the square root of the number of games
        return max(0, math.ceil(self.games * (growth - 1)))


def rate(results: Results, compared: int = 0) -> Ratings:
    """Rate bots by TrueSkill over all the games, whatever their order, with errors that allow for shared deals.

    The first `compared` bots can then be compared with each other. The rest, such as a ladder's earlier versions,
    cost least if they are numbered in the order in which they entered.
    """
    fit = Fit(Outcomes(results))
    groups = _groups(fit)
    group_of = np.empty(results.bots, np.intp)
    for number, group in enumerate(groups):
        group_of[list(group)] = number
    group_sizes = np.bincount(group_of)
    rated = group_sizes[group_of] > 1
    errors = errors_of(fit, rated, compared)
    sigma = np.sqrt(np.where(rated, errors.variance, SIGMA**2))

    mu = fit.mu.round(_DECIMALS)
    leads = np.subtract.outer(mu[:compared], mu[:compared])
    in_same_group = np.equal.outer(group_of[:compared], group_of[:compared])
    have_gap = in_same_group & (errors.differences > 0)
    gaps = np.divide(leads, np.sqrt(errors.differences), out=np.zeros_like(leads), where=have_gap)
    return Ratings(mu, sigma, groups, len(results.deals), gaps, fit)


def _groups(fit: Fit) -> tuple[tuple[int, ...], ...]:
    """Split the bots into groups that are linked by rated games, directly or through other bots."""
    meetings: rustworkx.PyGraph[int, None] = rustworkx.PyGraph()
    meetings.add_nodes_from(range(fit.outcomes.bots))
    linked = fit.information > 0
    pairs = zip(fit.pairs.first[linked].tolist(), fit.pairs.second[linked].tolist(), strict=True)
    meetings.add_edges_from_no_data(list(pairs))
    return tuple(sorted(tuple(sorted(group)) for group in rustworkx.connected_components(meetings)))
