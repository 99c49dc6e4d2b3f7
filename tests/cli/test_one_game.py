import io
import re
from itertools import pairwise

import pytest
from rich.console import Console

from arena.cli.human import Human, QuitError
from arena.uno import Rules
from tests.harness import actor


@pytest.mark.slow
def test_watching_shows_stderr_before_the_move_that_it_led_to(folder):
    folder.contest({"mine": actor("diary")})
    lines = folder.arena("watch", "mine", "--contest", ".", "--seed", "fixed").stdout.splitlines()
    logged = [(line, after) for line, after in pairwise(lines) if "stderr | I hold" in line]
    plays = [(line, found[1]) for line, after in logged if (found := re.match(r" *\d+  mine plays (\S+)", after))]
    assert len(plays) > 3 and all(card in line.split() for line, card in plays)
    assert not any("greedy holds" in line for line in lines)


@pytest.mark.slow
def test_a_person_plays_a_game_to_its_end_and_is_caught_without_a_call(folder):
    typed = "nonsense\n" + "1 r\n" * 3000
    shown = folder.arena("play", "greedy", "--rounds", 16, "--seed", "fixed", typed=typed).stdout
    for expected in ("Your hand: ", "not one of the choices", "catches Player without a UNO call", "Result"):
        assert expected in shown
    assert "greedy holds" not in shown and "greedy holds" in folder.arena(*shown.split()[-2:]).stdout


def answer(legal, *typed, phase="play"):
    message = {"events": [], "phase": phase, "seat": 0, "direction": 1, "counts": [2, 1], "top": "R1", "color": "R"}
    screen, lines = io.StringIO(), iter(typed)
    human = Human(["Player", "bot"], Rules(), Console(file=screen, force_terminal=True), lambda _: next(lines))
    reply = human.choose(message | {"hand": ["R7", "W"], "pending": 0, "legal": legal})
    assert re.search(r"\x1b\[[\d;]*41mR7", screen.getvalue())  # on red
    return reply


PLAYS = [{"action": "play", "card": "R7"}, *({"action": "play", "card": "W", "color": color} for color in "RYGB")]


@pytest.mark.parametrize(
    ("typed", "reply"),
    [
        (["r7"], {"action": "play", "card": "R7", "uno": False}),
        (["UNO! 1"], {"action": "play", "card": "R7", "uno": True}),
        (["w green uno"], {"action": "play", "card": "W", "color": "G", "uno": True}),
        (["", "help", "2", "back", "2", "b"], {"action": "play", "card": "W", "color": "B", "uno": False}),
        (["d"], {"action": "draw", "uno": False}),
    ],
)
def test_what_a_person_may_type(typed, reply):
    assert answer([*PLAYS, {"action": "draw"}], *typed) == reply


def test_a_person_can_catch_and_quit():
    assert answer([{"action": "catch"}, {"action": "pass"}], "catch", phase="catch")["action"] == "catch"
    with pytest.raises(QuitError):
        answer(PLAYS, "quit")
