import numpy as np
import pytest

from arena.rating import share_interval


def test_independent_games_get_wilsons_interval():
    assert share_interval(np.arange(1000) < 300, np.arange(1000)) == pytest.approx((0.2724, 0.3291), abs=1e-4)


def test_no_wins_and_all_wins_count_each_deal_once():
    assert share_interval(np.zeros(100), np.arange(100) // 2) == (0, pytest.approx(0.0713, abs=1e-4))
    assert share_interval(np.ones(100), np.arange(100) // 2) == (pytest.approx(0.9287, abs=1e-4), 1)


def test_no_games_or_one_deal_say_next_to_nothing():
    assert share_interval([], []) == (0, 1)
    assert share_interval([1, 0] * 50, [7] * 100) == pytest.approx((0.055, 0.945), abs=1e-3)


def test_deals_that_all_split_give_a_narrow_interval_but_not_a_point():
    low, high = share_interval([1, 0] * 50, np.arange(100) // 2)
    assert 0.45 < low < 0.49
    assert high == pytest.approx(1 - low)


@pytest.mark.parametrize(("share", "per_deal", "mirrored"), [(0.5, 2, True), (0.3, 2, True), (0.1, 10, False)])
def test_the_interval_holds_the_truth_about_95_times_in_100(share, per_deal, mirrored):
    rng = np.random.default_rng(0)
    luck = np.repeat(rng.random((6000, 100, 1)), per_deal, axis=2)
    if mirrored:
        luck[..., 1] = 1 - luck[..., 1]
    won = np.where(rng.random(luck.shape) < 0.7, luck, rng.random(luck.shape)) < share
    intervals = [share_interval(row.ravel(), np.arange(row.size) // per_deal) for row in won]
    assert 0.93 < np.mean([low <= share <= high for low, high in intervals]) < 0.975
