"""Which batch a free worker gets next, of all the tournaments that are being played.

Deciding games go first. Among the rest, the next batch is the one after which its entrants will have had the least
time. So entrants share the workers' time equally, and a slow bot delays only its own games. Where that leaves a
choice, the tournament that has had the least time goes first.
"""

import heapq
import itertools
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from arena.errors import HostError
from arena.model.match import Batch
from arena.model.record import Record
from arena.tournament.batches import UnfinishedMatch
from arena.tournament.startup_checks import StartupChecks, UncheckedError
from arena.tournament.tournament_run import TournamentRun
from arena.workers.dispatch import Task
from arena.workers.pool import Report

_SAME_TIME_SECONDS = 2  # smaller differences are ignored, so that quick bots' matches all advance together
_LONG_BATCH_SECONDS = 3
_FAR_LONGER = 5


class _Turn(NamedTuple):
    """A match's place in its tournament's queue. The lowest goes first."""

    is_practice: bool
    time_used: int
    block: int
    order: int


@dataclass(eq=False)
class _Entry:
    """A match that has batches to hand out. The number makes its place in the queue unique."""

    run: TournamentRun
    match: UnfinishedMatch
    number: int
    is_queued: bool = False


class BatchQueue:
    """Hands out the startup checks and the batches of a run. `used` has the seconds that each entrant has had."""

    def __init__(self, checks: StartupChecks, used: defaultdict[str, float]) -> None:
        self.errors: list[HostError] = []  # of the batches that were given up
        self._checks = checks
        self._used = used
        self._numbers = itertools.count()
        self._heaps: defaultdict[TournamentRun, list[tuple[_Turn, _Entry]]] = defaultdict(list)
        self._used_by_run: defaultdict[TournamentRun, float] = defaultdict(float)
        self._running: dict[Task, _Entry] = {}
        self._being_checked: set[_Entry] = set()

    def add(self, run: TournamentRun) -> None:
        """Queue the matches that a tournament has scheduled since it was last added."""
        for match in run.take_new_matches():
            self._push(_Entry(run, match, next(self._numbers)))

    def next_task(self) -> Task | None:
        """The next check or batch, or None if there is none until others have finished."""
        while not (check := self._checks.next_task()):
            firsts = [entry for run in self._heaps if (entry := self._first_of(run))]
            entry = min(firsts, key=self._urgency, default=None)
            if not entry or self._should_leave_room(entry):
                return None
            heapq.heappop(self._heaps[entry.run])
            entry.is_queued = False
            if self._can_start(entry) and (batch := entry.match.take_batch()):
                return self._start(entry, batch)
        return check

    def _push(self, entry: _Entry) -> None:
        if not entry.is_queued and not entry.match.is_handed_out:
            entry.is_queued = True
            heapq.heappush(self._heaps[entry.run], (self._turn(entry), entry))

    def _first_of(self, run: TournamentRun) -> _Entry | None:
        """A tournament's next match. A match's turn is brought up to date only when it gets to the front."""
        heap = self._heaps[run]
        while heap:
            queued_turn, entry = heap[0]
            if (turn := self._turn(entry)) <= queued_turn:
                return entry
            heapq.heapreplace(heap, (turn, entry))
        return None

    def _urgency(self, entry: _Entry) -> tuple[bool, int, float]:
        """What decides between the matches of different tournaments. The lowest goes first."""
        turn = self._turn(entry)
        return turn.is_practice, turn.time_used, self._used_by_run[entry.run]

    def _turn(self, entry: _Entry) -> _Turn:
        run = entry.run
        entrants = (name for name in entry.match.scheduled.names if name not in run.fixed_opponents)
        seconds = max((self._used[name] for name in entrants), default=0) + run.batch_seconds(entry.match)
        return _Turn(
            is_practice=not run.is_deciding(entry.match),
            time_used=int(seconds // _SAME_TIME_SECONDS),
            block=entry.match.block,
            order=-entry.number if run.format.plays_newest_first else entry.number,
        )

    def _should_leave_room(self, entry: _Entry) -> bool:
        """Whether a long batch should wait for a short one that is ahead of it, since more like that one may follow."""
        seconds = entry.run.batch_seconds(entry.match)
        if seconds < _LONG_BATCH_SECONDS:
            return False
        return any(
            other.run.format.is_adaptive
            and _FAR_LONGER * other.run.batch_seconds(other.match) < seconds
            and self._urgency(other) < self._urgency(entry)
            for other in (*self._running.values(), *self._being_checked)
        )

    def _can_start(self, entry: _Entry) -> bool:
        """Whether a match's bots have passed their checks. If that is not known yet, it is queued again once it is."""
        try:
            return entry.run.can_play(entry.match)
        except UncheckedError as unchecked:
            self._being_checked.add(entry)
            self._checks.after(unchecked, partial(self._end_check, entry))
            return False

    def _end_check(self, entry: _Entry) -> None:
        self._being_checked.discard(entry)
        self._push(entry)

    def _start(self, entry: _Entry, batch: Batch) -> Task:
        def receive(report: Report) -> None:
            self._charge(entry, report.records)
            if report.finished:
                del self._running[task]
                assert isinstance(task.job, Batch)
                entry.match.put_back(task.job)  # whatever it had no time for
                self._push(entry)
            entry.run.store_games(entry.match, report.records)

        def give_up(error: HostError) -> None:
            del self._running[task]
            self.errors.append(error)
            for bot in batch.bots:
                entry.run.hold(bot, str(error))

        task = Task(batch, receive, frozenset(entry.match.scheduled.names), give_up)
        self._running[task] = entry
        for bot in batch.bots:
            self._used[bot.name] += entry.run.paces.seconds(bot, games=0)
        self._push(entry)
        return task

    def _charge(self, entry: _Entry, records: Sequence[Record]) -> None:
        names = entry.match.scheduled.names
        for record in records:
            for bot, stats in zip(record.seating, record.stats, strict=True):
                self._used[names[bot]] += stats.total_us / 1e6
                self._used_by_run[entry.run] += stats.total_us / 1e6
