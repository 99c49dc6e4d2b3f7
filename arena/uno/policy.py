"""`Policy`: the searcher's quick opinion of a move, from the mover's own hand and what everyone can see.

A move's merit is the sum of one weight from each of nine tables. They were learnt by self-play, and are read from the
searcher's weights.h. The searcher's policy.h describes them, and a test checks that both programs give the same merits.
Search bots carry a copy of this file, so it needs only its neighbours and Python 3.9.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from .cards import CARDS, COLORS, DRAW_TWO, REVERSE, SKIP, WILDS
from .moves import CATCH, CHALLENGE, DRAW, NAME_COLOR, PLAYS, UNO
from .position import Position

# The kinds of move, in the order of the tables. Draw, pass, accept and challenge follow, in the order of their moves.
_NUMBER, _SKIP, _REVERSE, _DRAW_TWO, _WILD, _DRAW_FOUR, _BLUFF, _DRAW = range(8)
_KINDS = 11
_CHALLENGE = _DRAW + CHALLENGE - DRAW
_KIND_OF_SYMBOL = {SKIP: _SKIP, REVERSE: _REVERSE, DRAW_TWO: _DRAW_TWO, "": _WILD, "+4": _DRAW_FOUR}
# An "attack" is a Skip, Reverse, Draw Two or W+4, and any other card is "plain". A "follower" has the colour that the
# move puts in force. These are the sizes of the tables, in the order of weights.h.
_SHAPES = {
    "race": (_KINDS, 6, 5),
    "followers": (_KINDS, 4, 3),
    "stuck": (_KINDS, 5, 3),
    "wilds": (_KINDS, 3, 3, 3),
    "attacks": (_KINDS, 4, 4),
    "colors": (_KINDS, 5, 3),
    "behind": (_KINDS, 4, 3),
    "ending": (2, 4, 3, 2, 3),
    "number": (11, 3, 2),
}
_NO_NUMBER = 10  # the place in the `number` table of a move that plays no number card
_CACHED_MERITS = 1 << 17

# A hand's profile is one number, the sum of its cards' codes. Each of its bytes is a count:
# 0-7    for each colour in turn, the number cards and then the action cards
# 8-11   the number cards of all colours, the action cards of all colours, the Ws and the W+4s
_TOTALS = 8  # the first byte of the second group


def _profile_code(card: str) -> int:
    """The number that a card adds to a hand's profile: 1 in each byte that counts the card."""
    if card in WILDS:
        places = [_TOTALS + 2 + WILDS.index(card)]
    else:
        offset = 0 if card[1:].isdigit() else 1
        places = [2 * COLORS.index(card[0]) + offset, _TOTALS + offset]
    return sum(1 << (8 * place) for place in places)


_PROFILE_CODES = {card: _profile_code(card) for card in CARDS}
_SAME_SYMBOL = {card: frozenset(color + card[1:] for color in COLORS) - {card} for card in CARDS if card not in WILDS}


class Policy:
    """The reference player. Call it with a position for its move. It never looks at another seat's cards."""

    plays_legally = True  # so a playout need not check its moves

    def __init__(self, weights: Path) -> None:
        """`weights` is the path of weights.h, which is read when it is first needed."""
        self._weights_path = weights

    @cached_property
    def _weight_texts(self) -> list[str]:
        """The text inside each pair of braces in weights.h: the weights for two seats, and then those for more."""
        return re.findall(r"\{([^}]*)\}", self._weights_path.read_text("ascii"))

    @cached_property
    def _two_seats(self) -> _Tables:
        return _Tables(self._weight_texts[0], reverse_kind=_SKIP)

    @cached_property
    def _more_seats(self) -> _Tables:
        return _Tables(self._weight_texts[1], reverse_kind=_REVERSE)

    def __call__(self, position: Position) -> int:
        """The move with the highest merit. A tie goes to the move that comes first in `legal`."""
        moves = self.sensible_moves(position)
        if len(moves) == 1:
            return moves[0]
        merits = self._merits(position, moves)
        return moves[merits.index(max(merits))]

    def merits(self, position: Position) -> dict[int, float]:
        """The merit of each sensible move. Self-play chose a move e times as often for each point of merit."""
        moves = self.sensible_moves(position)
        merits = self._merits(position, moves) if len(moves) > 1 else [0]
        return {move: merits[place] / 100 for place, move in enumerate(moves)}

    @staticmethod
    def sensible_moves(position: Position) -> list[int]:
        """The legal moves, except that a seat that can go out or catch is given only that move."""
        moves = position.moves()
        if position.seat is None:
            raise ValueError("the round is over")
        can_go_out = len(position.hands[position.seat]) == 1 and moves[0] < DRAW
        return moves[:1] if can_go_out or moves[0] == CATCH else moves

    def _merits(self, position: Position, moves: list[int]) -> list[int]:
        """The merit of each of the moves, in hundredths of a point. Playouts call this for every move."""
        seat = position.seat
        assert seat is not None
        hands = position.hands
        hand = hands[seat]
        seats = len(hands)
        tables = self._two_seats if seats == 2 else self._more_seats
        following = (seat + position.direction) % seats
        previous = (seat - position.direction) % seats
        # The neighbours' hand sizes become table indexes: the size less one, capped at the last index. `min` is slower.
        next_cards = len(hands[following]) - 1
        next_cards = next_cards if next_cards < 4 else 4
        previous_cards = len(hands[previous]) - 1
        previous_cards = previous_cards if previous_cards < 3 else 3
        profile = sum(map(_PROFILE_CODES.__getitem__, hand)).to_bytes(_TOTALS + 4, "little")
        counts_by_color = {"R": profile[0:2], "Y": profile[2:4], "G": profile[4:6], "B": profile[6:8]}
        colors_held = 4 - list(counts_by_color.values()).count(b"\0\0")
        totals = profile[_TOTALS:] + bytes((colors_held, next_cards, previous_cards))
        merits = []
        for move in moves:
            kind, color, number, same_symbol = tables.features[move]
            color = color or position.color
            # `may_hold` counts the cards of a colour that a seat may have. The seat and the colour depend on the move.
            if kind == _DRAW_FOUR and position.would_bluff(hand, position.color):
                kind = _BLUFF
                # The mover's own hand, as the others would judge it.
                may_hold = min(len(hand) - 1, position.may_hold(seat, position.color))
            elif kind == _CHALLENGE:
                # The seat that played the W+4, and the colour that was in force then.
                may_hold = position.may_hold(previous, position.previous_color)
            else:
                # The seat that must follow this move.
                may_hold = position.may_hold(previous if kind == _REVERSE else following, color)
            is_play = move < DRAW
            merit, by_may_hold, by_number = tables.merit(totals, counts_by_color[color], kind, is_play)
            merit += by_may_hold[may_hold if may_hold < 4 else 4]
            merit += by_number[number][0 if same_symbol.isdisjoint(hand) else 1]
            merits.append(merit)
        return merits


