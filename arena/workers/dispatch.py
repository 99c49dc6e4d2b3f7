"""Keeping a pool busy, and trying again whatever the host spoils."""

import itertools
import logging
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self, TypeVar

from arena.errors import HostError
from arena.model.match import Batch
from arena.model.record import streaks_after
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

    If it is lost again and again, `give_up` gets the error, which names its `bots`.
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
        self._suspects: frozenset[str] | None = None  # the bots of every task given up since one last finished

    def step(self, next_task: Callable[[], Task | None]) -> bool:
        """Fill the pool, wait a moment, and tell the listeners. False when there was nothing to do."""
        while self._pool.has_room() and (task := self._retries.popleft() if self._retries else next_task()):
            with uninterrupted():
                self._running[ticket := next(self._tickets)] = task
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

        If `bot_of` names each call's bot, the other bots' calls are finished first.
        """
        done: deque[tuple[Key, Any]] = deque()
        errors: list[HostError] = []

        def collect(key: Key, report: Report) -> None:
            if report.finished:
                done.append((key, report.outcome))

        tasks = (
            Task(call, partial(collect, key), frozenset([bot_of(key)] if bot_of else []), errors.append)
            for key, call in work.items()
        )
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
        task = self._running[report.ticket]
        if report.records and isinstance(job := task.job, Batch):
            left = job.fixtures[len(report.records) :]
            task.job = replace(job, fixtures=left, streaks=streaks_after(job.streaks, report.records))
            task.losses = 0
        if report.lost and isinstance(task.job, Batch) and not task.job.fixtures:
            report = Report(report.ticket, report.records, finished=True)
        if report.finished or report.lost:
            del self._running[report.ticket]
        task.listener(report)
        if report.finished:
            self._suspects = None
        elif report.lost:
            task.losses += 1
            log.warning("a job was lost: %s", report.lost)
            if task.losses == _MOST_LOSSES:
                self._give_up(task, report.lost)
            else:
                self.warn(f"{report.lost[:1].upper()}{report.lost[1:].rstrip('.')}. Its work will be done again.")
                self._retries.append(task)

    def _give_up(self, task: Task, cause: str) -> None:
        """Other work goes on for as long as one bot can explain every loss."""
        if isinstance(task.job, Batch):
            work = f"A game of {join_words(bot.name for bot in task.job.bots)}"
        else:
            work = f"The check of {join_words(sorted(task.bots))}" if task.bots else "The same work"
        error = HostError(
            f"{work} was lost {_MOST_LOSSES} times; the last time, {cause.rstrip('.')}. No bot was charged with it. "
            "The log may say more. Run again to go on."
        )
        self._suspects = task.bots if self._suspects is None else self._suspects & task.bots
        if not self._suspects:
            raise error
        task.give_up(error)


@contextmanager
def uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C and SIGTERM back until the block ends, so that no report is dropped half-way."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    numbers = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, lambda number, _: held.append(number)) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, handlers, strict=True):
            signal.signal(number, handler)
    if held:
        signal.raise_signal(held[0])
