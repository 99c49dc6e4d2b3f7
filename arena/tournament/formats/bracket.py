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
    """Return each round's tables and byes. In a round, tables whose winners will meet are next to each other."""
    rounds = []
    places = list(range(bots))
    while len(places) > seats:
        tables = _tables_of_round(places, seats)
        rounds.append(tables)
        places = sorted(place for table in tables for place in table.places[: table.through])
    final = BracketTable(tuple(places), through=1)

    # Each round's order follows from that of the round after it, so work back from the final.
    ordered = [[final]]
    for tables in reversed(rounds):
        ordered.insert(0, _in_order_of_next_round(tables, ordered[0]))
    return ordered


def _in_order_of_next_round(tables: list[BracketTable], next_round: list[BracketTable]) -> list[BracketTable]:
    """Return a round's tables in the order in which their places first appear in the next round."""
    by_place = {place: table for table in tables for place in table.places}
    next_places = [place for table in next_round for place in table.places]
    return list(dict.fromkeys(by_place[place] for place in next_places))


def _tables_of_round(places: list[int], seats: int) -> list[BracketTable]:
    """Return one round's byes, which go to the best places, and then its tables.

    The top half of each table goes through, or more where that would leave too few to fill the later tables.
    """
    half = seats // 2
    losers_per_table = seats - half
    losers_wanted = len(places) - _next_field_size(len(places), seats)
    table_count = min(math.ceil(losers_wanted / losers_per_table), len(places) // seats)
    reprieved = max(0, table_count * losers_per_table - losers_wanted)  # they go through from below the top half
    bye_count = len(places) - table_count * seats

    # Deal the places to the tables from left to right and then back again, so that the tables are equally strong.
    rows = [places[start : start + table_count] for start in range(bye_count, len(places), table_count)]
    for row in rows[1::2]:
        row.reverse()

    tables = [BracketTable((place,), through=1) for place in places[:bye_count]]
    reprieved_per_table, tables_with_one_more = divmod(reprieved, table_count)
    for number, table_places in enumerate(zip(*rows, strict=True)):
        through = half + reprieved_per_table
        if number < tables_with_one_more:
            through += 1
        tables.append(BracketTable(table_places, through))
    return tables


def _next_field_size(bots: int, seats: int) -> int:
    """Return the largest field below `bots` that comes down to one full table if half of each table goes through."""
    half = seats // 2
    size = seats
    while True:
        tables, byes = divmod(size, half)  # of the round that would leave `size` bots
        larger = tables * seats + byes
        if larger >= bots:
            return size
        size = larger
