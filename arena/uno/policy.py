"""`Policy`: the searcher's quick opinion of a move, from the mover's own hand and what everyone can see.

A move's merit is the sum of one weight from each of nine tables. They were learnt by self-play, and are read from the
searcher's own weights.h. Its policy.h describes them, and a test holds the two programs to the same merits.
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
_NO_NUMBER = 10
_CACHED_MERITS = 1 << 17

# A hand's profile is one number, the sum of its cards' codes. It has a byte for each count that matters: the numbers
# and the action cards of each colour, and then those of all colours, the Ws and the W+4s.
_TOTALS = 8


def _code(card: str) -> int:
    if card in WILDS:
        places = [_TOTALS + 2 + WILDS.index(card)]
    else:
        is_action = not card[1:].isdigit()
        places = [2 * COLORS.index(card[0]) + is_action, _TOTALS + is_action]
    return sum(1 << 8 * place for place in places)


_CODES = {card: _code(card) for card in CARDS}
_SAME_SYMBOL = {card: frozenset(color + card[1:] for color in COLORS) - {card} for card in CARDS if card not in WILDS}


class Policy:
    """The reference player. Call it with a position for its move. It never looks at another seat's cards."""

    plays_legally = True  # so a playout need not check its moves

    def __init__(self, weights: Path) -> None:
        """`weights` is the path of weights.h, which is read when it is first needed."""
        self._weights = weights

    @cached_property
    def _texts(self) -> list[str]:
        return re.findall(r"\{([^}]*)\}", self._weights.read_text("ascii"))

    @cached_property
    def _two_seats(self) -> _Tables:
        return _Tables(self._texts[0], reverse_kind=_SKIP)

    @cached_property
    def _more_seats(self) -> _Tables:
        return _Tables(self._texts[1], reverse_kind=_REVERSE)

    def __call__(self, position: Position) -> int:
        """The move with the highest merit. Of equal ones, it is the first in `legal`."""
        moves = self.sensible_moves(position)
        if len(moves) == 1:
            return moves[0]
        merits = self._merits(position, moves)
        return moves[merits.index(max(merits))]

    def merits(self, position: Position) -> dict[int, float]:
        """The merit of each sensible move. A point more means that self-play chose the move e times as often."""
        moves = self.sensible_moves(position)
        merits = self._merits(position, moves) if len(moves) > 1 else [0]
        return {move: merits[place] / 100 for place, move in enumerate(moves)}

    @staticmethod
    def sensible_moves(position: Position) -> list[int]:
        """The moves that are worth a thought. There is only one when the seat can go out, or catch."""
        moves = position.moves()
        if position.seat is None:
            raise ValueError("the round is over")
        can_go_out = len(position.hands[position.seat]) == 1 and moves[0] < DRAW
        return moves[:1] if can_go_out or moves[0] == CATCH else moves

    def _merits(self, position: Position, moves: list[int]) -> list[int]:
        """In hundredths."""
        seat = position.seat
        assert seat is not None
        hands = position.hands
        hand = hands[seat]
        seats = len(hands)
        tables = self._two_seats if seats == 2 else self._more_seats
        following = (seat + position.direction) % seats
        previous = (seat - position.direction) % seats
        # From here on a count is a place in a table, so it stops at the last one.
        next_cards = len(hands[following]) - 1
        next_cards = next_cards if next_cards < 4 else 4
        previous_cards = len(hands[previous]) - 1
        previous_cards = previous_cards if previous_cards < 3 else 3
        profile = sum(map(_CODES.__getitem__, hand)).to_bytes(_TOTALS + 4, "little")
        of_color = {"R": profile[0:2], "Y": profile[2:4], "G": profile[4:6], "B": profile[6:8]}
        colors = 4 - list(of_color.values()).count(b"\0\0")
        totals = profile[_TOTALS:] + bytes((colors, next_cards, previous_cards))
        merits = []
        for move in moves:
            kind, color, number, same_symbol = tables.features[move]
            color = color or position.color
            # The rival must follow the colour. For a challenge, it is the one who may have held it.
            if kind == _DRAW_FOUR and position.would_bluff(hand, position.color):
                kind = _BLUFF  # it is judged by what the others can tell of this hand
                may_hold = min(len(hand) - 1, position.may_hold(seat, position.color))
            elif kind == _CHALLENGE:
                may_hold = position.may_hold(previous, position.previous_color)
            else:
                may_hold = position.may_hold(previous if kind == _REVERSE else following, color)
            merit, by_may_hold, by_number = tables.merit(totals, of_color[color], kind, move < DRAW)
            merit += by_may_hold[may_hold if may_hold < 4 else 4]
            merits.append(merit + by_number[number][not same_symbol.isdisjoint(hand)])
        return merits


