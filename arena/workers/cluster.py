"""Workers on a Dask cluster.

Each task is tied to one worker, so that this side knows which snapshots a worker has and which bots it can run. A
batch depends on three kinds of task, each run once on its worker: setup, a snapshot's upload, and a startup check.
"""

import contextlib
import logging
import operator
import pickle
import pkgutil
import queue
import time
import uuid
from collections.abc import Callable, Hashable
from dataclasses import replace
from operator import methodcaller
from typing import Any, NamedTuple

from arena.bots import SnapshotStore
from arena.errors import HostError
from arena.model.bot import Bot
from arena.model.match import Batch
from arena.sandbox.policy import SandboxConfig
from arena.text import join_words, one_line
from arena.workers import dask_worker
from arena.workers.dask_scheduler import Scheduler
from arena.workers.pool import Job, Report

_BATCHES_PER_THREAD = 2  # one to play, and one ready
_MOST_WAITING = 1000
_REFRESH_SECONDS = 1.0
_IDLE_TIMEOUT_SECONDS = 120

log = logging.getLogger(__name__)


def _bots_of(batch: Batch) -> list[Bot]:
    """A batch's bots as a worker checks them: once, however many values of their parameters are tried."""
    return [bot.without_arguments for bot in batch.bots]


class _Remote:
    """One Dask worker. `room` is how many more batches it may be sent."""

    def __init__(self, client: Any, address: str, threads: int, settings: bytes) -> None:
        self.address = address
        self.room = threads * _BATCHES_PER_THREAD
        self.usable = True  # until it turns out that it can run no bot at all
        self.unusable_bots: set[Bot] = set()
        self.has_played = False
        self._client = client
        self._tasks: dict[Hashable, Any] = {}
        # The worker looks the function up by name, so that the scheduler need not import this package.
        self._handle = self._submit(pkgutil.resolve_name, f"{dask_worker.__name__}:handle")
        self.setup = self._submit(operator.call, self._handle, "setup", settings)

    def can_play(self, batch: Batch) -> bool:
        return self.usable and self.room > 0 and self.unusable_bots.isdisjoint(_bots_of(batch))

    def play(self, batch: Batch, snapshots: SnapshotStore) -> Any:
        """Submit a batch, after the tasks that it depends on. Return the future of its report."""
        startup_checks = [self.startup_check(bot, batch, snapshots) for bot in _bots_of(batch)]
        return self._submit(operator.call, self._handle, "play", pickle.dumps(batch), self.setup, *startup_checks)

    def startup_check(self, bot: Bot, batch: Batch, snapshots: SnapshotStore) -> Any:
        """Return a future whose result is the reason why the bot cannot play on this worker, or None if it can."""
        arguments = replace(bot, name=""), batch.rules, batch.limits
        upload = self._submit_once(bot.hash, "upload", lambda: (bot.hash, snapshots.pack(bot.hash)))
        return self._submit_once(arguments, "startup_check", lambda: methodcaller("startup_check", *arguments), upload)

    def _submit_once(self, key: Hashable, action: str, payload: Callable[[], object], *after: Any) -> Any:
        """Return the future of the task with this key. The first time, submit it to run `after` some other tasks."""
        if key not in self._tasks:
            data = pickle.dumps(payload())
            self._tasks[key] = self._submit(operator.call, self._handle, action, data, self.setup, *after)
        return self._tasks[key]

    def _submit(self, *call: Any) -> Any:
        # A key of its own, since Dask runs identical calls only once.
        return self._client.submit(*call, key=f"arena-{uuid.uuid4().hex}", workers=[self.address])


class _RunningBatch(NamedTuple):
    """A batch that has been sent to a worker."""

    ticket: int
    batch: Batch
    remote: _Remote


