"""Bluffs, challenges, and the options for the Wild Draw Four."""

import pytest

from arena.uno import IllegalMoveError
from tests.uno.table import ending, opening

HONEST = [f"W+4 {color}" for color in "RYGB"]
BLUFFS = [f"{play} bluff" for play in HONEST]


def test_the_victim_may_accept():
    table = opening("W+4", "", "G1")
    assert table.do("0 W+4 G") == ["play 0 W+4 G"]
    turn = table.turn
    assert (table.asked, table.legal) == ((1, "penalty"), ["accept", "challenge"])
    assert (turn["top"], turn["color"], turn["previous_color"], turn["pending"]) == ("W+4", "G", "R", 4)
    assert table.do("1 accept") == ["draw 1 4 penalty", "skip 1"]
    assert (table.asked, table.legal) == ((2, "play"), ["G1", "draw"])


def test_a_guilty_bluffer_draws_and_the_challenger_plays_on_the_named_colour():
    table = opening("W+4 R1", "G1 R2", "")
    assert table.do("0 W+4 G", "1 challenge")[1:] == ["challenge 1 0 guilty", "draw 0 4 challenge"]
    assert (table.asked, table.legal) == ((1, "play"), ["G1", "draw"])
    assert (table.turn["top"], table.turn["counts"], table.turn["pending"]) == ("W+4", [10, 7, 7], 0)


@pytest.mark.parametrize("held", ["", "W", "W+4", "G5", "G1", "BR"])
def test_only_a_card_of_the_colour_before_makes_a_bluff(held):
    table = opening(f"W+4 {held}", "", "G1")
    assert table.legal[:4] == HONEST
    assert table.do("0 W+4 G", "1 challenge")[1:] == ["challenge 1 0", "draw 1 6 challenge", "skip 1"]
    assert (table.asked, table.turn["color"], table.turn["counts"]) == ((2, "play"), "G", [6, 13, 7])


@pytest.mark.parametrize(("held", "guilty"), [("G1", True), ("R1", False)])
def test_the_colour_that_a_wild_named_is_the_one_that_counts(held, guilty):
    table = opening("W B1", f"W+4 {held} B2")
    table.do("0 W G", "1 W+4 B")
    assert table.turn["previous_color"] == "G"
    table.do("0 challenge")
    assert table.last("challenge")["guilty"] is guilty


def test_only_the_challenger_sees_the_hand():
    table = ending("R1 W+4 B2", "G1 G2", "G3 G4")
    table.do("0 W+4 G", "1 challenge")
    public = {"event": "challenge", "seat": 1, "against": 0, "guilty": True}
    assert [table.last("challenge", seat) for seat in range(3)] == [public, public | {"hand": ["R1", "B2"]}, public]


def test_the_victim_is_the_next_seat_in_the_direction_of_play():
    table = opening("G1", "", "W+4 R1", top="RR")
    assert table.do("2 W+4 G", "1 challenge")[1:3] == ["challenge 1 2 guilty", "draw 2 4 challenge"]


def test_a_drawn_wild_draw_four_can_be_a_bluff():
    table = opening("R1", "", pile="W+4")
    table.do("0 draw")
    assert table.legal == ["pass", *BLUFFS]


@pytest.mark.parametrize(
    ("kept", "drawn", "story"),
    [
        ("B1", "R1 R2", ["challenge 1 0", "draw 1 6 challenge", "skip 1"]),
        ("R1", "B1 B2", ["challenge 1 0 guilty", "draw 0 4 challenge"]),
    ],
)
def test_an_uncalled_one_that_is_caught_and_challenged_is_judged_as_it_was_played(kept, drawn, story):
    table = ending(f"W+4 {kept}", "G1 G2", "G3 G4", pile=drawn)
    assert table.do("0 W+4 G", "1 pass", "2 catch") == ["play 0 W+4 G", "catch 2 0", "draw 0 2 uno"]
    assert (table.asked, table.turn["previous_color"], table.turn["pending"]) == ((1, "penalty"), "R", 4)
    assert table.do("1 challenge") == story
    assert table.last("challenge", seat=1)["hand"] == [kept]


@pytest.mark.parametrize(("held", "guilty"), [("G1", True), ("R1", False)])
def test_one_played_on_another_is_a_new_penalty_judged_by_the_named_colour(held, guilty):
    table = opening("W+4", "W+4", f"W+4 {held}", stacking=True)
    table.do("0 W+4 G")
    assert table.legal == ["accept", "challenge"]
    table.do("1 accept", "2 W+4 B")
    assert (table.turn["pending"], table.turn["previous_color"]) == (4, "G")
    table.do("0 challenge")
    assert table.last("challenge")["guilty"] is guilty


@pytest.mark.parametrize(
    ("first", "second", "legal", "story"),
    [
        ("R1", "R2", [*HONEST, "accept", "challenge"], ["challenge 2 1", "draw 2 10 challenge", "skip 2"]),
        ("B1", "G2", ["accept", "challenge", *BLUFFS], ["challenge 2 1 guilty", "draw 1 8 challenge"]),
    ],
)
def test_a_challenge_to_a_stack_judges_the_last_card_for_the_whole_sum(first, second, legal, story):
    table = opening(f"W+4 {first} B2", f"W+4 {second} B+2", "B3", stacking=True, stacking_draw_four=True)
    table.do("0 W+4 G")
    assert table.legal == legal
    table.do("1 W+4 B")
    assert (table.turn["pending"], table.turn["previous_color"]) == (8, "G")
    assert table.copy().do("2 accept") == ["draw 2 8 penalty", "skip 2"]
    assert table.do("2 challenge") == story


def test_under_honest_a_bluff_is_not_playable():
    table = opening("W+4 R1", "R2", pile="W+4", wild_draw_four="honest")
    assert table.legal == ["R1", "draw"]
    with pytest.raises(IllegalMoveError):
        table.do("0 W+4 G")
    assert table.do("0 draw") == ["draw 0 1 turn", "pass 0"]
    assert (table.asked, table.legal) == ((1, "play"), ["R2", "draw"])


def test_under_honest_drawing_until_playable_goes_past_a_bluff():
    table = opening("R1", "", pile="W+4 R2", wild_draw_four="honest", draw_until_playable=True)
    assert table.do("0 draw") == ["draw 0 1 turn"] * 2
    assert table.legal == ["R2", "pass"]


@pytest.mark.parametrize(("mode", "held"), [("honest", "G1"), ("free", "G1 R1")])
def test_under_honest_and_free_there_is_no_challenge(mode, held):
    table = opening(f"W+4 {held}", "", wild_draw_four=mode)
    assert table.legal[:4] == HONEST
    assert table.do("0 W+4 G") == ["play 0 W+4 G", "draw 1 4 penalty", "skip 1"]


@pytest.mark.parametrize(("mode", "held"), [("honest", "R1"), ("free", "G1")])
def test_under_honest_and_free_a_stack_is_offered_without_a_challenge(mode, held):
    table = opening("W+4", f"W+4 {held}", wild_draw_four=mode, stacking_draw_four=True)
    table.do("0 W+4 G")
    assert table.legal == [*HONEST, "accept"]


def test_under_honest_a_bluff_cannot_be_stacked():
    table = opening("W+4 G2", "W+4 G1", wild_draw_four="honest", stacking_draw_four=True)
    assert table.do("0 W+4 G") == ["play 0 W+4 G", "draw 1 4 penalty", "skip 1"]
