"""The public API, and its manual."""

import doctest
import json
from pathlib import Path
from random import Random

import numpy
import pytest

import arena.uno.game
from arena.model.settings import Limits
from arena.protocol.lines import hello
from arena.uno import Game, IllegalMoveError, Rules
from arena.uno.moves import move_of

ROOT = Path(__file__).parents[2]


def play_out(game):
    views = []
    while not game.over:
        views.append(game.view())
        game.step(views[-1]["legal"][0])
    return views


def test_the_examples_of_the_manual_and_the_docstring_run(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    manual = doctest.testfile(str(ROOT / "docs" / "python-api.md"), module_relative=False, encoding="utf-8")
    for result in (manual, doctest.testmod(arena.uno.game)):
        assert result.attempted and not result.failed


def test_a_seed_decides_the_game():
    assert play_out(Game(3, seed=1)) == play_out(Game(3, seed=1)) != play_out(Game(3, seed=2))
    assert Game(seed="one").view() != Game(seed="two").view()


def test_the_default_rules():
    assert Rules().model_dump() == {
        "target": 500,
        "rounds": None,
        "wild_draw_four": "challenge",
        "stacking": False,
        "stacking_draw_four": False,
        "draw_until_playable": False,
        "must_play": False,
        "uno_penalty": 2,
        "max_turns": 1000,
        "opening_action": True,
    }


@pytest.mark.parametrize(
    ("option", "value"),
    [("target", 0), ("rounds", 0), ("max_turns", 0), ("uno_penalty", -1), ("wild_draw_four", "no"), ("stack", True)],
)
def test_a_bad_option_is_refused_by_name(option, value):
    with pytest.raises(ValueError, match=option):
        Rules(**{option: value})


@pytest.mark.parametrize("seats", [-1, 0, 1, 11])
def test_a_table_has_two_to_ten_seats(seats):
    with pytest.raises(ValueError, match="2 to 10 seats"):
        Game(seats)


def test_looking_changes_nothing_and_the_view_is_the_callers_own():
    game = Game()
    view = game.view()
    for name in ("hand", "scores", "legal"):
        view[name].clear()
    view["events"][0].clear()
    assert game.view() == game.view(game.seat) == Game().view()


def test_during_a_game_only_the_seat_that_must_choose_has_a_view():
    game = Game()
    assert (game.over, game.scores, game.ranks, game.view()["seat"]) == (False, (0, 0), (), game.seat)
    with pytest.raises(ValueError, match="must choose"):
        game.view(1 - game.seat)


def test_after_a_game_each_seat_has_an_end_and_nobody_may_step():
    game = Game(3)
    play_out(game)
    assert game.seat is None
    assert game.scores[game.ranks.index(1)] >= 500
    for seat in range(3):
        assert game.view(seat)["events"][-1] == {"event": "game_end", "scores": [*game.scores], "ranks": [*game.ranks]}
    for seat in (None, -1, 3):
        with pytest.raises(ValueError, match="0 to 2"):
            game.view(seat)
    with pytest.raises(IllegalMoveError, match="over"):
        game.step({"action": "draw"})


@pytest.mark.parametrize("reply", [{}, {"action": "catch"}, {"action": "forfeit"}, {"action": "play", "card": []}])
def test_an_illegal_reply_is_refused_with_the_choices_and_changes_nothing(reply):
    game = Game()
    with pytest.raises(IllegalMoveError, match=r"not one of .*'draw'"):
        game.step(reply)
    assert play_out(game) == play_out(Game())


def test_a_copy_plays_on_identically_and_leaves_the_original_alone():
    game = Game(4, seed=3)
    for _ in range(30):
        game.step(game.view()["legal"][-1])
    twin = game.copy()
    assert play_out(twin) == play_out(game)
    assert (twin.scores, twin.ranks) == (game.scores, game.ranks)


def test_numpy_integers_and_the_rules_of_a_hello_give_the_same_game():
    rules = Rules(rounds=1, stacking=True)
    plain = play_out(Game(3, 7, rules))
    assert play_out(Game(3, 7, json.loads(hello(rules, Limits()))["rules"])) == plain
    game = Game(numpy.int64(3), numpy.int32(7), {"rounds": numpy.int64(1), "stacking": numpy.True_})
    assert game.view(numpy.int64(game.seat)) == plain[0]
    assert play_out(game) == plain
    assert game.view(numpy.uint8(1))["type"] == "end"


@pytest.mark.parametrize(
    ("wrong", "named"),
    [({"seats": "2"}, "seats"), ({"seats": 2.5}, "seats"), ({"rules": {"round": 1}}, "round"), ({"rules": 0}, "Rules")],
)
def test_a_bad_argument_is_refused_by_name(wrong, named):
    with pytest.raises(ValueError, match=named):
        Game(**wrong)


def test_moves_are_the_entries_of_legal_as_numbers():
    by_number, by_entry, rng = Game(3, seed=5), Game(3, seed=5), Random(0)
    while not by_entry.over:
        legal = by_entry.view()["legal"]
        assert by_number.moves() == [move_of(entry) for entry in legal]
        place = rng.choice([0, 0, 0, rng.randrange(len(legal))])
        by_number.play(numpy.uint8(by_number.moves()[place]))
        by_entry.step(legal[place])
    assert (by_number.moves(), by_number.view(0)) == ([], by_entry.view(0))


@pytest.mark.parametrize("wrong", [-128, 255, 1000, 132, None, "draw", 128.0, [{"action": "draw"}]])
def test_what_is_no_legal_move_or_reply_is_refused_and_changes_nothing(wrong):
    game = Game()
    for answer in (game.play, game.step):
        with pytest.raises(IllegalMoveError):
            answer(wrong)
    assert game.view() == Game().view()
