"""Cutting matches into batches."""

from collections.abc import Iterable, Iterator

from arena.model.batch import DEALS_PER_BATCH, Batch, Fixture
from arena.model.match import Match
from arena.model.settings import Settings
from arena.tournament import formats


def blocks(settings: Settings, deals_per_batch: int = DEALS_PER_BATCH) -> Iterator[range]:
    """The numbers of a match's games, a block of deals at a time."""
    size = deals_per_batch * settings.seats
    return (range(start, min(start + size, settings.games)) for start in range(0, settings.games, size))


def rotations(block: range, seats: int) -> list[range]:
    """A block's games for each rotation. No two games of one share a deal."""
    return [block[rotation::seats] for rotation in range(seats)]


def batch_of(match: Match, settings: Settings, numbers: Iterable[int], streaks: tuple[int, ...] = ()) -> Batch:
    """The batch that plays these games of one rotation of one block."""
    seats, fixtures = settings.seats, []
    for number in numbers:
        deal, rotation = divmod(number, seats)
        fixtures.append(Fixture(number, match.deal_key(deal), formats.seating(seats, deal, rotation)))
    return Batch(match.id, match.bots, settings.rules, settings.limits, tuple(fixtures), streaks or (0,) * seats)
