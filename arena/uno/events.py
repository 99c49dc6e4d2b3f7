"""Events as the protocol's JSON text. The commonest are encoded in advance, since a game has thousands of them."""

from functools import cache
from typing import Any

import orjson

from arena.uno.cards import CARDS, WILDS, Card
from arena.uno.moves import PLAYS, UNO, Move
from arena.uno.rules import MAX_SEATS

Event = dict[str, Any]
Inboxes = list[list[str]]  # for each seat, the events that it has seen and not yet been sent


def event(kind: str, **fields: object) -> str:
    """The JSON text of an event of this kind."""
    return orjson.dumps({"event": kind, **fields}).decode()


def emit(inboxes: Inboxes, text: str) -> None:
    """Add an event to every seat's inbox."""
    for inbox in inboxes:
        inbox.append(text)


def emit_private(inboxes: Inboxes, seat: int, public: str, field: str, cards: list[Card]) -> None:
    """Add an event to every seat's inbox. Only the copy for `seat` has the `cards`, under the name `field`."""
    for inbox in inboxes:
        inbox.append(public)
    inboxes[seat][-1] = f'{public[:-1]},"{field}":{orjson.dumps(cards).decode()}}}'


@cache
def drew_cards(seat: int, count: int, reason: str) -> str:
    """The event of a draw, as the other seats see it."""
    return event("draw", seat=seat, count=count, reason=reason)


def _played(seat: int, move: Move) -> str:
    card, color = PLAYS[move & ~UNO]
    extras = ({"color": color} if card in WILDS else {}) | ({"uno": True} if move & UNO else {})
    return event("play", seat=seat, card=card, **extras)


_SEATS = range(MAX_SEATS)
PLAYED = [{move: _played(seat, move) for play in range(len(PLAYS)) for move in (play, play | UNO)} for seat in _SEATS]
PASSED = [event("pass", seat=seat) for seat in _SEATS]
SKIPPED = [event("skip", seat=seat) for seat in _SEATS]
DREW_A_CARD = [drew_cards(seat, 1, "turn") for seat in _SEATS]
DREW = [{card: event("draw", seat=seat, count=1, reason="turn", cards=[card]) for card in CARDS} for seat in _SEATS]
