"""Setting up games outside a tournament: finding the bots, and a sandbox and a cache to run them in."""

import os
import shlex
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from arena.bots import name_of
from arena.bots.build import Builder
from arena.bots.names import printable, unused
from arena.errors import BotError, UsageError
from arena.model.bot import Bot, BotSource, Command
from arena.model.settings import Settings
from arena.paths import DEFAULT_RESULTS, cache_folder, example_sources
from arena.practice.revisions import archive_at
from arena.referee.executor import BotExecutor
from arena.sandbox.policy import SandboxConfig, SandboxPolicy
from arena.sandbox.probe import choose_policy
from arena.sandbox.sandbox import Sandbox
from arena.text import suggestion
from arena.tournament.file import Contest, load
from arena.tournament.file.finder import absolute
from arena.tournament.run_setup import sandbox_config
from arena.workers.cores import pin_to_a_core, usable_cores
from arena.workers.dask_scheduler import Scheduler
from arena.workers.dispatch import Dispatcher
from arena.workers.local import LocalPool
from arena.workers.pool import Pool
from arena.workers.split import SplitPool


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
        self._private = [self.folder]  # the paths that the sandbox hides from bots

    @property
    def settings(self) -> Settings:
        """The settings of the contest's first tournament, or the defaults."""
        return self.tournaments[0] if self.tournaments else Settings(name="")

    def find(self, typed: str) -> BotSource:
        """Find the bot at a path; or else the contest's bot, or the example bot, of that name.

        `@REVISION` may follow the path or the name. Raises UsageError.
        """
        name, revision = self._split_revision(typed)
        source = self._look_up(name)
        if not source:
            hint = suggestion(name, self._bots_by_name())
            raise UsageError(f"'{typed}' is not a file, a folder or a known bot. {hint}")
        if revision:
            return replace(source, path=archive_at(source.path, revision))
        return source

    def _split_revision(self, typed: str) -> tuple[str, str]:
        """Split `BOT@REVISION` in two. The revision is "" if there is none.

        A path may have an @ in it, and so may a revision, so the longest beginning that names a bot is taken.
        """
        name = typed
        while name:
            if self._look_up(name):
                return name, typed[len(name) + 1 :]
            name, _, _ = name.rpartition("@")
        return typed, ""

    def _look_up(self, typed: str) -> BotSource | None:
        """The bot at this path, or else the bot of this name. At a contest's bot's path, that bot is returned."""
        path = absolute(Path(typed))
        if not os.path.exists(path):
            return self._bots_by_name().get(typed)
        for bot in self._contest_bots():
            if bot.path == path:
                return bot
        return BotSource(name_of(path), path)

    def _contest_bots(self) -> list[BotSource]:
        """The contest's bots whose files exist."""
        if not self.contest:
            return []
        return [bot for bot in self.contest.bots.values() if bot.path.exists()]

    def _bots_by_name(self) -> dict[str, BotSource]:
        """The example bots and the contest's bots. Where they share a name, the contest's wins."""
        examples = {name: BotSource(name, folder) for name, folder in example_sources().items()}
        return examples | {bot.name: bot for bot in self._contest_bots()}

    def snapshot(self, source: BotSource) -> Bot:
        """Take a snapshot of the bot's files. Raises BotError."""
        self._private.append(source.path)
        digest = self.builder.snapshots.add(source.path, skip=[self.folder], repair=True)
        return source.with_hash(digest)

    def sources(self, typed: Sequence[str], arguments: Sequence[str] = ()) -> list[BotSource]:
        """Find bots, and add each one's revision and arguments to its name.

        `arguments` has a text for each of the first few bots. The rest get no arguments.
        """
        sources = []
        for typed_bot, typed_arguments in zip_longest(typed, arguments, fillvalue=""):
            source = self.find(typed_bot)
            _, revision = self._split_revision(typed_bot)
            words = _split_arguments(typed_arguments, source.name)
            name = f"{source.name}@{revision}" if revision else source.name
            full_name = printable(" ".join([name, *words]))
            sources.append(replace(source, name=full_name, arguments=words))
        return sources

    def bots(self, typed: Sequence[str], arguments: Sequence[str] = ()) -> list[Bot]:
        """Find and snapshot bots, giving a number to any that would share a name."""
        bots: list[Bot] = []
        for source in self.sources(typed, arguments):
            try:
                name = unused(source.name, {bot.name.casefold() for bot in bots})
                bots.append(self.snapshot(replace(source, name=name)))
            except BotError as error:
                raise BotError(f"{source.name} cannot play. {error}") from None
        return bots

    def policy(self) -> SandboxPolicy:
        """The sandbox's policy, hiding the bots that have been snapshotted so far."""
        return choose_policy(self._sandbox_config(), self._sandboxed)

    def _sandbox_config(self) -> SandboxConfig:
        if not self.contest:
            return SandboxConfig(private=tuple(self._private))
        return sandbox_config(self.contest, self.contest.file.parent / DEFAULT_RESULTS, *self._private)

    @contextmanager
    def executor(self) -> Iterator[BotExecutor]:
        """An executor that plays games from this process, pinned to one core."""
        policy = self.policy()
        with pin_to_a_core(), Sandbox(policy) as sandbox:
            yield BotExecutor(sandbox, self.builder)

    def dispatcher(
        self,
        workers: int | None,
        warn: Callable[[str], object],
        policy: SandboxPolicy | None = None,
        cluster: Scheduler | None = None,
    ) -> Dispatcher:
        """A dispatcher over local workers. With a `cluster`, that plays the games, and the workers only check bots."""
        pool: Pool = LocalPool(workers or usable_cores(), policy or self.policy(), self.folder)
        if cluster:
            from arena.workers.cluster import ClusterPool

            remote = ClusterPool(cluster, self._sandbox_config(), self._sandboxed, self.builder.snapshots, warn)
            pool = SplitPool(remote, pool)
        return Dispatcher(pool, warn)


def _split_arguments(typed: str, bot: str) -> Command:
    try:
        return tuple(shlex.split(typed))
    except ValueError:
        raise UsageError(f"A quote is not closed in the arguments for {bot}: {typed}") from None
