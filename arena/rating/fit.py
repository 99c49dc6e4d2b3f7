"""Solve TrueSkill over all games at once, by expectation propagation.

A bot's posterior is its prior times one message from each of its games, and games with the same outcome send the
same message. Refreshing messages alone would take thousands of passes, since each game barely moves a bot that has
played many. So after each pass, a Newton step moves all the means together.
"""

from typing import NamedTuple

import numpy as np

from arena.rating.model import MU, SIGMA, Floats, GameChains, Ints, draw_margin
from arena.rating.results import Outcomes
from arena.rating.sparse import Elimination, Inverse, Matrix, Pairs, distinct, pair_keys

PRIOR_PRECISION = SIGMA**-2

_TOLERANCE = 1e-6
_MOST_PASSES = 200  # Even perfect records take under 50.
_SAME_INFORMATION = 0.25  # A Newton step is still good after the information has changed by this share.


class _Chunk(NamedTuple):
    """Some outcomes that are worked on together."""

    part: slice
    games: GameChains
    pairs: list[Ints]  # for each gap between places, from 1 up: which of the pairs stand across it


class Fit:
    """The converged posterior of every bot, and the messages that it is made of."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes = outcomes
        self.mu: Floats = np.full(outcomes.bots, MU)
        self.precision: Floats = np.full(outcomes.bots, PRIOR_PRECISION)
        # [place, outcome]. A message is held as its precision, and the gradient of its logarithm at mu.
        self.weights: Floats = np.zeros(outcomes.placed.shape)
        self.gradients: Floats = np.zeros(outcomes.placed.shape)
        keys_by_chunk = [distinct(np.concatenate(self._pair_keys_by_gap(part))) for part in outcomes.chunks()]
        self.pairs = Pairs(outcomes.bots, keys_by_chunk)
        # For each pair that has met: the precision that their games give to their difference.
        self.information: Floats = np.zeros(len(self.pairs.keys))
        self._elimination = Elimination(self.pairs)
        self.passes = 0
        if len(outcomes.counts):
            self._solve()

    def model_covariance(self) -> Inverse:
        """The covariance of the skills, if every game is taken to be independent."""
        return Inverse(self._elimination, joint_precision(self.pairs, self.information))

    def without_one_game(self, part: slice, mu: Floats) -> tuple[Floats, Floats]:
        """[place, outcome]: each bot's mean and variance, with the message of one game of that outcome left out."""
        placed = self.outcomes.placed[:, part]
        variance = 1 / np.maximum(self.precision.take(placed) - self.weights[:, part], PRIOR_PRECISION)
        return mu.take(placed) - variance * self.gradients[:, part], variance

    def product_of_messages(self, outcomes: Outcomes, mu: Floats) -> tuple[Floats, Floats]:
        """Multiply each bot's prior by its messages. Return the gradient at mu (0 if solved) and the precision."""
        gradient = (MU - mu) * PRIOR_PRECISION
        precision = np.full(outcomes.bots, PRIOR_PRECISION)
        for part in outcomes.chunks():
            placed = outcomes.placed[:, part].astype(np.intp).ravel()
            counts = outcomes.counts[part]
            gradient += np.bincount(placed, (self.gradients[:, part] * counts).ravel(), outcomes.bots)
            precision += np.bincount(placed, (self.weights[:, part] * counts).ravel(), outcomes.bots)
        return gradient, precision

    def _pair_keys_by_gap(self, part: slice) -> list[Ints]:
        """For each gap between places, the keys of the pairs that stand across it in these outcomes."""
        placed = self.outcomes.placed[:, part]
        return [pair_keys(self.outcomes.bots, placed[:-gap], placed[gap:]).ravel() for gap in range(1, len(placed))]

    def _chunks(self) -> list[_Chunk]:
        margin = draw_margin(self.outcomes.draw_probability)
        chunks = []
        for part in self.outcomes.chunks():
            games = GameChains(self.outcomes.tied[:, part], margin)
            pairs = [self.pairs.places(keys) for keys in self._pair_keys_by_gap(part)]
            chunks.append(_Chunk(part, games, pairs))
        return chunks

    def _solve(self) -> None:
        """Refresh the messages and take a Newton step, again and again, until `mu` and `precision` stop changing."""
        chunks = self._chunks()
        covariance = None
        inverted_information = self.information  # what `covariance` was worked out from
        for pass_number in range(1, _MOST_PASSES + 1):
            self.passes = pass_number
            self._refresh(chunks)
            gradient, precision = self.product_of_messages(self.outcomes, self.mu)
            if covariance is None or not self._information_is_near(inverted_information):
                covariance = self.model_covariance()
                inverted_information = self.information
            step = covariance.times(gradient)
            mean_change = np.abs(step).max()
            precision_change = np.abs(np.log(precision / self.precision)).max()
            if max(mean_change, precision_change) < _TOLERANCE:
                self.precision = precision
                break
            self.mu += step
            # On a perfect record, means and variances that move together never converge. So the precisions wait until
            # the means have nearly settled.
            if mean_change < max(precision_change / 4, _TOLERANCE) or pass_number == 1:
                self.precision = precision

    def _information_is_near(self, earlier: Floats) -> bool:
        return np.allclose(self.information, earlier, rtol=_SAME_INFORMATION, atol=PRIOR_PRECISION / 1e4)

    def _refresh(self, chunks: list[_Chunk]) -> None:
        """Recompute every message, and the information."""
        self.information = np.zeros(len(self.pairs.keys))
        for part, games, pairs in chunks:
            skills = self.mu.take(self.outcomes.placed[:, part])
            # The gradients are needed twice: at the new means to leave a game out, and again once it is refitted.
            self.gradients[:, part] = games.gradients(skills)
            self.weights[:, part] = games.refine(*self.without_one_game(part, self.mu))
            self.gradients[:, part] = games.gradients(skills)
            for gap, amount in games.information():
                of_all_games = amount * self.outcomes.counts[part]
                np.add.at(self.information, pairs[gap - 1], of_all_games.ravel())
        self.information[self.pairs.first == self.pairs.second] = 0  # A bot learns nothing from meeting itself.


def joint_precision(pairs: Pairs, between: Floats) -> Matrix:
    """The precision matrix of all skills, from the prior and the precision of each pair's difference."""
    return Matrix(pairs.sums_by_bot(between) + PRIOR_PRECISION, -between)
