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
    """The distinct numbers, in order. None may be negative. Sorting is several times quicker than np.unique."""
    ordered = np.sort(numbers)
    is_first_of_its_value = np.diff(ordered, prepend=-1) > 0
    return ordered[is_first_of_its_value]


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
    rows: Ints  # where each of those pairs is in the dense matrix
    columns: Ints


class Elimination:
    """The steps that sum out every bot. The first `compared` bots make up the last block."""

    def __init__(self, pairs: Pairs, compared: int = 0) -> None:
        self.pairs = pairs
        self.compared = compared
        self.steps = list(self._steps(self._blocks()))

    def _blocks(self) -> list[Ints]:
        """Split the bots into blocks, in the order in which they are summed out."""
        # Earlier versions are numbered as they entered, so a version's newest opponent shows when it retired.
        newest_opponent = np.arange(self.pairs.bots)
        np.maximum.at(newest_opponent, self.pairs.first, self.pairs.second)
        retired = self.compared + newest_opponent[self.compared :].argsort(kind="stable")
        blocks = [np.sort(retired[start : start + BLOCK]) for start in range(0, len(retired), BLOCK)]
        return [*blocks, np.arange(self.compared)]

    def _steps(self, blocks: list[Ints]) -> Iterator[_Step]:
        """Yield the step of each block. Here a bot goes by its position in the order of elimination."""
        bot_at = np.concatenate(blocks)
        position_of = bot_at.argsort()
        one = position_of[self.pairs.first]
        other = position_of[self.pairs.second]
        pairs_by_earlier_bot = np.minimum(one, other).argsort(kind="stable")
        earlier = np.minimum(one, other)[pairs_by_earlier_bot]
        later = np.maximum(one, other)[pairs_by_earlier_bot]
        linked: Ints = np.empty(0, np.intp)
        end = 0
        for block in blocks:
            start = end
            end += len(block)
            block_pairs = slice(*np.searchsorted(earlier, [start, end]))
            # The rows of the dense matrix. They are sorted, so the block's own bots come first.
            members = distinct(np.concatenate([np.arange(start, end), linked, later[block_pairs]]))
            carried = np.searchsorted(members, linked)
            linked = members[len(block) :]
            yield _Step(
                block=block,
                linked=bot_at[linked],
                carried=carried,
                pairs=pairs_by_earlier_bot[block_pairs],
                rows=earlier[block_pairs] - start,
                columns=np.searchsorted(members, later[block_pairs]),
            )


class _Factor(NamedTuple):
    """What summing out one block leaves of the inverse."""

    step: _Step
    block_inverse: Numbers  # if the linked bots are held fixed
    pull: Numbers  # how far each bot of the block moves against each linked bot


class Inverse:
    """The inverse of a positive definite matrix. It is kept in factors, since the whole of it would be dense."""

    def __init__(self, elimination: Elimination, matrix: Matrix) -> None:
        self._matrix = matrix
        self._factors: list[_Factor] = []
        remainder = np.empty((0, 0))  # the Schur complement: what the blocks so far add among their linked bots
        for step in elimination.steps:
            size = len(step.block)
            members = size + len(step.linked)
            dense = np.zeros((members, members), matrix.by_bot.dtype)
            dense[np.ix_(step.carried, step.carried)] = remainder
            dense[step.rows, step.columns] += matrix.by_pair[step.pairs]
            dense[step.columns, step.rows] = dense[step.rows, step.columns]
            dense[range(size), range(size)] += matrix.by_bot[step.block]
            block_inverse: Numbers = np.linalg.inv(dense[:size, :size])
            pull = block_inverse @ dense[:size, size:]
            self._factors.append(_Factor(step, block_inverse, pull))
            remainder = dense[size:, size:] - dense[size:, :size] @ pull

    @property
    def among_compared(self) -> Numbers:
        """All the inverse's entries among the bots that are `compared`."""
        return self._factors[-1].block_inverse

    def times(self, vector: Floats) -> Numbers:
        """The product of the inverse and a vector."""
        product = vector.astype(self._matrix.by_bot.dtype)
        for step, _, pull in self._factors:
            product[step.linked] -= product[step.block] @ pull
        for step, block_inverse, pull in reversed(self._factors):
            product[step.block] = block_inverse @ product[step.block] - pull @ product[step.linked]
        return product

    def entries(self) -> Matrix:
        """The inverse's entries at the places where the matrix itself has one."""
        entries = Matrix(np.empty_like(self._matrix.by_bot), np.empty_like(self._matrix.by_pair))
        among_linked = np.empty((0, 0))
        # Going backwards, the entries among a block's linked bots are known already, and give the block's own.
        for step, block_inverse, pull in reversed(self._factors):
            block_to_linked = -(pull @ among_linked)
            within_block = block_inverse - block_to_linked @ pull.T
            dense = np.block([[within_block, block_to_linked], [block_to_linked.T, among_linked]])
            entries.by_bot[step.block] = dense.diagonal()[: len(step.block)]
            entries.by_pair[step.pairs] = dense[step.rows, step.columns]
            among_linked = dense[np.ix_(step.carried, step.carried)]
        return entries
