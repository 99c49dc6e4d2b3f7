"""Moves: each answer that a seat can give, as one byte. Stored games depend on these codes.

0-51     play a coloured card, in the order of `CARDS`
52-59    play W, then W+4, naming R, Y, G or B
64-123   the same plays with the UNO call
128-132  draw, pass, accept, challenge, catch
133-136  name R, Y, G or B for an opening W
255      forfeit

Search bots carry a copy of this file, so it needs only its neighbours and Python 3.9.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from functools import cache
from typing import Any

from .cards import CARDS, COLORS, WILD_DRAW_FOUR, WILDS, Card, Color

Move = int
Entry = dict[str, Any]
# The choices open to a seat, in the protocol's order. A choice is a card or the name of another action, and maps to
# the JSON text of its entries: a wild has four entries, and two copies of a card are one choice.
Legal = dict[str, str]

UNO = 64
DRAW, PASS, ACCEPT, CHALLENGE, CATCH = range(128, 133)
NAME_COLOR: dict[Move, Color] = dict(enumerate(COLORS, start=133))
FORFEIT = 255

# For each play without the call: the card, and the colour that it puts in force.
PLAYS: tuple[tuple[Card, Color], ...] = tuple(
    (card, color) for card in CARDS for color in (COLORS if card in WILDS else card[:1])
)
ACTIONS = {DRAW: "draw", PASS: "pass", ACCEPT: "accept", CHALLENGE: "challenge", CATCH: "catch"}


class IllegalMoveError(ValueError):
    """The move is not among those that the seat was offered. The game is unchanged."""


def entry_of(move: Move) -> Entry:
    """The move as the protocol writes it."""
    if move in ACTIONS:
        return {"action": ACTIONS[move]}
    if move in NAME_COLOR:
        return {"action": "color", "color": NAME_COLOR[move]}
    card, color = PLAYS[move & ~UNO]
    entry: Entry = {"action": "play", "card": card}
    if card in WILDS:
        entry["color"] = color
    if move & UNO:
        entry["uno"] = True
    return entry


def _meaning(reply: Mapping[str, Any]) -> tuple[object, ...]:
    """A reply's action, card and colour. The card and the colour are None where the action has no use for them."""
    action = reply.get("action")
    card = reply.get("card") if action == "play" else None
    color = reply.get("color") if action == "color" or card in WILDS else None
    return action, card, color


_MOVE_BY_MEANING = {_meaning(entry_of(move)): move for move in (*range(len(PLAYS)), *ACTIONS, *NAME_COLOR)}


def move_of(reply: Mapping[str, Any]) -> Move | None:
    """The move that a reply names, legal now or not. None if it names no move at all."""
    try:
        move = _MOVE_BY_MEANING.get(_meaning(reply))
    except TypeError:  # a list or an object where text belongs
        return None
    if move is not None and move < UNO and reply.get("uno") in (True, "true"):
        return move | UNO
    return move


def _choice_of(move: Move) -> str | None:
    """The card that a move plays, or else the name of its action. None for a forfeit, and for an unused code."""
    if move in ACTIONS:
        return ACTIONS[move]
    if move in NAME_COLOR:
        return "color"
    play = move & ~UNO
    if play < len(PLAYS):
        card, _ = PLAYS[play]
        return card
    return None


# The choice that each move makes. The UNO call is no part of it, so a missing call and a needless one are both legal.
CHOICE_OF: list[str | None] = [_choice_of(move) for move in range(256)]


def _entries(choice: str, uno: bool = False, bluff: bool = False) -> str:
    """The JSON text of a choice's entries, with commas between them and no brackets around them."""
    entries = []
    for move, move_choice in enumerate(CHOICE_OF):
        if move_choice == choice and bool(move & UNO) == uno:
            entry = entry_of(move)
            if bluff:
                entry["bluff"] = True
            entries.append(entry)
    return json.dumps(entries, separators=(",", ":"))[1:-1]


# The entries with the UNO call are offered when the play would leave one card.
PLAY_ENTRIES = {card: _entries(card) for card in CARDS}
PLAY_ENTRIES_WITH_CALL = {card: _entries(card, uno=True) for card in CARDS}
BLUFF_ENTRIES = _entries(WILD_DRAW_FOUR, bluff=True)
BLUFF_ENTRIES_WITH_CALL = _entries(WILD_DRAW_FOUR, uno=True, bluff=True)
_ACTION_ENTRIES = {name: _entries(name) for name in (*ACTIONS.values(), "color")}


def actions(*names: str) -> Legal:
    """The `Legal` choices for the named actions, none of which plays a card."""
    return {name: _ACTION_ENTRIES[name] for name in names}


def legal_moves(legal: Legal) -> list[Move]:
    """The move of each entry of `legal`, in the protocol's order."""
    return [move for entries in legal.values() for move in _moves_in(entries)]


@cache
def _moves_in(entries: str) -> list[Move]:
    """The moves in the JSON text of one choice's entries."""
    moves = [move_of(entry) for entry in json.loads(f"[{entries}]")]
    return [move for move in moves if move is not None]


def legal_of(moves: list[Move], bluff: bool) -> Legal:
    """The `Legal` that has these moves. `bluff` says whether playing a W+4 would be a bluff."""
    legal = {}
    for move in moves:
        choice = str(CHOICE_OF[move])
        has_call = UNO <= move < DRAW
        if move >= DRAW:
            legal[choice] = _ACTION_ENTRIES[choice]
        elif bluff and choice == WILD_DRAW_FOUR:
            legal[choice] = BLUFF_ENTRIES_WITH_CALL if has_call else BLUFF_ENTRIES
        else:
            legal[choice] = PLAY_ENTRIES_WITH_CALL[choice] if has_call else PLAY_ENTRIES[choice]
    return legal


def first_move(legal: Legal, cards_held: int) -> Move:
    """The move that the first entry of `legal` names, with the UNO call if it leaves one card."""
    first_choice = next(iter(legal))
    move = CHOICE_OF.index(first_choice)
    is_play = move < UNO
    return move | UNO if is_play and cards_held == 2 else move
