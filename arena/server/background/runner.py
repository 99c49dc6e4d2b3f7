"""The runner: the one writer of the results. It does what `arena run` does, again whenever something has changed."""

import logging
import math
import os
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime

from arena import times
from arena.errors import ArenaError, HostError, UsageError
from arena.server import submissions
from arena.server.background import jury_requests
from arena.server.background.messages import IDLE, Health
from arena.server.background.parent import Parent
from arena.server.contest_file import contest_from
from arena.server.models import Submission
from arena.store import open_for_reading
from arena.store.database import BusyError, revisions
from arena.text import join_words
from arena.tournament.file import Contest
from arena.tournament.luck import work_out_luck
from arena.tournament.start import RunOptions, run_contest
from arena.workers.scheduler import Scheduler

_LOOK_S = 0.2
_NICENESS = 5
_LEAST_PLAY_S = 3  # so that a stream of changes cannot keep every run from storing a game
_MOST_YIELD_S = 10  # how long games wait for a queue of checks that does not empty
_RETRY_S = {"busy": 2, "failed": 15, "unplayable": 600}

log = logging.getLogger(__name__)


def run(parent: Parent) -> None:
    """Play for good. Pages and checks get the cores first, which the bots' clocks allow for."""
    os.nice(_NICENESS)
    Runner(parent).run()


class Runner:
    """Decides when to start a run and when to stop one. It is also the run's `Reporter`."""

    def __init__(self, parent: Parent) -> None:
        flags = parent.options
        self._parent = parent
        self._options = RunOptions(flags.results, workers=flags.workers, sandboxed=flags.sandboxed)
        self._contest: Contest | None = None
        self._done: object = None  # the inputs of the last run that was not stopped
        self._revisions = revisions(flags.results)
        self._revision = 0  # of the results, as this process last left them
        self._retry_at = math.inf
        self._first_game_at = math.inf
        self._problem = ""
        self._warnings: dict[str, None] = {}
        self._logged: set[str] = set()

    def run(self) -> None:
        """Each time round: the jury first, then checks, then games, and in idle time the games' luck."""
        has_luck = False
        while True:
            if jury_requests.next_request():
                self._attempt(self._act_as_jury)
            elif self._is_due():
                self._yield_to_checks()
                self._attempt(self._play)
                has_luck = False
            elif not has_luck and not self._problem:
                has_luck = self._work_out_luck()
            else:
                self._report("Waiting to try again" if self._problem else IDLE)
            time.sleep(_LOOK_S)

    def say(self, sentence: str) -> None:
        pass  # the plan of each run is in arena.log

    def warn(self, sentence: str) -> None:
        self._warnings[sentence] = None
        if sentence not in self._logged:
            log.info("%s", sentence)

    def progress(self, played: int, total: int) -> None:
        if played:
            self._first_game_at, self._problem = min(self._first_game_at, time.monotonic()), ""
        self._report(f"Playing, with {total - played:,} games to go")

    def _report(self, activity: str) -> None:
        self._parent.report(Health(activity, self._problem, tuple(self._warnings)))

    def _inputs(self, settled: datetime | None = None) -> tuple[object, ...]:
        """All that a run depends on, so that a change in it calls for another run."""
        contest = self._contest
        tournaments = contest.tournaments if contest else ()
        ends = [end for each in tournaments for end in (each.deadline, *each.extensions.values()) if end]
        if passed := [end for end in ends if end <= times.now()]:
            settled = settled or submissions.settled_until()
            passed = [end for end in passed if end <= settled]
        accepted = Submission.objects.filter(status=Submission.Status.ACCEPTED).exclude(kind=Submission.Kind.PRACTICE)
        folder = contest.submissions if contest else None
        handed_in = os.stat(folder).st_mtime_ns if folder and folder.exists() else 0
        return self._parent.messages, accepted.count(), handed_in, passed

    def _is_due(self) -> bool:
        has_changed = self._inputs() != self._done or next(self._revisions) != self._revision  # a command may write
        return has_changed or time.monotonic() > self._retry_at

    def _is_needed(self) -> bool:
        return self._is_due() or bool(jury_requests.next_request()) or submissions.waiting().exists()

    def _yield_to_checks(self) -> None:
        end = time.monotonic() + _MOST_YIELD_S
        while _has_checks() and time.monotonic() < end and not jury_requests.next_request():
            self._report("Waiting for the checks of uploads")
            time.sleep(_LOOK_S)

    def _attempt(self, work: Callable[[RunOptions], object]) -> None:
        """Do some work on the results. If the host or the file is at fault, say so, and try again later."""
        flags, self._retry_at, scheduler = self._parent.options, math.inf, None
        try:
            scheduler = Scheduler(flags.scheduler, flags.tls) if flags.scheduler else None
            work(replace(self._options, scheduler=scheduler))
            self._problem = ""
        except BusyError:  # a command of the organiser's is writing
            self._retry_at = time.monotonic() + _RETRY_S["busy"]
        except (HostError, UsageError, OSError) as error:
            if str(error) != self._problem:
                log.warning("Games cannot be played. %s", error)
            self._problem, self._retry_at = str(error), time.monotonic() + _RETRY_S["failed"]
        except ArenaError as error:
            self.warn(str(error))
        finally:
            self._revision = next(self._revisions)
            if scheduler:
                scheduler.close()

    def _work_out_luck(self) -> bool:
        """Work until something else is needed. Says whether there is no more that can be done."""
        self._report("Working out luck")
        try:
            with open_for_reading(self._options.results, missing_ok=True) as store:
                return work_out_luck(store, store.tournaments(), _now_and_then(self._is_needed))
        except ArenaError as error:
            self.warn(f"The luck of some games cannot be worked out. {error}")
            return True

    def _act_as_jury(self, options: RunOptions) -> None:
        self._report("Carrying out an act of the jury")
        self._done = None
        jury_requests.carry_out_next(lambda: contest_from(self._parent.options.file, self._parent.texts), options, self)

    def _play(self, options: RunOptions) -> None:
        self._report("Planning games")
        # The moment comes first: every version received by then is in the submissions folder that is read next.
        settled = submissions.settled_until()
        self._done = inputs = self._inputs(settled)
        self._contest = contest = contest_from(self._parent.options.file, self._parent.texts)
        self._logged, self._warnings, self._first_game_at = set(self._warnings), {}, math.inf
        for warning in contest.warnings:
            self.warn(warning)
        waiting_at_start = set(submissions.waiting().values_list("pk", flat=True))

        def should_stop() -> bool:
            if jury_requests.next_request():
                return True
            has_played = time.monotonic() > self._first_game_at + _LEAST_PLAY_S
            return has_played and (self._inputs() != inputs or (not waiting_at_start and _has_checks()))

        ending = run_contest(contest, replace(options, should_stop=_now_and_then(should_stop), as_of=settled), self)
        if not ending.finished:
            self._done = None
        elif ending.unplayable:
            self.warn(f"{join_words(ending.unplayable)} cannot be played yet, since too few bots work.")
            self._retry_at = time.monotonic() + _RETRY_S["unplayable"]


def _has_checks() -> bool:
    return submissions.waiting().filter(retry_at=None).exclude(kind=Submission.Kind.PRACTICE).exists()


def _now_and_then(question: Callable[[], bool]) -> Callable[[], bool]:
    """A question that is slow to answer, made cheap to ask often. Once the answer is yes, it stays yes."""
    answer, next_look = False, 0.0

    def ask() -> bool:
        nonlocal answer, next_look
        if not answer and time.monotonic() > next_look:
            answer, next_look = question(), time.monotonic() + _LOOK_S
        return answer

    return ask
