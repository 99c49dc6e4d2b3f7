"""The 108 cards. A card is its written name: `R7`, `GS`, `BR`, `Y+2`, `W`, `W+4`.

Search bots carry a copy of this file, so it needs only Python 3.9.
"""

from collections.abc import Iterable

Card = str
Color = str

COLORS: tuple[Color, ...] = ("R", "Y", "G", "B")
SKIP = "S"
REVERSE = "R"
DRAW_TWO = "+2"
WILD = "W"
WILD_DRAW_FOUR = "W+4"
WILDS = (WILD, WILD_DRAW_FOUR)
HAND_SIZE = 7
PENALTIES = {"+2": 2, "+4": 4}  # cards to draw, by the symbol after a card's first letter

_SYMBOLS = (*"0123456789", SKIP, REVERSE, DRAW_TWO)


def _copies_in_deck(card: Card) -> int:
    if card in WILDS:
        return 4
    return 1 if card[1:] == "0" else 2


def _points_of_card(card: Card) -> int:
    if card in WILDS:
        return 50
    symbol = card[1:]
    return int(symbol) if symbol.isdigit() else 20


_COLORED_CARDS = [color + symbol for color in COLORS for symbol in _SYMBOLS]

# Stored games depend on the order of both: CARDS fixes the move codes, and DECK the shuffles.
CARDS: tuple[Card, ...] = (*_COLORED_CARDS, *WILDS)
DECK: tuple[Card, ...] = tuple(card for card in CARDS for _ in range(_copies_in_deck(card)))

POINTS = {card: _points_of_card(card) for card in CARDS}

OF_COLOR = {color: frozenset(card for card in CARDS if card[0] == color) for color in COLORS}


def points(hand: Iterable[Card]) -> int:
    """What a hand is worth to the seat that wins the round."""
    return sum(map(POINTS.__getitem__, hand))


def playable_on(top: Card, color: Color) -> frozenset[Card]:
    """The cards that may be played on `top` while `color` is in force, bluffs included."""
    same_symbol = [] if top in WILDS else [any_color + top[1:] for any_color in COLORS]
    return OF_COLOR[color].union(WILDS, same_symbol)