class _Tables:
    """The nine tables of weights, in hundredths, for two seats or for more."""

    def __init__(self, text: str, reverse_kind: int) -> None:
        """`reverse_kind` is the kind of move that a Reverse counts as. At two seats it is a Skip."""
        weights = (round(100 * float(number)) for number in text.replace(",", " ").split())
        self._tables = {name: _read_table(weights, shape) for name, shape in _SHAPES.items()}
        self.merit = lru_cache(_CACHED_MERITS)(self._merit)
        self.features = _move_features(reverse_kind)
        # `_merit` knows a rival's hand size, but not the other indexes of these two tables. So it hands back one
        # column of each, and the columns are cut out here.
        self._by_may_hold = [_columns(table) for table in self._tables["stuck"]]
        self._by_number = _columns(self._tables["number"])

    def _merit(
        self, totals: bytes, color_counts: bytes, kind: int, is_play: bool
    ) -> tuple[int, list[int], list[list[int]]]:
        """The part of a move's merit that can be cached, which is the sum of its weights in seven tables.

        Also returns the columns of `stuck` and `number` in which the caller looks up the last two weights.
        `color_counts` has the hand's number cards and action cards of the colour that the move puts in force.
        """
        numbers, actions, wilds, draw_fours, colors, next_cards, previous_cards = totals
        plain_followers, attack_followers = color_counts
        plain = numbers + wilds
        attacks = actions + draw_fours
        is_attack = is_play and kind not in (_NUMBER, _WILD)

        # The tables count the hand after the move, so take out the card that is played.
        if is_play:
            if kind == _NUMBER:
                plain -= 1
                plain_followers -= 1
            elif kind in (_SKIP, _REVERSE, _DRAW_TWO):
                attacks -= 1
                attack_followers -= 1
            elif kind == _WILD:
                plain -= 1
                wilds -= 1
            else:  # a W+4, whether or not it is a bluff
                attacks -= 1
                draw_fours -= 1
            is_colored = kind < _WILD
            if is_colored and plain_followers + attack_followers == 0:
                colors -= 1

        tables = self._tables
        ending = tables["ending"][1 if is_attack else 0][min(3, plain)]
        merit = (
            tables["race"][kind][min(5, plain)][next_cards]
            + tables["followers"][kind][min(3, plain_followers)][min(2, attack_followers)]
            + tables["wilds"][kind][min(2, wilds)][min(2, draw_fours)][min(2, plain)]
            + tables["attacks"][kind][min(3, attacks)][min(3, plain)]
            + tables["colors"][kind][colors][min(2, attacks + plain - 1)]
            + tables["behind"][kind][previous_cards][min(2, next_cards)]
            + ending[min(2, plain_followers)][1 if attack_followers > 0 else 0][min(2, attacks)]
        )
        rival_cards = previous_cards if kind in (_REVERSE, _CHALLENGE) else next_cards
        return merit, self._by_may_hold[kind][min(2, rival_cards)], self._by_number[min(2, next_cards)]


def _move_features(reverse_kind: int) -> dict[int, tuple[int, str, int, frozenset[str]]]:
    """For each move: its kind, the colour that it puts in force, its number, and the other cards with its symbol."""
    features: dict[int, tuple[int, str, int, frozenset[str]]] = {}
    for move, (card, color) in enumerate(PLAYS):
        symbol = card[1:]
        kind = reverse_kind if symbol == REVERSE else _KIND_OF_SYMBOL.get(symbol, _NUMBER)
        number = int(symbol) if kind == _NUMBER else _NO_NUMBER
        features[move] = kind, color, number, _SAME_SYMBOL.get(card, frozenset())
        features[move | UNO] = features[move]
    for move in range(DRAW, CATCH):  # draw, pass, accept and challenge
        features[move] = _DRAW + move - DRAW, "", _NO_NUMBER, frozenset()
    for move, color in NAME_COLOR.items():  # naming the opening colour counts as playing a W
        features[move] = _WILD, color, _NO_NUMBER, frozenset()
    return features


def _read_table(weights: Iterator[int], shape: tuple[int, ...]) -> Any:
    """Take the next weights from the iterator, and return them as nested lists of this shape."""
    if not shape:
        return next(weights)
    return [_read_table(weights, shape[1:]) for _ in range(shape[0])]


def _columns(rows: list[list[Any]]) -> list[list[Any]]:
    """The table with its first two indexes swapped."""
    return [[row[column] for row in rows] for column in range(len(rows[0]))]
