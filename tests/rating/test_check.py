import dataclasses

import numpy as np
import pytest

from arena.rating import FIXED_POINT_TOLERANCE, fit, fixed_point_error, model, rate
from tests.rating.made_up import duel, results


@pytest.mark.parametrize("scale", [1, 10_000])
def test_a_changed_rating_fails_however_many_games_there_are(scale):
    games = duel(6 * scale, 4 * scale)
    ratings = rate(games)
    assert fixed_point_error(games, ratings) < FIXED_POINT_TOLERANCE / 100
    changed = dataclasses.replace(ratings, mu=ratings.mu + np.array([0.02, -0.02]))
    assert fixed_point_error(games, changed) > FIXED_POINT_TOLERANCE


@pytest.mark.parametrize("other", [duel(601, 400), duel(600, 0)])
def test_the_ratings_of_other_results_fail(other):
    assert fixed_point_error(other, rate(duel(600, 400))) > FIXED_POINT_TOLERANCE


@pytest.mark.parametrize(("module", "name", "value"), [(model, "BETA", 4.0), (fit, "_MOST_PASSES", 2)])
def test_another_model_or_an_unfinished_fit_fails(monkeypatch, module, name, value):
    monkeypatch.setattr(module, name, value)
    assert fixed_point_error(duel(90, 10), rate(duel(90, 10))) > FIXED_POINT_TOLERANCE


def test_bots_too_far_apart_for_the_package_do_not_stop_the_check():
    games = results(30, *(([bot, bot + 1], [1, 2], 3000) for bot in range(29)), ([0, 29], [1, 2], 1))
    ratings = rate(games)
    assert ratings.mu[0] - ratings.mu[29] > 250
    assert fixed_point_error(games, ratings) < FIXED_POINT_TOLERANCE
