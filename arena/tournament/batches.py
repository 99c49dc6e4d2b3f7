"""Cutting matches into batches."""

from collections.abc import Callable, Iterable, Iterator

from arena.model.match import DEALS_PER_BATCH, Batch, Match
from arena.model.settings import Settings
from arena.model.tournament import ScheduledMatch


def blocks(games: int, seats: int, deals_per_batch: int = DEALS_PER_BATCH) -> Iterator[range]:
    """The numbers of a match's games, a block of deals at a time."""
    size = deals_per_batch * seats
    return (range(start, min(start + size, games)) for start in range(0, games, size))


def rotations(block: range, seats: int) -> list[range]:
    """Split a block's games by rotation of the seats. No two games of a rotation share a deal."""
    return [block[rotation::seats] for rotation in range(seats)]


def batch_of(match: Match, settings: Settings, numbers: Iterable[int], streaks: tuple[int, ...] = ()) -> Batch:
    """The batch that plays these games of one rotation of one block."""
    fixtures = tuple(map(match.fixture, numbers))
    streaks = streaks or (0,) * settings.seats
    return Batch(match.id, match.bots, settings.rules, settings.limits, fixtures, streaks)


def games_per_batch(games: int, seats: int) -> int:
    """The most games in one batch of a match of this length."""
    return max(1, min(games // seats, DEALS_PER_BATCH))


class UnfinishedMatch:
    """A match that lacks games. `missing` gives their batches, and is not called until a batch is needed."""

    def __init__(self, scheduled: ScheduledMatch, stored: int, missing: Callable[[], Iterator[Batch]]) -> None:
        self.scheduled = scheduled
        self.stored = stored
        self.games_per_batch = games_per_batch(scheduled.games, len(scheduled.bots))
        self._taken = stored  # how many games were stored, or have been handed out since
        self._missing = missing
        self._batches: Iterator[Batch] | None = None
        self._put_back: list[Batch] = []

    @property
    def is_handed_out(self) -> bool:
        """Whether every game is stored, or in a batch that has been taken."""
        return self._taken >= self.scheduled.games

    @property
    def blocks_handed_out(self) -> int:
        """How many blocks of deals have been handed out whole."""
        return self._taken // (DEALS_PER_BATCH * len(self.scheduled.bots))

    def take_batch(self) -> Batch | None:
        """Hand out the next batch, or None if there is none. Batches that were put back go first."""
        if self._batches is None:
            self._batches = self._missing()
        batch = self._put_back.pop() if self._put_back else next(self._batches, None)
        if batch:
            self._taken += len(batch.fixtures)
        return batch

    def put_back(self, rest: Batch) -> None:
        """Take back the unplayed rest of a batch, to be handed out again."""
        if rest.fixtures:
            self._put_back.append(rest)
            self._taken -= len(rest.fixtures)
