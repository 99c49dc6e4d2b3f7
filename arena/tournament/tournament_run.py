"""One tournament during a run: finding the games that it lacks, and storing them as they come."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import partial

from arena.model.batch import Batch
from arena.model.bot import Bot
from arena.model.record import streaks_after
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import Store
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.tournament.rulings import Rulings
from arena.workers.dispatch import Task
from arena.workers.pool import Report


class TournamentRun:
    """Schedules as much of a tournament as its stored results decide, and hands out the missing games as tasks.

    It writes nothing until `save`. `failures` is asked which bots cannot start, just before they first play. Those
    are `held`: their games are left unplayed, since a forfeit would be for good and the host may be to blame.
    """

    def __init__(
        self,
        store: Store,
        rulings: Rulings,
        tournament: Tournament,
        before: Tournament | None,
        file: str,
        failures: Callable[[Collection[Bot]], dict[Bot, str]],
    ) -> None:
        self.tournament = tournament
        self.format = format_of(tournament)
        self.progress = StoredProgress(store, tournament)
        self.played = 0
        self._store = store
        self._rulings = rulings
        self._file = file
        self._failures = failures
        self._is_stuck = False
        self._next: Batch | None = None
        self._in_flight = 0
        self._saved: list[ScheduledMatch] = []
        tournament.schedule_key = self.format.schedule_key()
        if tournament.schedule_key:
            is_same = before and before.schedule_key == tournament.schedule_key
            self._saved = before.schedule if before and is_same else store.schedule(tournament)
        tournament.schedule, tournament.byes = list(self._saved), []
        tournament.planned_matches = len(tournament.schedule)
        self._extend()

    @property
    def missing(self) -> int:
        """The games not yet played, including those that are not yet scheduled."""
        return self._to_play - self.played

    @property
    def is_complete(self) -> bool:
        """Whether it has a field that can play, and every game is stored."""
        return not self.missing and not self.format.shortfall()

    @property
    def has_failed(self) -> bool:
        """Once nothing more can be played: whether too few of its bots work for it to be complete."""
        shortfall = self.format.shortfall()
        return shortfall.is_failure if shortfall else bool(self.missing)

    def save(self) -> None:
        """Store the tournament with its schedule so far. Raises OverruledError."""
        self.tournament.note_progress(bool(self.tournament.schedule) and not self.missing)
        with self._rulings.transaction():
            self._store.save(self.tournament, self._file, self._saved)
        self._saved = list(self.tournament.schedule)

    def advance(self) -> None:
        """Once every scheduled game that can be played is stored, schedule more."""
        if self._next is None and self.missing and not self._in_flight and not self._is_stuck:
            self._extend()
            self.save()
            self._is_stuck = self._next is None

    def next_task(self) -> Task | None:
        """The next batch to play, or None if there is none until others have finished."""
        if not (batch := self._next):
            return None
        self._next, self._in_flight = next(self._batches, None), self._in_flight + 1
        return Task(batch, partial(self._store_report, batch.match_id))

    def _store_report(self, match_id: str, report: Report) -> None:
        self._in_flight -= report.finished
        with self._store.transaction():
            if self._rulings.have_changed or not report.records:
                return  # the jury may have closed it. If not, the next plan has these games again.
            self._store.games.add(match_id, report.records)
            self.played += len(report.records)
            if not self.missing:
                self._add_tie_breaks()
                self.save()

    def _add_tie_breaks(self) -> None:
        """A knockout's plan has no room for a tie in its last match, which must not pass for the end."""
        if self.format.eliminates:
            planned = self.tournament.planned_games
            self.format.extend(self.progress)
            self._to_play += self.tournament.planned_games - planned

    def _extend(self) -> None:
        held = self.progress.held
        while True:
            if not self.format.shortfall():
                self.format.extend(self.progress)
            stored = [(match, self.progress.stored(match)) for match in self.tournament.schedule]
            unfinished = [(match, had) for match, had in stored if had < match.planned_games]
            failures = self._failures({bot for match, _ in unfinished for bot in match.bots} - held.keys())
            held.update(failures)
            if not failures:  # or else the format may pair the others anew
                break
        self._to_play = self.played + self.tournament.planned_games - sum(had for _, had in stored)
        playable = [match for match, _ in unfinished if held.keys().isdisjoint(match.bots)]
        self._batches = self._missing_batches(self.format.in_playing_order(playable), dict(unfinished))
        self._next = next(self._batches, None)

    def _missing_batches(self, matches: Sequence[ScheduledMatch], had: Mapping[ScheduledMatch, int]) -> Iterator[Batch]:
        """Batches go block by block across all matches, so that the standings of an unfinished run are balanced."""
        settings, games = self.tournament.settings, self._store.games
        for block in blocks(max((match.games for match in matches), default=0), settings.seats):
            for scheduled in matches:
                stored = games.numbers(scheduled.id, block) if had[scheduled] else set()
                for numbers in rotations(range(block.start, min(block.stop, scheduled.games)), settings.seats):
                    if missing := [number for number in numbers if number not in stored]:
                        earlier = games.records(scheduled.id, numbers[: numbers.index(missing[0])]) if stored else ()
                        match = self.format.factory.match(scheduled.bots, scheduled.meeting)
                        yield batch_of(match, settings, missing, streaks_after((0,) * settings.seats, earlier))
