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
_KIND = np.array(
    [_KINDS.index(card if card in WILDS else "number" if card[1:].isdigit() else card[1:]) for card in CARDS]
)
_IS_KIND = np.eye(len(_KINDS), dtype=np.float32)[_KIND]
_IS_COLOR = np.array([[card[0] == color for color in COLORS] for card in CARDS], np.float32)
_SAME_COLOR = _IS_COLOR @ _IS_COLOR.T
_SAME_SYMBOL = np.array([[a[1:] == b[1:] and not {a, b} & {*WILDS} for a in CARDS] for b in CARDS], np.float32)
_SAME = _SAME_COLOR, _SAME_SYMBOL
_FITS = np.array([*([card in playable_on(*top) for card in CARDS] for top in PLAYS), [False] * len(CARDS)])
_POINTS = np.array([POINTS[card] / 50 for card in CARDS], np.float32)
_SIZES = np.eye(8, dtype=np.float32)


def _class_features(kind: int, fits: int, own: int, other: int, own_symbol: int, other_symbol: int) -> list[float]:
    """A class of cards, by its kind, whether it fits, and how many of its colour and symbol each of two hands holds."""
    coloured = kind < _KINDS.index(WILD)
    action = 0 < kind < _KINDS.index(WILD)
    follows = coloured and (own > 0 or own_symbol > 0)  # the drawer could play on it
    blocks = coloured and not other and not other_symbol  # the next seat could not
    relations = [
        follows,
        blocks,
        *(coloured and own == held for held in (0, 1, 2)),
        coloured and other == 0,
        other == 1,
    ]
    relations += [own_symbol > 0, other_symbol > 0, follows and blocks]
    plain = [*relations, *(action and each for each in (follows, blocks, own == 0, own_symbol, other_symbol))]
    now = [coloured, action, follows, blocks, coloured and own == 0, action and follows, action and blocks]
    return [*(kind == each for each in range(1, len(_KINDS))), *plain, *(fits and each for each in now)]


_CLASS_SHAPE = (len(_KINDS), 2, 4, 3, 2, 2)
_CLASS_FEATURES = np.array([_class_features(*each) for each in product(*map(range, _CLASS_SHAPE))], np.float32)


class Features(NamedTuple):
    """A row for each card that left the pile, in order."""

    draw: Any  # the Draw that it was part of, with an array in each field
    position: Array  # known before the card came
    surprise: Array  # the card's own features, less their mean over the cards that could have come


def features_of(log: DrawLog, seats: int, rules: Rules) -> Features:
    """Describe every card in a log that has at least one."""
    by_draw = np.array(log.draws, np.intp).T
    draws = Draw._make(by_draw)
    rows = np.arange(len(log.cards))
    of_card = np.repeat(np.arange(len(log.draws)), draws.cards)
    draw: Any = Draw._make(by_draw[:, of_card])
    cards = _indexes(log.cards)
    end = np.cumsum(draws.cards)[of_card]
    gone = np.zeros((len(cards) + 1, len(CARDS)), np.float32)  # how many of each card had left the pile before
    gone[rows + 1, cards] = 1
    gone = gone.cumsum(axis=0)
    hand = _counts(log.hands, draws.hand_size)[of_card] - gone[end] + gone[:-1]
    next_hand = _counts(log.next_hands, draws.next_hand_size)[of_card]

    starts = np.array([start for start, _ in log.stacks])
    stacks = _counts(
        list(chain.from_iterable(stack for _, stack in log.stacks)), [len(stack) for _, stack in log.stacks]
    )
    stack = np.searchsorted(starts, rows, side="right") - 1
    chance = stacks[stack] - gone[:-1] + gone[starts[stack]]
    chance[draw.reason == TURNED_UP, CARD_INDEX[WILD_DRAW_FOUR]] = 0  # it would be put back
    chance /= chance.sum(axis=1, keepdims=True)

    fits = _FITS[draw.top]
    own_color, own_symbol, next_color, next_symbol = (held @ same for held in (hand, next_hand) for same in _SAME)
    classes = _KIND.astype(np.float32) * 2 + fits
    for held, values in zip((own_color, next_color, own_symbol, next_symbol), _CLASS_SHAPE[2:], strict=True):
        classes = classes * values + np.minimum(held, values - 1)
    chance *= -1
    chance[rows, cards] += 1
    by_card = _CLASS_FEATURES.take(classes.astype(np.intp), axis=0)
    surprise = np.column_stack([np.matmul(chance[:, None, :], by_card)[:, 0], chance @ _POINTS])

    to_come = np.maximum(draw.wanted - draw.cards + end - rows - 1, 0)
    options = rules.stacking, rules.draw_until_playable, rules.wild_draw_four == "free", 2 / seats
    position = [
        _SIZES[draw.reason, : len(REASONS)],
        np.minimum(to_come, 8) / 4,
        np.minimum(draw.place, 1),
        _SIZES[np.minimum(draw.fewest, 4), :4],
        np.broadcast_to(np.array(options, np.float32), (len(cards), len(options))),
        *_hand_features(hand, fits, next_color + next_symbol),
        *_hand_features(next_hand, fits, own_color + own_symbol),
    ]
    return Features(draw, np.column_stack(position).astype(np.float32), surprise)


def _hand_features(hand: Array, fits: Array, answers: Array) -> list[Array]:
    """`answers` says how many of the other hand's cards could be played on each card."""
    kinds = hand @ _IS_KIND
    colors = hand @ _IS_COLOR
    size = kinds @ np.ones(len(_KINDS), np.float32)
    playable = np.einsum("ij,ij->i", hand, fits.astype(np.float32))
    return [
        _SIZES[np.minimum(size, len(_SIZES) - 1).astype(np.intp)],
        np.minimum(size, 30) / 8,
        np.minimum(kinds[:, 1:], 3) / 2,
        np.minimum(colors, 1) @ np.full(len(COLORS), 1 / len(COLORS), np.float32),
        np.minimum(hand @ _POINTS, 8) / 2,
        _SIZES[np.minimum(kinds[:, 0], 3).astype(np.intp), :3],
        np.minimum(np.einsum("ij,ij->i", hand, np.minimum(answers, 1)), 4) / 2,
        playable > 0,
        playable > 1,
    ]


def _indexes(cards: Sequence[Card]) -> Array:
    return np.frombuffer(bytes(map(CARD_INDEX.__getitem__, cards)), np.uint8)


def _counts(cards: Sequence[Card], sizes: Any) -> Array:
    """How many of each card each group holds, given the groups' cards one after another."""
    cells = np.repeat(np.arange(len(sizes)) * len(CARDS), sizes) + _indexes(cards)
    return np.bincount(cells, minlength=len(sizes) * len(CARDS)).reshape(-1, len(CARDS)).astype(np.float32)
