"""Startup checks during a run: whether a bot builds and answers `hello` under a tournament's rules and limits."""

from collections.abc import Collection
from dataclasses import replace
from operator import methodcaller

from arena.model.bot import Bot
from arena.model.settings import Limits, Settings
from arena.text import join_words
from arena.tournament.versions import EntrantVersions
from arena.uno.rules import Rules
from arena.workers.dispatch import Dispatcher

LOST_SNAPSHOT = (
    "Its snapshot in the results folder is missing or damaged, and its files are no longer among the submissions. "
    "This is not the bot's fault: restore results/bots from a backup."
)


class StartupChecks:
    """Checks each bot once for each set of rules and limits. Without a `dispatcher`, every bot is taken to pass."""

    def __init__(self, versions: EntrantVersions, dispatcher: Dispatcher | None) -> None:
        self.is_real = dispatcher is not None
        self._versions = versions
        self._dispatcher = dispatcher
        self._results: dict[tuple[Bot, Rules, Limits], str | None] = {}
        self._warned: set[str] = set()

    def failures(self, bots: Collection[Bot], settings: Settings) -> dict[Bot, str]:
        """Why each of these bots that cannot start cannot. A snapshot is verified before it is started."""
        if not self._dispatcher:
            return {}
        # Without their names, copies of one bot share a check.
        keys = {bot: (replace(bot.as_handed_in, name=""), settings.rules, settings.limits) for bot in bots}
        unchecked = [bot for bot in bots if keys[bot] not in self._results]
        lost = {bot for bot in unchecked if not self._versions.restore_snapshot(bot)}
        calls = {keys[bot]: methodcaller("startup_report", *keys[bot]) for bot in unchecked if bot not in lost}
        for key, (failure, warnings) in self._dispatcher.run_calls(calls):
            self._results[key] = failure
            names = join_words(bot.name for bot in unchecked if keys[bot] == key) if warnings else ""
            for warning in (f"{names}: {text}" for text in warnings):
                if warning not in self._warned:
                    self._warned.add(warning)
                    self._dispatcher.warn(warning)
        return {bot: why for bot in bots if (why := self._results.get(keys[bot], LOST_SNAPSHOT))}
