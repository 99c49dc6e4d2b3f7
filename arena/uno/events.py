"""Events, and which seat gets to see what of them."""

from typing import Any

from arena.uno.cards import WILDS
from arena.uno.moves import PLAYS, UNO
from arena.uno.rules import MAX_SEATS

Event = dict[str, Any]


def _play(seat: int, move: int) -> Event:
    card, color = PLAYS[move & ~UNO]
    named = {"color": color} if card in WILDS else {}
    return {"event": "play", "seat": seat, "card": card} | named | ({"uno": True} if move & UNO else {})


# The commonest events are built once. No event is changed after it is told.
PLAYED = [
    {move: _play(seat, move) for play in range(len(PLAYS)) for move in (play, play | UNO)} for seat in range(MAX_SEATS)
]
PASSED: list[Event] = [{"event": "pass", "seat": seat} for seat in range(MAX_SEATS)]
SKIPPED: list[Event] = [{"event": "skip", "seat": seat} for seat in range(MAX_SEATS)]


class Inboxes(list[list[Event]]):
    """For each seat, the events that it has seen and not yet been sent."""

    __slots__ = ()

    def tell(self, event: Event) -> None:
        """Show an event to every seat."""
        for inbox in self:
            inbox.append(event)

    def confide(self, seat: int, private: Event, public: Event) -> None:
        """Show one seat the private form of an event, and the others its public form."""
        for inbox in self:
            inbox.append(public)
        self[seat][-1] = private
