"""Solve TrueSkill over all games at once, by expectation propagation.

A bot's posterior is its prior times one message from each of its games, and games with the same outcome send the
same message. Refreshing messages alone would take thousands of passes, since each game barely moves a bot that has
played many. So after each pass, a Newton step moves all the means together.
"""

import numpy as np

from arena.rating.model import MU, SIGMA, Floats, Games, draw_margin
from arena.rating.results import Outcomes

PRIOR_PRECISION = SIGMA**-2

_TOLERANCE = 1e-6
_MOST_PASSES = 200  # Even perfect records take under 50.


class Fit:
    """The converged posterior of every bot, and the messages that it is made of."""

    def __init__(self, outcomes: Outcomes) -> None:
        self.outcomes = outcomes
        self.mu: Floats = np.full(outcomes.bots, MU)
        self.precision: Floats = np.full(outcomes.bots, PRIOR_PRECISION)
        # [place, outcome]. A message is held as its precision, and the gradient of its logarithm at mu.
        self.weights: Floats = np.zeros(outcomes.placed.shape)
        self.gradients: Floats = np.zeros(outcomes.placed.shape)
        # [bot, bot]: the precision that the games between two bots give to their difference.
        self.information: Floats = np.zeros((outcomes.bots, outcomes.bots))
        self.passes = 0
        if len(outcomes.counts):
            self._solve()

    def without(self, part: slice, mu: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of each bot in these outcomes, leaving out one copy of its message from each."""
        placed = self.outcomes.placed[:, part]
        variance = 1 / np.maximum(self.precision.take(placed) - self.weights[:, part], PRIOR_PRECISION)
        return mu.take(placed) - variance * self.gradients[:, part], variance

    def product_of_messages(self, outcomes: Outcomes, mu: Floats) -> tuple[Floats, Floats]:
        """Multiply each bot's prior by its messages. Return the gradient at mu (0 if solved) and the precision."""
        gradient, precision = (MU - mu) * PRIOR_PRECISION, np.full(outcomes.bots, PRIOR_PRECISION)
        for part in outcomes.chunks():
            placed, counts = outcomes.placed[:, part].astype(np.intp).ravel(), outcomes.counts[part]
            gradient += np.bincount(placed, (self.gradients[:, part] * counts).ravel(), outcomes.bots)
            precision += np.bincount(placed, (self.weights[:, part] * counts).ravel(), outcomes.bots)
        return gradient, precision

    def _solve(self) -> None:
        outcomes = self.outcomes
        margin = draw_margin(outcomes.draw_probability)
        chunks = [(part, Games(outcomes.tied[:, part], margin)) for part in outcomes.chunks()]
        for self.passes in range(1, _MOST_PASSES + 1):
            self._refresh(chunks)
            gradient, precision = self.product_of_messages(outcomes, self.mu)
            step = np.linalg.solve(joint_precision(self.information), gradient)
            moved = np.abs(step).max()
            stale = np.abs(np.log(precision / self.precision)).max()
            if max(moved, stale) < _TOLERANCE:
                self.precision = precision
                break
            self.mu += step
            # On a perfect record, means and variances that move together never converge.
            if moved < max(stale / 4, _TOLERANCE) or self.passes == 1:
                self.precision = precision

    def _refresh(self, chunks: list[tuple[slice, Games]]) -> None:
        """Recompute every message, and the information."""
        bots = self.outcomes.bots
        between = np.zeros(bots * bots)
        for part, games in chunks:
            placed, counts = self.outcomes.placed[:, part].astype(np.intp), self.outcomes.counts[part]
            skills = self.mu.take(placed)
            self.gradients[:, part] = games.gradients(skills)
            self.weights[:, part] = games.refine(*self.without(part, self.mu))
            self.gradients[:, part] = games.gradients(skills)
            for gap, amount in games.information():
                np.add.at(between, (placed[:-gap] * bots + placed[gap:]).ravel(), (amount * counts).ravel())
        square = between.reshape(bots, bots)
        self.information = square + square.T
        np.fill_diagonal(self.information, 0)  # A bot learns nothing from meeting itself.


def joint_precision(between: Floats) -> Floats:
    """The precision matrix of all skills, from the prior and the precision of each pair's difference."""
    joint = -between
    joint[np.diag_indices_from(joint)] += between.sum(axis=1) + PRIOR_PRECISION
    return joint
