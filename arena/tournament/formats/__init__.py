"""The tournament formats, which decide who plays whom. Each is a file with one subclass of `Format`.

Stored schedules are verified against their format, so the matches that it gives must never change. Formats use whole
numbers and hashes only, and do not depend on the order in which bots are listed.
"""

from arena.model.settings import FormatName
from arena.model.tournament import Tournament
from arena.tournament.formats.base import Format
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss

FORMATS: dict[FormatName, type[Format]] = {"round-robin": RoundRobin, "swiss": Swiss, "gauntlet": Gauntlet}


def format_of(tournament: Tournament) -> Format:
    """The format that schedules a tournament."""
    return FORMATS[tournament.settings.format](tournament)
