"""The runner: a server's scheduler. It does what `arena run` does, again whenever something calls for it."""

import logging
import math
import os
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import NamedTuple

from django.db import DatabaseError

from arena import times
from arena.errors import ArenaError, HostError, UsageError
from arena.server.background import challenge_games
from arena.server.background.messages import (
    NICENESS,
    Activity,
    ContestChanged,
    Health,
    LuckKnown,
    Parent,
    UploadsStored,
    UploadsStoredQuestion,
)
from arena.store import Store, open_for_reading, open_for_writing
from arena.store.locks import BusyError
from arena.text import join_words
from arena.tournament.file import Contest
from arena.tournament.luck import work_out_luck
from arena.tournament.run_setup import Ending, RunOptions, run_contest
from arena.workers.dask_scheduler import Scheduler

_POLL_SECONDS = 0.2
_LEAST_PLAY_SECONDS = 3  # so that a stream of changes cannot keep every run from storing a game
_RETRY_SECONDS = {"busy": 2, "failed": 15, "postponed": 15, "unplayable": 600}

log = logging.getLogger(__name__)


def run(parent: Parent) -> None:
    """Play until the process is stopped."""
    os.nice(NICENESS)
    with open_for_writing(parent.options.results) as store:
        Runner(parent, store).run()


class _Plan(NamedTuple):
    """What the latest plan was made from."""

    begun: datetime
    as_of: datetime  # every upload that had arrived by then was stored
    requests: int  # the store's count of requests for a run
    rulings: int  # the store's count of the jury's acts


