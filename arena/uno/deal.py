"""A deal: the seeded shuffles of one game.

All chance comes from SHAKE-256 of the deal's key, so a game is the same on every machine and Python version,
and the cards already seen tell nothing of those to come. Stored games depend on every detail here.
"""

import hashlib
import struct
from collections.abc import Sequence
from operator import mod

from arena.uno.cards import CARDS, DECK, Card

# No other key starts with these bytes: a tournament's keys are shorter, and a Game's are UTF-8.
_STACKED_PREFIX = b"\xffstacked deck:\xff\xff"


def stacked_key(deck: Sequence[Card]) -> bytes:
    """The key of a deal whose first round opens with this deck."""
    return _STACKED_PREFIX + bytes(map(CARDS.index, deck))


class Deal:
    """The shuffles that one key gives. In every list of cards, the last is the top one."""

    def __init__(self, key: bytes) -> None:
        self._key = key

    def deck(self, round_number: int) -> list[Card]:
        """The deck that opens a round."""
        if round_number == 1 and self._key.startswith(_STACKED_PREFIX):
            return [CARDS[index] for index in self._key.removeprefix(_STACKED_PREFIX)]
        return self._shuffled(DECK, f"deck {round_number}")

    def reshuffle(self, discards: Sequence[Card], round_number: int, nth: int) -> list[Card]:
        """The discards in their new order, for the round's `nth` reshuffle."""
        return self._shuffled(discards, f"reshuffle {round_number} {nth}")

    def place(self, places: int, round_number: int, nth: int) -> int:
        """Where the `nth` W+4 turned up at the start of a round goes back into the pile."""
        return self._random_numbers(1, f"place {round_number} {nth}")[0] % places

    def bot_seed(self, seat: int) -> int:
        """A number below 2^31 for the seat's own randomness."""
        return self._random_numbers(1, f"seat {seat}")[0] >> 1

    def _random_numbers(self, how_many: int, purpose: str) -> tuple[int, ...]:
        """Random 32-bit numbers, which depend only on the key and the `purpose`."""
        stream = hashlib.shake_256(purpose.encode() + b"\0" + self._key)
        return struct.unpack(f"<{how_many}I", stream.digest(4 * how_many))

    def _shuffled(self, cards: Sequence[Card], purpose: str) -> list[Card]:
        """The cards in a random order, by Fisher-Yates: each next card is picked from those that remain."""
        remaining = list(cards)
        numbers = self._random_numbers(len(remaining), purpose)
        cards_left = range(len(remaining), 0, -1)
        # Taking 32 bits modulo at most 108 is biased by under 3 parts in 100 million.
        picks = map(mod, numbers, cards_left)
        return list(map(remaining.pop, picks))
