import itertools
import math
import random
from collections import Counter

import pytest

from arena.practice.compare import ROOM_FOR_LUCK
from arena.rating import SequentialTest


def run(observations, edge=0.05, bound=0.5):
    test = SequentialTest(edge, 0.05, bound)
    while test.verdict is None:
        test.add(next(observations))
    return test


def chances(up, down, edge, alpha):
    """The exact chance of each verdict, when a deal is won, lost or split with these chances."""
    verdicts, undecided = Counter(), {(0, 0, 0): 1.0}
    while undecided:
        following = Counter()
        for (won, lost, split), chance in undecided.items():
            following[won + 1, lost, split] += chance * up
            following[won, lost + 1, split] += chance * down
            following[won, lost, split + 1] += chance * (1 - up - down)
        undecided = {}
        for counts, chance in following.items():
            test = SequentialTest(edge, alpha, 0.5)
            test._seen.update(dict(zip((0.5, -0.5, 0.0), counts, strict=True)))
            if chance < 1e-7:
                verdicts["not followed"] += chance
            elif verdict := test._decide():
                verdicts[verdict] += chance
            else:
                undecided[counts] = chance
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


def test_the_wider_bound_of_adjusted_results_does_not_cost_what_they_gain():
    """The results are spread like those of greedy against counter, which it beats in 66% of games."""
    rng, bound = random.Random(0), 0.5 + ROOM_FOR_LUCK
    raw = iter(lambda: rng.choices([0.5, 0, -0.5], [0.4, 0.52, 0.08])[0], None)
    adjusted = iter(lambda: min(max(round(rng.gauss(0.16, 0.23), 1), -bound), bound), None)
    raw_deals = sum(run(raw, 0.03).deals for _ in range(200))
    assert sum(run(adjusted, 0.03, bound).deals for _ in range(200)) < raw_deals


def test_a_verdict_stands():
    test = run(itertools.repeat(0.5))
    for _ in range(100):
        test.add(-0.5)
    assert test.verdict == "stronger"


def test_before_any_deal_anything_is_possible():
    test = SequentialTest(0.02)
    assert (test.verdict, test.mean, test.interval) == (None, 0, (-1, 1))


@pytest.mark.parametrize(("edge", "alpha"), [(0, 0.05), (1, 0.05), (math.nan, 0.05), (0.1, 0), (0.1, 1)])
def test_impossible_settings_are_refused(edge, alpha):
    with pytest.raises(ValueError, match="must be between"):
        SequentialTest(edge, alpha)


@pytest.mark.parametrize("x", [0.6, -1, math.nan])
def test_an_observation_out_of_bounds_is_refused(x):
    with pytest.raises(ValueError, match="not between"):
        SequentialTest(0.02, bound=0.5).add(x)
