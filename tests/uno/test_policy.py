"""The reference player in Python, held to the searcher's policy in C, and playouts with a policy."""

from random import Random

import pytest

from arena.model.settings import Limits
from arena.protocol.lines import hello
from arena.uno import Game, IllegalMoveError, Knowledge, Position, Rules, entry_of, reference
from arena.uno.cards import COLORS
from arena.uno.engine import Engine
from arena.uno.moves import CATCH
from arena.uno.resume import position_of
from arena.uno.round import NOBODY
from tests.uno.games import NUMBER_OF, erratic_move, questions, varied
from tests.uno.test_c_header import Shuffled


@pytest.mark.slow
def test_python_and_c_give_every_move_the_same_merit(simulator):
    compared = 0
    for number in range(384):
        seats, options = varied(number, max_turns=120)
        rules = Rules(**options)
        rng = Random(number)
        deal = Shuffled(seats, rng)
        engine = Engine(seats, rules, deal)
        expected = []
        while engine.seat != NOBODY:
            position = position_of(engine)
            expected.append(reference.merits(position))
            engine.apply(erratic_move(position.moves(), rng))
        played = bytes(map(NUMBER_OF.get, deal.cards)), bytes(engine.moves), len(engine.moves)
        lines = simulator.output("merits", hello(rules, Limits()), seats, *played).decode().splitlines()
        found = [
            {int(move): float(merit) for move, merit in (each.split(":") for each in line.split())} for line in lines
        ]
        assert found == expected, (number, seats, options)
        compared += len(found)
    assert compared > 20_000


def may_hold(position):
    return [position.may_hold(seat, color) for seat in range(len(position.hands)) for color in COLORS]


@pytest.mark.parametrize("number", range(0, 192, 7))
def test_a_seat_can_make_the_reference_move_from_its_own_messages(number):
    seats, rules = varied(number, max_turns=60)
    known = [Knowledge({"type": "hello", "rules": rules}) for _ in range(seats)]
    for game in questions(number, max_turns=60):
        known[game.seat].see(game.view())
        guessed = known[game.seat].position(Random(number))
        assert may_hold(guessed) == may_hold(game.position())
        assert reference.merits(guessed) == reference.merits(game.position())


@pytest.mark.parametrize("number", range(0, 192, 5))
def test_a_playout_with_a_policy_is_the_round_that_the_engine_would_play(number):
    seats, rules = varied(number, max_turns=25)  # too short for a reshuffle, which a position does in its own way
    game = Game(min(seats, 4), number, rules | {"draw_until_playable": False})
    foreseen = game.playout(reference)
    while not game.over:
        game.play(reference(game.position()))
    assert foreseen == game.scores


def test_any_function_can_be_the_policy_and_its_moves_are_checked():
    position = Position([["R5", "RS"], ["G9", "W"]], top="R1")
    assert entry_of(reference(position)) == {"action": "play", "card": "RS", "uno": True}
    assert position.playout(reference) == (59, 0)
    assert position.playout(lambda position: position.moves()[0]) != (59, 0)
    with pytest.raises(IllegalMoveError):
        position.playout(lambda position: CATCH)
