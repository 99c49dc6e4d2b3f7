import pytest

from arena.tournament.formats.swiss_points import Pairing, SwissRound, Tiebreak, match_points, tiebreaks

# The figures of Mario Held's exercises on FIDE's 2023 tie-break rules,
# https://tec.fide.com/wp-content/uploads/2024/04/C.07-2023-Tiebreak-exercises-V01-1.pdf
# A row is a player, from 1. An entry is opponent:points, with - for a game that was not played.
CROSSTABLE = [
    "9:1 13:0.5 2:0.5 15:1 4:0.5",
    "10:1 7:1 1:0.5 16:1 3:0.5",
    "11:0.5 6:1 8:1 4:0.5 2:0.5",
    "12:1 -:0.5 13:1 3:0.5 1:0.5",
    "13:0 15:0 11:1 7:0.5 10:1",
    "14:0 3:0 -:1 10:1 8:1",
    "15:1 2:0 16:0 5:0.5 11:0",
    "16:0.5 14:1 3:0 13:1 6:0",
    "1:0 10:0 -:0.5 -:0 -:1",
    "2:0 9:1 15:0 6:0 5:0",
    "3:0.5 16:0 5:0 -:1 7:1",
    "4:0 -:1 -:1 -:0 -:0",
    "5:1 1:0.5 4:0 8:0 14:0",
    "6:1 8:0 -:0 -:0 13:1",
    "7:0 5:1 10:1 1:0 16:0",
    "8:0.5 11:1 7:1 2:0 15:1",
]
POINTS = [3.5, 4, 3.5, 3.5, 2.5, 3, 1.5, 2.5, 1.5, 1, 2.5, 2, 1.5, 2, 2, 3.5]
BUCHHOLZ = [12.5, 13, 15.5, 15, 8.5, 12, 14.5, 13.5, 9, 13, 13.5, 11.5, 14, 11, 12, 12.5]
SONNEBORN_BERGER = [8, 9.5, 10.5, 9.75, 4.25, 6.5, 3.25, 5.25, 2.25, 1.5, 5.75, 4, 4.25, 4.5, 3.5, 7.25]


def test_tiebreaks_match_the_fide_exercise():
    players = [str(number) for number in range(1, 17)]
    history = []
    for column in zip(*map(str.split, CROSSTABLE), strict=True):
        entries = [(player, *entry.split(":")) for player, entry in zip(players, column, strict=True)]
        tables = tuple((player, other) for player, other, _ in entries if other != "-" and player < other)
        byes = tuple(player for player, other, _ in entries if other == "-")
        history.append(SwissRound(Pairing(tables, byes), {player: float(points) for player, _, points in entries}))
    found = {player: row[:3] for player, row in tiebreaks(players, history).items()}
    expected = dict(zip(players, zip(POINTS, BUCHHOLZ, SONNEBORN_BERGER, strict=True), strict=True))
    # Player 4 met player 12, who withdrew. FIDE has a rule for that, but no bot can withdraw.
    del found["4"], expected["4"]
    assert found == expected


@pytest.mark.parametrize(
    ("ranks", "points"),
    [
        ([140, 160], [1, 0]),
        ([150, 150], [0.5, 0.5]),
        ([9, 3, 6], [0, 1, 0.5]),
        ([4, 12, 12, 12], [1, 1 / 3, 1 / 3, 1 / 3]),
    ],
)
def test_match_points_are_the_share_of_opponents_beaten(ranks, points):
    table = tuple("abcd"[: len(ranks)])
    assert match_points(table, ranks) == dict(zip(table, points, strict=True))


def test_a_larger_table_counts_the_mean_of_the_opponents_and_a_bye_is_a_win():
    table = ("a", "b", "c")
    history = [SwissRound(Pairing((table,), ("d",)), match_points(table, [3, 6, 9]))]
    assert tiebreaks("abcd", history) == {
        "a": Tiebreak(1, 0.25, 0.25, 0),
        "b": Tiebreak(0.5, 0.5, 0, 0),
        "c": Tiebreak(0, 0.75, 0, 0),
        "d": Tiebreak(1, 1, 1, 1),
    }


def test_equal_totals_are_equal_in_whatever_order_they_were_won():
    pairing = Pairing((tuple("abcdef"),), ())
    rest = dict.fromkeys("cdef", 0.5)
    history = [SwissRound(pairing, {"a": a, "b": b} | rest) for a, b in [(0.1, 0.3), (0.2, 0.2), (0.3, 0.1)]]
    found = tiebreaks("abcdef", history)
    assert found["a"] == found["b"]


def test_a_match_still_being_played_counts_for_nothing():
    history = [SwissRound(Pairing((("a", "b"), ("c", "d")), ()), {"a": 1, "b": 0})]
    found = tiebreaks("abcd", history)
    assert found["b"] == Tiebreak(0, 1, 0, 0)
    assert found["c"] == Tiebreak(0, 0, 0, 0)
