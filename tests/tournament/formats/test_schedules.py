from collections import Counter
from itertools import combinations
from math import comb

import pytest

from arena.tournament.formats.gauntlet import gauntlet
from arena.tournament.formats.round_robin import MOST_TABLES, is_full, round_robin
from tests.tournament.formats.swiss_play import field


def test_a_small_round_robin_plays_every_table():
    assert round_robin("cab", 2) == [("a", "b"), ("a", "c"), ("b", "c")]
    assert round_robin("dcab", 3) == [tuple("abc"), tuple("abd"), tuple("acd"), tuple("bcd")]
    assert round_robin("ab", 3) == []


def test_which_round_robins_are_full():
    assert is_full(1000, 2)
    assert is_full(10, 4)
    assert not is_full(11, 4)


@pytest.mark.parametrize("seats", range(2, 11))
def test_every_pair_meets_and_all_play_equally_often(seats):
    for size in [*range(seats, 32), 40, 101]:
        tables = round_robin(field(size), seats)
        assert tables == round_robin(reversed(field(size)), seats)
        assert len(set(tables)) == len(tables)
        assert all(list(table) == sorted(set(table)) and len(table) == seats for table in tables)
        assert (len(tables) == comb(size, seats)) == is_full(size, seats)
        assert len({two for table in tables for two in combinations(table, 2)}) == comb(size, 2)
        assert len(set(Counter(bot for table in tables for bot in table).values())) == 1
        assert len(tables) <= max(MOST_TABLES, 2.3 * comb(size, 2) / comb(seats, 2))


@pytest.mark.parametrize(("size", "seats"), [(11, 4), (14, 3), (20, 4), (40, 4), (13, 6), (14, 10), (30, 10)])
def test_a_partial_round_robin_spreads_the_meetings(size, seats):
    tables = round_robin(field(size), seats)
    meetings = Counter(two for table in tables for two in combinations(table, 2)).values()
    assert len(tables) > MOST_TABLES / 2
    assert max(meetings) - min(meetings) <= max(3, max(meetings) / 10)


def test_a_gauntlet_at_two_seats_plays_each_opponent():
    assert gauntlet("zy", "ba", 2) == [("y", "a"), ("y", "b"), ("z", "a"), ("z", "b")]


def test_too_few_opponents_take_turns_at_the_spare_seats():
    assert gauntlet("z", "a", 4) == [tuple("zaaa")]
    assert gauntlet("z", "ab", 4) == [tuple("zaab"), tuple("zabb")]
    assert gauntlet("z", "abc", 4) == [tuple("zabc")]


@pytest.mark.parametrize("seats", range(2, 11))
def test_every_candidate_meets_the_same_opponents_equally_often(seats):
    for size in range(1, 14):
        tables = gauntlet(["x", "y"], field(size), seats)
        opponents = [table[1:] for table in tables if table[0] == "x"]
        assert tables == [(candidate, *others) for candidate in "xy" for others in opponents]
        assert {len(set(others)) for others in opponents} == {min(size, seats - 1)}
        met = Counter(bot for others in opponents for bot in others)
        assert met == dict.fromkeys(field(size), len(opponents) * (seats - 1) / size)
