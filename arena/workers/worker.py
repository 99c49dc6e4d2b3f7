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
    """Runs jobs. On SIGTERM it sends the games that it has finished, and exits. It also exits if its parent dies."""

    def __init__(self, pipe: Connection, parent: int) -> None:
        self._pipe = pipe
        self._parent = parent
        self._ticket = -1
        self._records: list[Record] = []
        self._next_report = 0.0
        self._sending = self._stopping = False

    def serve(self, policy: SandboxPolicy, folder: Path) -> None:
        """Work until told to stop. After a failure of the host it reports the job lost and exits, to be replaced."""
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
        signal.signal(signal.SIGTERM, self._stop)
        gc.freeze()  # what came from the parent is not ours to collect, or to spend time on
        threading.Thread(target=exit_with_parent, args=(self._parent,), daemon=True).start()
        try:
            self._ticket, job = self._pipe.recv()
            with pin_to_a_core(), Sandbox(policy) as sandbox:
                executor = BotExecutor(sandbox, Builder(folder))
                while True:
                    self._do(executor, job)
                    self._ticket, job = self._pipe.recv()
        except (EOFError, BrokenPipeError, ConnectionResetError):
            return
        except SystemExit:
            if self._records:  # between two jobs there is none to report on
                self._send()
        except Exception as error:
            log.exception("the worker failed")
            self._send(lost=_describe(error))

    def _do(self, executor: BotExecutor, job: Job) -> None:
        if isinstance(job, Batch):
            executor.play(job, partial(self._keep, job))
            self._send(finished=True)
        else:
            self._send(finished=True, outcome=job(executor))

    def _keep(self, batch: Batch, record: Record) -> None:
        if batch.with_luck:
            record = replace(record, luck=seat_luck(record, batch.rules))
        self._records.append(record)
        if time.monotonic() > self._next_report and not self._stopping:
            self._send()

    def _send(self, finished: bool = False, outcome: object = None, lost: str | None = None) -> None:
        was_stopping = self._stopping
        self._sending = True
        self._pipe.send(Report(self._ticket, tuple(self._records), finished, outcome, lost))
        self._records.clear()
        self._sending = False
        self._next_report = time.monotonic() + _REPORT_SECONDS
        if self._stopping and not was_stopping:
            raise SystemExit

    def _stop(self, *_: object) -> None:
        was_stopping = self._stopping
        self._stopping = True
        if not (was_stopping or self._sending):  # half a report would be worse than none
            raise SystemExit


def _describe(error: Exception) -> str:
    if isinstance(error, OSError):
        return explain(error)
    return str(error) if isinstance(error, HostError) else repr(error)


def exit_with_parent(parent: int) -> None:
    """Wait until the process that forked this one has ended, and then end this one at once."""
    await_exit_of(parent)
    os._exit(1)
