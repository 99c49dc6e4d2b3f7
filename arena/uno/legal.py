"""The choices open to a seat.

A choice is a card, or the name of another action. `Legal` maps each to its entries as the protocol's JSON text, in
the protocol's order: a wild has four entries, and two copies of a card are one choice.
"""

import orjson

from arena.uno.cards import CARDS, WILD_DRAW_FOUR
from arena.uno.moves import ACTIONS, NAME_COLOR, PLAYS, UNO, Move, entry_of

Legal = dict[str, str]

# The choice that each move makes. A missing UNO call and a needless one are both allowed.
CHOICE_OF: list[str | None] = [None] * 256
for _move, (_card, _) in enumerate(PLAYS):
    CHOICE_OF[_move] = CHOICE_OF[_move | UNO] = _card
for _move in (*ACTIONS, *NAME_COLOR):
    CHOICE_OF[_move] = entry_of(_move)["action"]


def _entries(choice: str, uno: bool = False, bluff: bool = False) -> str:
    moves = [move for move, made in enumerate(CHOICE_OF) if made == choice and bool(move & UNO) == uno]
    return orjson.dumps([entry_of(move) | ({"bluff": True} if bluff else {}) for move in moves]).decode()[1:-1]


# These two go by whether the play leaves one card.
PLAY_ENTRIES = [{card: _entries(card, uno) for card in CARDS} for uno in (False, True)]
BLUFF_ENTRIES = [_entries(WILD_DRAW_FOUR, uno, bluff=True) for uno in (False, True)]


def actions(*names: str) -> Legal:
    """Choices that are not cards."""
    return {name: _entries(name) for name in names}


def first_move(legal: Legal, cards_held: int) -> Move:
    """The move of the first entry."""
    move = CHOICE_OF.index(next(iter(legal)))
    return move | UNO if move < UNO and cards_held == 2 else move
