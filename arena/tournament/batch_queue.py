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
# A batch that takes this long may wait for one that is so many times quicker. See `_should_leave_room`.
_LONG_BATCH_SECONDS = 3
_QUICKER_FACTOR = 5


class _Priority(NamedTuple):
    """A match's place in its tournament's queue. The lowest goes first."""

    is_practice: bool
    time_used: int  # by its busiest entrant once the next batch is played, in units of `_SAME_TIME_SECONDS`
    blocks_handed_out: int
    order: int  # unique, so that the heap never compares two matches


@dataclass(eq=False)
class _Entry:
    """A match that has batches to hand out."""

    run: TournamentRun
    match: UnfinishedMatch
    number: int  # in the order in which matches were added
    is_queued: bool = False


class BatchQueue:
    """Hands out the startup checks and the batches of a run. `seconds_used` is the time that each entrant has had."""

    def __init__(self, checks: StartupChecks, seconds_used: defaultdict[str, float]) -> None:
        self.errors: list[HostError] = []  # of the batches that were given up
        self._checks = checks
        self._seconds_by_entrant = seconds_used
        self._numbers = itertools.count()
        self._heaps: defaultdict[TournamentRun, list[tuple[_Priority, _Entry]]] = defaultdict(list)
        self._seconds_by_run: defaultdict[TournamentRun, float] = defaultdict(float)
        self._running: dict[Task, _Entry] = {}
        self._being_checked: set[_Entry] = set()

    def add(self, run: TournamentRun) -> None:
        """Queue the matches that a tournament has scheduled since it was last added."""
        for match in run.take_new_matches():
            self._push(_Entry(run, match, next(self._numbers)))

    def next_task(self) -> Task | None:
        """The next check or batch, or None if there is none until others have finished."""
        while True:
            if check := self._checks.next_task():  # asked each time, since `_can_start` may queue checks
                return check
            entry = self._most_urgent()
            if not entry or self._should_leave_room(entry):
                return None
            heapq.heappop(self._heaps[entry.run])
            entry.is_queued = False
            if self._can_start(entry) and (batch := entry.match.take_batch()):
                return self._start(entry, batch)

    def _push(self, entry: _Entry) -> None:
        """Queue a match, unless it is queued already or has no batch left."""
        if not entry.is_queued and not entry.match.is_handed_out:
            entry.is_queued = True
            heapq.heappush(self._heaps[entry.run], (self._priority(entry), entry))

    def _most_urgent(self) -> _Entry | None:
        """The next match of all the tournaments. It is left at the front of its own tournament's heap."""
        fronts = [entry for run in self._heaps if (entry := self._front_of(run))]
        return min(fronts, key=self._overall_priority, default=None)

    def _front_of(self, run: TournamentRun) -> _Entry | None:
        """A tournament's next match. A match's priority is brought up to date only when it gets to the front."""
        heap = self._heaps[run]
        while heap:
            queued_priority, entry = heap[0]
            priority = self._priority(entry)
            if priority <= queued_priority:
                return entry
            heapq.heapreplace(heap, (priority, entry))
        return None

    def _overall_priority(self, entry: _Entry) -> tuple[bool, int, float]:
        """What decides between the matches of different tournaments. The lowest goes first."""
        priority = self._priority(entry)
        return priority.is_practice, priority.time_used, self._seconds_by_run[entry.run]

    def _priority(self, entry: _Entry) -> _Priority:
        run = entry.run
        entrants = (name for name in entry.match.scheduled.names if name not in run.fixed_opponents)
        seconds_so_far = max((self._seconds_by_entrant[name] for name in entrants), default=0)
        seconds_after_batch = seconds_so_far + run.batch_seconds(entry.match)
        return _Priority(
            is_practice=not run.is_deciding(entry.match),
            time_used=int(seconds_after_batch // _SAME_TIME_SECONDS),
            blocks_handed_out=entry.match.blocks_handed_out,
            order=-entry.number if run.format.plays_newest_first else entry.number,
        )

    def _should_leave_room(self, entry: _Entry) -> bool:
        """Whether a long batch should wait, because a far quicker and more urgent one is running or being checked.

        That holds only for a quick batch of an adaptive format, whose results may lead to more quick batches.
        """
        seconds = entry.run.batch_seconds(entry.match)
        if seconds < _LONG_BATCH_SECONDS:
            return False
        for other in (*self._running.values(), *self._being_checked):
            if not other.run.format.is_adaptive:
                continue
            is_far_quicker = _QUICKER_FACTOR * other.run.batch_seconds(other.match) < seconds
            if is_far_quicker and self._overall_priority(other) < self._overall_priority(entry):
                return True
        return False

    def _can_start(self, entry: _Entry) -> bool:
        """Whether a match's bots have passed their checks. While checks are pending, say no and requeue it later."""
        try:
            return entry.run.can_play(entry.match)
        except UncheckedError as unchecked:
            self._being_checked.add(entry)
            self._checks.call_when_checked(unchecked, partial(self._requeue_after_checks, entry))
            return False

    def _requeue_after_checks(self, entry: _Entry) -> None:
        self._being_checked.discard(entry)
        self._push(entry)

    def _start(self, entry: _Entry, batch: Batch) -> Task:
        """Make the task that plays a batch and stores its games, and queue the match for its next batch."""

        def receive(report: Report) -> None:
            self._charge_thinking_time(entry, report.records)
            if report.finished:
                del self._running[task]
                assert isinstance(task.job, Batch)
                entry.match.put_back(task.job)  # the job has shrunk to the games that were not played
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
            self._seconds_by_entrant[bot.name] += entry.run.paces.seconds(bot, games=0)  # its time to start
        self._push(entry)
        return task

    def _charge_thinking_time(self, entry: _Entry, records: Sequence[Record]) -> None:
        names = entry.match.scheduled.names
        for record in records:
            for bot_index, stats in zip(record.seating, record.stats, strict=True):
                seconds = stats.total_us / 1e6
                self._seconds_by_entrant[names[bot_index]] += seconds
                self._seconds_by_run[entry.run] += seconds
