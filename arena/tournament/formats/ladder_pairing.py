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

_PRECISION_PER_GAME = 1 / (math.pi * BETA**2)  # what one game between equals adds to the precision of a rating
_TOP_RANKS = 12  # ranks down to about here matter fully, and lower ranks less and less
# One owed match in this many is against established bots, or new versions would be rated only against each other.
_ANCHOR_EVERY = 3
_LEAST_NEED = 0.002  # so that every bot is sometimes an opponent, and a rating that is far too low can recover
_PREFERENCE = 1000  # added to the merit of a preferred opponent, and large enough to outweigh the rest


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
        self._meetings = _meetings_by_pair(bots, meetings)
        self._mu = np.full(len(bots), MU)
        self._variance = np.full(len(bots), SIGMA**2)
        self._contested: Floats = np.ones(len(bots))
        if ratings:
            place_in_ratings = {bot: number for number, bot in enumerate(tournament.bots.values())}
            places = [place_in_ratings[bot] for bot in bots]
            self._mu = ratings.mu[places]
            self._variance = ratings.sigma[places] ** 2
            house = {participant.bot for participant in tournament.participants if participant.house}
            self._contested = self._contested_ranks(np.array([bot not in house for bot in bots]))

    def owed_matches(self, owed: Mapping[Bot, int]) -> list[Lineup]:
        """Return matches that give each bot the number that it is owed. Such bots play each other if they can."""
        matches_left = np.array([owed.get(bot, 0) for bot in self._bots])
        established = matches_left == 0
        lineups: list[list[int]] = []
        while matches_left.any():
            tie_breakers = self._rng.random(len(self._bots)) / 2
            most_owed = int((matches_left + tie_breakers).argmax())
            weights = self._need() * self._rng.uniform(0.5, 1, len(self._bots))

            still_owed = matches_left > 0
            unmet_anchors = established & (self._meetings[most_owed] == 0)
            has_enough_anchors = unmet_anchors.sum() >= still_owed.sum() / _ANCHOR_EVERY
            if len(lineups) % _ANCHOR_EVERY == 0 and has_enough_anchors:
                preferred = unmet_anchors
            else:
                preferred = still_owed & self._seldom_met(most_owed)

            lineup = self._pick_lineup(most_owed, weights, preferred)
            matches_left[lineup] = np.maximum(matches_left[lineup] - 1, 0)
            lineups.append(lineup)
        return [self._names(lineup) for lineup in lineups]

    def extra_matches(self, matches: int) -> list[Lineup]:
        """Return this many matches for the bots with the greatest need."""
        nobody = np.zeros(len(self._bots), bool)
        lineups = []
        for _ in range(matches):
            need = self._need()
            lineup = self._pick_lineup(int(need.argmax()), need, preferred=nobody)
            lineups.append(self._names(lineup))
        return lineups

    def _contested_ranks(self, ranked: Flags) -> Floats:
        """Return how likely each bot is to be in the wrong order with others, from 0 to 1, weighted towards the top.

        A bot that is not `ranked` gets 0, and counts for nothing in the others' figures.
        """
        # These three go by pair of bots. The doubt is 1 for equal ratings, and falls as they draw apart.
        gap = np.subtract.outer(self._mu, self._mu)
        spread = np.sqrt(np.add.outer(self._variance, self._variance))
        doubt = np.exp(-((gap / spread) ** 2) / 4) * ranked
        np.fill_diagonal(doubt, 0)
        bots_above = (self._mu[ranked] > self._mu[:, None]).sum(axis=1)
        weight = ranked / (1 + (bots_above / _TOP_RANKS) ** 4)
        contested: Floats = np.minimum(doubt @ weight, 1) * ranked
        return contested

    def _need(self) -> Floats:
        """Return each bot's need as a share of the greatest need, plus `_LEAST_NEED`."""
        need: Floats = self._contested * self._variance
        return need / float(need.max() or 1) + _LEAST_NEED

    def _seldom_met(self, bot: int) -> Flags:
        """Flag the bots that a bot has met no more than about as often as it has met the average bot."""
        seldom: Flags = self._meetings[bot] <= self._meetings[bot].mean() + 0.5
        return seldom

    def _pick_lineup(self, first: int, weights: Floats, preferred: Flags) -> list[int]:
        """Fill a table around one bot with the best opponents, and count the match as played for the later picks."""
        lineup = [first]
        while len(lineup) < self._settings.seats:
            gap = (self._mu - self._mu[lineup].mean()) / BETA
            meetings = self._meetings[lineup].mean(axis=0)
            merit = np.log(weights / (1 + meetings)) - gap**2 / 4 + _PREFERENCE * preferred
            merit[lineup] = -np.inf
            lineup.append(int(merit.argmax()))
        for pair in permutations(lineup, 2):
            self._meetings[pair] += 1
        precision = 1 / self._variance[lineup] + self._settings.games * _PRECISION_PER_GAME
        self._variance[lineup] = 1 / precision
        return lineup

    def _names(self, lineup: list[int]) -> Lineup:
        return tuple(sorted(self._bots[bot].name for bot in lineup))


def _meetings_by_pair(bots: Sequence[Bot], meetings: Mapping[tuple[Bot, ...], int]) -> Floats:
    """Return a square array of how often each two of `bots` have met, given how often each lineup has."""
    place = {bot: number for number, bot in enumerate(bots)}
    lineups = np.array([[place.get(bot, -1) for bot in lineup] for lineup in meetings], int)  # -1 for any other bot
    times = np.array(list(meetings.values()))
    by_pair: Floats = np.zeros((len(bots), len(bots)))
    for first_seat, second_seat in permutations(lineups.T, 2):  # each has the bot in that seat of every lineup
        both_known = (first_seat >= 0) & (second_seat >= 0)
        np.add.at(by_pair, (first_seat[both_known], second_seat[both_known]), times[both_known])
    return by_pair
