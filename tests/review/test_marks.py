"""The marks on single moves."""

from dataclasses import replace
from random import Random

from arena.referee.replay import Replay
from arena.review.marks import marks_of, options_at
from arena.uno import reference
from arena.uno.cards import DECK
from arena.uno.deal import stacked_key
from arena.uno.moves import DRAW, FORFEIT, move_of
from tests.review.games import erratic, first, played


def test_every_declined_winning_card_is_marked():
    declined = []

    def reluctant(position):
        is_last = len(position.hands[0]) == 1 and DRAW in position.moves()
        declined.append(is_last and len(declined) % 2 == 0)
        return DRAW if declined[-1] else reference(position)

    game = played([reluctant, first], 1, rounds=12)
    own_moves = [question.number for question in Replay(game).questions([0])]
    marks = marks_of(game, 0)
    assert [mark.move for mark in marks] == [number for number, was in zip(own_moves, declined, strict=True) if was]
    assert len(marks) > 2
    for mark in marks:
        assert (mark.kind, mark.played) == ("not_going_out", {"action": "draw"})
        assert [mark.better["card"]] == mark.situation.hand


def test_a_marks_kind_fits_its_better_move():
    marks = [mark for seed in range(2) for mark in marks_of(played([erratic(seed), first], seed, rounds=3), 0)]
    of_color = [mark for mark in marks if mark.kind == "poor_color"]
    assert of_color and all(mark.played.get("card") == mark.better.get("card") for mark in of_color)


def test_a_mark_is_the_same_whatever_the_hidden_cards():
    """The other seat forfeits at once, so its hand and the pile can be changed without a trace."""
    found = []
    for seed in range(3):
        own = ["W", "W+4", "R7", "R8", "RS", "R+2", "R9"]
        rest = list(DECK)
        for card in [*own, "R1"]:
            rest.remove(card)
        Random(seed).shuffle(rest)
        deck = [*rest[7:], "R1", *rest[:7], *own[::-1]]

        game = played([first, first], stacked_key(deck), rounds=1)
        moves = bytes([move_of({"action": "play", "card": "W", "color": "B"}), FORFEIT])
        game = replace(game, record=replace(game.record, moves=moves))
        found.append((marks_of(game, 0), options_at(game, 0, 1)))
    assert found[0] == found[1] == found[2]
    [mark], (_, options) = found[0]
    assert mark.cost > 20 and [option.entry for option in options if option.was_played] == [mark.played]
