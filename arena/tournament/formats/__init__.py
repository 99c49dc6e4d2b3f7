"""The tournament formats, which decide who plays whom. Each is a file with one subclass of `Format`.

`arena verify` works a schedule out again, so the matches that a format gives must never change: it may use only whole
numbers and hashes. The ladder is the exception. Its pairings are stored, and are checked without being made again.
"""

from arena.model.settings import FormatName
from arena.model.tournament import Tournament
from arena.tournament.formats.base import Format
from arena.tournament.formats.gauntlet import Gauntlet
from arena.tournament.formats.knockout import Knockout
from arena.tournament.formats.ladder import Ladder
from arena.tournament.formats.round_robin import RoundRobin
from arena.tournament.formats.swiss import Swiss

FORMATS: dict[FormatName, type[Format]] = {
    "round-robin": RoundRobin,
    "swiss": Swiss,
    "gauntlet": Gauntlet,
    "ladder": Ladder,
    "knockout": Knockout,
}


def format_of(tournament: Tournament) -> Format:
    """Return the format that schedules a tournament."""
    return FORMATS[tournament.settings.format](tournament)