class Runner:
    """Decides when to start a run and when to stop one. It is also the run's `Reporter`."""

    def __init__(self, parent: Parent, store: Store) -> None:
        self._parent = parent
        self._store = store
        self._plan: _Plan | None = None  # None if a run is needed whatever else happens
        self._next_cutoff: datetime | None = None  # the first cutoff that had not passed for that plan
        self._changed_at: datetime | None = None  # when the submissions folder last changed
        self._retry_at = math.inf
        self._first_game_at = math.inf
        self._problem = ""
        self._warnings: dict[str, None] = {}  # of the latest run, as a set that keeps its order
        self._previous_warnings: set[str] = set()  # of the run before, which are not logged again

    def run(self) -> None:
        """Play whatever is due, and in idle time play challenges and work out the games' luck."""
        is_luck_known = False
        while True:
            if self._is_run_due():
                self._attempt_run()
                is_luck_known = False
            elif self._has_challenges():
                self._play_challenges()
            elif not is_luck_known and not self._problem:
                is_luck_known = self._work_out_luck()
            else:
                self._report(Activity.RETRYING if self._problem else Activity.IDLE)
            time.sleep(_POLL_SECONDS)

    def say(self, sentence: str) -> None:
        pass  # the plan of each run is in arena.log

    def warn(self, sentence: str) -> None:
        if sentence not in self._previous_warnings and sentence not in self._warnings:
            log.info("%s", sentence)
        self._warnings[sentence] = None

    def progress(self, played: int, total: int) -> None:
        if played:
            self._first_game_at = min(self._first_game_at, time.monotonic())
            self._problem = ""
        self._report(Activity.PLAYING, f"with {total - played:,} games to go")

    def _report(self, activity: Activity, detail: str = "") -> None:
        self._parent.report(Health(activity, detail, self._problem, tuple(self._warnings)))

    # When to run

    def _receive(self, seconds: float | None) -> object:
        """The web process's next message, or None if none comes in this time. A `ContestChanged` is noted."""
        message = self._parent.receive(seconds)
        if isinstance(message, ContestChanged):
            self._changed_at = message.at
        return message

    def _uploads_stored_until(self) -> datetime:
        """Ask the web process up to what moment every upload is stored, and wait for the answer."""
        self._parent.send(UploadsStoredQuestion())
        while True:
            message = self._receive(None)
            if isinstance(message, UploadsStored):
                return message.until

    def _is_run_due(self) -> bool:
        return self._is_plan_out_of_date() or time.monotonic() > self._retry_at

    def _is_plan_out_of_date(self) -> bool:
        """Whether there is no plan, or a request, a ruling, a change of submissions or a cutoff has come since."""
        while self._receive(0):  # so that every change is noted
            pass
        if not self._plan:
            return True
        facts = self._store.facts
        if facts.requests.get() != self._plan.requests or facts.rulings.get() != self._plan.rulings:
            return True
        if self._changed_at and self._changed_at >= self._plan.begun:
            self._plan = None
        self._changed_at = None
        return not self._plan or self._has_cutoff_passed()

    def _has_cutoff_passed(self) -> bool:
        """Whether the next cutoff has passed, and every upload that came before it is stored."""
        cutoff = self._next_cutoff
        if not cutoff or cutoff > times.now():
            return False
        return cutoff <= self._uploads_stored_until()

    def _has_hand_ins_to_check(self) -> bool:
        return any(not hand_in.retry_at for hand_in in self._store.hand_ins.waiting())

    def _has_other_work(self) -> bool:
        """Whether anything is waiting that goes before working out luck."""
        return self._is_run_due() or self._has_hand_ins_to_check() or self._has_challenges()

    def _has_challenges(self) -> bool:
        try:
            return challenge_games.has_waiting()
        except DatabaseError:  # rated games do not need the accounts, and the web process reports their trouble
            return False

    # Running

    def _attempt_run(self) -> None:
        """Run once. If the host or the file is at fault, say so, and try again later."""
        self._report(Activity.PLANNING)
        self._retry_at = math.inf
        try:
            ending = self._play()
        except BusyError:  # a command that began before the server is still playing
            self._retry_after("busy")
        except (HostError, UsageError, OSError) as error:
            if str(error) != self._problem:
                log.warning("Games cannot be played. %s", error)
            self._problem = str(error)
            self._retry_after("failed")
        except ArenaError as error:
            self.warn(str(error))
        else:
            self._problem = ""
            self._follow_up(ending)

    def _play(self) -> Ending:
        """Run the contest as `arena run` would, until its games are played or its plan must be made again."""
        flags = self._parent.options
        self._previous_warnings = set(self._warnings)
        self._warnings = {}
        self._first_game_at = math.inf
        self._begin_plan()  # in case the run fails before it begins one
        began = time.monotonic()

        def should_stop() -> bool:
            """Whether to stop for a new plan. Games get as long as their planning took, unless a cutoff has passed."""
            playing_seconds = time.monotonic() - self._first_game_at
            planning_seconds = self._first_game_at - began
            has_played_enough = playing_seconds > max(_LEAST_PLAY_SECONDS, planning_seconds)
            return self._has_cutoff_passed() or (has_played_enough and self._is_plan_out_of_date())

        scheduler = Scheduler(flags.scheduler, flags.tls, flags.insecure) if flags.scheduler else None
        options = RunOptions(
            flags.results,
            workers=flags.workers,
            sandboxed=flags.sandboxed,
            should_stop=_throttled(should_stop),
            scheduler=scheduler,
            as_of=self._begin_plan,
        )
        try:
            return run_contest(self._load_contest, options, self)
        finally:
            if scheduler:
                scheduler.close()

    def _begin_plan(self) -> datetime:
        """Note what a new plan is made from. Returns the moment up to which a deadline may take effect."""
        facts = self._store.facts
        self._plan = _Plan(
            begun=times.now(),
            as_of=self._uploads_stored_until(),
            requests=facts.requests.get(),
            rulings=facts.rulings.get(),
        )
        self._next_cutoff = None
        return self._plan.as_of

    def _load_contest(self, store: Store) -> Contest:
        """Return the contest in force for a new plan, after passing on its warnings and noting its next cutoff."""
        assert self._plan
        contest = self._parent.contest(store)
        for warning in contest.warnings:
            self.warn(warning)
        missing = [name for name in sorted(contest.listed) if not contest.bots[name].path.exists()]
        if missing:
            self.warn(f"The files of {join_words(missing)} are missing, so the last version that was seen plays on.")
        cutoffs = list(contest.deadlines)
        for outline in store.outlines():
            cutoffs.extend(outline.cutoffs)
        coming_cutoffs = [cutoff for cutoff in cutoffs if cutoff > self._plan.as_of]
        self._next_cutoff = min(coming_cutoffs, default=None)
        return contest

    def _follow_up(self, ending: Ending) -> None:
        """Arrange another run, at once or after a pause, if the run that has ended left games unplayed."""
        if not ending.finished:
            self._plan = None
        elif ending.postponed:
            self._retry_after("postponed")
        elif ending.unplayable:
            self.warn(f"{join_words(ending.unplayable)} will begin once enough bots have been handed in, and work.")
            self._retry_after("unplayable")

    def _retry_after(self, cause: str) -> None:
        self._retry_at = time.monotonic() + _RETRY_SECONDS[cause]

    def _play_challenges(self) -> None:
        """Play challenges until a rated game may be due."""
        self._report(Activity.CHALLENGES)
        try:
            contest = self._parent.contest(self._store)
            challenge_games.play_challenges(contest, self._parent.options, _throttled(self._is_run_due))
        except (ArenaError, OSError, DatabaseError) as error:
            log.warning("Challenges cannot be played. %s", error)
            with suppress(DatabaseError):
                challenge_games.give_up_waiting()

    def _work_out_luck(self) -> bool:
        """Work out the games' luck until other work comes. Returns True if it is finished, or has failed."""
        self._report(Activity.LUCK)
        try:
            with open_for_reading(self._store.folder) as store:
                is_done = work_out_luck(store, store.tournaments(), _throttled(self._has_other_work))
        except ArenaError as error:
            self.warn(f"The luck of some games cannot be worked out. {error}")
            is_done = True
        if is_done:
            self._parent.send(LuckKnown())
        return is_done


def _throttled(question: Callable[[], bool]) -> Callable[[], bool]:
    """Wrap a slow `question` so that it is called at most once in _POLL_SECONDS. Once it is True, it stays True."""
    answer = False
    next_ask_at = 0.0

    def ask() -> bool:
        nonlocal answer, next_ask_at
        if not answer and time.monotonic() > next_ask_at:
            answer = question()
            next_ask_at = time.monotonic() + _POLL_SECONDS
        return answer

    return ask
