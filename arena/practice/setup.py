"""Setting up games outside a tournament: finding the bots, and a sandbox and a cache to run them in."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from arena.bots import name_of
from arena.bots.build import Builder
from arena.bots.names import unused
from arena.errors import BotError, UsageError
from arena.model.bot import Bot, BotSource
from arena.model.settings import Settings
from arena.paths import DEFAULT_RESULTS, cache_folder, example_sources
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import Policy, SandboxConfig
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox
from arena.text import suggestion
from arena.tournament.file import Contest, load
from arena.tournament.file.paths import absolute
from arena.tournament.start import sandbox_config
from arena.workers.cores import pin_to_a_core, usable_cores
from arena.workers.dispatch import Dispatcher
from arena.workers.local import LocalPool


class PracticeSetup:
    """Finds and runs bots for practice. With a tournament file, its bots can be named, and its settings apply."""

    def __init__(
        self, contest: Path | Contest | None, sandboxed: bool, only: str | None = None, folder: Path | None = None
    ) -> None:
        self.contest = load(contest, need_bots=False) if isinstance(contest, Path) else contest
        self.folder = folder or cache_folder()  # of snapshots and builds
        self.folder.mkdir(parents=True, exist_ok=True)
        self.builder = Builder(self.folder)
        if only is not None and not self.contest:
            raise UsageError("--tournament names a tournament in a tournament file. Pass --contest FILE too.")
        self.tournaments = self.contest.chosen(only) if self.contest else []
        self._sandboxed = sandboxed
        self._private = [self.folder]

    @property
    def settings(self) -> Settings:
        """The settings of the contest's first tournament, or the defaults."""
        return self.tournaments[0] if self.tournaments else Settings(name="")

    def find(self, typed: str) -> BotSource:
        """The bot at a path; or else the contest's bot, or the example bot, of that name."""
        known = example_sources()
        listed = [bot for bot in self.contest.bots.values() if bot.path.exists()] if self.contest else []
        if os.path.exists(path := absolute(Path(typed))):
            return next((bot for bot in listed if bot.path == path), BotSource(name_of(path), path))
        choices = {name: BotSource(name, folder) for name, folder in known.items()} | {bot.name: bot for bot in listed}
        if typed not in choices:
            raise UsageError(f"'{typed}' is not a file, a folder or a known bot. {suggestion(typed, choices)}")
        return choices[typed]

    def snapshot(self, source: BotSource) -> Bot:
        """Take a snapshot of the bot's files. Raises BotError."""
        self._private.append(source.path)
        digest = self.builder.snapshots.add(source.path, skip=[self.folder], repair=True)
        return Bot(source.name, digest, source.run, source.build)

    def bots(self, typed: Sequence[str]) -> list[Bot]:
        """Find and snapshot bots, giving a number to any that would share a name."""
        bots: list[Bot] = []
        for source in [self.find(each) for each in typed]:
            try:
                name = unused(source.name, {bot.name.casefold() for bot in bots})
                bots.append(self.snapshot(replace(source, name=name)))
            except BotError as error:
                raise BotError(f"{source.name} cannot play. {error}") from None
        return bots

    def policy(self) -> Policy:
        """The sandbox's policy, hiding the bots that have been snapshotted so far."""
        if not self.contest:
            return choose_policy(SandboxConfig(private=tuple(self._private)), self._sandboxed)
        results = self.contest.file.parent / DEFAULT_RESULTS
        return choose_policy(sandbox_config(self.contest, results, *self._private), self._sandboxed)

    @contextmanager
    def executor(self) -> Iterator[BotExecutor]:
        """An executor that plays games from this process, pinned to one core."""
        policy = self.policy()
        with pin_to_a_core(), Sandbox(policy) as sandbox:
            yield BotExecutor(sandbox, self.builder)

    def dispatcher(
        self, workers: int | None, warn: Callable[[str], object], policy: Policy | None = None
    ) -> Dispatcher:
        """A dispatcher over a pool of local workers."""
        return Dispatcher(LocalPool(workers or usable_cores(), policy or self.policy(), self.folder), warn)
