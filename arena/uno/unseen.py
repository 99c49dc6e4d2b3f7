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

ANY = (1 << len(DECK)) - 1  # a slot that may hold any card
# The bits of each card's copies. A copy is numbered by its place in DECK.
COPIES = {card: sum(1 << copy for copy, in_deck in enumerate(DECK) if in_deck == card) for card in CARDS}


def copies_of(cards: Iterable[str]) -> int:
    """The bits of every copy of these cards. No card may be given twice."""
    return sum(COPIES[card] for card in cards)


class Unseen:
    """The slots of each hand, oldest first, and of the pile, uppermost last.

    `copies` has a bit for each card that is still unseen. Those cards fill the slots, one to a slot.
    """

    def __init__(self, seats: int) -> None:
        self.copies = ANY
        self.hands: list[list[int]] = [[] for _ in range(seats)]
        self.pile = [ANY] * len(DECK)

    def reveal(self, slots: list[int], places: range, card: str) -> None:
        """Remove a card that has turned out to be at one of the `places` of `slots`, which is a hand or the pile.

        The oldest slot that can hold the card is removed, with the lowest copy that fits it. Raises ValueError if no
        slot can hold the card.
        """
        oldest, *others = [place for place in places if slots[place] & COPIES[card]]
        removed_slot = slots[oldest]
        candidates = removed_slot & COPIES[card]
        removed_copy = candidates & -candidates  # the lowest bit
        # The card may really have been in another slot, so those slots may now hold whatever the removed one could.
        for place in others:
            candidates |= slots[place] & COPIES[card]
            slots[place] |= removed_slot
        del slots[oldest]
        self.copies &= ~removed_copy
        # It may really have been another copy, so a slot that could hold the removed copy may now hold those instead.
        for holder in (*self.hands, self.pile):
            holder[:] = [(slot | candidates) ^ removed_copy if slot & removed_copy else slot for slot in holder]

    def reveal_from_pile(self, card: str) -> None:
        """Remove the uppermost card of the pile, which has turned out to be this one."""
        top_place = range(len(self.pile))[-1:]  # an empty range if the pile is empty
        self.reveal(self.pile, top_place, card)

    def hide(self, card: str) -> int:
        """Count one copy of a card as unseen again, and return that copy's bit."""
        seen_copies = COPIES[card] & ~self.copies
        lowest = seen_copies & -seen_copies
        self.copies |= lowest
        return lowest

    def reshuffle(self, discards: list[str]) -> None:
        """Put the discards beneath the pile, in an unknown order."""
        any_discard = sum(map(self.hide, discards))
        self.pile[:0] = [any_discard] * len(discards)


def deal(slots: list[int], copies: int, rng: Random) -> list[str]:
    """A card for each slot, at random, using each of the `copies` once. Returns an empty list if that is impossible."""
    places_by_slot: dict[int, list[int]] = {}
    for place, slot in enumerate(slots):
        places_by_slot.setdefault(slot, []).append(place)
    bits_lowest_first = bin(copies)[:1:-1]  # reversed, and without the "0b"
    spare = [copy for copy, bit in enumerate(bits_lowest_first) if bit == "1"]  # the copies not yet dealt
    dealt: dict[int, int] = {}  # the copy in each place

    def fill(place: int, tried: set[int]) -> bool:
        """Give the place a copy, and return whether that was possible.

        If no spare copy fits, take the copy of another place, and fill that place in the same way.
        """
        for copy in spare:
            if (slots[place] >> copy) & 1:
                spare.remove(copy)
                dealt[place] = copy
                return True
        for other_place, copy in list(dealt.items()):
            if (slots[place] >> copy) & 1 and copy not in tried:
                tried.add(copy)
                if fill(other_place, tried):
                    dealt[place] = copy
                    return True
        return False

    # Filling the slots with the fewest options first keeps the deal even.
    for slot in sorted(places_by_slot, key=lambda slot: bin(slot).count("1")):
        places = places_by_slot[slot]
        fitting = spare if slot == copies else [copy for copy in spare if (slot >> copy) & 1]
        chosen = shuffled(fitting, rng)[: len(places)]
        dealt.update(zip(places, chosen))  # noqa: B905  there may be too few
        taken = set(chosen)
        spare = [copy for copy in spare if copy not in taken]
        unfilled = places[len(chosen) :]
        if not all(fill(place, set()) for place in unfilled):
            return []
    return [DECK[dealt[place]] for place in range(len(slots))]
