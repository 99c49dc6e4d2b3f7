"""What is counted for each seat."""

from tests.uno.table import ending, opening


def test_a_bluff_that_is_caught_uncalled_and_then_challenged():
    table = ending("W+4 R1", "G1 G2", "G3 G4")
    table.do("0 W+4 G", "1 pass", "2 catch", "1 challenge")
    assert [table.tally(seat) for seat in range(3)] == [
        {"bluffs": 1, "missed_calls": 1},
        {"challenges": 1, "challenges_won": 1},
        {"catches": 1},
    ]


def test_an_honest_card_that_is_challenged():
    table = opening("W+4 G1", "")
    table.do("0 W+4 G", "1 challenge")
    assert [table.tally(0), table.tally(1)] == [{}, {"challenges": 1}]


def test_only_a_draw_with_a_card_to_play_is_by_choice():
    table = opening("R1", "")
    assert table.do("0 draw") == ["draw 0 1 turn", "pass 0", "draw 1 1 turn", "pass 1"]
    assert [table.tally(0), table.tally(1)] == [{"draws_by_choice": 1}, {}]


def test_rounds_won_and_points_conceded():
    table = ending("R1", "BS")
    table.do("0 R1")
    assert [table.tally(0), table.tally(1)] == [{"rounds_won": 1}, {"conceded": 20}]
