"""Choosing a ladder's next matches. They are stored, so this may use floating point, and may be improved."""

import math
from collections.abc import Mapping, Sequence
from itertools import permutations

import numpy as np

from arena.model.bot import Bot
from arena.model.tournament import Tournament
from arena.rating import Ratings
from arena.rating.model import BETA, MU, SIGMA, Flags, Floats
from arena.tournament.formats.swiss_points import Lineup

_ONE_GAME = 1 / (math.pi * BETA**2)  # the precision that one game between equals adds to a rating
_TOP = 12  # ranks down to about here matter fully, and lower ones less and less
_ANCHOR_EVERY = 3  # so many new versions at once would otherwise be rated only against each other
_LEAST_NEED = 0.002  # so that every bot is sometimes an opponent, and a rating that is far too low can recover


class Pairer:
    """Picks matches one at a time. Arrays go by a bot's place in `bots`.

    A bot's need is how much another match of its own would settle: it is high if the bot is near the top, its rating
    is uncertain, and others are close to it. A good opponent has a high need, is near in strength, and is seldom met.
    """

    def __init__(
        self,
        tournament: Tournament,
        bots: Sequence[Bot],
        meetings: Mapping[tuple[Bot, ...], int],
        ratings: Ratings | None,
        seed: int,
    ) -> None:
        self._bots = bots
        self._settings = tournament.settings
        self._rng = np.random.default_rng([seed, len(tournament.schedule)])
        place = {bot: number for number, bot in enumerate(bots)}
        self._met = np.zeros((len(bots), len(bots)))
        lineups = np.array([[place.get(bot, -1) for bot in lineup] for lineup in meetings], int)
        for first, second in permutations(lineups.T, 2):
            both = (first >= 0) & (second >= 0)
            np.add.at(self._met, (first[both], second[both]), np.array(list(meetings.values()))[both])
        self._mu = np.full(len(bots), MU)
        self._variance = np.full(len(bots), SIGMA**2)
        self._contested: Floats = np.ones(len(bots))
        if ratings:
            rated = {bot: number for number, bot in enumerate(tournament.bots.values())}
            places = [rated[bot] for bot in bots]
            self._mu = ratings.mu[places]
            self._variance = ratings.sigma[places] ** 2
            house = {each.bot for each in tournament.participants if each.house}
            self._contested = self._contested_ranks(np.array([bot not in house for bot in bots]))

    def owed_matches(self, owed: Mapping[Bot, int]) -> list[Lineup]:
        """Matches that give each bot the number that it is owed. Such bots play each other if they can."""
        left = np.array([owed.get(bot, 0) for bot in self._bots])
        established = left == 0
        lineups: list[list[int]] = []
        while left.any():
            bot = int((left + self._rng.random(len(left)) / 2).argmax())
            weights = self._need() * self._rng.uniform(0.5, 1, len(left))
            unmet = established & (self._met[bot] == 0)
            is_anchor = len(lineups) % _ANCHOR_EVERY == 0 and unmet.sum() >= (left > 0).sum() / _ANCHOR_EVERY
            lineup = self._lineup(bot, weights, preferred=unmet if is_anchor else (left > 0) & self._seldom_met(bot))
            left[lineup] = np.maximum(left[lineup] - 1, 0)
            lineups.append(lineup)
        return list(map(self._names, lineups))

    def extra(self, matches: int) -> list[Lineup]:
        """Matches for the bots with the greatest need."""
        nobody = np.zeros(len(self._bots), bool)
        return [self._names(self._lineup(int(self._need().argmax()), self._need(), nobody)) for _ in range(matches)]

    def _contested_ranks(self, ranked: Flags) -> Floats:
        """For each bot, how likely it is to be in the wrong order with others, weighted towards the top."""
        spread = np.sqrt(np.add.outer(self._variance, self._variance))
        doubt = np.exp(-((np.subtract.outer(self._mu, self._mu) / spread) ** 2) / 4) * ranked
        np.fill_diagonal(doubt, 0)
        rank = (self._mu[ranked] > self._mu[:, None]).sum(axis=1)
        weight = ranked / (1 + (rank / _TOP) ** 4)
        contested: Floats = np.minimum(doubt @ weight, 1) * ranked
        return contested

    def _need(self) -> Floats:
        need: Floats = self._contested * self._variance
        return need / float(need.max() or 1) + _LEAST_NEED

    def _seldom_met(self, bot: int) -> Flags:
        seldom: Flags = self._met[bot] <= self._met[bot].mean() + 0.5
        return seldom

    def _lineup(self, first: int, weights: Floats, preferred: Flags) -> list[int]:
        lineup = [first]
        while len(lineup) < self._settings.seats:
            lead = (self._mu - self._mu[lineup].mean()) / BETA
            merit = np.log(weights / (1 + self._met[lineup].mean(axis=0))) - lead**2 / 4 + 1000 * preferred
            merit[lineup] = -np.inf
            lineup.append(int(merit.argmax()))
        for pair in permutations(lineup, 2):
            self._met[pair] += 1
        self._variance[lineup] = 1 / (1 / self._variance[lineup] + self._settings.games * _ONE_GAME)
        return lineup

    def _names(self, lineup: list[int]) -> Lineup:
        return tuple(sorted(self._bots[bot].name for bot in lineup))
