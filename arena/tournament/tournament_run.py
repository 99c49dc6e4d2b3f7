"""One tournament during a run: finding the games that it lacks, and storing them as they come."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial

from arena.model.batch import Batch
from arena.model.record import streaks_after
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats import format_of
from arena.workers.dispatch import Task
from arena.workers.pool import Report


class TournamentRun:
    """Schedules as much of a tournament as its stored results decide, and hands out the missing games as tasks.

    It writes nothing until `save`. The games of the `held` bots are left unplayed.
    """

    def __init__(self, store: Store, tournament: Tournament, file: str, held: Collection[str] = ()) -> None:
        self.tournament = tournament
        self.format = format_of(tournament)
        self.reused = 0  # games found in the store
        self.played = 0
        self._store = store
        self._file = file
        self._held = set(held)
        self._is_stuck = False
        self._saved_matches = 0
        self._in_flight = 0
        self._rank_sums: dict[str, Sequence[int] | None] = {}
        self._extend()

    @property
    def missing(self) -> int:
        """The games not yet played, including those that are not yet scheduled."""
        return self.tournament.planned_games - self.reused - self.played

    def save(self) -> None:
        """Store the tournament with its schedule so far."""
        self._store.save(self.tournament, self._file, self._saved_matches)
        self._saved_matches = len(self.tournament.schedule)

    def next_task(self) -> Task | None:
        """The next batch to play, or None if there is none until others have finished."""
        batch = next(self._batches, None)
        if batch is None and self.missing and not self._in_flight and not self._is_stuck:
            self._extend()
            self.save()
            batch = next(self._batches, None)
            self._is_stuck = batch is None
        if batch is None:
            return None
        self._in_flight += 1
        return Task(batch, partial(self._store_report, batch.match_id))

    def rank_sums(self, match: ScheduledMatch) -> Sequence[int] | None:
        """The sum of each bot's ranks over a finished match, read from the store only once."""
        self._rank_sums[match.id] = self._rank_sums.get(match.id) or self._store.games.rank_sums(match)
        return self._rank_sums[match.id]

    def _store_report(self, match_id: str, report: Report) -> None:
        self._store.games.add(match_id, report.records)
        self.played += len(report.records)
        self._in_flight -= report.finished

    def _extend(self) -> None:
        known = len(self.tournament.schedule)
        if not self.format.shortfall():
            self.format.extend(self)
        stored = [(match, self._store.games.count(match)) for match in self.tournament.schedule[known:]]
        self.reused += sum(games for _, games in stored)
        unfinished = [(match, had) for match, had in stored if had < match.games and self._held.isdisjoint(match.names)]
        self._batches = self._missing_batches(unfinished)

    def _missing_batches(self, unfinished: list[tuple[ScheduledMatch, int]]) -> Iterator[Batch]:
        """Batches go block by block across all matches, so that the standings of an unfinished run are balanced."""
        settings, games = self.tournament.settings, self._store.games
        for block in blocks(max((match.games for match, _ in unfinished), default=0), settings.seats):
            for scheduled, had in unfinished:
                stored = games.numbers(scheduled.id, block) if had else set()
                for numbers in rotations(range(block.start, min(block.stop, scheduled.games)), settings.seats):
                    if missing := [number for number in numbers if number not in stored]:
                        earlier = games.records(scheduled.id, numbers[: numbers.index(missing[0])]) if stored else ()
                        match = self.format.factory.match(scheduled.bots, scheduled.meeting)
                        yield batch_of(match, settings, missing, streaks_after((0,) * settings.seats, earlier))
