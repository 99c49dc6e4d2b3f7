"""How rounds and games end: scores, stalls and ranks."""

import pytest

from tests.uno.table import ScriptedGame, Stacked, deck, ending, opening

RUN = "RS RS RS RS RS RS R1"  # at two seats, it goes out in one go


def worth(points):
    """Seven cards of this worth, none of which fits on R9."""
    return " ".join(f"G{min(8, max(0, points - 8 * place))}" for place in range(7))


def stalls(*rounds, **options):
    """A game in which nobody can play or draw, so that each round stalls with hands of these worths."""
    decks = [deck(*map(worth, hands), top="R9", spare=0) for hands in rounds]
    return ScriptedGame(len(rounds[0]), Stacked(*decks), **{"rounds": len(rounds), "max_turns": 5} | options)


def test_the_seat_that_goes_out_scores_the_other_hands():
    table = ending("R1", "G7 BS W", "B0 W+4 G+2 GR")
    table.do("0 R1")
    assert table.last("round_end", seat=2) == {
        "event": "round_end",
        "winner": 0,
        "points": 167,
        "hands": [[], ["G7", "BS", "W"], ["B0", "W+4", "G+2", "GR"]],
        "scores": [167, 0, 0],
        "stalled": False,
    }


@pytest.mark.parametrize(
    ("last", "story"),
    [
        ("RS", ["round_end 0 71"]),
        ("RR", ["round_end 0 71"]),
        ("W G", ["round_end 0 71"]),
        ("R+2", ["draw 1 2 penalty", "round_end 0 74"]),
        ("W+4 G", ["draw 1 4 penalty", "round_end 0 81"]),
    ],
)
def test_a_last_penalty_is_drawn_and_scored_with_no_challenge_stack_or_skip(last, story):
    table = ending(last.split()[0], "G+2 W+4", "G1", pile="B1 B2 B3 B4", stacking=True, stacking_draw_four=True)
    assert table.do(f"0 {last}") == [f"play 0 {last}", *story, "game_end"]


def test_going_out_on_a_stack_passes_on_the_whole_sum():
    table = ending("R+2 G1 G2", "G+2", "B+2", stacking=True)
    assert table.do("0 R+2", "1 G+2")[2:] == ["draw 2 4 penalty", "round_end 1 59", "game_end"]


def test_a_last_penalty_follows_the_direction_of_play():
    table = ending("RR G1 G2", "G3 G4", "R+2")
    assert table.do("0 RR", "2 R+2")[2] == "draw 1 2 penalty"


def test_a_round_stalls_when_one_turn_too_many_would_begin():
    table = ending("R1 R2 G8", "R3 G1 G2", max_turns=8 + 3)  # eight turns bring the hands down to three
    assert table.do("0 R1", "1 R3", "0 R2 uno")[3:] == ["round_end 1 8 stalled", "game_end"]
    assert table.last("round_end")["hands"] == [["G8"], ["G1", "G2"]]


def test_going_out_on_the_last_turn_is_no_stall_and_being_skipped_is_no_turn():
    table = opening(RUN, worth(3), max_turns=7)
    table.play_out()
    assert table.story[-2] == "round_end 0 3"


def test_a_draw_and_its_play_are_one_turn():
    table = opening("R1", "R2", pile="R3", max_turns=2)
    table.do("0 draw", "0 R3")
    assert table.asked == (1, "play")


def test_answering_a_penalty_is_no_turn_and_is_done_before_a_stall():
    table = opening("R+2 B+2", "G+2", stacking=True, max_turns=1)
    story = table.do("0 R+2", "1 G+2", "0 B+2")
    assert story[3:] == ["draw 1 6 penalty", "skip 1", "round_end 0 108 stalled", "game_end"]


def test_the_turn_after_a_won_challenge_counts():
    table = opening("W+4 R1", "G1", max_turns=1)
    assert table.do("0 W+4 G", "1 challenge")[-2:] == ["round_end 1 82 stalled", "game_end"]


def test_passing_with_nothing_to_draw_is_a_turn():
    assert stalls((1, 2)).story[2:-2] == ["pass 0", "pass 1", "pass 0", "pass 1", "pass 0"]


def test_the_lowest_hand_wins_a_stall_and_among_equals_the_first_after_the_dealer():
    table = stalls((9, 4, 4), (4, 9, 4), (4, 4, 9))
    results = [(event["winner"], event["points"]) for event in table.events(kind="round_end")]
    assert results == [(1, 13), (2, 13), (0, 13)]


def test_a_tied_stall_counts_upwards_whatever_the_direction():
    table = ScriptedGame(4, Stacked(deck(*map(worth, (9, 4, 4, 9)), top="RR", spare=0)), rounds=1, max_turns=3)
    assert table.last("round_end")["winner"] == 1


@pytest.mark.parametrize("options", [{"rounds": None}, {"rounds": 9}])
def test_the_third_stall_ends_the_game(options):
    table = stalls((1, 2), **options)
    assert table.over
    assert len(table.events(kind="round_end")) == 3


def test_the_stalls_that_end_a_game_need_not_be_in_a_row():
    stuck, won = deck(worth(1), worth(2), top="R9", spare=0), deck(worth(2), RUN, top="R9")
    table = ScriptedGame(2, Stacked(stuck, won, stuck, won, stuck, won), max_turns=7)
    table.play_out()
    assert [event["stalled"] for event in table.events(kind="round_end")] == [True, False, True, False, True]


@pytest.mark.parametrize(
    ("options", "score"),
    [({"target": 40}, 40), ({"target": 41}, 80), ({}, 520), ({"target": 1, "rounds": 3}, 120), ({"rounds": 14}, 560)],
)
def test_a_game_ends_at_the_target_or_after_its_rounds(options, score):
    table = ScriptedGame(2, Stacked(deck(RUN, worth(40), top="R9", pile="G0")), **options)
    table.play_out()
    assert table.last("game_end") == {"event": "game_end", "scores": [score, 0], "ranks": [1, 2]}


@pytest.mark.parametrize(
    ("rounds", "ranks"),
    [
        pytest.param([(0, 30, 30), (40, 0, 10)], [1, 2, 3], id="score before points conceded"),
        pytest.param([(0, 8, 5)], [1, 3, 2], id="fewer points conceded"),
        pytest.param([(0, 1, 9), (0, 1, 9), (15, 0, 5)], [2, 1, 3], id="points conceded before rounds won"),
        pytest.param([(20, 0), (20, 0), (0, 40)], [2, 1], id="more rounds won"),
        pytest.param([(3, 10), (10, 4)], [1, 1], id="the winner of a stall concedes nothing"),
        pytest.param([(5, 8, 0, 5)], [2, 4, 1, 2], id="a shared rank leaves a gap"),
    ],
)
def test_ranks(rounds, ranks):
    assert stalls(*rounds).last("game_end")["ranks"] == ranks
