import dataclasses
import math

import numpy as np
import pytest
import trueskill

from arena.rating import FIXED_POINT_TOLERANCE, Results, fixed_point_error, rate
from arena.rating.model import BETA, MU, SIGMA, Z95
from arena.rating.results import CHUNK, Outcomes
from tests.rating.made_up import duel, joined, random_tables, results

pytestmark = pytest.mark.filterwarnings("error")


def compared(games):
    return rate(games, compared=games.bots)


def rank_ranges(ratings):
    return [list(each) for each in ratings.rank_ranges(range(len(ratings.mu)))]


def checked(games):
    ratings = compared(games)
    assert fixed_point_error(games, ratings) < FIXED_POINT_TOLERANCE
    assert np.isfinite(ratings.mu).all()
    assert ((ratings.sigma > 0) & (ratings.sigma <= SIGMA)).all()
    return ratings


@pytest.mark.parametrize("ranks", [*(list(range(seats, 0, -1)) for seats in range(2, 11)), [2, 1, 2], [3, 1, 3, 1, 3]])
def test_a_single_game_equals_the_package(ranks):
    games = results(len(ranks), (range(len(ranks)), ranks, 1))
    package = trueskill.TrueSkill(tau=0, draw_probability=Outcomes(games).draw_probability)
    expected = [rating for (rating,) in package.rate([(trueskill.Rating(),)] * len(ranks), ranks, min_delta=1e-9)]
    ratings = checked(games)
    assert ratings.mu == pytest.approx([rating.mu for rating in expected], abs=1e-5)
    assert ratings.fit.precision**-0.5 == pytest.approx([rating.sigma for rating in expected], abs=1e-5)


