"""What one person knows of a game. It is built from their seat's events alone, so it can hold no hidden card."""

from collections import deque

from arena.live.plan import View
from arena.uno.cards import CARDS, WILD
from arena.uno.events import Event
from arena.uno.rules import Rules
from arena.uno.table import Table

_RECENT_EVENTS = 30
_PUBLIC_FIELDS = ("top", "direction", "pile", "pending", "round", "scores", "forfeited", "counts")


class SeatView:
    """The table after the events that a seat has been shown so far."""

    def __init__(self, seat: int, seats: int, rules: Rules) -> None:
        self._seat = seat
        self._table = Table(seats, rules)
        self._recent: deque[Event] = deque(maxlen=_RECENT_EVENTS)
        self._shown = 0
        self._color_before: str | None = None

    def show(self, event: Event) -> None:
        """Apply the seat's next event, and add it to the recent ones."""
        if event["event"] == "play":
            self._color_before = self._table.color
        self._table.apply(event)
        self._recent.append({name: value for name, value in event.items() if name != "seed"})
        self._shown += 1

    def as_json(self) -> View:
        """Return the table, the seat's sorted hand, the latest `events`, and how many events have been `shown`."""
        table = self._table
        public = {name: getattr(table, name) for name in _PUBLIC_FIELDS}
        hand = sorted(table.hands.get(self._seat, ()), key=CARDS.index)
        return {
            "table": public | {"color": table.color or WILD},
            "hand": hand,
            "may_call": len(hand) == 2,  # whether the next play would leave one card
            "color_before": self._color_before,  # the colour before the last play, which decides a challenge
            "events": list(self._recent),
            "shown": self._shown,
        }


def view_before_play(seats: int, rules: Rules) -> View:
    """Return what every person sees while the bots are starting."""
    nothing_yet: View = {"game": 0, "turn": None, "reasons": {}, "question": None, "waiting_for": [], "deadline": None}
    return SeatView(0, seats, rules).as_json() | nothing_yet
