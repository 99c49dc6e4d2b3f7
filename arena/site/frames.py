"""A game as frames for the viewer, which knows no rules and only draws what is written here."""

from collections.abc import Iterator
from operator import attrgetter
from typing import Any

from arena.model.record import StoredGame
from arena.referee.replay import Replay, Views, open_view
from arena.uno.cards import CARDS, WILD, Card
from arena.uno.events import Event
from arena.uno.table import Table

Frame = dict[str, Any]

_TABLE_FIELDS = ("top", "color", "direction", "pile", "pending", "round", "scores", "forfeited")
_table_values = attrgetter(*_TABLE_FIELDS)
_CARD_ORDER = {card: place for place, card in enumerate(CARDS)}


def frames_of(game: StoredGame) -> Iterator[Frame]:
    """A frame for each event: the event as every seat saw it, and two more fields.

    `secret` has what only the event's `seat` saw. `table` has what changed among `top`, `color`, `direction`, `pile`,
    `pending`, `round`, `scores`, `forfeited` and `hands`, which has the cards of each seat whose hand changed. Where
    an event shows hands, `shown` has them in the same form.
    """
    table = Table(len(game.bots), game.rules)
    for events, _ in Replay(game).steps():
        for views in events:
            frame, secret = _public_and_secret(views)
            changes = _apply(table, open_view(views))
            if frame["event"] == "play" and table.bluff:
                secret["bluff"] = True
            if secret:
                frame["secret"] = secret
            if changes:
                frame["table"] = changes
            yield frame


def _public_and_secret(views: Views) -> tuple[Frame, Event]:
    """Split an event into what all seats saw and what only one saw. Seeds and dealt hands are left out of both."""
    public = min(views, key=len)
    fullest = max(views, key=len)
    if public["event"] == "game_start":
        return {"event": "game_start"}, {}
    if len(public) == len(fullest) and "hand" not in public and "hands" not in public:  # most events
        return public, {}
    shared = {name: value for name, value in public.items() if name not in ("hand", "hands")}
    secret = {name: value for name, value in fullest.items() if name not in public}
    if "hands" in public:
        shared["shown"] = {seat: _hand_text(hand) for seat, hand in enumerate(public["hands"])}
    if "hand" in secret:  # a challenger is shown the hand of the seat that it challenged
        return shared, {"shown": {public["against"]: _hand_text(secret["hand"])}}
    return shared, secret


def _hand_text(hand: list[Card]) -> str:
    return " ".join(sorted(hand, key=_CARD_ORDER.__getitem__))


def _apply(table: Table, event: Event) -> Frame:
    """Apply an event to the table, and return the fields that it changed: all of them at the start of a round."""
    before = _table_values(table)
    table.apply(event)
    after = _table_values(table)
    if event["event"] == "round_start":
        hands = {seat: _hand_text(hand) for seat, hand in table.hands.items()}
        return dict(zip(_TABLE_FIELDS, after, strict=True), color=table.color or WILD, hands=hands)
    changes = {name: new for name, old, new in zip(_TABLE_FIELDS, before, after, strict=False) if new != old}
    if event["event"] in ("play", "draw"):
        changes["hands"] = {event["seat"]: _hand_text(table.hands[event["seat"]])}
    return changes
