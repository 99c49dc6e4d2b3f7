"""Workers on this machine.

They are plain processes with a pipe each, because a standard pool fails or hangs when one of its workers is killed.
"""

import contextlib
import logging
import multiprocessing
import os
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from arena.sandbox.policy import SandboxPolicy
from arena.sandbox.process import describe_exit
from arena.system import START_METHOD, starting_workers, wait_for_pipes
from arena.workers.logs import WorkerLog, logging_to
from arena.workers.pool import Job, Report
from arena.workers.worker import Worker

_STOP_SECONDS = 1.0  # for all the workers to send their last games
_EXIT_SECONDS = 0.2  # for a failed worker to exit by itself
_CONTEXT: Any = multiprocessing.get_context(START_METHOD)

log = logging.getLogger(__name__)


class _WorkerProcess:
    """The parent's end of one worker."""

    def __init__(self, policy: SandboxPolicy, folder: Path) -> None:
        self.ticket: int | None = None  # of its job; None while it is idle
        self.pipe, workers_end = _CONTEXT.Pipe()
        self._log = WorkerLog(folder) if START_METHOD == "fork" else None
        inherited = (self.pipe, self._log) if self._log else ()
        self.process = _CONTEXT.Process(
            target=_serve, args=(workers_end, os.getpid(), policy, folder, *inherited), daemon=True
        )
        with starting_workers():
            self.process.start()
        workers_end.close()
        log.info("started worker %d", self.process.pid)

    def close(self, timeout_s: float) -> str:
        """Kill the worker unless it exits within the timeout. Return a description of how it ended."""
        self.process.join(timeout_s)
        self.process.kill()
        self.process.join()
        self.pipe.close()
        if self._log:
            self._log.close()
        return describe_exit(self.process.exitcode or 0)


def _serve(
    pipe: Connection,
    parent: int,
    policy: SandboxPolicy,
    folder: Path,
    parents_end: Connection | None = None,
    parents_log: WorkerLog | None = None,
) -> None:
    """The main function of a worker process.

    Only a forked worker gets `parents_end` and `parents_log`, because multiprocessing-logging needs a fork. Any other
    worker writes to the log file itself.
    """
    if parents_end and parents_log:
        parents_end.close()
        parents_log.attach_in_worker()
        Worker(pipe, parent).serve(policy, folder)
    else:
        with logging_to(folder):
            Worker(pipe, parent).serve(policy, folder)


class LocalPool:
    """Up to `size` workers, started as they are needed and replaced when they die. `folder` has the snapshots."""

    def __init__(self, size: int, policy: SandboxPolicy, folder: Path) -> None:
        self._size = size
        self._policy = policy
        self._folder = folder
        self._workers: list[_WorkerProcess] = []

    def has_room(self) -> bool:
        busy = [worker for worker in self._workers if worker.ticket is not None]
        return len(busy) < self._size

    def submit(self, ticket: int, job: Job) -> None:
        worker = next((worker for worker in self._workers if worker.ticket is None), None)
        if not worker:
            worker = _WorkerProcess(self._policy, self._folder)
            self._workers.append(worker)
        worker.ticket = ticket
        with contextlib.suppress(OSError):  # if it has died, `collect` will find out
            worker.pipe.send((ticket, job))

    def collect(self, seconds: float) -> list[Report]:
        ready = wait_for_pipes([worker.pipe for worker in self._workers], seconds)
        ready_workers = [worker for worker in self._workers if worker.pipe in ready]
        reports = [self._receive(worker) for worker in ready_workers]
        return [report for report in reports if report]

    def stop(self) -> list[Report]:
        for worker in self._workers:
            worker.process.terminate()
        reports = []
        deadline = time.monotonic() + _STOP_SECONDS
        while self._workers and (left := deadline - time.monotonic()) > 0:
            reports += self.collect(left)
        while self._workers:
            self._workers.pop().close(0)
        return reports

    def _receive(self, worker: _WorkerProcess) -> Report | None:
        """Read a worker's next report, and drop the worker if it has died or failed. None if it died while idle."""
        try:
            report: Report = worker.pipe.recv()
        except (EOFError, OSError):
            self._workers.remove(worker)
            ending = worker.close(_EXIT_SECONDS)
            return None if worker.ticket is None else Report(worker.ticket, lost=f"a worker {ending}")
        if report.lost:
            self._workers.remove(worker)
            worker.close(_EXIT_SECONDS)
        elif report.finished:
            worker.ticket = None
        return report
