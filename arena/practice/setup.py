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
        self._private = [self.folder]

    @property
    def settings(self) -> Settings:
        """The settings of the contest's first tournament, or the defaults."""
        return self.tournaments[0] if self.tournaments else Settings(name="")

    def find(self, typed: str) -> BotSource:
        """The bot at a path; or else the contest's bot, or the example bot, of that name. `@REVISION` may follow."""
        name, revision = self._split_revision(typed)
        source = self._known(name)
        if not source:
            raise UsageError(f"'{typed}' is not a file, a folder or a known bot. {suggestion(name, self._named())}")
        return replace(source, path=archive_at(source.path, revision)) if revision else source

    def _split_revision(self, typed: str) -> tuple[str, str]:
        """A path may have an @ in it, and so may a revision. The longest path that exists is the one that is meant."""
        ends = [place for place, character in enumerate(f"{typed}@") if character == "@" and place]
        end = next((end for end in reversed(ends) if self._known(typed[:end])), len(typed))
        return typed[:end], typed[end + 1 :]

    def _known(self, typed: str) -> BotSource | None:
        if not os.path.exists(path := absolute(Path(typed))):
            return self._named().get(typed)
        return next((bot for bot in self._listed() if bot.path == path), BotSource(name_of(path), path))

    def _listed(self) -> list[BotSource]:
        return [bot for bot in self.contest.bots.values() if bot.path.exists()] if self.contest else []

    def _named(self) -> dict[str, BotSource]:
        examples = {name: BotSource(name, folder) for name, folder in example_sources().items()}
        return examples | {bot.name: bot for bot in self._listed()}

    def snapshot(self, source: BotSource) -> Bot:
        """Take a snapshot of the bot's files. Raises BotError."""
        self._private.append(source.path)
        digest = self.builder.snapshots.add(source.path, skip=[self.folder], repair=True)
        return source.with_hash(digest)

    def sources(self, typed: Sequence[str], arguments: Sequence[str] = ()) -> list[BotSource]:
        """Find bots, each under a name that has its revision and its arguments. Only the first few have `arguments`."""
        found = []
        for each, own in zip_longest(typed, arguments, fillvalue=""):
            source = self.find(each)
            revision = self._split_revision(each)[1]
            words = _split_arguments(own, source.name)
            name = printable(" ".join([f"{source.name}@{revision}" if revision else source.name, *words]))
            found.append(replace(source, name=name, arguments=words))
        return found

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
        """A dispatcher over a pool of local workers. With a `cluster` to play the games, they only check bots."""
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
