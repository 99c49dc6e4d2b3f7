"""The shape of a knockout's bracket. It follows from the numbers of bots and seats alone.

A place in the bracket is known by the seed that holds it if every favourite wins, counted from 0. Those who go through
take over the best places of their table, in the order in which they finished.
"""

import math
from typing import NamedTuple


class BracketTable(NamedTuple):
    """The places that meet in one match, best first, and how many of them go through. In the final that is one."""

    places: tuple[int, ...]
    through: int

    @property
    def is_bye(self) -> bool:
        return len(self.places) == 1


def bracket(bots: int, seats: int) -> list[list[BracketTable]]:
    """Each round's tables and byes, in the order in which they are drawn: next to those whose winners they meet."""
    rounds = []
    places = list(range(bots))
    while len(places) > seats:
        rounds.append(_round(places, seats))
        places = sorted(place for table in rounds[-1] for place in table.places[: table.through])
    drawn = [[BracketTable(tuple(places), 1)]]
    for tables in reversed(rounds):
        by_place = {place: table for table in tables for place in table.places}
        drawn.insert(0, list(dict.fromkeys(by_place[place] for later in drawn[0] for place in later.places)))
    return drawn


def _round(places: list[int], seats: int) -> list[BracketTable]:
    """The top half of each table goes through, or more where that would leave too few to fill the later tables."""
    half = seats // 2
    to_lose = len(places) - _next_size(len(places), seats)
    tables = min(math.ceil(to_lose / (seats - half)), len(places) // seats)
    spare = max(0, tables * (seats - half) - to_lose)
    byes = len(places) - tables * seats
    rows = [places[start : start + tables] for start in range(byes, len(places), tables)]
    snake = [row[::-1] if number % 2 else row for number, row in enumerate(rows)]
    return [BracketTable((place,), 1) for place in places[:byes]] + [
        BracketTable(table, half + len(range(number, spare, tables)))
        for number, table in enumerate(zip(*snake, strict=True))
    ]


def _next_size(bots: int, seats: int) -> int:
    """The largest smaller field from which halves of tables lead to one full table."""
    half = seats // 2
    size = seats
    while (larger := size // half * seats + size % half) < bots:
        size = larger
    return size
