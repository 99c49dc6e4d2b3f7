"""A game as frames for the viewer, which knows no rules and only draws what is written here."""

from collections.abc import Iterator
from typing import Any

from arena.model.record import StoredGame
from arena.referee.replay import Replay, Views, open_view
from arena.uno.cards import CARDS, DECK, REVERSE, Card
from arena.uno.events import Event

Frame = dict[str, Any]


def frames_of(game: StoredGame) -> Iterator[Frame]:
    """A frame for each event: the event as every seat saw it, and two more fields.

    `secret` has what only the event's `seat` saw. `table` has what changed among `top`, `color`, `direction`, `pile`,
    `round`, `scores`, `forfeited` and `hands`, which has the cards of each seat whose hand changed. Where an event
    shows hands, `shown` has them in the same form.
    """
    replay, table = Replay(game), _Table()
    bluffs = 0
    for events, _ in replay.steps():
        before, bluffs = bluffs, sum(tally.bluffs for tally in replay.engine.tallies)
        for index, views in enumerate(events):
            frame, secret = _parts(views)
            if index == 0 and bluffs > before:  # a move's own event comes first
                secret["bluff"] = True
            changes = table.follow(open_view(views))
            yield frame | ({"secret": secret} if secret else {}) | ({"table": changes} if changes else {})


def _parts(views: Views) -> tuple[Frame, Event]:
    """What all saw, and what one saw besides. A bot's seed is never shown, and hands are on the table."""
    public, fullest = min(views, key=len), max(views, key=len)
    if public["event"] == "game_start":
        return {"event": "game_start"}, {}
    shared = {name: value for name, value in public.items() if name not in ("hand", "hands")}
    secret = {name: value for name, value in fullest.items() if name not in public}
    if "hands" in public:
        shared["shown"] = {seat: _written(hand) for seat, hand in enumerate(public["hands"])}
    return shared, {"shown": {public["against"]: _written(secret["hand"])}} if "hand" in secret else secret


def _written(hand: list[Card]) -> str:
    return " ".join(sorted(hand, key=CARDS.index))


class _Table:
    """The engine runs through many events between two questions, so the table in between is read from the events."""

    def __init__(self) -> None:
        self._hands: list[list[Card]] = []
        self._forfeited: list[int] = []
        self._pile = 0
        self._direction = 1

    def follow(self, event: Event) -> dict[str, Any]:
        match event["event"]:
            case "round_start":
                self._hands, self._direction = [list(hand) for hand in event["hands"]], 1
                self._pile = len(DECK) - sum(map(len, self._hands)) - 1
                fresh = {"round": event["round"], "pile": self._pile, "direction": 1}
                return fresh | self._held(*range(len(self._hands))) | self._topped(event["top"], event["top"][0])
            case "play":
                self._hands[event["seat"]].remove(event["card"])
                return self._held(event["seat"]) | self._topped(event["card"], event.get("color", event["card"][0]))
            case "draw":
                self._hands[event["seat"]] += event["cards"]
                self._pile -= event["count"]
                return self._held(event["seat"]) | {"pile": self._pile}
            case "reshuffle":
                self._pile += event["count"]
                return {"pile": self._pile}
            case "color":
                return {"color": event["color"]}
            case "forfeit":
                self._forfeited = [*self._forfeited, event["seat"]]
                return {"forfeited": self._forfeited}
            case "round_end":
                return {"scores": event["scores"]}
        return {}

    def _held(self, *seats: int) -> dict[str, Any]:
        return {"hands": {seat: _written(self._hands[seat]) for seat in seats}}

    def _topped(self, card: Card, color: str) -> dict[str, Any]:
        if card[1:] != REVERSE:
            return {"top": card, "color": color}
        self._direction = -self._direction
        return {"top": card, "color": color, "direction": self._direction}
