"""The checker: it works off the queue of hand-ins, as `arena submit` would.

Each job has a process of its own. An entrant has one job at a time, so that their versions keep their order.
"""

import logging
import multiprocessing
import os
import threading
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from multiprocessing.process import BaseProcess
from pathlib import Path
from typing import NamedTuple

from arena import times
from arena.errors import ArenaError, HostError
from arena.intake.checking import Checker
from arena.model.entrant import HandIn
from arena.practice.check import Note
from arena.practice.setup import PracticeSetup
from arena.server import uploads
from arena.server.background.messages import Activity, Health, Parent
from arena.server.background.progress_notes import ProgressNotes
from arena.store import Store, open_for_reading, open_for_writing
from arena.store.locks import Claims, open_claims
from arena.text import count, join_words
from arena.tournament.file import Known
from arena.workers.cores import usable_cores
from arena.workers.worker import exit_with_parent

_POLL_SECONDS = 0.1
_RETRY = timedelta(seconds=20)
_NOT_CHECKED = "The server could not check it, and will try again. That is not the bot's fault, and its time stands."
_DEADLINES_WAIT = "Later deadlines wait until you mend the cause, which the log names, or withdraw it."
_FORK = multiprocessing.get_context("fork")

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    """What a process is working on."""

    subject: HandIn
    process: BaseProcess


def run(parent: Parent) -> None:
    """Check hand-ins until the process is stopped."""
    jobs: dict[str, _Job] = {}  # by entrant
    notes = ProgressNotes()
    try:
        with open_claims(parent.options.results) as claims:
            while True:
                try:
                    _store_notes(jobs, notes, parent.options.results)
                    with open_for_reading(parent.options.results) as store:
                        queue = uploads.in_turn(store)
                    _replace_ended_jobs(jobs, queue, notes, claims, parent)
                    problem = _problem([each.name for each in queue if each.retry_at])
                except HostError as error:
                    problem = f"The queue cannot be used. {error}"
                activity = Activity.CHECKING if jobs else Activity.IDLE
                parent.report(Health(activity, count(len(jobs), "bot") if jobs else "", problem))
                time.sleep(_POLL_SECONDS)
    finally:
        for job in jobs.values():
            job.process.kill()


def _problem(failed: list[str]) -> str:
    whose = join_words(dict.fromkeys(failed))
    return f"{count(len(failed), 'hand-in')} could not be checked, of {whose}. {_DEADLINES_WAIT}" if failed else ""


def _store_notes(jobs: dict[str, _Job], notes: ProgressNotes, results: Path) -> None:
    """Show how far each job is, unless it has its verdict by now."""
    for entrant, sentence in notes.read().items():
        if subject := jobs[entrant].subject if entrant in jobs else None:
            with open_for_writing(results, for_games=True) as store, store.transaction():
                if store.hand_ins.is_waiting(subject):
                    store.hand_ins.update(subject, summary=sentence)


def _replace_ended_jobs(
    jobs: dict[str, _Job], queue: list[HandIn], notes: ProgressNotes, claims: Claims, parent: Parent
) -> None:
    results = parent.options.results
    for entrant, job in list(jobs.items()):
        if not job.process.is_alive():
            _clear_up(job.subject, claims, results)
            del jobs[entrant]
    while len(jobs) < (parent.options.workers or usable_cores()):
        if not (hand_in := _claim_hand_in(queue, set(jobs), claims, results)):
            break
        jobs[hand_in.name] = _Job(hand_in, _start(partial(_check, hand_in, parent, notes.writer(hand_in.name))))


def _claim_hand_in(queue: list[HandIn], busy: set[str], claims: Claims, results: Path) -> HandIn | None:
    now = times.now()
    for each in queue:
        if each.name not in busy and (not each.retry_at or each.retry_at <= now) and claims.take(each.id):
            with open_for_writing(results, for_games=True) as store, store.transaction():
                if each in store.hand_ins.waiting():  # or else it has changed since the queue was read
                    return store.hand_ins.update(each, verdict="checking", started=now, summary="Reading its files.")
            claims.release(each.id)
        busy.add(each.name)
    return None


def _clear_up(subject: HandIn, claims: Claims, results: Path) -> None:
    """A job that ended with no verdict met a failure of the host."""
    with open_for_writing(results) as store:
        if store.hand_ins.is_waiting(subject):
            store.hand_ins.update(subject, verdict="queued", retry_at=times.now() + _RETRY, summary=_NOT_CHECKED)
    claims.release(subject.id)


def _start(work: Callable[[], object]) -> BaseProcess:
    process = _FORK.Process(target=_work, args=(work, os.getpid()))
    process.start()
    return process


def _work(work: Callable[[], object], checker: int) -> None:
    threading.Thread(target=exit_with_parent, args=(checker,), daemon=True).start()
    work()


def _setup(store: Store, parent: Parent) -> PracticeSetup:
    contest = parent.contest(store)
    contest.require_paths(Known.of(store))
    return PracticeSetup(contest, parent.options.sandboxed, folder=store.folder)


def _check(hand_in: HandIn, parent: Parent, note: Note) -> None:
    try:
        with open_for_writing(parent.options.results) as store:
            setup = _setup(store, parent)
            assert setup.contest and setup.contest.submissions
            checker = Checker(store, setup, setup.contest.submissions, log.warning)
            [checked] = checker.check_all([hand_in], 1, note)
            assert checked.hand_in
            (uploads.keep_files if checked.hand_in.number else uploads.discard_files)(store, checked.hand_in)
        log.info("a hand-in of %s (%s): %s", hand_in.name, hand_in.title or hand_in.via, checked.outcome)
    except (ArenaError, OSError) as error:
        log.warning("A hand-in of %s could not be checked. %s", hand_in.name, error)
