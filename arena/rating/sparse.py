"""Symmetric matrices with a row for each bot, in which only bots that have met have an entry.

A ladder has thousands of versions, but each met only those of its own time. So they are summed out of the equations
in the order in which they retired, a block at a time, and no dense matrix grows much larger than the field. Numerical
analysts call this the frontal method. Unlike scipy's sparse solvers, it also gives the entries of the inverse.
"""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.rating.model import Floats, Ints

BLOCK = 192

Numbers = NDArray[Any]  # real or complex


class Pairs:
    """Some pairs of bots, each given once, with the lower number `first`."""

    def __init__(self, bots: int, keys: Sequence[Ints]) -> None:
        """The pairs that have any of these keys, which come from `pair_keys`."""
        self.bots = bots
        self.keys = distinct(np.concatenate([np.empty(0, np.int64), *keys]))
        self.first, self.second = np.divmod(self.keys, max(bots, 1))

    def places(self, keys: Ints) -> Ints:
        """The place of each of these keys among the pairs."""
        return np.searchsorted(self.keys, keys).astype(np.min_scalar_type(len(self.keys)))

    def sums(self, keys: Ints, values: Floats) -> Floats:
        """For each pair, the sum of the values that have its key."""
        return np.bincount(self.places(keys), values, len(self.keys)).astype(np.float64)

    def sums_by_bot(self, values: Floats) -> Floats:
        """For each bot, the sum of the values of its pairs."""
        sums = np.bincount(self.first, values, self.bots) + np.bincount(self.second, values, self.bots)
        return sums.astype(np.float64)


def distinct(numbers: Ints) -> Ints:
    """The distinct numbers, in order. Sorting is several times quicker than the hashing of np.unique."""
    ordered = np.sort(numbers)
    return ordered[np.diff(ordered, prepend=-1) > 0]


def pair_keys(bots: int, one: Ints, other: Ints) -> Ints:
    """A number for each pair of bots, whichever of the two is named first."""
    return np.minimum(one, other).astype(np.int64) * bots + np.maximum(one, other)


class Matrix(NamedTuple):
    """A symmetric matrix, or some of its entries."""

    by_bot: Numbers  # the diagonal
    by_pair: Numbers


class _Step(NamedTuple):
    """One block of bots to sum out. Its dense matrix has rows for the `block`, and then for the `linked` bots."""

    block: Ints
    linked: Ints  # the later bots that have met a bot of this block or an earlier one
    carried: Ints  # the rows of the bots that the previous step left linked
    pairs: Ints  # the pairs whose earlier bot is in this block
    rows: Ints  # of those pairs
    columns: Ints


class Elimination:
    """The steps that sum out every bot. The first `compared` bots make up the last block."""

    def __init__(self, pairs: Pairs, compared: int = 0) -> None:
        self.pairs = pairs
        self.compared = compared
        self.steps = list(self._steps(self._blocks()))

    def _blocks(self) -> list[Ints]:
        # Earlier versions are numbered as they entered, so a version's newest opponent shows when it retired.
        newest_opponent = np.arange(self.pairs.bots)
        np.maximum.at(newest_opponent, self.pairs.first, self.pairs.second)
        others = self.compared + newest_opponent[self.compared :].argsort(kind="stable")
        blocks = [np.sort(others[start : start + BLOCK]) for start in range(0, len(others), BLOCK)]
        return [*blocks, np.arange(self.compared)]

    def _steps(self, blocks: list[Ints]) -> Iterator[_Step]:
        order = np.concatenate(blocks)
        position = order.argsort()
        one = position[self.pairs.first]
        other = position[self.pairs.second]
        by_earlier_bot = np.minimum(one, other).argsort(kind="stable")
        earlier = np.minimum(one, other)[by_earlier_bot]
        later = np.maximum(one, other)[by_earlier_bot]
        linked: Ints = np.empty(0, np.intp)
        end = 0
        for block in blocks:
            start = end
            end += len(block)
            own = slice(*np.searchsorted(earlier, [start, end]))
            members = distinct(np.concatenate([np.arange(start, end), linked, later[own]]))
            carried = np.searchsorted(members, linked)
            linked = members[len(block) :]
            columns = np.searchsorted(members, later[own])
            yield _Step(block, order[linked], carried, by_earlier_bot[own], earlier[own] - start, columns)


class Inverse:
    """The inverse of a positive definite matrix. It is kept in factors, since the whole of it would be dense."""

    def __init__(self, elimination: Elimination, matrix: Matrix) -> None:
        self._steps = elimination.steps
        self._matrix = matrix
        self._own: list[Numbers] = []  # for each step, its block's inverse if the linked bots are held fixed
        self._pull: list[Numbers] = []  # how far each bot of the block moves against each linked bot
        summed_out = np.empty((0, 0))
        for step in self._steps:
            size = len(step.block)
            dense = np.zeros((size + len(step.linked),) * 2, matrix.by_bot.dtype)
            dense[np.ix_(step.carried, step.carried)] = summed_out
            dense[step.rows, step.columns] += matrix.by_pair[step.pairs]
            dense[step.columns, step.rows] = dense[step.rows, step.columns]
            dense[range(size), range(size)] += matrix.by_bot[step.block]
            self._own.append(np.linalg.inv(dense[:size, :size]))
            self._pull.append(self._own[-1] @ dense[:size, size:])
            summed_out = dense[size:, size:] - dense[size:, :size] @ self._pull[-1]

    @property
    def among_compared(self) -> Numbers:
        """All its entries for the bots that are `compared`."""
        return self._own[-1]

    def times(self, vector: Floats) -> Numbers:
        """Its product with a vector."""
        product = vector.astype(self._matrix.by_bot.dtype)
        factors = list(zip(self._steps, self._own, self._pull, strict=True))
        for step, _, pull in factors:
            product[step.linked] -= product[step.block] @ pull
        for step, own, pull in reversed(factors):
            product[step.block] = own @ product[step.block] - pull @ product[step.linked]
        return product

    def entries(self) -> Matrix:
        """Its entries at the places where the matrix has one."""
        found = Matrix(np.empty_like(self._matrix.by_bot), np.empty_like(self._matrix.by_pair))
        among_linked = np.empty((0, 0))
        for step, own, pull in reversed(list(zip(self._steps, self._own, self._pull, strict=True))):
            across = -(pull @ among_linked)
            dense = np.block([[own - across @ pull.T, across], [across.T, among_linked]])
            found.by_bot[step.block] = dense.diagonal()[: len(step.block)]
            found.by_pair[step.pairs] = dense[step.rows, step.columns]
            among_linked = dense[np.ix_(step.carried, step.carried)]
        return found
