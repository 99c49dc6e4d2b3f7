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
    action = reply.get("action")
    card = reply.get("card") if action == "play" else None
    return action, card, reply.get("color") if action == "color" or card in WILDS else None


_BY_MEANING = {_meaning(entry_of(move)): move for move in (*range(len(PLAYS)), *ACTIONS, *NAME_COLOR)}


def move_of(reply: Mapping[str, Any]) -> Move | None:
    """The move that a reply names, legal now or not. None if it names no move at all."""
    try:
        move = _BY_MEANING.get(_meaning(reply))
    except TypeError:  # a list or an object where text belongs
        return None
    if move is not None and move < UNO and reply.get("uno") in (True, "true"):
        return move | UNO
    return move


# The choice that each move makes. A missing UNO call and a needless one are both allowed.
CHOICE_OF: list[str | None] = [None] * 256
for _move, (_card, _) in enumerate(PLAYS):
    CHOICE_OF[_move] = CHOICE_OF[_move | UNO] = _card
for _move in (*ACTIONS, *NAME_COLOR):
    CHOICE_OF[_move] = entry_of(_move)["action"]


def _entries(choice: str, uno: bool = False, bluff: bool = False) -> str:
    moves = [move for move, made in enumerate(CHOICE_OF) if made == choice and bool(move & UNO) == uno]
    entries = [entry_of(move) | ({"bluff": True} if bluff else {}) for move in moves]
    return json.dumps(entries, separators=(",", ":"))[1:-1]


# Both lists are indexed by whether the play leaves one card.
PLAY_ENTRIES = [{card: _entries(card, uno) for card in CARDS} for uno in (False, True)]
BLUFF_ENTRIES = [_entries(WILD_DRAW_FOUR, uno, bluff=True) for uno in (False, True)]
_ACTION_ENTRIES = {name: _entries(name) for name in (*ACTIONS.values(), "color")}


def actions(*names: str) -> Legal:
    """The `Legal` choices for the named actions, none of which plays a card."""
    return {name: _ACTION_ENTRIES[name] for name in names}


def legal_moves(legal: Legal) -> list[Move]:
    """The move of each entry of `legal`, in the protocol's order."""
    return [move for entries in legal.values() for move in _moves_in(entries)]


@cache
def _moves_in(entries: str) -> list[Move]:
    return [move for move in map(move_of, json.loads(f"[{entries}]")) if move is not None]


def legal_of(moves: list[Move], bluff: bool) -> Legal:
    """The `Legal` that has these moves. `bluff` says whether a W+4 among them is one."""
    legal = {}
    for move in moves:
        choice = str(CHOICE_OF[move])
        uno = UNO <= move < DRAW
        if move >= DRAW:
            legal[choice] = _ACTION_ENTRIES[choice]
        else:
            legal[choice] = BLUFF_ENTRIES[uno] if bluff and choice == WILD_DRAW_FOUR else PLAY_ENTRIES[uno][choice]
    return legal


def first_move(legal: Legal, cards_held: int) -> Move:
    """The move that the first entry of `legal` names, with the UNO call if it leaves one card."""
    move = CHOICE_OF.index(next(iter(legal)))
    return move | UNO if move < UNO and cards_held == 2 else move
