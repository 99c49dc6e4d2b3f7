"""The code that runs on a Dask worker.

A Dask worker's threads share one interpreter lock, and it may not have `multiprocessing` children. So a task only
passes its job to a long-lived subprocess, which is the same Worker that plays in a local run.
"""

import hashlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from typing import Any

from arena import __version__
from arena.bots.build import Builder
from arena.errors import ArenaError
from arena.paths import cache_folder
from arena.sandbox.policy import SandboxConfig, SandboxPolicy
from arena.sandbox.probe import choose_policy
from arena.workers.pool import Job, Report
from arena.workers.worker import Worker

_IDLE_SECONDS = 5
_CANCEL_CHECK_SECONDS = 0.5

_idle: list["_Subprocess"] = []
_idle_lock = threading.Lock()


@cache
def code_version() -> str:
    """Return Arena's version with a hash of the code: two checkouts of one version could referee differently."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256()
    for file in sorted(package.rglob("*.py")):
        if "_examples" not in file.relative_to(package).parts:
            digest.update(file.read_bytes())
    return f"{__version__} ({digest.hexdigest()[:8]})"


def handle(action: str, payload: bytes, *earlier: Any) -> bytes | str | None:
    """Run one task: `setup`, `upload`, `startup_check` or `play`. `earlier` are the results that it depends on.

    A string, as its result or among `earlier`, is the reason why this worker cannot do the work.
    Only plain values cross the scheduler, which therefore needs no copy of this package.
    """
    refusals = [result for result in earlier if isinstance(result, str)]
    if refusals and refusals[0]:
        return refusals[0]
    try:
        if action == "setup":
            return _set_up(payload)
        if action == "upload":
            Builder(_cluster_folder()).snapshots.unpack(*pickle.loads(payload))
            return None
        policy = pickle.loads(earlier[0])  # the result of `setup`
        report = _run_job(policy, pickle.loads(payload))
    except (ArenaError, OSError) as error:
        return str(error)
    if action == "play":
        return pickle.dumps(report)
    # This was a startup check, whose outcome is the reason why the bot cannot start, if there is one.
    if report.lost:
        return report.lost
    return str(report.outcome) if report.outcome else None


def _cluster_folder() -> Path:
    return cache_folder() / "cluster"


def _set_up(payload: bytes) -> bytes | str:
    """Return this machine's sandbox policy, pickled, or the reason why it cannot take part."""
    first_line, _, settings = payload.partition(b"\n")
    wanted_version = first_line.decode()
    if wanted_version != code_version():
        return f"it has UNO Arena {code_version()}, and this run has {wanted_version}. Install the same on both"
    config: SandboxConfig
    config, sandboxed = pickle.loads(settings)
    if missing := [path for path in config.read if not path.exists()]:
        return f"it does not have {missing[0]}, which is listed under `sandbox: read`"
    _cluster_folder().mkdir(parents=True, exist_ok=True)
    config = replace(config, private=(*config.private, cache_folder()))
    return pickle.dumps(choose_policy(config, sandboxed))


def _run_job(policy: SandboxPolicy, job: Job) -> Report:
    """Run a job in an idle subprocess that has this policy, or else in a new one."""
    process = _take_idle_subprocess(policy) or _Subprocess(policy)
    report = process.run(job, _is_cancelled)
    if report.finished:
        process.keep_for_reuse()
    else:
        process.close()
    return report


def _take_idle_subprocess(policy: SandboxPolicy) -> "_Subprocess | None":
    with _idle_lock:
        for process in _idle:
            if process.policy == policy:
                _idle.remove(process)
                process.idle_timer.cancel()
                return process
    return None


def _is_cancelled() -> bool:
    """Whether the run was interrupted or its client has gone. Dask cannot stop a thread, and only marks its task."""
    from distributed import get_worker  # deptry: ignore[DEP004]

    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


class _Subprocess:
    """A `Worker` in a subprocess, which runs this module as its main program."""

    def __init__(self, policy: SandboxPolicy) -> None:
        self.policy = policy
        self._pipe, workers_end = Pipe()
        with workers_end:
            command = [sys.executable, "-P", "-m", __name__, str(workers_end.fileno()), str(os.getpid())]
            self._process = subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[workers_end.fileno()])
        self._pipe.send((policy, _cluster_folder()))

    def run(self, job: Job, cancelled: Callable[[], bool]) -> Report:
        """Run a job, and merge its reports into one."""
        report = Report(0)
        try:
            self._pipe.send((0, job))
            while not (report.finished or report.lost or cancelled()):
                if self._pipe.poll(_CANCEL_CHECK_SECONDS):
                    latest: Report = self._pipe.recv()
                    report = replace(latest, records=report.records + latest.records)
        except (EOFError, OSError):
            return replace(report, lost="a cluster worker's referee died")
        if report.finished or report.lost:
            return report
        return replace(report, lost="the job was cancelled")

    def keep_for_reuse(self) -> None:
        """Keep this subprocess for the next job, and close it if none comes within _IDLE_SECONDS."""
        self.idle_timer = threading.Timer(_IDLE_SECONDS, self._close_if_idle)
        self.idle_timer.daemon = True
        with _idle_lock:
            _idle.append(self)
            self.idle_timer.start()

    def close(self) -> None:
        self._process.kill()  # its supervisors see that, and end its bots
        self._process.wait()
        self._pipe.close()

    def _close_if_idle(self) -> None:
        with _idle_lock:
            if self not in _idle:
                return
            _idle.remove(self)
        self.close()


if __name__ == "__main__":
    _connection: Connection = Connection(int(sys.argv[1]))
    Worker(_connection, parent=int(sys.argv[2])).serve(*_connection.recv())
