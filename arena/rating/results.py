"""The games to be rated, and their distinct outcomes."""

import math
from dataclasses import dataclass

import numpy as np

from arena.rating.model import Flags, Ints

CHUNK = 8192
"""How many games or outcomes to work on at once: few enough to stay in the processor's cache."""

# A tie needs a margin, however rare ties are. A margin much above the noise of a game would mean nothing.
_DRAW_PROBABILITIES = (0.001, 0.5)


@dataclass(frozen=True, eq=False)
class Results:
    """Games between bots numbered from 0 to `bots - 1`, in any order. A bot may fill several seats of a game."""

    bots: int
    seated: Ints  # [games, seats]
    ranks: Ints  # [games, seats], lower is better
    deals: Ints  # [games], equal for games that share their shuffles


class Outcomes:
    """The distinct finishing orders among some results, in an order that does not depend on that of the games.

    Games in which every seat shares the rank are left out: that is how a game ends when everyone forfeits.
    """

    def __init__(self, results: Results) -> None:
        codes = _finish_codes(results)
        is_decided = ~(codes[:-1] & 1).all(axis=0)
        codes = codes.compress(is_decided, axis=1)
        self.of_game = _number_columns(codes, 2 * results.bots)  # the number of each decided game's outcome
        self.deals = np.asarray(results.deals)[is_decided]  # by decided game
        self.counts = np.bincount(self.of_game)  # how many games have each outcome
        example_game = np.empty(len(self.counts), np.intp)  # for each outcome, any one game that has it
        example_game[self.of_game] = np.arange(len(self.of_game))
        codes = codes.take(example_game, axis=1)

        self.bots = results.bots
        self.placed: Ints = codes >> 1  # [place, outcome]: the bot that finished there
        self.tied: Flags = (codes[:-1] & 1).astype(bool)  # with the next place
        self.draw_probability = self._draw_probability()

    def chunks(self) -> list[slice]:
        """Slices that cover all the outcomes, CHUNK at a time."""
        return [slice(start, start + CHUNK) for start in range(0, len(self.counts), CHUNK)]

    def _draw_probability(self) -> float:
        """How often two seats of one game shared a rank."""
        if not self.tied.any():
            return 0.0
        ties = 0
        tied_above = np.zeros_like(self.counts)  # for each outcome, how many higher places share this place's rank
        for tied in self.tied:
            tied_above = np.where(tied, tied_above + 1, 0)
            ties += int(tied_above @ self.counts)
        pairs = math.comb(len(self.placed), 2) * len(self.of_game)
        return float(np.clip(ties / pairs, *_DRAW_PROBABILITIES))


def _finish_codes(results: Results) -> Ints:
    """[place, game]: twice the bot's number, plus 1 if it tied with the next place. Tied bots stay in seat order."""
    games = len(results.deals)
    places = results.seated.shape[1] if games else 2
    codes = np.empty((places, games), np.min_scalar_type(2 * results.bots))
    for start in range(0, games, CHUNK):
        part = slice(start, start + CHUNK)
        order = results.ranks[part].argsort(axis=1, kind="stable").T
        ranks = np.take_along_axis(results.ranks[part].T, order, axis=0)
        codes[:, part] = np.take_along_axis(results.seated[part].T, order, axis=0)
        codes[:, part] *= 2
        codes[:-1, part] += ranks[:-1] == ranks[1:]
    return codes


def _number_columns(digits: Ints, base: int) -> Ints:
    """For each column, its place among the distinct columns in sorted order. Every digit is below `base`.

    Each column is packed into one integer, which is far quicker than unique(axis=1).
    """
    packed = np.zeros(digits.shape[1], np.int64)
    limit = 1  # every packed value is below this
    for row in digits:
        if limit * base >= 2**63:
            # Another digit would overflow, so the values so far are replaced by small numbers in the same order.
            packed = np.unique(packed, return_inverse=True)[1]
            limit = len(packed)
        packed = packed * base + row
        limit = limit * base
    return np.unique(packed, return_inverse=True)[1]
