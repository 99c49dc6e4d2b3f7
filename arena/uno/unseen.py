"""Where the cards that a seat cannot see may be, and dealing them at random to such places.

Each place in a hand or the pile is a slot: a number with a bit for each of the 108 cards that it may hold. Copies of a
card have their own bits, because a reshuffle can put one R7 in the pile while the other must still be in a hand.
Search bots carry a copy of this file, so it needs only its neighbours and Python 3.9.
"""

from __future__ import annotations

from collections.abc import Iterable
from random import Random

from .cards import CARDS, DECK
from .position import shuffled

ANY = (1 << len(DECK)) - 1
COPIES = {card: sum(1 << copy for copy, each in enumerate(DECK) if each == card) for card in CARDS}


def copies_of(cards: Iterable[str]) -> int:
    """The bits of every copy of these different cards."""
    return sum(COPIES[card] for card in cards)


class Unseen:
    """The slots of each hand, oldest first, and of the pile, uppermost last. `copies` are the cards that fill them."""

    def __init__(self, seats: int) -> None:
        self.copies = ANY
        self.hands: list[list[int]] = [[] for _ in range(seats)]
        self.pile = [ANY] * len(DECK)

    def reveal(self, slots: list[int], places: range, card: str) -> None:
        """Remove the card, which has turned out to be in one of these places. Raises ValueError if it cannot be."""
        oldest, *others = [place for place in places if slots[place] & COPIES[card]]
        removed = slots[oldest]
        candidates = removed & COPIES[card]
        copy = candidates & -candidates
        # It may really have been another slot, or another copy. Those take over what the removed ones might have been.
        for place in others:
            candidates |= slots[place] & COPIES[card]
            slots[place] |= removed
        del slots[oldest]
        self.copies &= ~copy
        for each in (*self.hands, self.pile):
            each[:] = [(slot | candidates) ^ copy if slot & copy else slot for slot in each]

    def reveal_from_pile(self, card: str) -> None:
        """Remove the uppermost card of the pile, which has turned out to be this one."""
        self.reveal(self.pile, range(len(self.pile))[-1:], card)

    def hide(self, card: str) -> int:
        """Count a card as unseen again, and return its bit."""
        free = COPIES[card] & ~self.copies
        self.copies |= free & -free
        return free & -free

    def reshuffle(self, discards: list[str]) -> None:
        """Put the discards beneath the pile, in an unknown order."""
        self.pile[:0] = [sum(map(self.hide, discards))] * len(discards)


def deal(slots: list[int], copies: int, rng: Random) -> list[str]:
    """A card for each slot, at random, using each of the copies once. Empty if that cannot be done."""
    alike: dict[int, list[int]] = {}
    for place, slot in enumerate(slots):
        alike.setdefault(slot, []).append(place)
    spare = [copy for copy, bit in enumerate(bin(copies)[:1:-1]) if bit == "1"]
    dealt: dict[int, int] = {}  # the copy in each place

    def fill(place: int, tried: set[int]) -> bool:
        """Give the place a spare copy or, if none fits, that of a place which can take another."""
        for copy in spare:
            if slots[place] >> copy & 1:
                spare.remove(copy)
                dealt[place] = copy
                return True
        for other, copy in list(dealt.items()):
            if slots[place] >> copy & 1 and copy not in tried:
                tried.add(copy)
                if fill(other, tried):
                    dealt[place] = copy
                    return True
        return False

    # Filling the slots with the fewest options first keeps the deal even.
    for slot in sorted(alike, key=lambda slot: bin(slot).count("1")):
        places = alike[slot]
        fitting = spare if slot == copies else [copy for copy in spare if slot >> copy & 1]
        chosen = shuffled(fitting, rng)[: len(places)]
        dealt.update(zip(places, chosen))  # noqa: B905  there may be too few
        taken = set(chosen)
        spare = [copy for copy in spare if copy not in taken]
        if not all(fill(place, set()) for place in places[len(chosen) :]):
            return []
    return [DECK[dealt[place]] for place in range(len(slots))]
