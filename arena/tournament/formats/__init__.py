"""Who plays whom, and who sits where.

Stored tournaments are verified against these functions, so what they return must never change. They use whole
numbers and hashes only, and do not depend on the order in which bots are given.
"""

from arena.tournament.formats.points import Pairing, SwissRound, Tiebreak, match_points, tiebreaks
from arena.tournament.formats.schedules import MOST_TABLES, Table, gauntlet, is_full, round_robin
from arena.tournament.formats.seats import seating
from arena.tournament.formats.swiss import default_swiss_rounds, pair

__all__ = [
    "MOST_TABLES",
    "Pairing",
    "SwissRound",
    "Table",
    "Tiebreak",
    "default_swiss_rounds",
    "gauntlet",
    "is_full",
    "match_points",
    "pair",
    "round_robin",
    "seating",
    "tiebreaks",
]
