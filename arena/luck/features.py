"""Describing each drawn card in numbers: the position before it came, and how it differs from what could have come."""

from collections.abc import Sequence
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.luck.draws import CARD_INDEX, REASONS, TURNED_UP, Draw, DrawLog
from arena.uno.cards import (
    CARDS,
    COLORS,
    DRAW_TWO,
    POINTS,
    REVERSE,
    SKIP,
    WILD,
    WILD_DRAW_FOUR,
    WILDS,
    Card,
    playable_on,
)
from arena.uno.moves import PLAYS
from arena.uno.rules import Rules

Array = NDArray[Any]

_KINDS = ("number", SKIP, REVERSE, DRAW_TWO, WILD, WILD_DRAW_FOUR)


def _kind_of(card: Card) -> int:
    """A card's index in `_KINDS`."""
    if card in WILDS:
        return _KINDS.index(card)
    symbol = card[1:]
    return _KINDS.index("number" if symbol.isdigit() else symbol)


def _share_a_symbol(one: Card, other: Card) -> bool:
    return one not in WILDS and other not in WILDS and one[1:] == other[1:]


# In these tables, a card is its index in CARDS.
_KIND = np.array([_kind_of(card) for card in CARDS])
_IS_KIND = np.eye(len(_KINDS), dtype=np.float32)[_KIND]  # [card, kind]
_IS_COLOR = np.array([[card[0] == color for color in COLORS] for card in CARDS], np.float32)  # [card, colour]
_SAME_COLOR = _IS_COLOR @ _IS_COLOR.T  # [card, card]
_SAME_SYMBOL = np.array([[_share_a_symbol(one, other) for one in CARDS] for other in CARDS], np.float32)
# [top, card]: whether the card can be played. The last row is for NO_TOP, on which nothing fits.
_FITS = np.array([*([card in playable_on(*top) for card in CARDS] for top in PLAYS), [False] * len(CARDS)])
_POINTS = np.array([POINTS[card] / 50 for card in CARDS], np.float32)
_ONE_HOT = np.eye(8, dtype=np.float32)


def _class_features(
    kind: int, fits: int, own_color: int, next_color: int, own_symbol: int, next_symbol: int
) -> list[bool]:
    """The features of a class of cards. The fitted values depend on their order.

    A class is a kind of card, whether it fits on the top card, and how many cards of its colour and of its symbol are
    in the drawer's hand and in the next seat's.
    """
    is_colored = kind < _KINDS.index(WILD)
    is_action = 0 < kind < _KINDS.index(WILD)
    follows = is_colored and (own_color > 0 or own_symbol > 0)  # the drawer could play on it
    blocks = is_colored and next_color == 0 and next_symbol == 0  # the next seat could not
    of_kind = [kind == other_kind for other_kind in range(1, len(_KINDS))]
    of_any_card = [
        follows,
        blocks,
        is_colored and own_color == 0,
        is_colored and own_color == 1,
        is_colored and own_color == 2,
        is_colored and next_color == 0,
        next_color == 1,
        own_symbol > 0,
        next_symbol > 0,
        follows and blocks,
    ]
    of_an_action = [follows, blocks, own_color == 0, own_symbol > 0, next_symbol > 0]
    of_a_card_that_fits = [
        is_colored,
        is_action,
        follows,
        blocks,
        is_colored and own_color == 0,
        is_action and follows,
        is_action and blocks,
    ]
    return [
        *of_kind,
        *of_any_card,
        *(is_action and feature for feature in of_an_action),
        *(fits == 1 and feature for feature in of_a_card_that_fits),
    ]


# How many values each parameter of `_class_features` takes. A higher count is treated as the highest value.
_CLASS_SHAPE = (len(_KINDS), 2, 4, 3, 2, 2)
_CLASSES = list(product(*(range(size) for size in _CLASS_SHAPE)))
_CLASS_FEATURES = np.array([_class_features(*card_class) for card_class in _CLASSES], np.float32)


class _Hand(NamedTuple):
    """One seat's hand just before each card left the pile. Each array is [drawn card, card]."""

    counts: Array  # how many copies of the card the hand holds
    same_color: Array  # how many of the hand's cards have the card's colour
    same_symbol: Array

    @classmethod
    def of(cls, counts: Array) -> "_Hand":
        return cls(counts, counts @ _SAME_COLOR, counts @ _SAME_SYMBOL)


class Features(NamedTuple):
    """A row for each card that left the pile, in order."""

    draw: Any  # the Draw that it was part of, with an array in each field
    position: Array  # known before the card came
    surprise: Array  # the card's own features, less their mean over the cards that could have come


