"""A worker process: it takes jobs from a pipe, one at a time, and sends reports back."""

import gc
import logging
import os
import signal
import threading
import time
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path

from arena.bots.build import Builder
from arena.errors import HostError, explain
from arena.luck import seat_luck
from arena.model.match import Batch
from arena.model.record import Record
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import SandboxPolicy
from arena.sandbox.sandbox import Sandbox
from arena.system import await_exit_of
from arena.workers.cores import pin_to_a_core
from arena.workers.pool import Job, Report

_REPORT_SECONDS = 0.2  # each report wakes the parent, which takes a core from a game

log = logging.getLogger(__name__)


class Worker:
    """A loop that runs jobs. On SIGTERM it sends its finished games and exits. It also exits if its parent dies."""

    def __init__(self, pipe: Connection, parent: int) -> None:
        self._pipe = pipe
        self._parent = parent
        self._ticket = -1
        self._records: list[Record] = []
        self._next_report = 0.0
        self._sending = False
        self._stopping = False

    def serve(self, policy: SandboxPolicy, folder: Path) -> None:
        """Run jobs until told to stop. If the host fails, report the job as lost and return, to be replaced."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
        signal.signal(signal.SIGTERM, self._on_sigterm)
        gc.freeze()  # what came from the parent is not ours to collect, or to spend time on
        threading.Thread(target=exit_with_parent, args=(self._parent,), daemon=True).start()
        try:
            self._ticket, job = self._pipe.recv()
            with pin_to_a_core(), Sandbox(policy) as sandbox:
                executor = BotExecutor(sandbox, Builder(folder))
                while True:
                    self._run_job(executor, job)
                    self._ticket, job = self._pipe.recv()
        except (EOFError, BrokenPipeError, ConnectionResetError):
            return
        except SystemExit:
            if self._records:  # between two jobs there is none to report on
                self._send_report()
        except Exception as error:
            log.exception("the worker failed")
            self._send_report(lost=_describe(error))

    def _run_job(self, executor: BotExecutor, job: Job) -> None:
        if isinstance(job, Batch):
            executor.play(job, partial(self._add_record, job))
            self._send_report(finished=True)
        else:
            self._send_report(finished=True, outcome=job(executor))

    def _add_record(self, batch: Batch, record: Record) -> None:
        """Keep a finished game for the next report, and send that report if it is due."""
        if batch.with_luck:
            record = replace(record, luck=seat_luck(record, batch.rules))
        self._records.append(record)
        if time.monotonic() > self._next_report and not self._stopping:
            self._send_report()

    def _send_report(self, finished: bool = False, outcome: object = None, lost: str | None = None) -> None:
        """Send the games kept so far. If SIGTERM comes meanwhile, raise SystemExit once they are sent."""
        was_stopping = self._stopping
        self._sending = True
        self._pipe.send(Report(self._ticket, tuple(self._records), finished, outcome, lost))
        self._records.clear()
        self._sending = False
        self._next_report = time.monotonic() + _REPORT_SECONDS
        if self._stopping and not was_stopping:
            raise SystemExit

    def _on_sigterm(self, *_: object) -> None:
        """Raise SystemExit at the first SIGTERM. During a report, leave that to `_send_report`."""
        was_stopping = self._stopping
        self._stopping = True
        if not was_stopping and not self._sending:  # half a report would be worse than none
            raise SystemExit


def _describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return explain(error)
    return str(error) if isinstance(error, HostError) else repr(error)


def exit_with_parent(parent: int) -> None:
    """Wait until the process that forked this one has ended, and then end this one at once."""
    await_exit_of(parent)
    os._exit(1)
