"""One tournament during a run: the games that it still lacks, and storing them as they come."""

from collections.abc import Collection, Iterator
from functools import cache, partial

from arena.model.batch import Batch
from arena.model.match import MatchFactory
from arena.model.record import streaks_after
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store
from arena.tournament import schedule
from arena.tournament.batches import batch_of, blocks, rotations
from arena.workers.dispatch import Task
from arena.workers.pool import Report


class TournamentRun:
    """Draws up as much of the schedule as the stored results decide. It writes nothing until `save`.

    The games of the `held` bots are left unplayed.
    """

    def __init__(self, store: Store, tournament: Tournament, file: str, held: Collection[str] = ()) -> None:
        self.tournament = tournament
        self.reused = 0  # games found in the store
        self.played = 0
        self._store = store
        self._file = file
        self._held = set(held)
        self._is_stuck = False
        self._saved_slots = 0
        self._in_flight = 0
        self._finished_sums = cache(partial(store.games.rank_sums, games=tournament.settings.games))
        self._unfinished: dict[ScheduledMatch, int] = {}  # with the games that each had when it was scheduled
        self._extend()

    @property
    def missing(self) -> int:
        """Games not yet played, those of Swiss rounds to come included."""
        return self.tournament.planned_games - self.reused - self.played

    def save(self) -> None:
        """Make the schedule so far the one that counts."""
        self._store.save(self.tournament, self._file, self._saved_slots)
        self._saved_slots = len(self.tournament.schedule)

    def next_task(self) -> Task | None:
        """The next batch to play, or None if there is none until some have finished."""
        batch = next(self._batches, None)
        if batch is None and self.missing and not self._in_flight and not self._is_stuck:
            self._extend()
            self.save()
            batch = next(self._batches, None)
            self._is_stuck = batch is None
        if batch is None:
            return None
        self._in_flight += 1
        return Task(batch, partial(self._hear, batch.match_id))

    def _hear(self, match_id: str, report: Report) -> None:
        self._store.games.add(match_id, report.records)
        self.played += len(report.records)
        self._in_flight -= report.finished

    def _extend(self) -> None:
        tournament, games = self.tournament, self.tournament.settings.games
        known = len(tournament.schedule)
        schedule.extend(tournament, self._rank_sums)
        stored = {slot: self._store.games.count(slot.match_id, games) for slot in tournament.schedule[known:]}
        self.reused += sum(stored.values())
        self._unfinished = {
            slot: number for slot, number in stored.items() if number < games and self._held.isdisjoint(slot.table)
        }
        self._batches = self._missing_batches()

    def _rank_sums(self, slot: ScheduledMatch) -> list[int] | None:
        games = self.tournament.settings.games
        return self._finished_sums(slot) if self._store.games.count(slot.match_id, games) == games else None

    def _missing_batches(self) -> Iterator[Batch]:
        """Block by block across all the matches, so that the standings of an unfinished run are balanced."""
        settings, bots, games = self.tournament.settings, self.tournament.bots, self._store.games
        factory = MatchFactory(settings, self.tournament.seed)
        for block in blocks(settings) if self._unfinished else ():
            for slot, had in self._unfinished.items():
                stored = games.numbers(slot.match_id, block) if had else set()
                for numbers in rotations(block, settings.seats):
                    if not (missing := [number for number in numbers if number not in stored]):
                        continue
                    earlier = games.records(slot.match_id, numbers[: numbers.index(missing[0])]) if stored else ()
                    match = factory.match(tuple(bots[name] for name in slot.table), slot.meeting)
                    yield batch_of(match, settings, missing, streaks_after((0,) * settings.seats, earlier))
