import numpy as np
import pytest

from arena.rating import FIXED_POINT_TOLERANCE, fixed_point_error, rate, sparse
from arena.rating.fit import joint_precision
from arena.rating.sparse import Elimination, Inverse, Pairs, pair_keys
from benchmarks.ratings_sim import play_season


@pytest.mark.parametrize("compared", [0, 5, 40])
def test_the_inverse_is_that_of_the_dense_matrix(monkeypatch, compared):
    monkeypatch.setattr(sparse, "BLOCK", 7)
    rng = np.random.default_rng(compared)
    one = rng.integers(40, size=70)
    pairs = Pairs(40, [pair_keys(40, one, (one + rng.integers(1, 9, size=70)) % 40)])
    matrix = joint_precision(pairs, rng.random(len(pairs.keys)))
    dense = np.diag(matrix.by_bot)
    dense[pairs.first, pairs.second] = dense[pairs.second, pairs.first] = matrix.by_pair
    expected = np.linalg.inv(dense)

    inverse = Inverse(Elimination(pairs, compared), matrix)
    vector = rng.normal(size=40)
    assert inverse.times(vector) == pytest.approx(expected @ vector)
    assert inverse.entries().by_bot == pytest.approx(expected.diagonal())
    assert inverse.entries().by_pair == pytest.approx(expected[pairs.first, pairs.second])
    assert inverse.among_compared == pytest.approx(expected[:compared, :compared])


@pytest.mark.parametrize("seats", [2, 4])
def test_summing_out_retired_versions_changes_no_figure(monkeypatch, seats):
    results, _ = play_season(12, 150, np.random.default_rng(seats), matches=6, seats=seats)
    at_once = rate(results, compared=150)
    monkeypatch.setattr(sparse, "BLOCK", 8)
    in_blocks = rate(results, compared=12)
    assert in_blocks.mu == pytest.approx(at_once.mu, abs=1e-6)
    assert in_blocks.sigma == pytest.approx(at_once.sigma, abs=1e-6)
    assert in_blocks.gaps == pytest.approx(at_once.gaps[:12, :12], abs=1e-5)
    assert fixed_point_error(results, in_blocks) < FIXED_POINT_TOLERANCE


def test_no_dense_matrix_grows_with_the_length_of_a_season():
    results, _ = play_season(20, 3000, np.random.default_rng(0), matches=8)
    pairs = Pairs(3000, [pair_keys(3000, *results.seated.T)])
    assert max(len(step.linked) for step in Elimination(pairs, 20).steps) <= 60