class _Tables:
    """The weights for two seats, or for more."""

    def __init__(self, text: str, reverse_kind: int) -> None:
        weights = (round(100 * float(number)) for number in text.replace(",", " ").split())
        self._tables = {name: _table(weights, shape) for name, shape in _SHAPES.items()}
        self.merit = lru_cache(_CACHED_MERITS)(self._merit)
        stuck = self._tables["stuck"]
        number = self._tables["number"]
        self._by_may_hold = [[[row[cards] for row in table] for cards in range(3)] for table in stuck]
        self._by_number = [[row[cards] for row in number] for cards in range(3)]
        # For each move: its kind, the colour that it names, its number, and the other cards with its symbol.
        self.features: dict[int, tuple[int, str, int, frozenset[str]]] = {}
        for move, (card, color) in enumerate(PLAYS):
            kind = reverse_kind if card[1:] == REVERSE else _KIND_OF_SYMBOL.get(card[1:], _NUMBER)
            features = kind, color, _NO_NUMBER if kind else int(card[1:]), _SAME_SYMBOL.get(card, frozenset())
            self.features[move] = self.features[move | UNO] = features
        for move in range(DRAW, CATCH):
            self.features[move] = _DRAW + move - DRAW, "", _NO_NUMBER, frozenset()
        for move, color in NAME_COLOR.items():
            self.features[move] = _WILD, color, _NO_NUMBER, frozenset()

    def _merit(
        self, totals: bytes, of_color: bytes, kind: int, is_play: bool
    ) -> tuple[int, list[int], list[list[int]]]:
        """The sum of seven tables' weights, and the rows of the other two. The tables count the hand after the move."""
        numbers, actions, wilds, draw_fours, colors, next_cards, previous_cards = totals
        plain_followers, attack_followers = of_color
        is_attack = is_play and kind not in (_NUMBER, _WILD)  # it keeps the turn at two seats
        is_colored = is_play and kind < _WILD
        plain = numbers + wilds - (is_play and not is_attack)
        attacks = actions + draw_fours - is_attack
        wilds -= is_play and kind == _WILD
        draw_fours -= is_attack and not is_colored
        plain_followers -= is_colored and not is_attack
        attack_followers -= is_colored and is_attack
        colors -= is_colored and not plain_followers + attack_followers
        tables = self._tables
        ending = tables["ending"][is_attack][min(3, plain)]
        merit = (
            tables["race"][kind][min(5, plain)][next_cards]
            + tables["followers"][kind][min(3, plain_followers)][min(2, attack_followers)]
            + tables["wilds"][kind][min(2, wilds)][min(2, draw_fours)][min(2, plain)]
            + tables["attacks"][kind][min(3, attacks)][min(3, plain)]
            + tables["colors"][kind][colors][min(2, attacks + plain - 1)]
            + tables["behind"][kind][previous_cards][min(2, next_cards)]
            + ending[min(2, plain_followers)][attack_followers > 0][min(2, attacks)]
        )
        rival_cards = previous_cards if kind in (_REVERSE, _CHALLENGE) else next_cards
        return merit, self._by_may_hold[kind][min(2, rival_cards)], self._by_number[min(2, next_cards)]


def _table(weights: Iterator[int], shape: tuple[int, ...]) -> Any:
    """The next weights, as nested lists."""
    return [_table(weights, shape[1:]) for _ in range(shape[0])] if shape else next(weights)
