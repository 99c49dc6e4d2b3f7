"""How replies are matched, and the codes under which moves are stored."""

import pytest

from arena.uno.moves import FORFEIT, entry_of, move_of
from tests.uno.table import opening, reply_of

FACES = [color + symbol for color in "RYGB" for symbol in [*"0123456789", "S", "R", "+2"]]
PLAYS = [*FACES, *(f"{wild} {color}" for wild in ("W", "W+4") for color in "RYGB")]
OTHERS = ["draw", "pass", "accept", "challenge", "catch", "color R", "color Y", "color G", "color B"]


@pytest.mark.parametrize(("first", "names"), [(0, PLAYS), (64, [f"{play} uno" for play in PLAYS]), (128, OTHERS)])
def test_move_codes_never_change(first, names):
    for code, name in enumerate(names, first):
        reply = reply_of(name.split())
        assert (move_of(reply), entry_of(code)) == (code, reply)


def test_a_game_records_answers_and_forfeits_but_not_what_the_referee_played():
    table = opening("R1", "R2", "R3")
    table.do("0 R1", "1 forfeit", "2 draw")
    assert (FORFEIT, bytes(table.engine.moves), table.engine.decisions) == (255, bytes([1, 255, 128]), 2)


@pytest.mark.parametrize(
    ("reply", "meaning"),
    [
        ({"card": "R7", "action": "play", "color": "G", "bluff": True, "why": ["x"]}, "R7"),
        ({"action": "play", "card": "R7", "color": ["G"]}, "R7"),
        ({"action": "play", "card": "R7", "uno": False}, "R7"),
        ({"action": "play", "card": "R7", "uno": None}, "R7"),
        ({"action": "play", "card": "W+4", "color": "G", "bluff": False}, "W+4 G"),
        ({"action": "draw", "card": "W", "color": "G", "uno": True}, "draw"),
        ({"action": "color", "color": "G", "card": "R7"}, "color G"),
    ],
)
def test_fields_that_do_not_bear_on_a_reply_are_ignored(reply, meaning):
    assert entry_of(move_of(reply)) == reply_of(meaning.split())


@pytest.mark.parametrize(
    "reply",
    [
        {},
        {"action": "forfeit"},
        {"action": "Draw"},
        {"action": ["draw"]},
        {"action": "play"},
        {"action": "play", "card": "r7"},
        {"action": "play", "card": {"R": 7}},
        {"action": "play", "card": "W"},
        {"action": "play", "card": "W", "color": "red"},
        {"action": "color", "color": None},
    ],
)
def test_replies_that_name_no_move(reply):
    assert move_of(reply) is None
