"""Playing, drawing, the coloured actions, and the options that change them."""

import pytest

from arena.uno import IllegalMoveError
from tests.uno.table import ending, opening


def test_a_card_fits_by_colour_or_number_and_a_wild_always():
    table = opening("G4 G5 R1 BS W G+2", "")
    assert table.legal == ["G5", "R1", "W R", "W Y", "W G", "W B", "draw"]


@pytest.mark.parametrize("symbol", ["S", "R", "+2"])
def test_a_card_fits_by_symbol(symbol):
    table = opening(f"R{symbol} GS GR G+2 G2", "")
    table.do(f"0 R{symbol}")
    assert table.legal == [f"G{symbol}", "draw"]


def test_a_red_card_is_not_a_reverse():
    assert opening("", "R1 RS G1", top="GR").legal == ["G1", "draw"]


def test_a_wild_names_the_colour():
    table = opening("W", "R5 G1 B2")
    assert table.do("0 W G") == ["play 0 W G"]
    assert (table.turn["top"], table.turn["color"], table.legal) == ("W", "G", ["G1", "draw"])


@pytest.mark.parametrize("step", ["G4", "R2", "W G", "pass", "accept", "challenge", "catch", "color R"])
def test_what_was_not_offered_is_refused_and_changes_nothing(step):
    table = opening("R1 G4", "")
    before = table.turn
    with pytest.raises(IllegalMoveError):
        table.do(f"0 {step}")
    assert table.turn == before


def test_only_the_drawn_card_may_follow_a_draw():
    table = opening("R1", "R3", pile="R2")
    assert table.do("0 draw") == ["draw 0 1 turn"]
    assert (table.asked, table.legal) == ((0, "drawn"), ["R2", "pass"])
    with pytest.raises(IllegalMoveError):
        table.do("0 R1")
    assert table.copy().do("0 R2") == ["play 0 R2"]
    assert table.do("0 pass") == ["pass 0"]
    assert (table.asked, table.turn["counts"]) == ((1, "play"), [8, 7])


def test_an_unplayable_draw_ends_the_turn():
    table = opening("R1", "R3", pile="G2")
    assert table.do("0 draw") == ["draw 0 1 turn", "pass 0"]
    assert table.asked == (1, "play")


def test_a_seat_that_must_draw_is_asked_only_about_a_playable_card():
    table = opening("", "", pile="G2 R2")
    assert table.story[2:] == ["draw 0 1 turn", "pass 0", "draw 1 1 turn"]
    assert table.asked == (1, "drawn")


@pytest.mark.parametrize(
    ("seats", "card", "story", "following", "direction"),
    [
        (2, "R2", [], 1, 1),
        (2, "RS", ["skip 1"], 0, 1),
        (4, "RS", ["skip 1"], 2, 1),
        (2, "RR", ["skip 1"], 0, -1),
        (4, "RR", [], 3, -1),
        (2, "R+2", ["draw 1 2 penalty", "skip 1"], 0, 1),
        (4, "R+2", ["draw 1 2 penalty", "skip 1"], 2, 1),
    ],
)
def test_who_plays_after_a_card(seats, card, story, following, direction):
    table = opening(*[f"R1 {card}"] * seats)
    assert table.do(f"0 {card}") == [f"play 0 {card}", *story]
    assert (table.asked, table.turn["direction"], table.turn["pending"]) == ((following, "play"), direction, 0)


def test_actions_follow_the_reversed_direction():
    table = opening("RR R1", "R+2", "R1", "RS RR")
    assert table.do("0 RR", "3 RS", "1 R+2", "3 RR") == [
        *("play 0 RR", "play 3 RS", "skip 2"),
        *("play 1 R+2", "draw 0 2 penalty", "skip 0", "play 3 RR"),
    ]
    assert (table.asked, table.turn["direction"]) == ((0, "play"), 1)


def test_stacking_passes_on_the_sum_until_a_seat_has_no_draw_two():
    table = opening("R+2 G1", "R1 G+2 W+4 B+2", "W+4", stacking=True, stacking_draw_four=True)
    table.do("0 R+2")
    assert (table.asked, table.legal) == ((1, "penalty"), ["G+2", "B+2", "accept"])
    assert (table.turn["pending"], table.turn["previous_color"]) == (2, "R")
    assert table.copy().do("1 accept") == ["draw 1 2 penalty", "skip 1"]
    assert table.do("1 G+2") == ["play 1 G+2", "draw 2 4 penalty", "skip 2"]
    assert (table.asked, table.turn["pending"]) == ((0, "play"), 0)


def test_stacking_can_come_back_to_the_first_seat():
    table = opening("R+2 B+2", "G+2 G1", stacking=True)
    table.do("0 R+2", "1 G+2")
    assert (table.turn["pending"], table.turn["previous_color"]) == (4, "R")
    assert table.do("0 accept") == ["draw 0 4 penalty", "skip 0"]


def test_stacking_draw_four_does_not_allow_stacking_a_draw_two():
    table = opening("R+2 R1", "G+2", stacking_draw_four=True)
    assert table.do("0 R+2") == ["play 0 R+2", "draw 1 2 penalty", "skip 1"]


def test_a_paid_penalty_is_not_paid_again():
    table = opening("R+2", "", "G+2", stacking=True)
    table.do("0 R+2")
    assert table.do("2 G+2")[:3] == ["play 2 G+2", "draw 0 2 penalty", "skip 0"]


def test_draw_until_playable_goes_card_by_card_and_the_card_may_be_kept():
    table = opening("R1", "R3", pile="G1 G2 R2", draw_until_playable=True)
    assert table.do("0 draw") == ["draw 0 1 turn"] * 3
    assert [event["cards"] for event in table.events(0, "draw")] == [["G1"], ["G2"], ["R2"]]
    assert table.legal == ["R2", "pass"]
    assert table.do("0 pass") == ["pass 0"]


def test_draw_until_playable_stops_when_no_card_is_left():
    table = opening("R1", "R3", pile="G1 G2", spare=0, draw_until_playable=True)
    assert table.do("0 draw") == ["draw 0 1 turn", "draw 0 1 turn", "pass 0"]


def test_draw_until_playable_leaves_penalties_alone():
    table = opening("R+2 R1", "", draw_until_playable=True)
    assert table.do("0 R+2") == ["play 0 R+2", "draw 1 2 penalty", "skip 1"]


def test_must_play_forbids_a_draw_but_a_drawn_card_may_be_kept():
    table = opening("R1", "", pile="R2", must_play=True)
    assert table.legal == ["R1"]
    with pytest.raises(IllegalMoveError):
        table.do("0 draw")
    table.do("0 R1")
    assert (table.asked, table.legal) == ((1, "drawn"), ["R2", "pass"])


def test_a_last_card_need_not_be_played():
    assert ending("R1", "G1 G2").legal == ["R1", "draw"]
