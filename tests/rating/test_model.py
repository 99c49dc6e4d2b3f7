import numpy as np
import pytest
import trueskill

from arena.rating.model import BETA, SIGMA, GameChains, draw_margin

TAU = SIGMA / 100
FRESH = (25, SIGMA)

# Figures from Jeff Moser's Skills, https://github.com/moserware/Skills (TrueSkillCalculatorTests.cs).
# They are for a draw probability of 0.1 and the default drift, which only widens the priors.
PUBLISHED = [
    ([FRESH] * 2, [1, 2], [(29.396, 7.171), (20.604, 7.171)]),
    ([FRESH] * 2, [1, 1], [(25, 6.458), (25, 6.458)]),
    ([FRESH] * 3, [1, 2, 3], [(31.675, 6.656), (25, 6.208), (18.325, 6.656)]),
    ([FRESH] * 4, [1, 2, 3, 4], [(33.207, 6.348), (27.401, 5.787), (22.599, 5.787), (16.793, 6.348)]),
    (
        [(10 + 5 * place, 8 - place) for place in range(8)],
        range(8),
        list(
            zip(
                [35.135, 32.585, 31.329, 30.984, 31.751, 34.051, 38.263, 44.118],
                [4.506, 4.037, 3.756, 3.453, 3.064, 2.541, 1.849, 0.983],
                strict=True,
            )
        ),
    ),
]


def refined(mean, variance, ranks, draw_probability):
    games = GameChains((np.diff(ranks) == 0)[:, None], draw_margin(draw_probability))
    for _ in range(20):
        precision = games.refine(mean[:, None], variance[:, None])
    return games, precision[:, 0]


def slopes(games, seats):
    """The information matrix, by differencing the gradients, which are linear."""
    at_zero = games.gradients(np.zeros((seats, 1)))
    return np.hstack([at_zero - games.gradients(unit[:, None]) for unit in np.eye(seats)])


def update(priors, ranks, draw_probability):
    """Each player's (mu, sigma) after one game."""
    mean, sigma = np.array(priors, float).T
    variance = sigma**2 + TAU**2
    games, precision = refined(mean, variance, ranks, draw_probability)
    step = np.linalg.solve(np.diag(1 / variance) + slopes(games, len(mean)), games.gradients(mean[:, None])[:, 0])
    return np.column_stack([mean + step, (1 / variance + precision) ** -0.5])


@pytest.mark.parametrize(("priors", "ranks", "expected"), PUBLISHED)
def test_published_values(priors, ranks, expected):
    assert update(priors, ranks, 0.1) == pytest.approx(np.array(expected), abs=1e-3)


@pytest.mark.parametrize("seats", range(2, 11))
@pytest.mark.parametrize("draw_probability", [0.001, 0.1, 0.5])
def test_one_game_equals_the_package_from_any_priors(seats, draw_probability):
    rng = np.random.default_rng(seats)
    package = trueskill.TrueSkill(draw_probability=draw_probability)
    for _ in range(3):
        priors = np.column_stack([rng.normal(25, 8, seats), rng.uniform(0.1, 8, seats)])
        ranks = np.sort(rng.integers(seats, size=seats))
        expected = package.rate([(trueskill.Rating(*prior),) for prior in priors], list(ranks), min_delta=1e-9)
        expected = np.array([(rating.mu, rating.sigma) for (rating,) in expected])
        assert update(priors, ranks, draw_probability) == pytest.approx(expected, abs=1e-4)


def test_the_information_is_the_slope_of_the_gradients():
    games, _ = refined(np.array([20.0, 30, 25, 27, 10]), np.full(5, 2.0), [1, 2, 2, 4, 5], 0.1)
    matrix = slopes(games, 5)
    for gap, amount in games.information():
        assert amount[:, 0] == pytest.approx(-matrix.diagonal(gap))


def test_an_upset_beyond_the_range_of_floats_closes_the_gap():
    after = update([(0, BETA), (1000, BETA)], [1, 2], 0)
    assert after[:, 0] == pytest.approx([250, 750], abs=0.2)