def features_of(log: DrawLog, seats: int, rules: Rules) -> Features:
    """Describe every card in a log that has at least one."""
    fields_by_draw = np.array(log.draws, np.intp).T
    draws = Draw._make(fields_by_draw)
    # From here on, an array has a row for each card that left the pile.
    rows = np.arange(len(log.cards))
    draw_index = np.repeat(np.arange(len(log.draws)), draws.cards)
    draw: Any = Draw._make(fields_by_draw[:, draw_index])
    cards = _indexes(log.cards)
    draw_end = np.cumsum(draws.cards)[draw_index]  # the row after the last card of the same draw
    gone = _gone_before(cards)

    # The log has a hand as it was after its draw. So take out this card, and the rest of that draw.
    hand = _Hand.of(_counts(log.hands, draws.hand_size)[draw_index] - gone[draw_end] + gone[:-1])
    next_hand = _Hand.of(_counts(log.next_hands, draws.next_hand_size)[draw_index])
    fits = _FITS[draw.top]
    surprise = _surprise(cards, _chances(log, gone, draw.reason), _classes(fits, hand, next_hand))

    still_to_take = np.maximum(draw.wanted - draw.cards + draw_end - rows - 1, 0)
    options = rules.stacking, rules.draw_until_playable, rules.wild_draw_four == "free", 2 / seats
    position = [
        _ONE_HOT[draw.reason, : len(REASONS)],
        np.minimum(still_to_take, 8) / 4,
        np.minimum(draw.place, 1),
        _ONE_HOT[np.minimum(draw.fewest, 4), :4],
        np.broadcast_to(np.array(options, np.float32), (len(cards), len(options))),
        *_hand_features(hand, next_hand, fits),
        *_hand_features(next_hand, hand, fits),
    ]
    return Features(draw, np.column_stack(position).astype(np.float32), surprise)


def _gone_before(cards: Array) -> Array:
    """[n, card]: how many copies of the card are among the first n that left the pile, for n from 0 to all of them."""
    drawn = np.zeros((len(cards) + 1, len(CARDS)), np.float32)
    drawn[np.arange(len(cards)) + 1, cards] = 1
    return drawn.cumsum(axis=0)


def _chances(log: DrawLog, gone: Array, reasons: Array) -> Array:
    """[drawn card, card]: the chance that the card would come, given what was left of the stack being drawn from."""
    starts = np.array([start for start, _ in log.stacks])
    stacks = [stack for _, stack in log.stacks]
    counts_by_stack = _counts(list(chain.from_iterable(stacks)), [len(stack) for stack in stacks])
    stack_index = np.searchsorted(starts, np.arange(len(log.cards)), side="right") - 1
    left = counts_by_stack[stack_index] - gone[:-1] + gone[starts[stack_index]]
    left[reasons == TURNED_UP, CARD_INDEX[WILD_DRAW_FOUR]] = 0  # it would be put back
    chances: Array = left / left.sum(axis=1, keepdims=True)
    return chances


def _classes(fits: Array, hand: _Hand, next_hand: _Hand) -> Array:
    """[drawn card, card]: the row of `_CLASS_FEATURES` that the card would have had, if it had come."""
    # A row's number has a digit for each parameter of `_class_features`, in the bases of `_CLASS_SHAPE`.
    classes: Array = _KIND.astype(np.float32) * 2 + fits
    counts = (hand.same_color, next_hand.same_color, hand.same_symbol, next_hand.same_symbol)
    for count, base in zip(counts, _CLASS_SHAPE[2:], strict=True):
        classes = classes * base + np.minimum(count, base - 1)
    return classes.astype(np.intp)


def _surprise(cards: Array, chances: Array, classes: Array) -> Array:
    """[drawn card, feature]: the features of the card that came, less their mean over those that could have come."""
    weights = -chances
    weights[np.arange(len(cards)), cards] += 1
    features_by_card = _CLASS_FEATURES.take(classes, axis=0)
    of_class = np.matmul(weights[:, None, :], features_by_card)[:, 0]
    return np.column_stack([of_class, weights @ _POINTS])


def _hand_features(hand: _Hand, other_hand: _Hand, fits: Array) -> list[Array]:
    """The columns that describe a hand, for each drawn card. Counts are capped, and scaled to be near 1."""
    kinds = hand.counts @ _IS_KIND
    colors = hand.counts @ _IS_COLOR
    size = kinds @ np.ones(len(_KINDS), np.float32)
    playable = np.einsum("ij,ij->i", hand.counts, fits.astype(np.float32))
    other_can_follow = np.minimum(other_hand.same_color + other_hand.same_symbol, 1)
    answerable = np.einsum("ij,ij->i", hand.counts, other_can_follow)  # cards on which the other hand could play
    return [
        _ONE_HOT[np.minimum(size, len(_ONE_HOT) - 1).astype(np.intp)],
        np.minimum(size, 30) / 8,
        np.minimum(kinds[:, 1:], 3) / 2,  # each kind of action and wild
        np.minimum(colors, 1) @ np.full(len(COLORS), 1 / len(COLORS), np.float32),  # the share of the colours held
        np.minimum(hand.counts @ _POINTS, 8) / 2,
        _ONE_HOT[np.minimum(kinds[:, 0], 3).astype(np.intp), :3],  # no, one or two number cards
        np.minimum(answerable, 4) / 2,
        playable > 0,
        playable > 1,
    ]


def _indexes(cards: Sequence[Card]) -> Array:
    """Each card's index in CARDS. Going through bytes is quicker than making an array from a list."""
    return np.frombuffer(bytes(map(CARD_INDEX.__getitem__, cards)), np.uint8)


def _counts(cards: Sequence[Card], sizes: Any) -> Array:
    """[group, card]: how many copies each group holds, given the groups' cards one after another, and their sizes."""
    cells = np.repeat(np.arange(len(sizes)) * len(CARDS), sizes) + _indexes(cards)
    return np.bincount(cells, minlength=len(sizes) * len(CARDS)).reshape(-1, len(CARDS)).astype(np.float32)
