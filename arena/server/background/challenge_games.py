"""Playing the challenges that are waiting, while the runner has no rated game to play.

A challenge is a comparison with a fixed number of games, in a results folder of its own. Its bots are built apart
from the contest's, so that bots which were never handed in can be deleted.
"""

import logging
import math
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.bots.build import Builder
from arena.bots.shared_files import delete_unshared
from arena.errors import ArenaError, BotError
from arena.model.bot import Bot, BotSource
from arena.model.record import Record
from arena.model.settings import SandboxLevel, Settings
from arena.paths import CHALLENGES
from arena.practice.compare import NAME, Comparison, ComparisonOptions
from arena.practice.one_game import play_watched
from arena.referee.executor import BotExecutor
from arena.render import comparison as render_comparison
from arena.render.narration import fault_text
from arena.sandbox.probe import choose_policy
from arena.server.models import Challenge
from arena.server.options import ServerOptions
from arena.site.privacy import PLAIN_FAULTS
from arena.store import open_for_writing
from arena.text import clip, count
from arena.tournament.file import Contest
from arena.tournament.run_setup import sandbox_config
from arena.workers.cores import usable_cores
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.local import LocalPool
from arena.workers.pool import Report

_DEALS_PER_BATCH = 5  # so that a new challenge soon gets a worker
_POLL_SECONDS = 0.2
_CLEAN_UP_SECONDS = 600  # the longest that play goes on before unused builds are deleted
_STDERR_CHARS = 20_000
_NOT_PLAYED = "The server could not play these games. That is not the bot's fault. Ask for them again later."
_OUT_OF_TIME = "It was cut short, since your challenges have used up their time for now."

log = logging.getLogger(__name__)


def has_waiting() -> bool:
    """Whether any challenge has games to come."""
    return Challenge.objects.filter(status__in=Challenge.WAITING).exists()


def play_challenges(contest: Contest, options: ServerOptions, should_stop: Callable[[], bool]) -> None:
    """Play challenges until none is waiting, `should_stop` says so, or it is time to delete unused builds.

    A challenge that is left unfinished goes on from its stored games at the next call.
    """
    results = options.results.absolute()
    work_folder = results / CHALLENGES / "work"
    work_folder.mkdir(parents=True, exist_ok=True)
    policy = choose_policy(sandbox_config(contest, results), options.sandboxed)
    pool = LocalPool(options.workers or usable_cores(), policy, work_folder)
    clean_up_at = time.monotonic() + _CLEAN_UP_SECONDS
    with closing(_Queue(contest, results, policy.level)) as queue:
        with Dispatcher(pool, log.warning) as dispatcher:
            while not should_stop() and time.monotonic() < clean_up_at:
                queue.update()
                is_busy = dispatcher.step(queue.next_task)
                if not is_busy and not has_waiting():
                    break
        builder = Builder(work_folder)
        unused_hashes = set(builder.snapshots.hashes()) - queue.rival_hashes
        builder.delete(unused_hashes, drafts=True)
        delete_unshared(work_folder)


def give_up_waiting() -> None:
    """End every waiting challenge, after a failure of the host."""
    waiting = Challenge.objects.filter(status__in=Challenge.WAITING)
    waiting.update(status=Challenge.Status.REFUSED, detail=_NOT_PLAYED, seconds=0)


class _Queue:
    """The challenges that are being played: one of each entrant. Whoever has had the least time goes first."""

    def __init__(self, contest: Contest, results: Path, level: SandboxLevel) -> None:
        self.rival_hashes: set[str] = set()  # their builds are worth keeping
        first_tournament = contest.tournaments[0]
        settings = Settings(name=NAME, rules=first_tournament.rules, limits=first_tournament.limits)
        self._new_run = partial(_ChallengeRun, results, settings, level)
        self._quota_seconds = 60 * contest.server.challenge_minutes
        self._runs: dict[str, _ChallengeRun] = {}  # by entrant
        self._next_update_at = 0.0

    def update(self) -> None:
        """Bring the runs into line with the database, if a run is over or _POLL_SECONDS have passed."""
        if time.monotonic() < self._next_update_at and not any(run.is_over for run in self._runs.values()):
            return
        self._next_update_at = time.monotonic() + _POLL_SECONDS
        rows = Challenge.objects.filter(status__in=Challenge.WAITING).order_by("pk")
        waiting = {row.pk: row for row in rows}
        for run in list(self._runs.values()):
            self._save_or_end(run, waiting.pop(run.challenge.pk, None))
        for row in waiting.values():  # only those that had no run are left
            if row.is_stop_wanted:
                self._new_run(row).end()
            elif row.entrant not in self._runs:
                self._runs[row.entrant] = self._new_run(row)

    def _save_or_end(self, run: "_ChallengeRun", row: Challenge | None) -> None:
        """Store a run's progress, or end the run if it is over, out of time or no longer wanted.

        `row` is the run's challenge as just read from the database, or None if that is no longer waiting.
        """
        if run.seconds_today >= self._quota_seconds and not run.is_over:
            self._end(run, _OUT_OF_TIME)
        elif run.is_over or not row or row.is_stop_wanted:
            self._end(run)
        else:
            run.save_progress()

    def _end(self, run: "_ChallengeRun", remark: str = "") -> None:
        run.end(remark)
        self.rival_hashes |= run.rival_hashes
        del self._runs[run.challenge.entrant]

    def next_task(self) -> Task | None:
        """A task of the entrant who has had the least time, among those with a task ready and some quota left."""
        for run in sorted(self._runs.values(), key=lambda run: run.seconds_today):
            if run.seconds_today < self._quota_seconds and (task := run.next_task()):
                return task
        return None

    def close(self) -> None:
        for run in self._runs.values():
            run.set_aside()


