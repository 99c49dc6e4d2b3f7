"""Startup checks during a run: whether a bot builds and answers `hello` under a tournament's rules and limits."""

from collections.abc import Collection
from dataclasses import replace
from operator import methodcaller

from arena.model.bot import Bot
from arena.model.settings import Limits, Settings
from arena.tournament.entrants import EntrantVersions
from arena.uno.rules import Rules
from arena.workers.dispatch import Dispatcher

LOST_SNAPSHOT = (
    "Its snapshot in the results folder is missing or damaged, and its files are no longer among the submissions. "
    "This is not the bot's fault: restore results/bots from a backup."
)


class StartupChecks:
    """Checks each bot once for each set of rules and limits. Without a `dispatcher`, every bot is taken to pass."""

    def __init__(self, entrants: EntrantVersions, dispatcher: Dispatcher | None) -> None:
        self.is_real = dispatcher is not None
        self._entrants = entrants
        self._dispatcher = dispatcher
        self._results: dict[tuple[Bot, Rules, Limits], str | None] = {}

    def failures(self, bots: Collection[Bot], settings: Settings) -> dict[Bot, str]:
        """Why each of these bots that cannot start cannot. A snapshot is verified before it is started."""
        if not self._dispatcher:
            return {}
        # Without their names, copies of one bot share a check.
        keys = {bot: (replace(bot, name=""), settings.rules, settings.limits) for bot in bots}
        unchecked = [bot for bot in bots if keys[bot] not in self._results]
        lost = {bot for bot in unchecked if not self._entrants.restore_snapshot(bot)}
        calls = {keys[bot]: methodcaller("startup_check", *keys[bot]) for bot in unchecked if bot not in lost}
        self._results.update(self._dispatcher.run_calls(calls))
        return {bot: why for bot in bots if (why := self._results.get(keys[bot], LOST_SNAPSHOT))}
