"""Scoring a Swiss: match points, and the tie-breaks of FIDE's 2023 rules (C.07)."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import permutations
from typing import NamedTuple

Lineup = tuple[str, ...]
"""The names of the bots in one match."""

# Match points at 2 to 10 seats are all whole numbers of these parts. Summed as floats, equal totals could differ.
PARTS = 5040


class Pairing(NamedTuple):
    """Who plays whom in one Swiss round, and who sits it out."""

    tables: tuple[Lineup, ...]
    byes: tuple[str, ...]


class SwissRound(NamedTuple):
    """A pairing, and the match points won in it.

    A bye that `points` leaves out is worth 1. A table that it leaves out is still being played, and counts for nothing.
    """

    pairing: Pairing
    points: Mapping[str, float]

    @property
    def is_being_played(self) -> bool:
        return len(self.finished()) < len(self.pairing.tables)

    def finished(self) -> list[Lineup]:
        """Return the tables whose matches are over."""
        return [table for table in self.pairing.tables if table[0] in self.points]

    def parts(self, bot: str) -> int:
        """Return what a bot won in this Swiss round, in PARTS of a point."""
        if bot in self.points:
            return round(PARTS * self.points[bot])
        return PARTS if bot in self.pairing.byes else 0


class Tiebreak(NamedTuple):
    """A bot's standing by points."""

    points: float
    buchholz: float
    sonneborn_berger: float
    byes: int


def match_points(table: Lineup, ranks: Sequence[int]) -> dict[str, float]:
    """Return each bot's share of the opponents that it beat, with a tie as half: 1, 1/2 or 0 at two seats.

    `ranks` holds, in the table's order, the sum of each bot's ranks over the games of the match. Lower is better.
    """
    most_halves = 2 * (len(table) - 1)
    points = {}
    for bot, rank_sum in zip(table, ranks, strict=True):
        halves = sum(_half_points(other, rank_sum) for other in ranks) - 1  # less the bot's tie with itself
        points[bot] = halves / most_halves
    return points


def total_parts(bots: Iterable[str], history: Sequence[SwissRound]) -> Counter[str]:
    """Return each bot's match points so far, in PARTS of a point."""
    return Counter({bot: sum(swiss_round.parts(bot) for swiss_round in history) for bot in bots})


def tiebreaks(bots: Iterable[str], history: Sequence[SwissRound]) -> dict[str, Tiebreak]:
    """Return each bot's points and tie-breaks.

    Buchholz is the sum of the opponents' points. Sonneborn-Berger multiplies each by the result against that opponent.
    A bye counts as a match against an opponent with the bot's own points. At larger tables each Swiss round counts
    the mean over the opponents, so that a match and a bye weigh the same.
    """
    total = total_parts(bots, history)
    # Both sums multiply two amounts that are in PARTS, so they are in PARTS squared.
    buchholz: Counter[str] = Counter()
    berger: Counter[str] = Counter()
    byes: Counter[str] = Counter()
    for swiss_round in history:
        for bot in swiss_round.pairing.byes:
            byes[bot] += 1
            buchholz[bot] += total[bot] * PARTS
            berger[bot] += total[bot] * swiss_round.parts(bot)
        for table in swiss_round.finished():
            half_point = PARTS // (2 * (len(table) - 1))  # against one opponent, in the mean over all of them
            for bot, other in permutations(table, 2):
                result = _half_points(swiss_round.points[bot], swiss_round.points[other])
                buchholz[bot] += total[other] * half_point * 2
                berger[bot] += total[other] * half_point * result
    return {
        bot: Tiebreak(parts / PARTS, buchholz[bot] / PARTS**2, berger[bot] / PARTS**2, byes[bot])
        for bot, parts in total.items()
    }


def _half_points(first: float, second: float) -> int:
    """Return 2 if the first is the greater, 1 if they are equal, and otherwise 0."""
    if first > second:
        return 2
    return 1 if first == second else 0
