"""Startup checks during a run: whether a bot builds and answers `hello` under a tournament's rules and limits."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial
from operator import methodcaller
from typing import NamedTuple

from arena.errors import HostError
from arena.model.bot import Bot
from arena.model.settings import Limits, Settings
from arena.referee.executor import StartupReport
from arena.text import join_words
from arena.tournament.versions import EntrantVersions
from arena.uno.rules import Rules
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

_LOST_SNAPSHOT = (
    "Its snapshot in the results folder is missing or damaged, and its files are no longer among the submissions. "
    "This is not the bot's fault: restore results/bots from a backup."
)


class _Check(NamedTuple):
    """What is checked. The bot has no name here, so that its copies share one check."""

    bot: Bot
    rules: Rules
    limits: Limits

    @classmethod
    def of(cls, bot: Bot, settings: Settings) -> "_Check":
        return cls(replace(bot.as_handed_in, name=""), settings.rules, settings.limits)


class UncheckedError(Exception):
    """Some bots have yet to be checked. Their checks are queued, so ask again once those have ended."""

    def __init__(self, checks: set[_Check]) -> None:
        self.checks = checks


class StartupChecks:
    """Checks each bot once for each set of rules and limits, beside any games. Unless `is_real`, every bot passes."""

    def __init__(self, versions: EntrantVersions, warn: Callable[[str], object], is_real: bool = True) -> None:
        self.is_real = is_real
        self.blameless: set[Bot] = set()  # the versions that cannot start because of the host
        self._versions = versions
        self._warn = warn
        self._reports: dict[_Check, StartupReport] = {}
        self._lost: set[Bot] = set()  # the versions whose snapshots cannot be restored
        self._unfinished: dict[_Check, set[Bot]] = {}  # with the versions that share each check
        self._queue: deque[_Check] = deque()  # the unfinished checks that no worker has yet
        self._listeners: defaultdict[_Check, list[Callable[[_Check], object]]] = defaultdict(list)

    def failures(self, bots: Collection[Bot], settings: Settings) -> dict[Bot, str]:
        """Return those of these bots that cannot start, each with the reason.

        If any bot has yet to be checked, this queues its check and raises UncheckedError.
        """
        if not self.is_real:
            return {}
        checks = {bot: _Check.of(bot, settings) for bot in bots}
        for bot, check in checks.items():
            if check not in self._reports and bot.as_handed_in not in self._lost:
                self._request(bot.as_handed_in, check)
        if unfinished := {check for check in checks.values() if check in self._unfinished}:
            raise UncheckedError(unfinished)
        # By now, only a bot whose snapshot is lost has no report.
        reports = {bot: self._reports.get(check, StartupReport(_LOST_SNAPSHOT)) for bot, check in checks.items()}
        return {bot: report.failure for bot, report in reports.items() if report.failure}

    def await_failures(self, bots: Collection[Bot], settings: Settings, dispatcher: Dispatcher) -> dict[Bot, str]:
        """Return the same as `failures`, after running any checks that are missing."""
        try:
            return self.failures(bots, settings)
        except UncheckedError:
            while dispatcher.step(self.next_task):
                pass
        return self.failures(bots, settings)

    def startup_seconds(self, bot: Bot, settings: Settings) -> float:
        """How long a bot took to start in its check, or 0 if it has had none."""
        report = self._reports.get(_Check.of(bot, settings))
        return report.seconds if report else 0

    def call_when_checked(self, unchecked: UncheckedError, callback: Callable[[], object]) -> None:
        """Have a function called once the checks that were missing have ended."""
        missing = set(unchecked.checks)

        def note_ended(check: _Check) -> None:
            missing.remove(check)
            if not missing:
                callback()

        for check in missing:
            self._listeners[check].append(note_ended)

    def next_task(self) -> Task | None:
        """The next check that no worker has been given yet, if there is one."""
        if not self._queue:
            return None
        check = self._queue.popleft()
        names = frozenset(bot.name for bot in self._unfinished[check])
        call = methodcaller("startup_report", check.bot, check.rules, check.limits)
        return Task(call, partial(self._receive, check), names, partial(self._give_up, check))

    def _request(self, bot: Bot, check: _Check) -> None:
        """Queue a bot's check, or have the bot share one that is under way. With no snapshot, the bot is lost."""
        if check in self._unfinished:
            self._unfinished[check].add(bot)
        elif self._versions.restore_snapshot(bot):
            self._unfinished[check] = {bot}
            self._queue.append(check)
        else:
            self._lost.add(bot)
            self.blameless.add(bot)

    def _receive(self, check: _Check, report: Report) -> None:
        if report.finished:
            assert isinstance(report.outcome, StartupReport)
            self._finish(check, report.outcome)

    def _give_up(self, check: _Check, error: HostError) -> None:
        self.blameless |= self._unfinished[check]
        self._finish(check, StartupReport(str(error)))

    def _finish(self, check: _Check, report: StartupReport) -> None:
        self._reports[check] = report
        names = join_words(sorted(bot.name for bot in self._unfinished.pop(check)))
        for warning in report.warnings:
            self._warn(f"{names}: {warning}")
        for listener in self._listeners.pop(check, ()):
            listener(check)