class _Prepared(NamedTuple):
    """The two bots, or else why the challenge cannot be played."""

    bots: list[Bot]
    refusal: str = ""
    report: str = ""


class _ChallengeRun:
    """One challenge: its bots are built, its first game is played with the stderr kept, and then the rest."""

    def __init__(self, results: Path, settings: Settings, level: SandboxLevel, challenge: Challenge) -> None:
        self.challenge = challenge
        self.rival_hashes: set[str] = set()
        self._results = results
        self._settings = settings
        self._level = level
        self._seconds_of_other_challenges = Challenge.seconds_today(challenge.entrant) - challenge.seconds
        self._stack = ExitStack()
        self._comparison: Comparison | None = None
        self._refusal = ""
        self._has_ended = False
        self._saved_progress: object = None
        self._tasks: Iterator[Task] = iter([self._preparation_task()])

    @property
    def seconds_today(self) -> float:
        """The seconds that all this entrant's challenges have taken in the last 24 hours."""
        return self._seconds_of_other_challenges + self.challenge.seconds

    @property
    def is_over(self) -> bool:
        """Whether the challenge has been refused, or has all its games."""
        if self._refusal:
            return True
        return self._comparison is not None and self._comparison.games == self.challenge.games

    def next_task(self) -> Task | None:
        """The challenge's next task, wrapped so that its time is charged. None if no task is ready."""
        if self._refusal:
            return None
        task = next(self._tasks, None)
        if not task:
            return None
        self.challenge.status = Challenge.Status.PLAYING
        charged_until = time.monotonic()

        def charge_and_pass_on(report: Report) -> None:
            nonlocal charged_until
            now = time.monotonic()
            self.challenge.seconds += now - charged_until
            charged_until = now
            if self._has_ended:
                self._save("seconds")  # or else a stop would make the work under way free
            else:
                task.listener(report)

        return Task(task.job, charge_and_pass_on, frozenset([self.challenge.entrant]), self._give_up)

    def save_progress(self) -> None:
        """Store how far the challenge is, if that has changed."""
        challenge = self.challenge
        if self._comparison:
            challenge.played = max(challenge.played, self._comparison.games)
        progress = (challenge.status, challenge.played, math.floor(challenge.seconds))
        if progress != self._saved_progress:
            self._saved_progress = progress
            self._save("status", "played", "seconds", "stderr")

    def end(self, remark: str = "") -> None:
        """Store the challenge's final status and result, and delete its uploaded files. `remark` says why it ended."""
        challenge = self.challenge
        if self._refusal:
            challenge.status = Challenge.Status.REFUSED
            opening = self._refusal
        elif self.is_over:
            challenge.status = Challenge.Status.DONE
            opening = remark
        else:
            challenge.status = Challenge.Status.STOPPED
            opening = remark or Challenge.STOPPED_EARLY
        self._sum_up()
        challenge.detail = f"{opening}\n{challenge.detail}".strip()
        self._close()
        shutil.rmtree(self._results / challenge.uploaded_files, ignore_errors=True)

    def set_aside(self) -> None:
        """Leave the challenge for later. Its result so far is stored, in case it is stopped before it can go on."""
        self._sum_up()
        self._close()

    def _sum_up(self) -> None:
        """Save the comparison, and put its result so far in the challenge's fields, if it has a whole deal."""
        challenge = self.challenge
        comparison = self._comparison
        if comparison and comparison.test.deals:
            comparison.save()
            challenge.played = comparison.games
            challenge.result = render_comparison.as_json(comparison)
            challenge.report = _fault_report(comparison)
            sentences = render_comparison.sentences(comparison, interrupted=not self.is_over)
            challenge.detail = "\n".join([*_notice_of_faults(comparison), *sentences])

    def _close(self) -> None:
        self._has_ended = True
        self._stack.close()
        self._save("status", "played", "seconds", "stderr", "detail", "report", "result")

    def _save(self, *fields: str) -> None:
        """Write these fields to the challenge's row. Unlike `save`, this does nothing if the row has been deleted."""
        values = {field: getattr(self.challenge, field) for field in fields}
        Challenge.objects.filter(pk=self.challenge.pk).update(**values)

    def _give_up(self, error: ArenaError) -> None:
        log.warning("A challenge of %s could not be played. %s", self.challenge.entrant, error)
        self._refusal = _NOT_PLAYED

    def _preparation_task(self) -> Task:
        challenge = self.challenge
        own = BotSource(challenge.own_name, self._results / challenge.own_path)
        run_words, build_words = challenge.rival_commands
        run = tuple(run_words) if run_words else None
        build = tuple(build_words) if build_words else None
        rival = BotSource(challenge.rival_name, self._results / challenge.rival_path, run, build)
        return Task(partial(_prepare, own, rival, self._settings), self._begin_games)

    def _begin_games(self, report: Report) -> None:
        """Take the preparation's report: note a refusal, or else open the comparison and line up its tasks."""
        prepared = report.outcome
        if not isinstance(prepared, _Prepared):
            return
        challenge = self.challenge
        if prepared.refusal:
            self._refusal = prepared.refusal
            challenge.report = prepared.report
            return
        own, rival = prepared.bots
        self.rival_hashes = {rival.hash}
        store = self._stack.enter_context(open_for_writing(self._results / challenge.folder, for_games=True))
        options = ComparisonOptions(challenge.games, is_fixed=True)
        comparison = Comparison(own, rival, (), self._settings, challenge.seed, options, store, self._level)
        self._comparison = comparison
        comparison.save()  # so that its games can be watched as they come
        [match] = comparison.matches
        has_first_game = bool(store.games.numbers(match.id, range(1)))
        if has_first_game:
            self._tasks = comparison.tasks(_DEALS_PER_BATCH)
        else:
            play_first_game = partial(play_watched, match, self._settings, 0, match.bots.index(own))
            keep_first_game = partial(self._keep_first_game, comparison)
            self._tasks = iter([Task(play_first_game, keep_first_game)])

    def _keep_first_game(self, comparison: Comparison, report: Report) -> None:
        """Once the first game has finished, store it, keep the challenger's stderr, and line up the other games."""
        if not report.finished:
            return
        assert isinstance(report.outcome, tuple)
        record: Record = report.outcome[0]
        stderr_by_move: dict[int, str] = report.outcome[1]
        comparison.store.games.add(comparison.matches[0].id, [record])
        lines: list[str] = []
        for move, text in stderr_by_move.items():
            lines += [f"Move {move}: {line}" for line in text.splitlines()]
        self.challenge.stderr = clip("\n".join(lines), _STDERR_CHARS)
        self.challenge.played = 1
        self._tasks = comparison.tasks(_DEALS_PER_BATCH)


