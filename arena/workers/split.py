"""A pool that plays games on a cluster, and runs every other job on this machine."""

from collections import deque

from arena.model.match import Batch
from arena.workers.pool import Job, Pool, Report


class SplitPool:
    """Sends batches to one pool, and calls to another."""

    def __init__(self, for_batches: Pool, for_calls: Pool) -> None:
        self._for_batches = for_batches
        self._for_calls = for_calls
        self._waiting_calls: deque[tuple[int, Job]] = deque()
        self._running_calls = 0

    def has_room(self) -> bool:
        return self._for_batches.has_room()

    def submit(self, ticket: int, job: Job) -> None:
        if isinstance(job, Batch):
            self._for_batches.submit(ticket, job)
        else:
            self._waiting_calls.append((ticket, job))

    def collect(self, seconds: float) -> list[Report]:
        while self._waiting_calls and self._for_calls.has_room():
            self._for_calls.submit(*self._waiting_calls.popleft())
            self._running_calls += 1
        if not self._running_calls:
            return self._for_batches.collect(seconds)
        reports = self._for_calls.collect(seconds)
        self._running_calls -= len(reports)  # a call has one report
        return reports + self._for_batches.collect(0)

    def stop(self) -> list[Report]:
        return self._for_calls.stop() + self._for_batches.stop()
