"""The marks on single moves."""

from dataclasses import replace
from random import Random

from arena.referee.replay import Replay
from arena.review.departures import departures
from arena.review.kinds import card_of
from arena.review.marks import marks_of, options_at
from arena.uno import reference
from arena.uno.cards import DECK
from arena.uno.deal import stacked_key
from arena.uno.moves import DRAW, FORFEIT, move_of
from tests.review.games import erratic, first, played
from tests.shortcuts import shorten_reviews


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


def test_a_mark_goes_only_as_far_as_the_step_that_its_kind_names():
    shortened = 0
    for whole in departures(played([erratic(1), first], 1, rounds=20), 0):
        main = whole.to_main_step()
        assert main.gaps[-1] == max(whole.gaps) and main.moves == whole.moves[: len(main.kinds) + 1]
        if "color" in main.kinds[-1] and card_of(main.moves[0]).startswith("W"):
            assert card_of(main.moves[0]) == card_of(main.moves[-1])
            shortened += main != whole
    assert shortened


def test_a_mark_is_the_same_whatever_the_hidden_cards(monkeypatch):
    """The other seat forfeits at once, so its hand and the pile can be changed without a trace."""
    shorten_reviews(monkeypatch.setattr)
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
