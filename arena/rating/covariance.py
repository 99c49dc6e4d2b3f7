"""The covariance of the ratings' errors.

The model takes games to be independent, but those of one deal are not. So this is a sandwich estimate: it measures
how the gradients of the games' log-likelihoods vary from deal to deal. With too few deals to measure that, it uses
the model's own covariance.
"""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from arena.rating.fit import Fit, joint_precision
from arena.rating.model import BETA, Flags, Floats, Ints
from arena.rating.results import CHUNK
from arena.rating.sparse import Elimination, Inverse, Matrix, Pairs, distinct, pair_keys

_FEW_DEALS = 10  # Up to here only the model counts. Its share then falls with the square of the number of deals.
_NO_SPREAD = 1e-4  # as a share of what the model expects
_ONE_GAME = math.pi * BETA**2  # the variance of a difference, as measured by one game between equals
_TINY = 2.0**-60


class Errors(NamedTuple):
    """The parts of the covariance that a leaderboard needs."""

    variance: Floats  # of each bot's mu, relative to the mean of the rated bots
    differences: Floats  # [bot, bot]: the variance of each difference between the bots that are compared


class _Entries(NamedTuple):
    """Values to add up, each under the key of a pair of bots. A bot paired with itself is on the diagonal."""

    keys: Ints
    values: Floats


class _DealChunk(NamedTuple):
    """The games of some whole deals, sorted by deal. Both arrays go by game."""

    deals: Ints  # counted from 0 within the chunk
    outcomes: Ints


def errors_of(fit: Fit, rated: Flags, compared: int) -> Errors:
    """The errors in mu. The first `compared` bots are each compared with the others."""
    pairs, spread = _spread_of_gradients(fit)
    precision = joint_precision(pairs, pairs.sums(fit.pairs.keys, fit.information))
    # The sandwich is inverse(precision) @ spread @ inverse(precision). That is how fast the inverse changes as the
    # spread is taken off the precision, and a tiny imaginary step measures such a slope with no loss of digits.
    stepped = Matrix(precision.by_bot - _TINY * 1j * spread.by_bot, precision.by_pair - _TINY * 1j * spread.by_pair)
    inverse = Inverse(Elimination(pairs, compared), stepped)
    variance = inverse.entries().by_bot.imag / _TINY
    weight_in_mean = rated / max(1, rated.sum())
    covariance_with_mean = inverse.times(weight_in_mean).imag / _TINY
    variance_from_mean = variance - 2 * covariance_with_mean + covariance_with_mean @ weight_in_mean
    covariance = inverse.among_compared.imag / _TINY
    differences = np.add.outer(covariance.diagonal(), covariance.diagonal()) - covariance - covariance.T
    return Errors(variance_from_mean, np.maximum(differences, 0))


def _spread_of_gradients(fit: Fit) -> tuple[Pairs, Matrix]:
    """The middle of the sandwich: partly as it is measured, and partly as the model expects it."""
    bots = fit.outcomes.bots
    chunks = _chunks_of_deals(fit)
    model_weight = _model_weights(fit, chunks)
    entries = _measured_spread(fit, chunks, np.sqrt(_measured_weights(fit, model_weight)))
    pairs = Pairs(bots, [fit.pairs.keys, entries.keys])
    measured = pairs.sums(*entries)
    is_diagonal = pairs.first == pairs.second
    measured_by_bot = pairs.sums_by_bot(measured * is_diagonal) / 2  # a bot is both ends of its diagonal pair
    measured_by_pair = measured * ~is_diagonal

    # Copies of one bot split every deal. That shows that the luck cancelled, not that they were measured exactly.
    has_no_spread = measured_by_bot < _NO_SPREAD * fit.pairs.sums_by_bot(fit.information)
    model_weight[has_no_spread[fit.pairs.first] | has_no_spread[fit.pairs.second]] = 1
    expected = joint_precision(pairs, pairs.sums(fit.pairs.keys, model_weight * fit.information))
    return pairs, Matrix(expected.by_bot + measured_by_bot, expected.by_pair + measured_by_pair)


