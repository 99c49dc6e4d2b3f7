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

    def finished(self) -> list[Lineup]:
        return [table for table in self.pairing.tables if table[0] in self.points]

    def parts(self, bot: str) -> int:
        """What the bot won, in PARTS of a point."""
        return round(PARTS * self.points.get(bot, bot in self.pairing.byes))


class Tiebreak(NamedTuple):
    """A bot's standing by points."""

    points: float
    buchholz: float
    sonneborn_berger: float
    byes: int


def match_points(table: Lineup, ranks: Sequence[int]) -> dict[str, float]:
    """Each bot's share of the opponents that it finished ahead of, with a tie as half: 1, 1/2 or 0 at two seats.

    `ranks` holds, in the table's order, the sum of each bot's ranks over the games of the match. Lower is better.
    """
    return {
        bot: (sum(_halves(other, own) for other in ranks) - 1) / (2 * (len(table) - 1))
        for bot, own in zip(table, ranks, strict=True)
    }


def total_parts(bots: Iterable[str], history: Sequence[SwissRound]) -> Counter[str]:
    """Each bot's match points so far, in PARTS of a point."""
    return Counter({bot: sum(swiss_round.parts(bot) for swiss_round in history) for bot in bots})


def tiebreaks(bots: Iterable[str], history: Sequence[SwissRound]) -> dict[str, Tiebreak]:
    """Points, Buchholz (the sum of the opponents' points) and Sonneborn-Berger (each times the result against them).

    A bye counts as a match against an opponent with the bot's own points. At larger tables each Swiss round counts
    the mean over the opponents, so that a match and a bye weigh the same.
    """
    total = total_parts(bots, history)
    buchholz: Counter[str] = Counter()  # these two in parts of parts
    berger: Counter[str] = Counter()
    byes: Counter[str] = Counter()
    for swiss_round in history:
        for bot in swiss_round.pairing.byes:
            byes[bot] += 1
            buchholz[bot] += total[bot] * PARTS
            berger[bot] += total[bot] * swiss_round.parts(bot)
        for table in swiss_round.finished():
            half = PARTS // (2 * (len(table) - 1))
            for bot, other in permutations(table, 2):
                buchholz[bot] += total[other] * half * 2
                berger[bot] += total[other] * half * _halves(swiss_round.points[bot], swiss_round.points[other])
    return {
        bot: Tiebreak(parts / PARTS, buchholz[bot] / PARTS**2, berger[bot] / PARTS**2, byes[bot])
        for bot, parts in total.items()
    }


def _halves(first: float, second: float) -> int:
    """2 if the first is the greater, 1 if they are equal, else 0."""
    return (first > second) + (first >= second)
