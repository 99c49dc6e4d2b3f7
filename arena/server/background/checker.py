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
_RETRY_DELAY = timedelta(seconds=20)
_NOT_CHECKED = "The server could not check it, and will try again. That is not the bot's fault, and its time stands."
_DEADLINES_WAIT = "Later deadlines wait until you mend the cause, which the log names, or withdraw it."
_FORK = multiprocessing.get_context("fork")

log = logging.getLogger(__name__)


class _Job(NamedTuple):
    """A hand-in, and the process that is checking it."""

    hand_in: HandIn
    process: BaseProcess


def run(parent: Parent) -> None:
    """Check hand-ins until the process is stopped."""
    results = parent.options.results
    jobs: dict[str, _Job] = {}  # by entrant
    notes = ProgressNotes()
    try:
        with open_claims(results) as claims:
            while True:
                try:
                    _store_notes(jobs, notes, results)
                    with open_for_reading(results) as store:
                        queue = uploads.waiting_in_check_order(store)
                    _remove_ended_jobs(jobs, claims, results)
                    _start_jobs(jobs, queue, notes, claims, parent)
                    problem = _describe_failed_checks(queue)
                except HostError as error:
                    problem = f"The queue cannot be used. {error}"
                if jobs:
                    parent.report(Health(Activity.CHECKING, count(len(jobs), "bot"), problem))
                else:
                    parent.report(Health(Activity.IDLE, problem=problem))
                time.sleep(_POLL_SECONDS)
    finally:
        for job in jobs.values():
            job.process.kill()


def _describe_failed_checks(queue: list[HandIn]) -> str:
    """What to tell the organiser of the hand-ins that the host failed to check. It is empty if there are none."""
    entrants = [hand_in.name for hand_in in queue if hand_in.retry_at]
    if not entrants:
        return ""
    whose = join_words(dict.fromkeys(entrants))
    return f"{count(len(entrants), 'hand-in')} could not be checked, of {whose}. {_DEADLINES_WAIT}"


def _store_notes(jobs: dict[str, _Job], notes: ProgressNotes, results: Path) -> None:
    """Store each job's latest note as the summary of its hand-in, unless the hand-in has its verdict by now."""
    for entrant, sentence in notes.read().items():
        if entrant not in jobs:
            continue
        hand_in = jobs[entrant].hand_in
        with open_for_writing(results, for_games=True) as store, store.transaction():
            if store.hand_ins.is_waiting(hand_in):
                store.hand_ins.update(hand_in, summary=sentence)


def _remove_ended_jobs(jobs: dict[str, _Job], claims: Claims, results: Path) -> None:
    for entrant, job in list(jobs.items()):
        if not job.process.is_alive():
            _release_hand_in(job.hand_in, claims, results)
            del jobs[entrant]


def _start_jobs(
    jobs: dict[str, _Job], queue: list[HandIn], notes: ProgressNotes, claims: Claims, parent: Parent
) -> None:
    """Start checking hand-ins of the queue, until every worker is busy or no hand-in can be claimed."""
    while len(jobs) < (parent.options.workers or usable_cores()):
        hand_in = _claim_next_hand_in(queue, set(jobs), claims, parent.options.results)
        if not hand_in:
            break
        check = partial(_check, hand_in, parent, notes.writer(hand_in.name))
        jobs[hand_in.name] = _Job(hand_in, _start_fork(check))


def _claim_next_hand_in(queue: list[HandIn], busy_entrants: set[str], claims: Claims, results: Path) -> HandIn | None:
    """Claim the first hand-in that can be checked now, and mark it as being checked. None if there is no such hand-in.

    An entrant whose hand-in is passed over is added to `busy_entrants`, so that no later one of theirs overtakes it.
    """
    now = times.now()
    for hand_in in queue:
        is_due = not hand_in.retry_at or hand_in.retry_at <= now
        if hand_in.name not in busy_entrants and is_due and claims.take(hand_in.id):
            with open_for_writing(results, for_games=True) as store, store.transaction():
                if hand_in in store.hand_ins.waiting():  # or else it has changed since the queue was read
                    return store.hand_ins.update(hand_in, verdict="checking", started=now, summary="Reading its files.")
            claims.release(hand_in.id)
        busy_entrants.add(hand_in.name)
    return None


def _release_hand_in(hand_in: HandIn, claims: Claims, results: Path) -> None:
    """Give up the claim on a hand-in whose job has ended. With no verdict, the host failed, so queue it again."""
    with open_for_writing(results) as store:
        if store.hand_ins.is_waiting(hand_in):
            retry_at = times.now() + _RETRY_DELAY
            store.hand_ins.update(hand_in, verdict="queued", retry_at=retry_at, summary=_NOT_CHECKED)
    claims.release(hand_in.id)


def _start_fork(work: Callable[[], object]) -> BaseProcess:
    process = _FORK.Process(target=_run_in_fork, args=(work, os.getpid()))
    process.start()
    return process


def _run_in_fork(work: Callable[[], object], checker_pid: int) -> None:
    """Call `work`, and exit at once if the checker's process dies meanwhile."""
    threading.Thread(target=exit_with_parent, args=(checker_pid,), daemon=True).start()
    work()


def _practice_setup(store: Store, parent: Parent) -> PracticeSetup:
    contest = parent.contest(store)
    contest.require_paths(Known.of(store))
    return PracticeSetup(contest, parent.options.sandboxed, folder=store.folder)


def _check(hand_in: HandIn, parent: Parent, note: Note) -> None:
    """Check one hand-in. A failure of the host is only logged."""
    try:
        with open_for_writing(parent.options.results) as store:
            setup = _practice_setup(store, parent)
            assert setup.contest and setup.contest.submissions
            checker = Checker(store, setup, setup.contest.submissions, log.warning)
            [checked] = checker.check_all([hand_in], 1, note)
        log.info("a hand-in of %s (%s): %s", hand_in.name, hand_in.title or hand_in.via, checked.outcome)
    except (ArenaError, OSError) as error:
        log.warning("A hand-in of %s could not be checked. %s", hand_in.name, error)
