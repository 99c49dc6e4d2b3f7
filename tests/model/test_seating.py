import operator
from collections import Counter

import pytest

from arena.model.match import seating

SEATS = range(2, 11)


def followers(order):
    return zip(order, order[1:] + order[:1], strict=True)


@pytest.mark.parametrize("seats", SEATS)
def test_the_rotations_of_a_deal_are_the_shifts_of_one_order(seats):
    for deal in range(25):
        first = seating(seats, deal, 0)
        assert sorted(first) == list(range(seats))
        assert [seating(seats, deal, turn) for turn in range(seats)] == [first[n:] + first[:n] for n in range(seats)]


@pytest.mark.parametrize("seats", SEATS)
def test_each_bot_follows_each_other_equally_often(seats):
    awkward = seats in (4, 6)
    follows = Counter({(a, b): 0 for a in range(seats) for b in range(seats) if a != b})
    for deals in range(1, 41):
        follows.update(followers(seating(seats, deals - 1, 0)))
        spread = max(follows.values()) - min(follows.values())
        if deals % ((seats - 1) * (1 + awkward)) == 0:
            assert spread == 0
        else:
            assert spread <= 1 + (awkward and deals % (2 * seats - 2) == seats - 1)


@pytest.mark.parametrize("seats", SEATS)
def test_one_rotation_takes_each_bot_to_every_seat(seats):
    places = Counter(place for deal in range(6 * seats * (seats - 1)) for place in enumerate(seating(seats, deal, 1)))
    assert len(places) == seats * seats
    assert max(places.values()) <= 1.5 * min(places.values())


@pytest.mark.parametrize("seats", SEATS)
def test_at_most_one_bot_keeps_its_seat_from_one_deal_to_the_next(seats):
    for deal in range(100):
        assert sum(map(operator.eq, seating(seats, deal, 0), seating(seats, deal + 1, 0))) <= 1


def test_two_bots_change_seats_with_each_deal():
    assert [seating(2, deal, 0) for deal in range(3)] == [(0, 1), (1, 0), (0, 1)]
