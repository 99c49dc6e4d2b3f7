"""The acts of a contest's jury, for the commands and for the server's page. Each is logged, except revealing.

An act is one short transaction, so it can be made while games are played. Whatever needs bots to be run, as freezing
and rejudging do, is stored as an order, which the scheduler carries out.
"""

from arena.tournament.jury.acts import MAX_REASON
from arena.tournament.jury.disqualifying import disqualify
from arena.tournament.jury.freezing import describe_freeze, freeze, restore, unfreeze
from arena.tournament.jury.rejudging import rejudge
from arena.tournament.jury.releasing import release
from arena.tournament.jury.revealing import reveal

__all__ = [
    "MAX_REASON",
    "describe_freeze",
    "disqualify",
    "freeze",
    "rejudge",
    "release",
    "restore",
    "reveal",
    "unfreeze",
]
