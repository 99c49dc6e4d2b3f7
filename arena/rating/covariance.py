"""The covariance of the ratings' errors.

The model takes games to be independent, but those of one deal are not. So this is a sandwich estimate: it measures
how the gradients of the games' log-likelihoods vary from deal to deal. With too few deals to measure that, it uses
the model's own covariance.
"""

import math
from itertools import pairwise

import numpy as np

from arena.rating.fit import Fit, joint_precision
from arena.rating.model import BETA, Floats, Ints
from arena.rating.results import CHUNK

_FEW_DEALS = 10  # Up to here only the model counts. Its share then falls with the square of the number of deals.
_NO_SPREAD = 1e-4  # as a share of what the model expects
_ONE_GAME = math.pi * BETA**2  # the variance of a difference, as measured by one game between equals


def covariance(fit: Fit) -> Floats:
    """The covariance of the errors in mu."""
    outcomes = fit.outcomes
    model: Floats = np.linalg.inv(joint_precision(fit.information)).astype(np.float64)
    if not len(outcomes.counts):
        return model
    chunks = _chunks_of_deals(fit)
    # A lopsided pair gives less information than its number of deals suggests, and a perfect record almost none.
    effective_deals = _ONE_GAME / len(outcomes.placed) / np.maximum(difference_variance(model), 1e-300)
    deals = _deals_played(fit, chunks)
    effective_deals = np.minimum(effective_deals, np.minimum.outer(deals, deals))
    model_weight = (_FEW_DEALS / np.maximum(effective_deals, _FEW_DEALS)) ** 2

    measured_weight = np.ones(len(outcomes.counts))
    for upper, lower in pairwise(outcomes.placed):
        measured_weight = np.minimum(measured_weight, 1 - model_weight[upper, lower])
    measured = _spread(fit, chunks, np.sqrt(measured_weight))
    # Copies of one bot split every deal. That shows that the luck cancelled, not that they were measured exactly.
    flat = measured.diagonal() < _NO_SPREAD * fit.information.sum(axis=1)
    model_weight[flat] = model_weight[:, flat] = 1
    return model @ (measured + joint_precision(model_weight * fit.information)) @ model


def difference_variance(joint: Floats) -> Floats:
    """[bot, bot]: the variance of each difference, from a covariance matrix."""
    own = joint.diagonal()
    return np.maximum(np.add.outer(own, own) - 2 * joint, 0)


def _chunks_of_deals(fit: Fit) -> list[tuple[Ints, Ints]]:
    """Split the games into chunks of whole deals. A chunk has each game's deal, counted from 0, and its outcome."""
    kinds = len(fit.outcomes.counts)
    numbered = np.unique(fit.outcomes.deals, return_inverse=True)[1]
    # Sorting within each deal too makes the sums, to the last bit, independent of the order of the games.
    deals, outcome = np.divmod(np.sort(numbered * kinds + fit.outcomes.of_game), kinds)
    cuts = [*np.unique(np.searchsorted(deals, deals[::CHUNK])), len(deals)]
    return [(deals[start:end] - deals[start], outcome[start:end]) for start, end in pairwise(cuts)]


def _deals_played(fit: Fit, chunks: list[tuple[Ints, Ints]]) -> Ints:
    bots = fit.outcomes.bots
    played = np.zeros(bots, np.intp)
    for deals, outcome in chunks:
        cells = np.sort(deals * bots + fit.outcomes.placed.take(outcome, axis=1), axis=None)
        played += np.bincount(cells[np.diff(cells, prepend=-1) > 0] % bots, minlength=bots)
    return played


def _spread(fit: Fit, chunks: list[tuple[Ints, Ints]], scale: Floats) -> Floats:
    """The sum over deals of the outer product of each deal's gradient, with each outcome weighted by `scale`."""
    bots = fit.outcomes.bots
    spread = np.zeros((bots, bots))
    for deals, outcome in chunks:
        cells = (deals * bots + fit.outcomes.placed.take(outcome, axis=1)).ravel()
        gradients = (fit.gradients.take(outcome, axis=1) * scale[outcome]).ravel()
        size = (int(deals[-1]) + 1) * bots
        if size <= 16 * len(cells):  # A deal has a good part of the field, as in a small one or a gauntlet.
            by_deal = np.bincount(cells, gradients, size).reshape(-1, bots)
            spread += by_deal.T @ by_deal
        else:
            _add_sparse(spread, cells, gradients)
    return spread


def _add_sparse(spread: Floats, cells: Ints, gradients: Floats) -> None:
    bots, flat = len(spread), spread.reshape(-1)
    cells, cell_of = np.unique(cells, return_inverse=True)
    totals = np.bincount(cell_of, gradients)
    deal, bot = np.divmod(cells, bots)
    np.add.at(flat, bot * (bots + 1), totals**2)
    gap = 1
    while (first := np.flatnonzero(deal[:-gap] == deal[gap:])).size:
        products = totals[first] * totals[first + gap]
        np.add.at(flat, bot[first] * bots + bot[first + gap], products)
        np.add.at(flat, bot[first + gap] * bots + bot[first], products)
        gap += 1
