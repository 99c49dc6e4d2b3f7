"""Keeping a pool busy, and running a job again if the host's failure loses it."""

import itertools
import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

from arena.errors import HostError
from arena.interrupts import uninterrupted
from arena.model.match import Batch
from arena.model.record import Record, streaks_after
from arena.referee.executor import BotExecutor
from arena.text import join_words
from arena.workers.pool import Job, Pool, Report

_WAIT_SECONDS = 0.1
_MOST_LOSSES = 5  # of one job in a row, with no game finished between

Key = TypeVar("Key")
Outcome = TypeVar("Outcome")

log = logging.getLogger(__name__)


def _stop_the_run(error: HostError) -> None:
    raise error


@dataclass(slots=True, eq=False)
class Task:
    """A job, and the function that receives its reports. `job` shrinks to the games that are left.

    `bots` are the names of the bots that the job runs. If the job is lost again and again, `give_up` gets the error.
    """

    job: Job
    listener: Callable[[Report], object]
    bots: frozenset[str] = frozenset()
    give_up: Callable[[HostError], object] = _stop_the_run
    losses: int = 0


class Dispatcher:
    """Runs tasks on a pool, which it stops when the `with` block ends. Each game is reported exactly once."""

    def __init__(self, pool: Pool, warn: Callable[[str], object]) -> None:
        self._pool = pool
        self.warn = warn
        self._tickets = itertools.count()
        self._running: dict[int, Task] = {}
        self._retries: deque[Task] = deque()
        self._suspects: frozenset[str] | None = None  # the bots common to all tasks given up since any finished

    def step(self, next_task: Callable[[], Task | None]) -> bool:
        """Fill the pool, wait a moment, and pass reports to their listeners. Return False if there is no work."""
        while self._pool.has_room():
            task = self._retries.popleft() if self._retries else next_task()
            if not task:
                break
            with uninterrupted():
                ticket = next(self._tickets)
                self._running[ticket] = task
                self._pool.submit(ticket, task.job)
        if not self._running and self._pool.has_room():
            return False
        with uninterrupted():
            for report in self._pool.collect(_WAIT_SECONDS):
                self._deliver(report)
        return True

    def run_calls(
        self, work: Mapping[Key, Callable[[BotExecutor], Outcome]], bot_of: Callable[[Key], str] | None = None
    ) -> Iterator[tuple[Key, Outcome]]:
        """Run calls side by side, and yield each one's outcome as it comes. Raises HostError if one is given up.

        If `bot_of` names each call's bot, and one bot can explain the losses, the other calls are finished first.
        """
        done: deque[tuple[Key, Any]] = deque()
        errors: list[HostError] = []

        def collect(key: Key, report: Report) -> None:
            if report.finished:
                done.append((key, report.outcome))

        def task_for(key: Key) -> Task:
            bots = frozenset([bot_of(key)] if bot_of else [])
            return Task(work[key], listener=partial(collect, key), bots=bots, give_up=errors.append)

        tasks = map(task_for, work)
        yielded = 0
        while yielded + len(errors) < len(work):
            if done:
                yielded += 1
                yield done.popleft()
            else:
                self.step(lambda: next(tasks, None))
        if errors:
            raise errors[0]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with uninterrupted():
            for report in self._pool.stop():
                if report.records and report.ticket in self._running:
                    self._running[report.ticket].listener(Report(report.ticket, report.records))

    def _deliver(self, report: Report) -> None:
        """Bring a task up to date with a report, pass the report to its listener, and deal with a loss."""
        task = self._running[report.ticket]
        if isinstance(task.job, Batch):
            if report.records:
                task.job = _rest_of(task.job, report.records)
                task.losses = 0
            if report.lost and not task.job.fixtures:  # every game came through, so nothing is lost
                report = Report(report.ticket, report.records, finished=True)
        if report.finished or report.lost:
            del self._running[report.ticket]
        task.listener(report)
        if report.finished:
            self._suspects = None
        elif report.lost:
            self._retry_or_give_up(task, report.lost)

    def _retry_or_give_up(self, task: Task, cause: str) -> None:
        task.losses += 1
        log.warning("a job was lost: %s", cause)
        if task.losses == _MOST_LOSSES:
            self._give_up(task, cause)
        else:
            self.warn(f"{cause[:1].upper()}{cause[1:].rstrip('.')}. Its work will be done again.")
            self._retries.append(task)

    def _give_up(self, task: Task, cause: str) -> None:
        """Pass a HostError to the task's `give_up` if one bot can explain every loss. Otherwise raise it."""
        if isinstance(task.job, Batch):
            work = f"A game of {join_words(bot.name for bot in task.job.bots)}"
        elif task.bots:
            work = f"The check of {join_words(sorted(task.bots))}"
        else:
            work = "The same work"
        error = HostError(
            f"{work} was lost {_MOST_LOSSES} times; the last time, {cause.rstrip('.')}. No bot was charged with it. "
            "The log may say more. Run again to go on."
        )
        self._suspects = task.bots if self._suspects is None else self._suspects & task.bots
        if not self._suspects:
            raise error
        task.give_up(error)


def _rest_of(batch: Batch, played: tuple[Record, ...]) -> Batch:
    """What is left of a batch once its first games have been played."""
    return replace(batch, fixtures=batch.fixtures[len(played) :], streaks=streaks_after(batch.streaks, played))
