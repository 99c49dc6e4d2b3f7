from collections import Counter
from itertools import combinations, pairwise

import pytest

from arena.tournament.formats.swiss import default_swiss_rounds
from arena.tournament.formats.swiss_pairing import pair
from arena.tournament.formats.swiss_points import Pairing, tiebreaks
from tests.tournament.formats.swiss_play import field, play


def meetings(tables):
    return [two for table in tables for two in combinations(table, 2)]


def tables_of(history):
    return [table for swiss_round in history for table in swiss_round.pairing.tables]


def partitions(bots, seats):
    if not bots:
        yield ()
        return
    for others in combinations(bots[1:], seats - 1):
        for rest in partitions([bot for bot in bots[1:] if bot not in others], seats):
            yield ((bots[0], *others), *rest)


def every_pairing(bots, seats):
    for byes in combinations(bots, len(bots) % seats):
        for tables in partitions([bot for bot in bots if bot not in byes], seats):
            yield Pairing(tables, byes)


def blemishes_after(history):
    """A pairing's repeated byes, rematches and second meetings."""
    byes = Counter(bot for swiss_round in history for bot in swiss_round.pairing.byes)
    played, met = Counter(tables_of(history)), Counter(meetings(tables_of(history)))
    return lambda pairing: (
        sum(byes[bot] for bot in pairing.byes),
        sum(played[table] for table in pairing.tables),
        sum(met[two] ** 2 for two in meetings(pairing.tables)),
    )


@pytest.mark.parametrize(
    ("size", "seats"),
    [(2, 2), (3, 2), (5, 2), (6, 2), (7, 2), (8, 2), (4, 3), (7, 3), (9, 3), (5, 4), (7, 4), (9, 4), (10, 5), (12, 10)],
)
def test_no_other_pairing_has_fewer_second_byes_and_rematches(size, seats):
    history = play(size, seats, size + 3)
    choices = list(every_pairing(sorted(field(size)), seats))
    for number, (pairing, _) in enumerate(history):
        assert Pairing(tuple(sorted(pairing.tables)), pairing.byes) in choices
        blemishes = blemishes_after(history[:number])
        assert blemishes(pairing) == min(map(blemishes, choices))


@pytest.mark.parametrize("size", [*range(2, 20), 101])
def test_the_default_length_brings_no_rematch_or_second_bye_at_two_seats(size):
    history = play(size, 2, default_swiss_rounds(size, 2))
    assert len(set(tables_of(history))) == len(history) * (size // 2)
    assert max(row.byes for row in tiebreaks(field(size), history).values()) == size % 2


@pytest.mark.parametrize(("size", "seats", "swiss_rounds"), [(16, 4, 3), (30, 3, 7), (50, 4, 8), (125, 10, 4)])
def test_nobody_meets_twice_in_a_roomy_field(size, seats, swiss_rounds):
    met = meetings(tables_of(play(size, seats, swiss_rounds)))
    assert len(set(met)) == len(met)


def test_thousands_of_swiss_rounds_do_not_overflow_the_matching():
    assert pair(field(3), 2, play(3, 2, 3) * 1000 + play(3, 2, 2), "salt").byes == play(3, 2, 3)[2].pairing.byes


def test_seven_bots_at_tables_of_four_share_the_byes():
    assert {row.byes for row in tiebreaks(field(7), play(7, 4, 7)).values()} == {3}


@pytest.mark.parametrize(("size", "seats"), [(41, 2), (61, 3), (82, 4)])
def test_like_points_meet_and_the_lowest_get_the_byes(size, seats):
    history = play(size, seats, 2)
    points = {bot: row.points for bot, row in tiebreaks(field(size), history[:1]).items()}
    tables, byes = history[1].pairing
    gaps = [abs(points[a] - points[b]) for a, b in meetings(tables)]
    assert max(gaps) <= max(higher - lower for lower, higher in pairwise(sorted(set(points.values()))))
    assert sum(gaps) / len(gaps) < 0.1
    assert max(points[bot] for bot in tables[0]) == 1
    assert {points[bot] for bot in byes} == {0}


@pytest.mark.parametrize("seats", [2, 4])
def test_the_salt_decides_the_draw_and_the_order_of_the_field_does_not(seats):
    history = play(13, seats, 3)
    assert pair(reversed(field(13)), seats, history[:2], "salt") == history[2].pairing
    assert pair(field(13), seats, [], "pepper") != history[0].pairing


@pytest.mark.parametrize("seats", [2, 4])
def test_a_field_too_small_for_a_table_all_gets_byes(seats):
    assert pair(["a"], seats, [], "") == Pairing((), ("a",))
    assert pair([], seats, [], "") == Pairing((), ())


@pytest.mark.parametrize(
    ("size", "seats", "expected"),
    [(2, 2, 1), (3, 2, 3), (4, 2, 3), (6, 2, 3), (12, 2, 6), (1000, 2, 12), (4, 4, 1), (7, 4, 5)],
)
def test_default_swiss_rounds(size, seats, expected):
    assert default_swiss_rounds(size, seats) == expected
