"""Seats that fault, and seats that never came."""

import pytest

from arena.uno import IllegalMoveError
from tests.uno.table import ScriptedGame, Stacked, deck, ending, opening


def result(table):
    assert table.over
    end = table.last("game_end")
    return end["scores"], end["ranks"]


def test_with_one_seat_left_the_game_ends_at_once_and_the_leader_who_forfeited_is_last():
    table = ScriptedGame(2, Stacked(deck("RS RS RS RS RS RS R1", ""), deck("R1", "R2")))
    table.do(*["0 RS uno"] * 6, "0 R1", "1 R2")
    assert table.do("0 forfeit") == ["forfeit 0", "game_end"]
    assert result(table) == ([63, 0], [2, 1])
    with pytest.raises(IllegalMoveError):
        table.engine.apply(0)


def test_the_referee_plays_a_forfeited_seat_with_the_first_legal_entry():
    table = opening("W+4 R2 R1", "R3 R4", "R6 R7")
    assert table.do("0 forfeit") == ["forfeit 0", "play 0 R2"]
    assert table.do("1 R3", "2 R6")[2:] == ["play 0 R1"]
    assert table.do("1 R4", "2 R7")[2:] == ["play 0 W+4 R"]
    assert table.last("forfeit", seat=2) == {"event": "forfeit", "seat": 0}


def test_a_forfeited_seat_calls_uno_and_may_win_the_round_but_ranks_last():
    table = ending("R1 R2", "R3 G1 G2", "R4 G3 G4")
    assert table.do("0 forfeit") == ["forfeit 0", "play 0 R1 uno"]
    table.do("1 R3", "2 R4")
    assert result(table) == ([10, 0, 0], [3, 1, 2])


def test_a_later_forfeit_ranks_above_an_earlier_one():
    table = opening(*["R1 R2"] * 4)
    table.do("0 R1", "1 forfeit", "2 R1", "3 forfeit", "0 forfeit")
    assert result(table) == ([0] * 4, [2, 4, 1, 3])


def test_two_forfeits_in_a_row_do_not_share_a_rank():
    table = opening(*["R1"] * 3)
    table.do("0 forfeit", "1 forfeit")
    assert result(table)[1] == [3, 2, 1]


def test_a_forfeit_while_naming_the_opening_colour():
    table = opening("G1 R1", "R2", "", top="W")
    assert table.do("0 forfeit") == ["forfeit 0", "color 0 R", "play 0 R1"]
    assert (table.asked, table.turn["color"]) == ((1, "play"), "R")


@pytest.mark.parametrize(("top", "player", "victim", "following"), [("R5", 0, 1, 2), ("RR", 3, 2, 1)])
def test_a_forfeit_while_facing_a_wild_draw_four_accepts_it(top, player, victim, following):
    table = opening(*["W+4 R1 G1"] * 4, top=top, stacking_draw_four=True)
    table.do(f"{player} W+4 G")
    assert table.do(f"{victim} forfeit") == [f"forfeit {victim}", f"draw {victim} 4 penalty", f"skip {victim}"]
    assert (table.asked, table.turn["color"], table.turn["pending"]) == ((following, "play"), "G", 0)


@pytest.mark.parametrize(("top", "player", "victim", "following"), [("R5", 0, 1, 2), ("RR", 3, 2, 1)])
def test_a_forfeit_while_choosing_a_wilds_colour_and_the_challenge_to_it(top, player, victim, following):
    table = opening(*("W+4" if seat == player else "R1" for seat in range(4)), top=top)
    assert table.do(f"{player} forfeit") == [f"forfeit {player}", f"play {player} W+4 R"]
    story = table.do(f"{victim} challenge")
    assert story == [f"challenge {victim} {player}", f"draw {victim} 6 challenge", f"skip {victim}"]
    assert table.asked == (following, "play")


@pytest.mark.parametrize(("top", "steps"), [("W", []), ("R5", ["0 W+4 G"]), ("RR", ["1 W+4 G"]), ("R5", ["0 draw"])])
def test_at_two_seats_a_forfeit_in_any_phase_ends_the_game_with_nothing_more_played(top, steps):
    table = opening("W+4", "W+4", top=top, pile="R1")
    table.do(*steps)
    seat = table.turn["seat"]
    assert table.do(f"{seat} forfeit") == [f"forfeit {seat}", "game_end"]
    assert result(table) == ([0, 0], [2, 1] if seat == 0 else [1, 2])


def test_a_forfeit_while_asked_to_catch_catches():
    table = ending("R1 G1", "R2 G2 G3", "R3 G4")
    assert table.do("0 R1", "1 forfeit")[1:] == ["forfeit 1", "catch 1 0", "draw 0 2 uno", "play 1 R2"]


def test_a_forfeit_after_a_draw_plays_the_card():
    table = opening("", "R2", "", pile="R1")
    assert table.do("0 forfeit") == ["forfeit 0", "play 0 R1"]


def test_absent_seats_forfeit_before_the_deal_are_played_and_share_the_last_rank():
    table = opening(*["R1"] * 4, absent=(2, 0))
    assert table.story[1:] == ["forfeit 0", "forfeit 2", "round_start 1 3 R5", "play 0 R1"]
    table.do("1 forfeit")
    assert result(table)[1] == [3, 2, 3, 1]


@pytest.mark.parametrize(
    ("absent", "ranks"), [((0,), [2, 1]), ((0, 1), [1, 1]), ((0, 2), [2, 1, 2]), ((0, 1, 2), [1, 1, 1])]
)
def test_with_fewer_than_two_seats_present_no_cards_are_dealt(absent, ranks):
    table = opening(*["R1"] * len(ranks), absent=absent)
    assert table.story[1:] == [*(f"forfeit {seat}" for seat in absent), "game_end"]
    assert result(table) == ([0] * len(ranks), ranks)
    assert result(table.copy()) == result(table)
