"""The call, and catching a seat that forgot it."""

import pytest

from tests.uno.table import ending, opening

OTHERS = ["R2 G2 G3"] * 3


def test_a_called_card_cannot_be_caught():
    table = ending("R1 G1", *OTHERS)
    assert table.legal == ["R1 uno", "draw"]
    assert table.do("0 R1 uno") == ["play 0 R1 uno"]
    assert table.asked == (1, "play")


def test_the_others_are_asked_in_order_until_one_catches():
    table = ending("R1 G1", *OTHERS)
    assert table.do("0 R1") == ["play 0 R1"]
    assert (table.asked, table.legal) == ((1, "catch"), ["catch", "pass"])
    assert table.do("1 pass", "2 catch") == ["catch 2 0", "draw 0 2 uno"]
    assert table.last("catch", seat=3) == {"event": "catch", "seat": 2, "against": 0}
    assert (table.asked, table.turn["counts"]) == ((1, "play"), [3, 3, 3, 3])


def test_if_nobody_catches_play_goes_on_with_no_event():
    table = ending("R1 G1", *OTHERS)
    assert table.do("0 R1", "1 pass", "2 pass", "3 pass") == ["play 0 R1"]
    assert (table.asked, table.turn["counts"]) == ((1, "play"), [1, 3, 3, 3])


def test_a_reverse_turns_the_order_of_asking():
    table = ending("RR G1", *OTHERS)
    table.do("0 RR")
    assert table.turn["direction"] == -1
    table.do("3 pass", "2 pass", "1 pass")
    assert table.asked == (3, "play")


@pytest.mark.parametrize(
    ("card", "pending", "story"), [("RS", 0, ["skip 1"]), ("R+2", 2, ["draw 1 2 penalty", "skip 1"])]
)
def test_the_catch_comes_after_the_card_lands_and_before_it_acts(card, pending, story):
    table = ending(f"{card} G1", *OTHERS)
    table.do(f"0 {card}")
    assert (table.asked, table.turn["top"], table.turn["pending"]) == ((1, "catch"), card, pending)
    assert table.do("1 catch") == ["catch 1 0", "draw 0 2 uno", *story]
    assert table.asked == (2, "play")


def test_with_one_card_a_seat_that_draws_and_plays_must_call_again():
    table = ending("R1 G7", "R2 G2 G3", pile="R3")
    table.do("0 R1 uno", "1 R2")
    assert (table.asked, table.legal) == ((0, "drawn"), ["R3 uno", "pass"])
    assert table.do("0 R3", "1 catch")[:3] == ["play 0 R3", "catch 1 0", "draw 0 2 uno"]


def test_a_stacked_card_needs_the_call_too():
    table = ending("R+2 G1 G2", "G+2 B1", stacking=True)
    table.do("0 R+2")
    assert table.legal == ["G+2 uno", "accept"]
    assert table.do("1 G+2", "0 catch")[1:5] == ["catch 0 1", "draw 1 2 uno", "draw 0 4 penalty", "skip 0"]


def test_a_needless_call_has_no_effect():
    called, silent = opening("R1", "R2"), opening("R1", "R2")
    assert called.do("0 R1 uno") == silent.do("0 R1") == ["play 0 R1"]
    assert called.turn == silent.turn


@pytest.mark.parametrize("step", ["0 R1", "0 R1 uno"])
def test_the_last_card_needs_no_call(step):
    assert ending("R1", "G1 G2").do(step) == ["play 0 R1", "round_end 0 3", "game_end"]


def test_the_penalty_is_an_option():
    assert ending("R1 G1", *OTHERS, uno_penalty=5).do("0 R1", "1 catch")[-1] == "draw 0 5 uno"


def test_with_no_penalty_nobody_is_asked():
    table = ending("RS G1", *OTHERS, uno_penalty=0)
    assert table.do("0 RS") == ["play 0 RS", "skip 1"]
    assert table.asked == (2, "play")
