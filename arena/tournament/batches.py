"""Cutting matches into batches."""

from collections.abc import Iterable, Iterator

from arena.model.batch import DEALS_PER_BATCH, Batch
from arena.model.match import Match
from arena.model.settings import Settings


def blocks(games: int, seats: int, deals_per_batch: int = DEALS_PER_BATCH) -> Iterator[range]:
    """The numbers of a match's games, a block of deals at a time."""
    size = deals_per_batch * seats
    return (range(start, min(start + size, games)) for start in range(0, games, size))


def rotations(block: range, seats: int) -> list[range]:
    """A block's games for each rotation. No two games of one share a deal."""
    return [block[rotation::seats] for rotation in range(seats)]


def batch_of(match: Match, settings: Settings, numbers: Iterable[int], streaks: tuple[int, ...] = ()) -> Batch:
    """The batch that plays these games of one rotation of one block."""
    fixtures, streaks = tuple(map(match.fixture, numbers)), streaks or (0,) * settings.seats
    return Batch(match.id, match.bots, settings.rules, settings.limits, fixtures, streaks)