def _model_weights(fit: Fit, chunks: list[_DealChunk]) -> Floats:
    """For each pair that has met, the weight from 0 to 1 that the model gets. What is measured gets the rest."""
    first = fit.pairs.first
    second = fit.pairs.second
    model = fit.model_covariance().entries()
    variance_of_difference = np.where(
        first == second, 0, model.by_bot[first] + model.by_bot[second] - 2 * model.by_pair
    )
    seats = len(fit.outcomes.placed)
    # A lopsided pair gives less information than its number of deals suggests, and a perfect record almost none.
    effective_deals = _ONE_GAME / seats / np.maximum(variance_of_difference, 1e-300)
    deals = _deals_played(fit, chunks)
    effective_deals = np.minimum(effective_deals, np.minimum(deals[first], deals[second]))
    weights: Floats = (_FEW_DEALS / np.maximum(effective_deals, _FEW_DEALS)) ** 2
    return weights


def _measured_weights(fit: Fit, model_weight: Floats) -> Floats:
    """For each outcome, the weight of its measured gradient: the least that any two neighbours in it leave over."""
    weights = np.ones(len(fit.outcomes.counts))
    for upper, lower in pairwise(fit.outcomes.placed):
        neighbours = fit.pairs.places(pair_keys(fit.outcomes.bots, upper, lower))
        weights = np.minimum(weights, 1 - model_weight[neighbours])
    return weights


def _chunks_of_deals(fit: Fit) -> list[_DealChunk]:
    """Split the games into chunks of about CHUNK games, without splitting any deal."""
    outcome_count = len(fit.outcomes.counts)
    if not outcome_count:
        return []
    deal_numbers = np.unique(fit.outcomes.deals, return_inverse=True)[1]
    # Sorting within each deal too makes the sums, to the last bit, independent of the order of the games.
    sorted_games = np.sort(deal_numbers * outcome_count + fit.outcomes.of_game)
    deals, outcomes = np.divmod(sorted_games, outcome_count)
    starts = np.unique(np.searchsorted(deals, deals[::CHUNK]))  # each is moved back to the first game of its deal
    return [
        _DealChunk(deals[start:end] - deals[start], outcomes[start:end])
        for start, end in pairwise([*starts, len(deals)])
    ]


def _cells(fit: Fit, chunk: _DealChunk) -> Ints:
    """For each place of each game, its cell in a flattened table with a row for each deal and a column for each bot."""
    placed = fit.outcomes.placed.take(chunk.outcomes, axis=1)
    cells: Ints = chunk.deals * fit.outcomes.bots + placed
    return cells.ravel()


def _deals_played(fit: Fit, chunks: list[_DealChunk]) -> Ints:
    """For each bot, how many different deals it has played."""
    bots = fit.outcomes.bots
    played = np.zeros(bots, np.intp)
    for chunk in chunks:
        cells = distinct(_cells(fit, chunk))
        played += np.bincount(cells % bots, minlength=bots)
    return played


def _measured_spread(fit: Fit, chunks: list[_DealChunk], scale: Floats) -> _Entries:
    """The sum over deals of the outer product of each deal's gradient, with each outcome weighted by `scale`."""
    bots = fit.outcomes.bots
    parts = [_Entries(np.empty(0, np.int64), np.empty(0))]
    dense = None
    for chunk in chunks:
        cells = _cells(fit, chunk)
        gradients = (fit.gradients.take(chunk.outcomes, axis=1) * scale[chunk.outcomes]).ravel()
        table_size = (int(chunk.deals[-1]) + 1) * bots
        # A dense table is quicker if a deal has a good part of the field, as in a small field or a gauntlet.
        if table_size <= 16 * len(cells):
            by_deal = np.bincount(cells, gradients, table_size).reshape(-1, bots)
            dense = by_deal.T @ by_deal + (0 if dense is None else dense)
        else:
            parts += _products_within_deals(bots, cells, gradients)
    if dense is not None:
        one, other = np.triu_indices(bots)
        parts.append(_Entries(pair_keys(bots, one, other), dense[one, other]))
    return _Entries(np.concatenate([part.keys for part in parts]), np.concatenate([part.values for part in parts]))


def _products_within_deals(bots: int, cells: Ints, gradients: Floats) -> list[_Entries]:
    """Add up each bot's gradients in each deal. Return the squares of the totals, and their products within a deal."""
    cells, cell_of = np.unique(cells, return_inverse=True)
    totals = np.bincount(cell_of, gradients).astype(np.float64)
    deal, bot = np.divmod(cells, bots)
    products = [_Entries(pair_keys(bots, bot, bot), totals**2)]
    # A deal's cells are side by side. So pair each with the next, then with the next but one, and so on.
    gap = 1
    while True:
        first = np.flatnonzero(deal[:-gap] == deal[gap:])
        if not first.size:
            return products
        second = first + gap
        products.append(_Entries(pair_keys(bots, bot[first], bot[second]), totals[first] * totals[second]))
        gap += 1
