"""The games that `arena check` puts a bot through."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

from arena.model.settings import Settings
from arena.uno.cards import DECK, HAND_SIZE, WILD, WILD_DRAW_FOUR, Card, playable_on
from arena.uno.deal import stacked_key
from arena.uno.rules import MAX_SEATS, MIN_SEATS


class Trial(NamedTuple):
    """Some games of a check, which one process of the bot plays."""

    title: str
    settings: Settings
    keys: tuple[bytes, ...] = ()  # of prepared deals, with the bot in seat 0. If there are none, cards are shuffled.
    sends_unknown_fields: bool = False  # whether the messages carry fields and events that the bot must ignore
    required: bool = True  # if not, failing it only earns a warning


def trials_for(tournaments: Sequence[Settings]) -> list[Trial]:
    """The trials for a contest: whole games under each tournament's settings, then short games for rare cases."""
    base = tournaments[0] if tournaments else Settings(name="")
    distinct = _with_distinct_games(tournaments or [base])
    table_sizes = {settings.seats for settings in distinct}

    def trial(title: str, like: Settings, seats: int, games: int, **rule_changes: object) -> Trial:
        rules = like.rules.model_copy(update=rule_changes)
        # The cards depend on this name, and must be the same with or without the tournament file.
        settings = Settings(name="check", seats=seats, games=games, rules=rules, limits=like.limits)
        return Trial(title, settings, required=not tournaments or seats in table_sizes)

    trials = []
    for settings in distinct:
        title = f"whole games at a table of {settings.seats}"
        if settings.name:
            title += f" ({settings.name})"
        trials.append(trial(title, settings, settings.seats, games=2))
    for other_size in sorted({MIN_SEATS, 4, MAX_SEATS} - table_sizes):
        trials.append(trial(f"a table of {other_size}", base, other_size, games=2, rounds=3))

    seats = min(table_sizes)
    every_phase = trial("every phase", base, seats, games=4, rounds=1)
    huge_hand = trial("a huge hand", base, seats, games=1, rounds=1, draw_until_playable=True)
    unknown_fields = trial("unknown fields and events, and a long message", base, seats, games=2, rounds=2)
    return [
        *trials,
        every_phase._replace(keys=_every_phase_keys(seats)),
        huge_hand._replace(keys=(_huge_hand_key(seats),)),
        unknown_fields._replace(sends_unknown_fields=True),
    ]


def _with_distinct_games(tournaments: Sequence[Settings]) -> list[Settings]:
    """The first tournament with each combination of seats, rules and limits."""
    # The tournaments are reversed, so that an earlier one overwrites a later one.
    distinct = {(settings.seats, settings.rules, settings.limits): settings for settings in reversed(tournaments)}
    return list(reversed(distinct.values()))


def _every_phase_keys(seats: int) -> tuple[bytes, ...]:
    """Deal keys that lead seat 0 into each rare phase. A Reverse turned up makes the last seat play just before it."""
    stuck: list[Card] = ["G1", "G2", "G3", "G4", "G6", "G7", "G8"]  # nothing in it fits on red
    chain: list[Card] = ["RS", "RS", "YS", "YS", "BS", "BS", "B9"]
    draw_fours: list[Card] = [WILD_DRAW_FOUR] * 4 + ["B1", "B2", "B3"]
    others: list[list[Card]] = [[]] * (seats - 2)
    return (
        _key_with([[], []], WILD, [], seats),  # name a colour
        _key_with([stuck, []], "R5", ["R9"], seats),  # draw a card that can be played
        _key_with([stuck, *others, draw_fours], "RR", [], seats),  # face a W+4
        _key_with([stuck, *others, chain], "RR", [], seats),  # catch a missed call
    )


def _huge_hand_key(seats: int) -> bytes:
    """The key of a deal in which seat 0 can play nothing, and the pile begins with the other cards that do not fit."""
    fits = playable_on("R5", "R")
    useless = [card for card in DECK if card not in fits]
    useful = [card for card in DECK if card in fits and card != "R5"]
    useful_hands = _deal_hands(useful, min(seats - 1, 4))
    useless_hands = _deal_hands(useless, seats - len(useful_hands))
    pile = useless[len(useless_hands) * HAND_SIZE :]
    bots_hand = useless_hands.pop()
    return _key_with([bots_hand, *useful_hands, *useless_hands], "R5", pile, seats)


def _deal_hands(cards: list[Card], hands: int) -> list[list[Card]]:
    """Cut so many hands from the beginning of a list of cards."""
    return [cards[start : start + HAND_SIZE] for start in range(0, hands * HAND_SIZE, HAND_SIZE)]


def _key_with(hands: list[list[Card]], top: Card, pile: list[Card], seats: int) -> bytes:
    """The key of a deal with these cards. The rest of the deck fills the empty hands, and then the pile."""
    rest = list(DECK)
    for card in itertools.chain(*hands, [top], pile):
        rest.remove(card)
    empty_hands: list[list[Card]] = [[]] * (seats - len(hands))
    dealt: list[Card] = []
    for hand in hands + empty_hands:
        if hand:
            dealt += hand
        else:
            dealt += rest[:HAND_SIZE]
            del rest[:HAND_SIZE]
    in_drawing_order = [*dealt, top, *pile, *rest]
    return stacked_key(in_drawing_order[::-1])  # a deck's top card is its last
