"""The choices open to a seat, in the protocol's order."""

from functools import lru_cache

import orjson

from arena.uno.cards import WILD_DRAW_FOUR, Card
from arena.uno.moves import FORFEIT, PLAYS_OF, UNO, Move, entry_of


class Legal:
    """One list of choices. The same lists come up again and again, so they are shared and never changed."""

    __slots__ = ("accepted", "json", "moves")

    def __init__(self, playable: tuple[Card, ...], others: tuple[Move, ...], uno: bool, bluff: bool) -> None:
        honest: list[Move] = []
        bluffs: list[Move] = []
        for card in dict.fromkeys(playable):
            (bluffs if bluff and card == WILD_DRAW_FOUR else honest).extend(PLAYS_OF[card])
        plays = honest + bluffs
        call = UNO if uno else 0
        self.moves = (*(move | call for move in honest), *others, *(move | call for move in bluffs))
        # A missing call and a needless one are both allowed.
        self.accepted = frozenset((*plays, *(move | UNO for move in plays), *others, FORFEIT))
        entries = [entry_of(move) for move in self.moves]
        for entry in entries[len(entries) - len(bluffs) :]:
            entry["bluff"] = True
        self.json = orjson.Fragment(orjson.dumps(entries))


@lru_cache(maxsize=8192)
def legal(playable: tuple[Card, ...], others: tuple[Move, ...], uno: bool = False, bluff: bool = False) -> Legal:
    """The plays of `playable` and the `others`. `uno`: a play leaves one card. `bluff`: a W+4 would be one."""
    return Legal(playable, others, uno, bluff)