class ClusterPool:
    """Plays batches on whatever workers the scheduler has, as they come and go."""

    def __init__(
        self,
        scheduler: Scheduler,
        config: SandboxConfig,
        sandboxed: bool,
        snapshots: SnapshotStore,
        warn: Callable[[str], object],
    ) -> None:
        self._scheduler = scheduler
        self._settings = f"{dask_worker.code_version()}\n".encode() + pickle.dumps((config, sandboxed))
        self._snapshots = snapshots
        self._warn = warn
        self._remotes: dict[str, _Remote] = {}  # by address
        self._waiting: dict[int, Batch] = {}  # by ticket
        self._running: dict[Any, _RunningBatch] = {}  # by future
        self._done_futures: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._lost: list[Report] = []
        self._next_refresh = 0.0
        self._idle_since: float | None = None

    def has_room(self) -> bool:
        if time.monotonic() > self._next_refresh:
            self._refresh_workers()
        # Batches that no worker can play wait aside, so that they hold up no others.
        if any(remote.usable and remote.room for remote in self._remotes.values()):
            return len(self._waiting) < _MOST_WAITING
        return not self._waiting

    def submit(self, ticket: int, job: Job) -> None:
        assert isinstance(job, Batch)
        self._waiting[ticket] = job
        self._assign()

    def collect(self, seconds: float) -> list[Report]:
        reports = self._lost
        self._lost = []
        with contextlib.suppress(queue.Empty):
            while True:
                reports += self._reports_from(self._done_futures.get(timeout=seconds))
                seconds = 0  # wait only for the first
        self._assign()
        self._check_idle_timeout()
        return reports

    def stop(self) -> list[Report]:
        self._scheduler.close()  # which cancels all our tasks
        return []

    def _refresh_workers(self) -> None:
        """Take on the workers that have joined, and report as lost the batches of those that have gone."""
        threads_by_address = self._scheduler.workers()
        self._next_refresh = time.monotonic() + _REFRESH_SECONDS
        for address in self._remotes.keys() - threads_by_address.keys():
            gone = self._remotes.pop(address)
            for future, (ticket, _, remote) in list(self._running.items()):
                if remote is gone:
                    del self._running[future]
                    self._lost.append(Report(ticket, lost=f"the worker at {address} has gone"))
        for address in threads_by_address.keys() - self._remotes.keys():
            log.info("the worker at %s has joined", address)
            self._remotes[address] = _Remote(
                self._scheduler.client, address, threads_by_address[address], self._settings
            )

    def _assign(self) -> None:
        """Send each waiting batch to the worker with the most room, among those that can play it."""
        for ticket, batch in list(self._waiting.items()):
            candidates = [remote for remote in self._remotes.values() if remote.can_play(batch)]
            if not candidates:
                continue
            remote = max(candidates, key=lambda candidate: candidate.room)
            with self._scheduler.translating_errors():
                future = remote.play(batch, self._snapshots)
                future.add_done_callback(self._done_futures.put)
            remote.room -= 1
            del self._waiting[ticket]
            self._running[future] = _RunningBatch(ticket, batch, remote)

    def _reports_from(self, future: Any) -> list[Report]:
        """Return the report of a batch whose task has ended. A refused batch has none, and waits again."""
        if future not in self._running:  # its worker has gone, and the loss has been reported
            return []
        ticket, batch, remote = self._running.pop(future)
        remote.room += 1
        try:
            result = self._scheduler.result(future)
            if isinstance(result, bytes):
                log.info("%s played %d games of match %s", remote.address, len(batch.fixtures), batch.match_id)
                self._warn_of_gaps(remote)
                return [replace(pickle.loads(result), ticket=ticket)]
            self._exclude(remote, batch, result)
        except (ImportError, AttributeError):
            self._exclude(remote, None, "it does not have this version of UNO Arena")
        except Exception as error:
            self._next_refresh = 0  # it may be the scheduler that has gone
            return [Report(ticket, lost=f"the worker at {remote.address} failed ({one_line(repr(error))[:200]})")]
        self._waiting[ticket] = batch
        return []

    def _warn_of_gaps(self, remote: _Remote) -> None:
        """After a worker's first batch, warn of each gap in its sandbox."""
        if not remote.has_played:
            for gap in pickle.loads(self._scheduler.result(remote.setup)).gaps:
                self._warn(f"On the worker at {remote.address}: {gap}")
            remote.has_played = True

    def _exclude(self, remote: _Remote, batch: Batch | None, reason: str) -> None:
        """Stop sending a worker the bots of this batch that it cannot start, or anything if no bot is the cause."""
        failed = self._bots_that_cannot_start(remote, batch) if batch else []
        if failed:
            if not remote.unusable_bots.issuperset(failed):
                names = join_words(bot.name for bot in failed)
                self._warn(f"The worker at {remote.address} gets no games of {names}: {reason.rstrip('.')}.")
            remote.unusable_bots.update(failed)
        elif remote.usable:
            self._warn(f"The worker at {remote.address} gets no games: {reason.rstrip('.')}.")
            remote.usable = False

    def _bots_that_cannot_start(self, remote: _Remote, batch: Batch) -> list[Bot]:
        """The batch's bots that failed their startup check on a worker. Empty if the worker's own setup failed."""
        is_set_up = isinstance(self._scheduler.result(remote.setup), bytes)  # a pickled policy, not a failure's text
        if not is_set_up:
            return []
        return [
            bot for bot in _bots_of(batch) if self._scheduler.result(remote.startup_check(bot, batch, self._snapshots))
        ]

    def _check_idle_timeout(self) -> None:
        """Warn when batches wait and none is running. Raise HostError if that goes on for too long."""
        if self._running or not self._waiting:
            self._idle_since = None
        elif self._idle_since is None:
            self._idle_since = time.monotonic()
            self._warn(f"No worker can play the next games. Waiting up to {_IDLE_TIMEOUT_SECONDS} s for one to join.")
        elif time.monotonic() - self._idle_since > _IDLE_TIMEOUT_SECONDS:
            raise HostError("No worker that can play has joined. Start one with `dask worker`, and run again to go on.")
