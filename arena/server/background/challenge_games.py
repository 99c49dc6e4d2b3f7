"""Playing the challenges that are waiting, while the runner has no rated game to play.

A challenge is a comparison with a fixed number of games, in a results folder of its own. Their bots are built apart
from the contest's, so that those which were never handed in can be deleted.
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
from arena.render import comparison as shown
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
_LONGEST_SECONDS = 600  # between two clean-ups of the builds
_STDERR_CHARS = 20_000
_NOT_PLAYED = "The server could not play these games. That is not the bot's fault. Ask for them again later."
_OUT_OF_TIME = "It was cut short, since your challenges have used up their time for now."

log = logging.getLogger(__name__)


def has_waiting() -> bool:
    """Whether any challenge has games to come."""
    return Challenge.objects.filter(status__in=Challenge.WAITING).exists()


def play_challenges(contest: Contest, options: ServerOptions, should_stop: Callable[[], bool]) -> None:
    """Play until none is waiting, or until `should_stop`. Any that is left goes on from its stored games next time."""
    work = options.results.absolute() / CHALLENGES / "work"
    work.mkdir(parents=True, exist_ok=True)
    policy = choose_policy(sandbox_config(contest, options.results.absolute()), options.sandboxed)
    pool = LocalPool(options.workers or usable_cores(), policy, work)
    end = time.monotonic() + _LONGEST_SECONDS
    with closing(_Queue(contest, options.results.absolute(), policy.level)) as queue:
        with Dispatcher(pool, log.warning) as dispatcher:
            while not should_stop() and time.monotonic() < end:
                queue.look()
                if not dispatcher.step(queue.next_task) and not has_waiting():
                    break
        builder = Builder(work)
        builder.delete(set(builder.snapshots.hashes()) - queue.rival_hashes, drafts=True)
        delete_unshared(work)


def give_up_waiting() -> None:
    """End every waiting challenge, after a failure of the host."""
    waiting = Challenge.objects.filter(status__in=Challenge.WAITING)
    waiting.update(status=Challenge.Status.REFUSED, detail=_NOT_PLAYED, seconds=0)


class _Queue:
    """The challenges that are being played: one of each entrant. Whoever has had the least time goes first."""

    def __init__(self, contest: Contest, results: Path, level: SandboxLevel) -> None:
        self.rival_hashes: set[str] = set()  # their builds are worth keeping
        first = contest.tournaments[0]
        self._new_run = partial(_Run, results, Settings(name=NAME, rules=first.rules, limits=first.limits), level)
        self._quota = 60 * contest.server.challenge_minutes
        self._runs: dict[str, _Run] = {}
        self._next_look = 0.0

    def look(self) -> None:
        """Now and then, store how far each is, end those that are over, and take up those that wait."""
        if time.monotonic() < self._next_look and not any(run.is_over for run in self._runs.values()):
            return
        self._next_look = time.monotonic() + _POLL_SECONDS
        waiting = {each.pk: each for each in Challenge.objects.filter(status__in=Challenge.WAITING).order_by("pk")}
        for entrant, run in list(self._runs.items()):
            row = waiting.pop(run.challenge.pk, None)
            if run.used_today >= self._quota and not run.is_over:
                run.end(_OUT_OF_TIME)
            elif run.is_over or not row or row.is_stop_wanted:
                run.end()
            else:
                run.save_progress()
                continue
            self.rival_hashes |= run.rival_hashes
            del self._runs[entrant]
        for row in waiting.values():
            if row.is_stop_wanted:
                self._new_run(row).end()
            elif row.entrant not in self._runs:
                self._runs[row.entrant] = self._new_run(row)

    def next_task(self) -> Task | None:
        runs = sorted(self._runs.values(), key=lambda run: run.used_today)
        return next(filter(None, (run.next_task() for run in runs if run.used_today < self._quota)), None)

    def close(self) -> None:
        for run in self._runs.values():
            run.set_aside()


class _Prepared(NamedTuple):
    """The two bots, or else why the challenge cannot be played."""

    bots: list[Bot]
    refusal: str = ""
    report: str = ""


class _Run:
    """One challenge: its bots are built, its first game is played with the stderr kept, and then the rest."""

    def __init__(self, results: Path, settings: Settings, level: SandboxLevel, challenge: Challenge) -> None:
        self.challenge = challenge
        self.rival_hashes: set[str] = set()
        self._results = results
        self._settings = settings
        self._level = level
        self._used_by_others = Challenge.seconds_today(challenge.entrant) - challenge.seconds
        self._stack = ExitStack()
        self._comparison: Comparison | None = None
        self._refusal = ""
        self._has_ended = False
        self._saved: object = None
        self._tasks: Iterator[Task] = iter([self._preparation()])

    @property
    def used_today(self) -> float:
        """The seconds of all its entrant's challenges in the last 24 hours."""
        return self._used_by_others + self.challenge.seconds

    @property
    def is_over(self) -> bool:
        return bool(self._refusal or (self._comparison and self._comparison.games == self.challenge.games))

    def next_task(self) -> Task | None:
        """Its next task, whose time it is charged. None if there is none until another has finished."""
        if self._refusal or not (task := next(self._tasks, None)):
            return None
        self.challenge.status = Challenge.Status.PLAYING
        charged_until = time.monotonic()

        def receive(report: Report) -> None:
            nonlocal charged_until
            now = time.monotonic()
            self.challenge.seconds += now - charged_until
            charged_until = now
            if self._has_ended:
                self._save("seconds")  # or else a stop would make the work under way free
            else:
                task.listener(report)

        return Task(task.job, receive, frozenset([self.challenge.entrant]), self._give_up)

    def save_progress(self) -> None:
        """Store how far it is, if that has changed."""
        challenge = self.challenge
        challenge.played = max(challenge.played, self._comparison.games if self._comparison else 0)
        if (progress := (challenge.status, challenge.played, math.floor(challenge.seconds))) != self._saved:
            self._saved = progress
            self._save("status", "played", "seconds", "stderr")

    def end(self, remark: str = "") -> None:
        """Store what came of it."""
        challenge = self.challenge
        if self._refusal:
            challenge.status = Challenge.Status.REFUSED
        else:
            challenge.status = Challenge.Status.DONE if self.is_over else Challenge.Status.STOPPED
        self._sum_up()
        opening = self._refusal or remark or ("" if self.is_over else Challenge.STOPPED_EARLY)
        challenge.detail = f"{opening}\n{challenge.detail}".strip()
        self._close()
        shutil.rmtree(self._results / challenge.uploaded_files, ignore_errors=True)

    def set_aside(self) -> None:
        """Leave it for later. Its result so far is stored, in case it is stopped before it can go on."""
        self._sum_up()
        self._close()

    def _sum_up(self) -> None:
        challenge = self.challenge
        comparison = self._comparison
        if comparison and comparison.test.deals:
            comparison.save()
            challenge.played = comparison.games
            challenge.result = shown.as_json(comparison)
            challenge.report = _faults(comparison)
            challenge.detail = "\n".join(shown.sentences(comparison, interrupted=not self.is_over))

    def _close(self) -> None:
        self._has_ended = True
        self._stack.close()
        self._save("status", "played", "seconds", "stderr", "detail", "report", "result")

    def _save(self, *fields: str) -> None:
        """Its row may have been deleted meanwhile."""
        values = {field: getattr(self.challenge, field) for field in fields}
        Challenge.objects.filter(pk=self.challenge.pk).update(**values)

    def _give_up(self, error: ArenaError) -> None:
        log.warning("A challenge of %s could not be played. %s", self.challenge.entrant, error)
        self._refusal = _NOT_PLAYED

    def _preparation(self) -> Task:
        challenge = self.challenge
        own = BotSource(challenge.own_name, self._results / challenge.own_path)
        run, build = (tuple(each) if each else None for each in challenge.rival_commands)
        rival = BotSource(challenge.rival_name, self._results / challenge.rival_path, run, build)
        return Task(partial(_prepare, own, rival, self._settings), self._begin)

    def _begin(self, report: Report) -> None:
        if not isinstance(prepared := report.outcome, _Prepared):
            return
        challenge = self.challenge
        if prepared.refusal:
            self._refusal = prepared.refusal
            challenge.report = prepared.report
            return
        own, rival = prepared.bots
        self.rival_hashes = {rival.hash}
        store = self._stack.enter_context(open_for_writing(self._results / challenge.folder, for_games=True))
        question = ComparisonOptions(challenge.games, is_fixed=True)
        comparison = Comparison(own, rival, (), self._settings, challenge.seed, question, store, self._level)
        self._comparison = comparison
        comparison.save()  # so that its games can be watched as they come
        [match] = comparison.matches
        if store.games.numbers(match.id, range(1)):
            self._tasks = comparison.tasks(_DEALS_PER_BATCH)
        else:
            first_game = partial(play_watched, match, self._settings, 0, match.bots.index(own))
            self._tasks = iter([Task(first_game, partial(self._keep_first_game, comparison))])

    def _keep_first_game(self, comparison: Comparison, report: Report) -> None:
        if report.finished:
            assert isinstance(report.outcome, tuple)
            record: Record = report.outcome[0]
            logs: dict[int, str] = report.outcome[1]
            comparison.store.games.add(comparison.matches[0].id, [record])
            lines = (f"Move {move}: {line}" for move, text in logs.items() for line in text.splitlines())
            self.challenge.stderr = clip("\n".join(lines), _STDERR_CHARS)
            self.challenge.played = 1
            self._tasks = comparison.tasks(_DEALS_PER_BATCH)


def _prepare(own: BotSource, rival: BotSource, settings: Settings, executor: BotExecutor) -> _Prepared:
    """Snapshot and build both bots, and see them start. Nothing is told of why a rival cannot."""
    bots = []
    for source in (own, rival):
        try:
            bots.append(source.with_hash(executor.builder.snapshots.add(source.path)))
            failure = executor.startup_check(bots[-1], settings.rules, settings.limits)
        except BotError as error:
            failure = str(error)
        if failure and source is rival:
            return _Prepared([], f"{rival.name} cannot play at the moment. Choose another rival.")
        if failure:
            sentence, _, evidence = failure.partition("\n")
            return _Prepared([], f"Your bot cannot play. {sentence}", evidence)
    return _Prepared(bots)


def _faults(comparison: Comparison) -> str:
    """The evidence of the challenger's first fault, and only the kind of the rival's."""
    parts = []
    for name, faulty in comparison.faulty.items():
        fault = faulty.fault
        if name != comparison.new.name:
            fault = replace(fault, detail=PLAIN_FAULTS[fault.kind], request="", reply="", stderr="")
        parts.append(f"{name} had faults in {count(faulty.games, 'game')}. The first:{fault_text(name, fault).plain}")
    return "\n\n".join(parts)
