"""The checker: it works off the queue of submissions, each in a process of its own, as `arena submit` would."""

import logging
import multiprocessing
import os
import threading
import time
from contextlib import suppress
from datetime import timedelta
from functools import partial
from multiprocessing.process import BaseProcess

from django.db import DatabaseError, connection
from django.utils import timezone

from arena.errors import ArenaError
from arena.intake.submit import take_in
from arena.practice.setup import PracticeSetup
from arena.render.check import full_report, headline
from arena.server import submissions
from arena.server.background.messages import IDLE, Health
from arena.server.background.parent import Parent
from arena.server.background.practice_games import practice_report
from arena.server.contest_file import contest_from
from arena.server.models import Submission
from arena.text import count
from arena.workers.cores import usable_cores
from arena.workers.worker import exit_with_parent

_LOOK_S = 0.1
_RETRY = timedelta(seconds=20)
_NOT_CHECKED = "The server could not check it, and will try again. That is not the bot's fault, and its time stands."
_DEADLINES_WAIT = "Later deadlines wait until you mend the cause, which the log names, or withdraw it."
_FORK = multiprocessing.get_context("fork")

log = logging.getLogger(__name__)


def run(parent: Parent) -> None:
    """Check for good. An entrant has one check at a time, so that their versions keep their order."""
    running: dict[int, BaseProcess] = {}  # by submission
    most = parent.options.workers or usable_cores()
    has_swept = False
    try:
        while True:
            ended = [number for number, process in running.items() if not process.is_alive()]
            try:
                if not has_swept:  # what an earlier checker had begun
                    submissions.waiting().update(status=Submission.Status.QUEUED, retry_at=None)
                    has_swept = True
                for number in ended:
                    _retry_if_unfinished(number)
                    del running[number]
                while len(running) < most and (submission := _claim_next()):
                    running[submission.pk] = _start(submission, parent)
                failed = submissions.waiting().exclude(retry_at=None).count()
                problem = f"{count(failed, 'submission')} could not be checked. {_DEADLINES_WAIT}" if failed else ""
            except DatabaseError as error:
                problem = f"The queue cannot be used: {error}. The disk may be full."
            parent.report(Health(f"Checking {count(len(running), 'bot')}" if running else IDLE, problem))
            time.sleep(_LOOK_S)
    finally:
        for process in running.values():
            process.kill()


def _claim_next() -> Submission | None:
    if not submissions.waiting().filter(status=Submission.Status.QUEUED).exists():
        return None
    now, busy = timezone.now(), set()
    for each in submissions.in_turn():
        if each.entrant_id not in busy and (not each.retry_at or each.retry_at <= now):
            queued = Submission.objects.filter(pk=each.pk, status=Submission.Status.QUEUED)
            if queued.update(status=Submission.Status.CHECKING, started=now, detail="Reading its files."):
                return each
        busy.add(each.entrant_id)
    return None


def _retry_if_unfinished(number: int) -> None:
    unfinished = Submission.objects.filter(pk=number, status=Submission.Status.CHECKING)
    unfinished.update(status=Submission.Status.QUEUED, retry_at=timezone.now() + _RETRY, detail=_NOT_CHECKED)


def _start(submission: Submission, parent: Parent) -> BaseProcess:
    connection.close()  # a connection to SQLite must not cross a fork
    process = _FORK.Process(target=_work_on, args=(submission, parent, os.getpid()))
    process.start()
    return process


def _work_on(submission: Submission, parent: Parent, checker: int) -> None:
    threading.Thread(target=exit_with_parent, args=(checker,), daemon=True).start()
    options, name = parent.options, submission.entrant.name
    try:
        contest = contest_from(options.file, parent.texts)
        connection.close()
        setup = PracticeSetup(contest, options.sandboxed, folder=options.results)
        path, note = options.results / submission.folder, partial(_note_progress, submission.pk)
        if submission.kind == Submission.Kind.PRACTICE:
            passed, submission.detail, submission.report = practice_report(name, path, setup, note)
        else:
            assert contest.submissions
            result = take_in(name, path, setup, contest.submissions, log.warning, submission.received, note).check
            passed, submission.hash = result.passed, result.bot.hash
            submission.detail = " ".join(["It passed.", *result.warnings()]) if passed else headline(result)
            submission.report = "\n".join(text.plain for text in full_report(result, is_local=False))
        submission.status = Submission.Status.ACCEPTED if passed else Submission.Status.REFUSED
        submission.retry_at = None
        submission.save(update_fields=["status", "detail", "report", "hash", "retry_at"])
        log.info("submission %d (%s) of %s: %s", submission.pk, submission.kind, name, submission.status)
    except (ArenaError, OSError, DatabaseError) as error:
        log.warning("Submission %d of %s could not be checked. %s", submission.pk, name, error)


def _note_progress(number: int, sentence: str) -> None:
    with suppress(DatabaseError):
        Submission.objects.filter(pk=number, status=Submission.Status.CHECKING).update(detail=sentence)
    connection.close()