@pytest.mark.parametrize(("seats", "grain"), [(2, 1e-9), (3, 5), (4, 0.01), (10, 1)])
def test_shuffled_results_give_identical_ratings(seats, grain):
    rng = np.random.default_rng(seats)
    games = random_tables(rng.normal(MU, 3, 12), seats, 600, rng, grain)
    order = rng.permutation(600)
    first = checked(dataclasses.replace(games, deals=games.deals // 3))
    second = compared(Results(12, games.seated[order], games.ranks[order], games.deals[order] // 3))
    for name in "mu", "sigma", "gaps":
        assert np.array_equal(getattr(first, name), getattr(second, name))


def test_a_duel_gives_the_textbook_gap_and_error():
    ratings = checked(duel(7600, 2400))
    normal = trueskill.global_env()
    z, scale = normal.ppf(0.76), math.sqrt(2) * BETA / 2
    assert ratings.mu == pytest.approx([MU + z * scale, MU - z * scale], abs=1e-3)
    assert ratings.sigma == pytest.approx([scale * math.sqrt(0.76 * 0.24 / 10_000) / normal.pdf(z)] * 2, rel=1e-2)
    assert rank_ranges(ratings) == [[1, 1], [2, 2]]


@pytest.mark.parametrize(("bots", "seats", "games"), [(12, 4, 3000), (20, 7, CHUNK + 500), (150, 3, CHUNK + 500)])
def test_known_strengths_are_found_within_their_errors(bots, seats, games):
    rng, misses = np.random.default_rng(bots), []
    for fit in checked, *[rate] * 4:  # over five fields, the tolerance is five standard errors
        skills = rng.normal(0, 2, bots)
        ratings = fit(random_tables(skills, seats, games, rng))
        misses += [(ratings.mu - MU - skills + skills.mean()) / ratings.sigma]
    assert np.std(misses) == pytest.approx(1, abs=2.5 / math.sqrt(2 * bots))


@pytest.mark.parametrize("bots", [4, 70])
def test_playing_each_deal_over_again_with_the_same_result_teaches_nothing(bots):
    rng = np.random.default_rng(0)
    once = random_tables(rng.normal(MU, 1, bots), 2, 200 * bots, rng)
    assert rate(joined(once, once, once, once)).sigma == pytest.approx(rate(once).sigma, rel=0.02)


def test_deals_that_split_narrow_the_error():
    games = results(2, ([0, 1], [1, 2], 1000), ([0, 1], [2, 1], 1000))
    # Three deals in four hold a win and a loss. The rest hold two of a kind.
    deals = np.concatenate([np.arange(750), 750 + np.arange(250) // 2, np.arange(750), 875 + np.arange(250) // 2])
    mirrored = rate(dataclasses.replace(games, deals=deals))
    assert mirrored.sigma**2 == pytest.approx(rate(games).sigma ** 2 / 2, rel=0.01)


@pytest.mark.parametrize("seats", [2, 4])
def test_copies_that_split_every_deal_are_tied_with_the_error_of_the_model(seats):
    games = results(seats, *((np.roll(range(seats), turn), range(seats), 200) for turn in range(seats)))
    ratings = checked(dataclasses.replace(games, deals=games.deals % 200))
    assert ratings.mu.tolist() == [MU] * seats
    assert ratings.sigma == pytest.approx(rate(games).sigma, rel=0.05)
    assert rank_ranges(ratings) == [[1, seats]] * seats
    assert ratings.more_games(0, 1) is None


def test_a_few_deals_get_the_error_of_the_model():
    games = duel(6, 4)
    assert rate(dataclasses.replace(games, deals=games.deals % 3)).sigma == pytest.approx(rate(games).sigma)


@pytest.mark.parametrize("seats", [2, 3, 10])
@pytest.mark.parametrize("games", [100, 100_000])
def test_perfect_records(seats, games):
    ratings = checked(results(seats, (range(seats), range(seats), games)))
    assert rank_ranges(ratings) == [[rank, rank] for rank in range(1, seats + 1)]
    assert ratings.sigma[0] > 1  # How far ahead it is, nobody can tell.


def test_two_pairs_with_a_perfect_record_between_them():
    within = [([a, b], [1, 2], 500) for a, b in [(0, 1), (1, 0), (2, 3), (3, 2)]]
    ratings = checked(results(4, *within, *(([a, b], [1, 2], 1000) for a in (0, 1) for b in (2, 3))))
    assert rank_ranges(ratings) == [[1, 2], [1, 2], [3, 4], [3, 4]]
    assert ratings.sigma.min() > 1


def test_lopsided_records_of_any_shape_converge():
    rng = np.random.default_rng(0)
    for seats in [2, 2, 3, 5] * 6:
        few = random_tables(rng.normal(MU, 30, seats + 3), seats, 6, rng, rng.choice([1e-9, 10]))
        checked(results(few.bots, *zip(few.seated, few.ranks, 10 ** rng.integers(5, size=6), strict=True)))


@pytest.mark.parametrize(
    "games", [Results(3, np.array([]), np.array([]), np.array([])), results(3, ([0, 1, 2], [1, 1, 1], 30))]
)
def test_no_games_or_only_forfeits_by_all_leave_the_prior(games):
    ratings = checked(games)
    assert (ratings.mu.tolist(), ratings.sigma.tolist()) == ([MU] * 3, [SIGMA] * 3)
    assert rank_ranges(ratings) == [[1, 3]] * 3
    assert ratings.groups == ((0,), (1,), (2,))


def test_no_bots():
    assert checked(Results(0, np.empty((0, 2), int), np.empty((0, 2), int), np.empty(0, int))).groups == ()


def test_forfeits_by_all_and_bots_with_no_games_change_nothing():
    plain = rate(duel(60, 40))
    ratings = checked(joined(dataclasses.replace(duel(60, 40), bots=3), results(3, ([0, 1], [1, 1], 500))))
    assert ratings.mu == pytest.approx([*plain.mu, MU])
    assert ratings.sigma == pytest.approx([*plain.sigma, SIGMA])
    assert rank_ranges(ratings)[2] == [1, 3]


def test_the_draw_probability_is_how_often_two_seats_tied():
    games = results(4, (range(4), [1, 2, 2, 2], 1), (range(4), [1, 2, 3, 4], 4), (range(4), [1, 1, 1, 1], 9))
    assert Outcomes(games).draw_probability == 3 / 30


def test_groups_that_never_met_are_never_told_apart():
    ratings = checked(results(4, ([0, 2], [1, 2], 900), ([1, 3], [1, 2], 900)))
    assert ratings.groups == ((0, 2), (1, 3))
    assert ratings.separated(0, 2)
    assert not ratings.separated(0, 3)
    assert ratings.more_games(0, 3) is None


def test_a_bot_in_several_seats_is_rated_as_one():
    rng = np.random.default_rng(0)
    games = random_tables([27, 25, 25, 25], 4, 12_000, rng)
    ratings = checked(dataclasses.replace(games, bots=2, seated=games.seated.clip(max=1)))
    assert abs(ratings.mu[0] - 26) < 5 * ratings.sigma[0] < 0.15


def test_the_forecast_of_more_games_is_what_it_takes():
    close = compared(duel(520, 480))
    assert not close.separated(0, 1)
    assert rank_ranges(close) == [[1, 2], [1, 2]]
    assert 1000 + close.more_games(1, 0) == pytest.approx((Z95 * 0.5 / 0.02) ** 2, rel=0.01)
    assert compared(duel(1300, 1200)).more_games(0, 1) == 0
