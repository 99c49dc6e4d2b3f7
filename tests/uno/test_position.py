"""Positions: held to the engine move by move, built by hand, and turned into games."""

from random import Random

import numpy
import pytest

from arena.uno import Game, IllegalMoveError, Position, Rules, entry_of
from arena.uno.cards import DECK
from arena.uno.deal import Deal
from arena.uno.position import CLASSIC_RULES
from tests.uno.games import erratic_move, questions, varied

TABLE = ("hands", "pile", "discards", "top", "color", "direction", "pending", "seat", "phase", "turns_left")


def table(position):
    return {name: getattr(position, name) for name in TABLE}


def test_the_classic_rules_are_the_engines():
    assert Rules().model_dump() == CLASSIC_RULES


@pytest.mark.slow
def test_a_position_and_the_engine_agree_on_every_move(monkeypatch):
    monkeypatch.setattr(Deal, "reshuffle", lambda self, discards, *_: discards[::-1])
    monkeypatch.setattr(Position, "_shuffled_discards", lambda self: self.discards[::-1])
    endings = set()
    for number in range(192):
        seats, rules = varied(number, max_turns=150)
        game, rng = Game(seats, number, rules), Random(number)
        position = game.position()
        while not game.over:
            assert (table(position), position.moves()) == (table(game.position()), game.moves())
            move = erratic_move(game.moves(), rng)
            game.play(move)
            position.play(move)
        end = game.view(0)["events"][-2]
        assert (position.over, position.moves(), position.winner) == (True, [], end["winner"])
        assert (position.hands, position.playout()) == (end["hands"], game.scores)
        endings.add(end["stalled"])
    assert endings == {False, True}


@pytest.mark.slow
def test_a_game_from_a_position_asks_the_same_and_goes_on_the_same(monkeypatch):
    monkeypatch.setattr(Deal, "reshuffle", lambda self, discards, *_: discards[::-1])
    phases = set()
    for number in range(192):
        rng = Random(number)
        for game in questions(number, max_turns=15):
            twin, original = Game.from_position(game.position()), game.copy()
            assert twin.view() == game.view() | {"events": []}
            phases.add(twin.view()["phase"])
            move = erratic_move(game.moves(), rng, hoarding=0.5)
            twin.play(move)
            original.play(move)
            assert (twin.scores, twin.moves()) == (original.scores, original.moves())
            assert twin.over or table(twin.position()) == table(original.position())
    assert phases >= {"play", "drawn", "penalty", "color"}


def test_a_game_from_a_position_has_every_field_of_a_dealt_one():
    dealt = Game()._engine
    built = Game.from_position(Game().position())._engine
    assert (vars(built).keys(), vars(built.round).keys()) == (vars(dealt).keys(), vars(dealt.round).keys())


def test_a_playout_makes_legal_moves_and_changes_nothing():
    for number in range(192):
        seats, rules = varied(number)
        game = Game(seats, number, rules)
        before, position = game.view(), game.position()
        scored = game.playout()
        assert (position.playout(), game.view(), table(position)) == (scored, before, table(game.position()))
        while not position.over:
            position.play(position._quick_move())
        assert position.playout() == scored


def test_a_position_is_built_from_the_cards_that_matter():
    position = Position([["RS", "R1"], ["W+4", "G7"]], "R5", scores=numpy.array([450, 0]), rules=Rules(must_play=True))
    assert sorted([*position.pile, "R5", *position.hands[0], *position.hands[1]]) == sorted(DECK)
    assert [entry_of(move)["card"] for move in position.moves()] == ["RS", "R1"]
    assert position.playout() == (57, 0)
    game = Game.from_position(position)
    game.step({"action": "play", "card": "RS", "uno": True})
    game.step({"action": "play", "card": "R1"})
    assert (game.scores, game.ranks) == ((507, 0), (1, 2))
    with pytest.raises(ValueError, match="over"):
        game.position()


def test_a_new_position_runs_on_through_forced_draws():
    position = Position([["G1"], ["B2"], ["Y3"]], "W", color="R", seat=1, direction=-1, pile=["R9", "G8"])
    assert (position.seat, position.phase, position.hands) == (0, "drawn", [["G1", "R9"], ["B2", "G8"], ["Y3"]])
    assert len(position.discards) == 102


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ({"hands": [["R1"]]}, "2 to 10"),
        ({"hands": [["R1"], []]}, "at least one card"),
        ({"hands": ["R1", "G2"]}, "'R' is not a card"),
        ({"hands": [["R0"], ["R0"]]}, "2 of R0, and a deck 1"),
        ({"top": "W"}, "color must be one of"),
        ({"color": "G"}, "color must be R"),
        ({"seat": 2}, "0 to 1"),
        ({"direction": 0}, "1 or -1"),
        ({"scores": [1]}, "each of the 2 seats"),
        ({"rules": {"stack": True}}, "no rule named 'stack'"),
    ],
)
def test_an_impossible_position_is_refused_with_the_cause(wrong, message):
    with pytest.raises(ValueError, match=message):
        Position(**{"hands": [["R1"], ["G2"]], "top": "R5"} | wrong)


@pytest.mark.parametrize("wrong", [0, 130, 192, -63, None, 1.0, {"action": "draw"}])
def test_an_illegal_move_is_refused_and_changes_nothing(wrong):
    position = Position([["R1"], ["G2"]], "R5")
    before = table(position.copy())
    with pytest.raises(IllegalMoveError, match=r"not one of \[1, 128\]"):
        position.play(wrong)
    assert table(position) == before
