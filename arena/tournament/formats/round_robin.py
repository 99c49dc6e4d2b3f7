"""The round robin: every group of bots meets or, if there are too many groups, every pair."""

from collections.abc import Iterable
from itertools import combinations
from math import comb

from arena.tournament.formats.base import Format, Progress
from arena.tournament.formats.swiss_points import Lineup

MOST_TABLES = 300
"""With three or more seats, a round robin plays every possible table only if there are at most this many."""


class RoundRobin(Format):
    """A round robin. Its whole schedule is known before the first game."""

    title = "Round robin"

    def extend(self, results: Progress) -> None:
        if not self.tournament.schedule:
            self._add_matches(round_robin(self.tournament.bots, self.settings.seats))

    def count_matches(self) -> int:
        bots = len(self.tournament.bots)
        seats = self.settings.seats
        if is_full(bots, seats):
            return comb(bots, seats)
        tables_for_every_pair = comb(bots, 2) // comb(seats, 2)
        return max(MOST_TABLES, tables_for_every_pair)

    def describe(self) -> str:
        full = is_full(len(self.tournament.bots), self.settings.seats)
        note = "" if full else " (not every table, but every pair meets)"
        return f"round robin, {self._describe_field()}, {self._describe_length()}{note}"


def is_full(bots: int, seats: int) -> bool:
    """Whether a round robin of this size plays every possible table."""
    return seats == 2 or comb(bots, seats) <= MOST_TABLES


def round_robin(bots: Iterable[str], seats: int) -> list[Lineup]:
    """Return every table if `is_full`, or else a schedule in which every pair meets and all play equally often.

    That schedule has up to MOST_TABLES tables, or as many more as it takes for every pair to meet. No table comes
    twice, and each is sorted by name.
    """
    names = sorted(bots)
    if is_full(len(names), seats):
        return list(combinations(names, seats))
    lineups = []
    for table in _cyclic_design(len(names), seats):
        lineups.append(tuple(names[bot] for bot in table))
    return lineups


def rotated_pattern(pattern: Iterable[int], turn: int, bots: int) -> tuple[int, ...]:
    """Return a pattern of places on a circle of bots, moved `turn` places round the circle and sorted."""
    return tuple(sorted((bot + turn) % bots for bot in pattern))


def _cyclic_design(bots: int, seats: int) -> list[tuple[int, ...]]:
    """Return tables of bots' numbers, made by standing the bots in a circle and turning a few patterns all round it.

    Each pattern gives every bot as many matches as any other, and brings together all pairs that stand as far
    apart as two of its members. So it is enough to choose patterns that have every distance.
    """
    tables: dict[tuple[int, ...], None] = {}  # a set that keeps its order
    # How often two bots meet, by their distance round the circle. A negative index is a distance the other way round.
    meetings = [0] * bots
    while 0 in meetings[1:] or len(tables) + bots <= MOST_TABLES:
        pattern = [0]
        while len(pattern) < seats:
            choices = [bot for bot in range(bots) if bot not in pattern]
            is_last_seat = len(pattern) == seats - 1
            if is_last_seat:
                choices = [bot for bot in choices if tuple(sorted([*pattern, bot])) not in tables]
            if not choices:  # Every pair has met by now, since a pattern with a new distance is always a new table.
                return list(tables)
            least_met = min(choices, key=lambda bot: sum(meetings[bot - other] for other in pattern))
            for other in pattern:
                meetings[least_met - other] += 1
                meetings[other - least_met] += 1
            pattern.append(least_met)
        for turn in range(bots):
            tables[rotated_pattern(pattern, turn, bots)] = None
    return list(tables)
