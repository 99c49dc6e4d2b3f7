"""Checking all that a browser received against what its seat may know, by a replay of the stored game."""

import base64
import json
import re
from collections import Counter

from arena.referee.replay import viewed
from arena.site.assets import asset
from arena.uno.deal import Deal

CARD = re.compile(r"""["'\s>]([RYGB](?:[0-9SR]|\+2)|W\+4)(?=["'\s<])""")


def audit(received, game, seat):
    """`received` has each response's address, headers and text. Returns how many of them were views of the game."""
    known, views = [step.event for step in viewed(game, seat)], 0
    for address, headers, text in received:
        assert_no_seed(headers + text, game)
        if named := re.search(r"/assets/([\w.]+)", address):
            assert text == asset(named[1]).text
        elif "/view?" in address and "shown" in (view := json.loads(text or "{}")):
            _audit_view(view, known[: view["shown"]], seat)
            views += 1
        else:
            assert not CARD.findall(text)
    return views


def assert_no_seed(text, game):
    key = game.record.key
    secrets = [key.hex(), base64.b64encode(key).decode(), '"seed"']
    secrets += [str(Deal(key).bot_seed(seat)) for seat in range(len(game.bots))]
    assert not [secret for secret in secrets if secret in text]


def _audit_view(view, known, seat):
    events = view.pop("events")
    assert events == [{k: v for k, v in event.items() if k != "seed"} for event in known[len(known) - len(events) :]]
    hand, top = Counter(), ""
    for event in known:
        if event["event"] == "round_start":
            hand, top = Counter(event["hand"]), event["top"]
        elif event["event"] == "play":
            top = event["card"]
            hand[top] -= event["seat"] == seat
        elif event["event"] == "draw" and event["seat"] == seat:
            hand.update(event["cards"])
    assert (Counter(view.pop("hand")), view["table"].pop("top")) == (+hand, top)
    assert set(CARD.findall(json.dumps(view.pop("question")))) <= set(+hand)
    assert not CARD.findall(json.dumps(view))
