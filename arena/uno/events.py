"""Events as the protocol's JSON text. The commonest are encoded in advance, since a game has thousands of them."""

from functools import cache
from typing import Any

import orjson

from arena.uno.cards import CARDS, WILDS, Card
from arena.uno.moves import PLAYS, UNO, Move
from arena.uno.rules import MAX_SEATS

Event = dict[str, Any]
Inboxes = list[list[str]]  # for each seat, the events that it may see and has not yet been sent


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
    # The field goes in before the event's closing brace.
    inboxes[seat][-1] = f'{public[:-1]},"{field}":{orjson.dumps(cards).decode()}}}'


@cache
def drew_cards(seat: int, count: int, reason: str) -> str:
    """The event of a draw, as the other seats see it."""
    return event("draw", seat=seat, count=count, reason=reason)


def _play_event(seat: int, move: Move) -> str:
    card, color = PLAYS[move & ~UNO]
    fields: dict[str, object] = {"seat": seat, "card": card}
    if card in WILDS:
        fields["color"] = color
    if move & UNO:
        fields["uno"] = True
    return event("play", **fields)


_SEATS = range(MAX_SEATS)
_PLAY_MOVES = [move for play in range(len(PLAYS)) for move in (play, play | UNO)]

# Each of these lists is indexed by the seat that the event is about.
PLAYED = [{move: _play_event(seat, move) for move in _PLAY_MOVES} for seat in _SEATS]
PASSED = [event("pass", seat=seat) for seat in _SEATS]
SKIPPED = [event("skip", seat=seat) for seat in _SEATS]
# A seat's draw for its turn: as the other seats see it, and as the seat itself sees it, by the card drawn.
DREW_PUBLIC = [drew_cards(seat, 1, "turn") for seat in _SEATS]
DREW_PRIVATE = [
    {card: event("draw", seat=seat, count=1, reason="turn", cards=[card]) for card in CARDS} for seat in _SEATS
]
