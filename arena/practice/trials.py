"""The games that `arena check` puts a bot through."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from arena.model.settings import Settings
from arena.uno.cards import DECK, HAND_SIZE, WILD, WILD_DRAW_FOUR, Card, playable_on
from arena.uno.deal import stacked_key
from arena.uno.rules import MAX_SEATS, MIN_SEATS


class Trial(NamedTuple):
    """Games for one process. With `keys`, the bot has seat 0 in each deal. Failing one not `required` only warns."""

    title: str
    settings: Settings
    keys: tuple[bytes, ...] = ()
    unknown_parts: bool = False
    required: bool = True


def trials_for(tournaments: Sequence[Settings]) -> list[Trial]:
    """The trials for a contest: whole games under each tournament's settings, then short games for rare cases."""
    base = tournaments[0] if tournaments else Settings(name="")
    distinct = {(each.seats, each.rules, each.limits): each for each in reversed(tournaments or [base])}
    sizes = {seats for seats, _, _ in distinct}

    def trial(title: str, like: Settings, seats: int, games: int, **rules: object) -> Trial:
        changed = like.rules.model_copy(update=rules)
        # The cards depend on this name, and must be the same with or without the tournament file.
        settings = Settings(name="check", seats=seats, games=games, rules=changed, limits=like.limits)
        return Trial(title, settings, required=not tournaments or seats in sizes)

    found = [
        trial(f"whole games at a table of {each.seats}{f' ({each.name})' if each.name else ''}", each, each.seats, 2)
        for each in reversed(distinct.values())
    ]
    found += [
        trial(f"a table of {seats}", base, seats, 2, rounds=3) for seats in sorted({MIN_SEATS, 4, MAX_SEATS} - sizes)
    ]
    seats = min(sizes)
    return [
        *found,
        trial("every phase", base, seats, 4, rounds=1)._replace(keys=_every_phase(seats)),
        trial("a huge hand", base, seats, 1, rounds=1, draw_until_playable=True)._replace(keys=(_huge_hand(seats),)),
        trial("unknown fields and events, and a long message", base, seats, 2, rounds=2)._replace(unknown_parts=True),
    ]


def _every_phase(seats: int) -> tuple[bytes, ...]:
    """Deal keys that lead seat 0 into each rare phase. A Reverse turned up makes the last seat play just before it."""
    stuck: list[Card] = ["G1", "G2", "G3", "G4", "G6", "G7", "G8"]
    chain: list[Card] = ["RS", "RS", "YS", "YS", "BS", "BS", "B9"]
    others: list[list[Card]] = [[]] * (seats - 2)
    return (
        _stack([[], []], WILD, [], seats),  # name a colour
        _stack([stuck, []], "R5", ["R9"], seats),  # draw a card that can be played
        _stack([stuck, *others, [WILD_DRAW_FOUR] * 4 + ["B1", "B2", "B3"]], "RR", [], seats),  # face a W+4
        _stack([stuck, *others, chain], "RR", [], seats),  # catch a missed call
    )


def _huge_hand(seats: int) -> bytes:
    fits = playable_on("R5", "R")
    useless = [card for card in DECK if card not in fits]
    useful = [card for card in DECK if card in fits and card != "R5"]
    hands = [useful[start : start + HAND_SIZE] for start in range(0, min(seats - 1, 4) * HAND_SIZE, HAND_SIZE)]
    hands += [useless[start : start + HAND_SIZE] for start in range(0, (seats - len(hands)) * HAND_SIZE, HAND_SIZE)]
    return _stack([hands.pop(), *hands], "R5", useless[(seats - min(seats - 1, 4)) * HAND_SIZE :], seats)


def _stack(hands: list[list[Card]], top: Card, pile: list[Card], seats: int) -> bytes:
    """The key of a deal with these cards. The rest of the deck fills the empty hands, and then the pile."""
    rest = list(DECK)
    for card in itertools.chain(*hands, [top], pile):
        rest.remove(card)
    hands = hands + [[]] * (seats - len(hands))
    dealt = [card for hand in hands for card in hand or [rest.pop(0) for _ in range(HAND_SIZE)]]
    return stacked_key([*dealt, top, *pile, *rest][::-1])
