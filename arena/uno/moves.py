"""Moves: each answer that a seat can give, as one byte. Stored games depend on these codes.

0-51     play a coloured card, in the order of `CARDS`
52-59    play W, then W+4, naming R, Y, G or B
64-123   the same plays with the UNO call
128-132  draw, pass, accept, challenge, catch
133-136  name R, Y, G or B for an opening W
255      forfeit
"""

from collections.abc import Mapping
from typing import Any

from arena.uno.cards import CARDS, COLORS, WILDS, Card, Color

Move = int
Entry = dict[str, Any]

UNO = 64
DRAW, PASS, ACCEPT, CHALLENGE, CATCH = range(128, 133)
NAME_COLOR: dict[Move, Color] = dict(enumerate(COLORS, start=133))
FORFEIT = 255

# For each play without the call: the card, and the colour that it puts in force.
PLAYS: tuple[tuple[Card, Color], ...] = tuple(
    (card, color) for card in CARDS for color in (COLORS if card in WILDS else card[:1])
)
ACTIONS = {DRAW: "draw", PASS: "pass", ACCEPT: "accept", CHALLENGE: "challenge", CATCH: "catch"}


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
