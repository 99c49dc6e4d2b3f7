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


def errors_of(fit: Fit, rated: Flags, compared: int) -> Errors:
    """The errors in mu. The first `compared` bots are each compared with the others."""
    pairs, spread = _spread_of_gradients(fit)
    precision = joint_precision(pairs, pairs.sums(fit.pairs.keys, fit.information))
    # The sandwich is inverse(precision) @ spread @ inverse(precision). That is how fast the inverse changes as the
    # spread is taken off the precision, and a tiny imaginary step measures such a slope with no loss of digits.
    stepped = Matrix(precision.by_bot - _TINY * 1j * spread.by_bot, precision.by_pair - _TINY * 1j * spread.by_pair)
    inverse = Inverse(Elimination(pairs, compared), stepped)
    own = inverse.entries().by_bot.imag / _TINY
    share = rated / max(1, rated.sum())
    with_mean = inverse.times(share).imag / _TINY
    joint = inverse.among_compared.imag / _TINY
    differences = np.add.outer(joint.diagonal(), joint.diagonal()) - joint - joint.T
    return Errors(own - 2 * with_mean + with_mean @ share, np.maximum(differences, 0))


def _spread_of_gradients(fit: Fit) -> tuple[Pairs, Matrix]:
    """The middle of the sandwich: partly as it is measured, and partly as the model expects it."""
    bots = fit.outcomes.bots
    chunks = _chunks_of_deals(fit)
    model_weight = _model_weights(fit, chunks)
    measured_weight = np.ones(len(fit.outcomes.counts))
    for upper, lower in pairwise(fit.outcomes.placed):
        between = model_weight[fit.pairs.places(pair_keys(bots, upper, lower))]
        measured_weight = np.minimum(measured_weight, 1 - between)
    entries = _measured_spread(fit, chunks, np.sqrt(measured_weight))
    pairs = Pairs(bots, [fit.pairs.keys, entries.keys])
    measured = pairs.sums(*entries)
    is_diagonal = pairs.first == pairs.second
    measured_by_bot = pairs.sums_by_bot(measured * is_diagonal) / 2

    # Copies of one bot split every deal. That shows that the luck cancelled, not that they were measured exactly.
    flat = measured_by_bot < _NO_SPREAD * fit.pairs.sums_by_bot(fit.information)
    model_weight[flat[fit.pairs.first] | flat[fit.pairs.second]] = 1
    expected = joint_precision(pairs, pairs.sums(fit.pairs.keys, model_weight * fit.information))
    return pairs, Matrix(expected.by_bot + measured_by_bot, expected.by_pair + measured * ~is_diagonal)


def _model_weights(fit: Fit, chunks: list[tuple[Ints, Ints]]) -> Floats:
    """For each pair that has met, how far to go by the model and not by what is measured."""
    first = fit.pairs.first
    second = fit.pairs.second
    model = fit.model_covariance().entries()
    difference = np.where(first == second, 0, model.by_bot[first] + model.by_bot[second] - 2 * model.by_pair)
    # A lopsided pair gives less information than its number of deals suggests, and a perfect record almost none.
    effective_deals = _ONE_GAME / len(fit.outcomes.placed) / np.maximum(difference, 1e-300)
    deals = _deals_played(fit, chunks)
    effective_deals = np.minimum(effective_deals, np.minimum(deals[first], deals[second]))
    weights: Floats = (_FEW_DEALS / np.maximum(effective_deals, _FEW_DEALS)) ** 2
    return weights


def _chunks_of_deals(fit: Fit) -> list[tuple[Ints, Ints]]:
    """Split the games into chunks of whole deals. A chunk has each game's deal, counted from 0, and its outcome."""
    if not (kinds := len(fit.outcomes.counts)):
        return []
    numbered = np.unique(fit.outcomes.deals, return_inverse=True)[1]
    # Sorting within each deal too makes the sums, to the last bit, independent of the order of the games.
    deals, outcome = np.divmod(np.sort(numbered * kinds + fit.outcomes.of_game), kinds)
    cuts = [*np.unique(np.searchsorted(deals, deals[::CHUNK])), len(deals)]
    return [(deals[start:end] - deals[start], outcome[start:end]) for start, end in pairwise(cuts)]


def _deals_played(fit: Fit, chunks: list[tuple[Ints, Ints]]) -> Ints:
    bots = fit.outcomes.bots
    played = np.zeros(bots, np.intp)
    for deals, outcome in chunks:
        cells = distinct((deals * bots + fit.outcomes.placed.take(outcome, axis=1)).ravel())
        played += np.bincount(cells % bots, minlength=bots)
    return played


def _measured_spread(fit: Fit, chunks: list[tuple[Ints, Ints]], scale: Floats) -> _Entries:
    """The sum over deals of the outer product of each deal's gradient, with each outcome weighted by `scale`."""
    bots = fit.outcomes.bots
    parts = [_Entries(np.empty(0, np.int64), np.empty(0))]
    dense = None
    for deals, outcome in chunks:
        cells = (deals * bots + fit.outcomes.placed.take(outcome, axis=1)).ravel()
        gradients = (fit.gradients.take(outcome, axis=1) * scale[outcome]).ravel()
        size = (int(deals[-1]) + 1) * bots
        # A deal has a good part of the field, as in a small one or a gauntlet.
        if size <= 16 * len(cells):
            by_deal = np.bincount(cells, gradients, size).reshape(-1, bots)
            dense = by_deal.T @ by_deal + (0 if dense is None else dense)
        else:
            parts += _products_within_deals(bots, cells, gradients)
    if dense is not None:
        one, other = np.triu_indices(bots)
        parts.append(_Entries(pair_keys(bots, one, other), dense[one, other]))
    return _Entries(*map(np.concatenate, zip(*parts, strict=True)))


def _products_within_deals(bots: int, cells: Ints, gradients: Floats) -> list[_Entries]:
    cells, cell_of = np.unique(cells, return_inverse=True)
    totals = np.bincount(cell_of, gradients).astype(np.float64)
    deal, bot = np.divmod(cells, bots)
    products = [_Entries(pair_keys(bots, bot, bot), totals**2)]
    gap = 1
    while (first := np.flatnonzero(deal[:-gap] == deal[gap:])).size:
        products.append(_Entries(pair_keys(bots, bot[first], bot[first + gap]), totals[first] * totals[first + gap]))
        gap += 1
    return products
