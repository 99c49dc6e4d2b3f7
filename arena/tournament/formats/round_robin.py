"""The round robin: every group of bots meets or, if there are too many groups, every pair."""

from collections.abc import Iterable
from itertools import combinations
from math import comb

from arena.tournament.formats.base import Format, Progress
from arena.tournament.formats.swiss_points import Lineup

MOST_TABLES = 300
"""With three or more seats, a round robin plays every possible table only if there are at most this many."""


class RoundRobin(Format):
    """The whole schedule is known before the first game."""

    title = "Round robin"

    def extend(self, results: Progress) -> None:
        if not self.tournament.schedule:
            self._add(round_robin(self.tournament.bots, self.settings.seats))

    def count_matches(self) -> int:
        bots = len(self.tournament.bots)
        seats = self.settings.seats
        return comb(bots, seats) if is_full(bots, seats) else max(MOST_TABLES, comb(bots, 2) // comb(seats, 2))

    def describe(self) -> str:
        full = is_full(len(self.tournament.bots), self.settings.seats)
        note = "" if full else " (not every table, but every pair meets)"
        return f"round robin, {self._field_size()}, {self._length()}{note}"


def is_full(bots: int, seats: int) -> bool:
    """Whether a round robin of this size plays every possible table."""
    return seats == 2 or comb(bots, seats) <= MOST_TABLES


def round_robin(bots: Iterable[str], seats: int) -> list[Lineup]:
    """Every table if `is_full`, else a schedule in which every pair meets and all bots play equally often.

    That schedule has up to MOST_TABLES tables, or as many more as it takes for every pair to meet. No table comes
    twice, and each is sorted by name.
    """
    names = sorted(bots)
    if is_full(len(names), seats):
        return list(combinations(names, seats))
    return [tuple(names[bot] for bot in table) for table in _cyclic_design(len(names), seats)]


def rotated(pattern: Iterable[int], turn: int, bots: int) -> tuple[int, ...]:
    """A pattern of places on a circle of bots, moved `turn` places round it."""
    return tuple(sorted((bot + turn) % bots for bot in pattern))


def _cyclic_design(bots: int, seats: int) -> list[tuple[int, ...]]:
    """Stand the bots in a circle, and turn a few patterns all the way round it.

    Each pattern gives every bot as many matches as any other, and brings together all pairs that stand as far
    apart as two of its members. So it is enough to choose patterns that have every distance.
    """
    tables: dict[tuple[int, ...], None] = {}
    met = [0] * bots  # by distance around the circle
    while 0 in met[1:] or len(tables) + bots <= MOST_TABLES:
        pattern = [0]
        while len(pattern) < seats:
            choices = [bot for bot in range(bots) if bot not in pattern]
            if len(pattern) == seats - 1:
                choices = [bot for bot in choices if tuple(sorted([*pattern, bot])) not in tables]
            if not choices:  # Only once every pair has met: a pattern with a new distance is always new.
                return list(tables)
            chosen = min(choices, key=lambda bot: sum(met[bot - other] for other in pattern))
            for other in pattern:
                met[chosen - other] += 1
                met[other - chosen] += 1
            pattern.append(chosen)
        tables.update(dict.fromkeys(rotated(pattern, turn, bots) for turn in range(bots)))
    return list(tables)