def _prepare(own: BotSource, rival: BotSource, settings: Settings, executor: BotExecutor) -> _Prepared:
    """Snapshot and build both bots, and check that they start. Why a rival fails is kept from the challenger."""
    bots = []
    for source in (own, rival):
        try:
            bot = source.with_hash(executor.builder.snapshots.add(source.path))
            bots.append(bot)
            failure = executor.startup_check(bot, settings.rules, settings.limits)
        except BotError as error:
            failure = str(error)
        if failure and source is rival:
            return _Prepared([], f"{rival.name} cannot play at the moment. Choose another rival.")
        if failure:
            sentence, _, evidence = failure.partition("\n")
            return _Prepared([], f"Your bot cannot play. {sentence}", evidence)
    return _Prepared(bots)


def _notice_of_faults(comparison: Comparison) -> list[str]:
    """A sentence to go before the verdict if the challenger broke, since it would otherwise only seem weak."""
    faulty = comparison.faulty.get(comparison.new.name)
    if not faulty:
        return []
    return [f"Your bot broke in {faulty.games:,} of {count(comparison.games, 'game')}. Mend that first."]


def _fault_report(comparison: Comparison) -> str:
    """Describe each bot's first fault: the challenger's with its evidence, and the rival's only by its kind."""
    parts = []
    for name, faulty in comparison.faulty.items():
        fault = faulty.fault
        if name != comparison.new.name:
            fault = replace(fault, detail=PLAIN_FAULTS[fault.kind], request="", reply="", stderr="")
        parts.append(f"{name} had faults in {count(faulty.games, 'game')}. The first:{fault_text(name, fault).plain}")
    return "\n\n".join(parts)
