import copy
import itertools
import math
import random
from collections import Counter

import pytest

from arena.rating import FixedTest, SequentialTest


def run(observations, edge=0.05, bound=0.5):
    test = SequentialTest(edge, 0.05, bound)
    while test.verdict is None:
        test.add(next(observations))
    return test


def chances(up, down, edge, alpha):
    """The exact chance of each verdict, when a deal is won, lost or split with these chances."""
    verdicts = Counter()
    undecided = {(0, 0): (SequentialTest(edge, alpha, 0.5), 1.0)}  # by the deals won and lost, whose order is no matter
    while undecided:
        following = {}
        for (won, lost), (test, chance) in undecided.items():
            for lead, its_chance in {0.5: up, -0.5: down, 0: 1 - up - down}.items():
                counts = won + (lead > 0), lost + (lead < 0)
                if counts not in following:
                    following[counts] = [copy.deepcopy(test), 0]
                    following[counts][0].add(lead)
                following[counts][1] += chance * its_chance
        undecided = {}
        for counts, (test, chance) in following.items():
            if chance < 1e-5 or test.verdict:
                verdicts[test.verdict or "not followed"] += chance
            else:
                undecided[counts] = test, chance
    return verdicts


@pytest.mark.parametrize("decisive", [0.05, 0.5, 1])
@pytest.mark.slow
def test_equal_bots_are_called_different_no_more_often_than_stated(decisive):
    assert chances(decisive / 2, decisive / 2, 0.2, 0.1)["no-difference"] >= 0.9


@pytest.mark.parametrize(("up", "down"), [(0.4, 0), (0.5, 0.1), (0.7, 0.3)])
def test_the_edge_is_missed_no_more_often_than_stated(up, down):
    assert chances(up, down, 0.2, 0.1)["stronger"] >= 0.95


@pytest.mark.parametrize("bound", [0.5, 1])
def test_a_bot_against_itself_shows_no_difference(bound):
    test = run(itertools.repeat(0), bound=bound)
    assert (test.verdict, test.mean) == ("no-difference", 0)
    assert test.deals < 130 * bound
    assert -0.05 < test.interval[0] < 0 < test.interval[1] < 0.05


@pytest.mark.parametrize(("x", "verdict"), [(0.5, "stronger"), (-0.5, "weaker")])
def test_a_lopsided_pair_is_decided_within_ten_deals(x, verdict):
    test = run(itertools.repeat(x), edge=0.01)
    assert (test.verdict, test.mean) == (verdict, x)
    assert test.deals <= 10
    assert x in test.interval


def test_the_interval_agrees_with_the_verdict_and_holds_the_truth():
    rng = random.Random(0)
    tests = [run(iter(lambda: rng.choice([0.5, 0.5, 0, 0, 0, -0.5]), None)) for _ in range(60)]
    assert all((test.verdict == "stronger") == (test.interval[0] > 0) for test in tests)
    assert sum(test.interval[0] < 1 / 12 < test.interval[1] for test in tests) >= 57


def with_margins(rng, lead, margin, edge=0.03):
    """A test of deals that are spread like real ones with their luck taken out. A lead of 0.08 goes with 47 points."""
    test = SequentialTest(edge, 0.05, 0.5, margin_bound=200)
    while not test.verdict:
        shared = rng.gauss()
        test.add(lead + 0.16 * shared + 0.12 * rng.gauss(), margin + 89 * shared)
    return test


@pytest.mark.slow
def test_margins_bring_the_verdict_sooner():
    rng = random.Random(0)
    tests = [with_margins(rng, 0.08, 47) for _ in range(100)]
    alone = [run(iter(lambda: rng.gauss(0.08, 0.2), None), 0.03) for _ in range(100)]
    assert {test.verdict for test in tests} == {"stronger"}
    assert sum(test.deals for test in tests) < 0.9 * sum(test.deals for test in alone)


@pytest.mark.slow
def test_margins_neither_part_equal_bots_nor_overrule_a_lead_in_wins():
    rng = random.Random(0)
    assert sum(with_margins(rng, 0, 0, edge=0.08).verdict != "no-difference" for _ in range(200)) <= 10
    assert sum(with_margins(rng, 0.08, -200, edge=0.08).verdict != "stronger" for _ in range(200)) <= 5


def test_the_interval_of_a_lopsided_pair_is_not_pulled_towards_even():
    rng = random.Random(0)
    test = SequentialTest(0.03, bound=0.5)
    for _ in range(1000):
        test.add(rng.gauss(0.43, 0.25))
    assert 0.39 < test.interval[0] < 0.43 < test.interval[1] < 0.47


@pytest.mark.parametrize("decisive", [0.02, 0.1, 1])
def test_a_fixed_number_of_deals_keeps_its_error_rate_when_nearly_all_split(decisive):
    rng = random.Random(0)
    verdicts = Counter()
    for _ in range(1000):
        test = FixedTest(0.03, 0.5, deals=50)
        for lead in rng.choices([0.5, -0.5, 0], [decisive / 2, decisive / 2, 1 - decisive], k=50):
            assert test.verdict is None
            test.add(lead)
        verdicts[test.verdict] += 1
    assert verdicts["stronger"] + verdicts["weaker"] < 75


def test_a_verdict_stands():
    test = run(itertools.repeat(0.5))
    for _ in range(100):
        test.add(-0.5)
    assert test.verdict == "stronger"


def test_before_any_deal_anything_is_possible():
    test = SequentialTest(0.02)
    assert (test.verdict, test.mean, test.interval) == (None, 0, (-1, 1))


@pytest.mark.parametrize(("edge", "alpha"), [(0, 0.05), (math.nan, 0.05), (0.1, 0), (0.1, 1)])
def test_impossible_settings_are_refused(edge, alpha):
    with pytest.raises(ValueError, match="must be above 0"):
        SequentialTest(edge, alpha)


@pytest.mark.parametrize("x", [math.inf, math.nan])
def test_an_observation_that_is_no_number_is_refused(x):
    with pytest.raises(ValueError, match="not a number"):
        SequentialTest(0.02, bound=0.5).add(x)
