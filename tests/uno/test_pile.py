"""Running out of cards."""

import pytest

from arena.uno import IllegalMoveError, Rules
from arena.uno.table import Table
from tests.uno.table import opening


def test_the_discards_go_beneath_what_is_left_of_the_pile():
    table = opening("R1 R+2 R3", "R2", pile="B7", spare=0)
    assert table.do("0 R1", "1 R2", "0 R+2")[3:] == ["reshuffle 3", "draw 1 2 penalty", "skip 1"]
    assert table.last("draw", seat=1)["cards"] == ["B7", "R5"]
    assert (table.turn["top"], table.turn["draw_pile"]) == ("R+2", 2)


def test_a_pile_that_just_suffices_is_not_reshuffled():
    table = opening("R+2 R3", "", spare=2)
    assert table.do("0 R+2") == ["play 0 R+2", "draw 1 2 penalty", "skip 1"]
    assert table.turn["draw_pile"] == 0
    assert table.do("0 draw") == ["reshuffle 1", "draw 0 1 turn"]


def test_a_wild_draw_four_with_one_card_in_the_pile():
    table = opening("R1 R3 W+4 G1", "R2 R4", pile="B7", spare=0)
    table.do("0 R1", "1 R2", "0 R3", "1 R4", "0 W+4 G")
    assert table.do("1 accept") == ["reshuffle 5", "draw 1 4 penalty", "skip 1"]
    assert table.last("draw", seat=1)["cards"] == ["B7", "R5", "R1", "R2"]
    assert (table.turn["top"], table.turn["color"], table.turn["draw_pile"]) == ("W+4", "G", 2)


@pytest.mark.parametrize(("answer", "reason"), [("accept", "penalty"), ("challenge", "challenge")])
def test_a_penalty_takes_what_exists_and_the_rest_is_forgiven(answer, reason):
    table = opening("W+4 G1", "G2", spare=1)
    assert table.do("0 W+4 G", f"1 {answer}")[-3:] == ["reshuffle 1", f"draw 1 2 {reason}", "skip 1"]
    assert table.do("0 G1") == ["play 0 G1"]
    assert (table.asked, table.turn["pending"], table.turn["counts"]) == ((1, "play"), 0, [5, 9])


def test_a_penalty_with_nothing_to_take_makes_no_draw_event():
    game, rebuilt = opening("", "R1", top="R+2", spare=0), Table(2, Rules())
    assert game.story[2:] == ["skip 0"]
    assert [rebuilt.apply(event) or rebuilt.pending for event in game.events()] == [0, 2, 0]


@pytest.mark.parametrize(("wild", "then"), [("W", "1 draw"), ("W+4", "1 accept")])
def test_a_recycled_wild_keeps_no_colour(wild, then):
    table = opening(f"{wild} G1 B1", "G2 B2", "G3 B3", spare=0)
    table.do(f"0 {wild} G", then, "2 G3", "0 draw")
    assert table.last("draw", seat=0)["cards"] == [wild]
    assert [entry["color"] for entry in table.turn["legal"] if entry.get("card") == wild] == list("RYGB")
    table.do(f"0 {wild} B")
    assert (table.turn["top"], table.turn["color"]) == (wild, "B")


def test_the_top_wild_keeps_its_colour_through_a_reshuffle():
    table = opening("W G2 B2", "", spare=0)
    assert table.do("0 W G")[1:] == ["reshuffle 1", "draw 1 1 turn", "pass 1"]
    assert (table.turn["top"], table.turn["color"], table.legal) == ("W", "G", ["G2"])


def test_with_nothing_to_draw_a_seat_passes_if_it_cannot_play_and_otherwise_must_play():
    table = opening("", "R1", spare=0)
    assert table.story[2:] == ["pass 0"]
    assert (table.asked, table.legal) == ((1, "play"), ["R1"])
    with pytest.raises(IllegalMoveError):
        table.do("1 draw")
