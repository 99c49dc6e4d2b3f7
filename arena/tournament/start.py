"""Starting a run, with all that it needs: the store, the sandbox and the workers."""

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from arena import times
from arena.bots.build import Builder
from arena.errors import ArenaError, HostError, UsageError
from arena.sandbox.policy import Policy, SandboxConfig
from arena.sandbox.probe import choose_policy, describe_level
from arena.store import Store, open_for_reading, open_for_writing
from arena.store.database import is_on_network
from arena.text import count, join_words
from arena.tournament.entrants import EntrantVersions
from arena.tournament.field import FieldChooser
from arena.tournament.file import Contest
from arena.tournament.run import Reporter, Run, State
from arena.tournament.startup import StartupChecks
from arena.workers.cores import usable_cores
from arena.workers.dispatch import Dispatcher
from arena.workers.local import LocalPool
from arena.workers.logs import logging_to
from arena.workers.scheduler import Scheduler


@dataclass(frozen=True)
class RunOptions:
    """How to run a contest: the flags of `arena run`, and what a caller can add to them."""

    results: Path
    only: str | None = None
    workers: int | None = None
    sandboxed: bool = True
    strict: bool = False
    should_stop: Callable[[], bool] = lambda: False  # asked about ten times a second while games are played
    scheduler: Scheduler | None = None
    renamed_from: str | None = None
    as_of: datetime | None = None  # no later deadline is taken to have passed; by default, now


class Ending(NamedTuple):
    """How a run ended."""

    finished: bool
    played: int
    unplayable: list[str]  # the tournaments that had too few working bots
    unchanged: list[str]  # the frozen and closed tournaments that had nothing to play


class Session(NamedTuple):
    """All that playing needs. `games` is where batches go, which may be a cluster."""

    store: Store
    policy: Policy
    entrants: EntrantVersions
    checks: StartupChecks
    games: Dispatcher


def sandbox_config(contest: Contest, *private: Path) -> SandboxConfig:
    """What a contest's bots may read, and what they must not: the contest's own files, and `private`."""
    folder = {contest.file.parent} - {*contest.read, Path("/")}
    sources = [bot.path for bot in contest.bots.values() if bot.path.parent != contest.submissions]
    hidden = [contest.file, *folder, *sources, *filter(None, [contest.submissions]), *private]
    return SandboxConfig(contest.python, contest.read, tuple(hidden))


def dry_run_contest(contest: Contest, options: RunOptions, reporter: Reporter) -> None:
    """Say what a run would play. Nothing is started, and nothing is written."""
    chosen = contest.chosen(options.only)
    with open_for_reading(options.results, missing_ok=True) as store:
        _refuse_other_files(store, contest, options.renamed_from)
        entrants = EntrantVersions(contest, store, None)
        fields = FieldChooser(contest, store, entrants, StartupChecks(entrants, None), times.now(), reporter.warn)
        Run(chosen, fields, "none", reporter).dry_run()


def run_contest(contest: Contest, options: RunOptions, reporter: Reporter, freeze: bool = False) -> Ending:
    """Play what is missing. With `freeze`, only choose the field of the `only` tournament, and freeze it."""
    chosen, now = contest.chosen(options.only), options.as_of or times.now()
    with session(contest, options, reporter, announce=not freeze) as (store, policy, entrants, checks, games):
        fields = FieldChooser(contest, store, entrants, checks, now, reporter.warn, recheck=options.strict)
        run = Run(chosen, fields, policy.level, reporter, freeze=chosen[0].name if freeze else "")
        finished = run.play(games, options.strict, options.should_stop)
        closed = (
            [name for name in run.states if (stored := store.tournament(name)) is None or stored.closed]
            if (run.objections or run.named(State.REFUSED))
            else []
        )
    if len(closed) == len(chosen):
        for objection in run.objections.values():
            reporter.warn(objection)
        raise ArenaError("Nothing was played: a tournament whose seed is public takes no more games.")
    unplayable = run.named(State.UNPLAYABLE, *([] if run.named(State.IDLE) else [State.WAITING])) if finished else []
    return Ending(finished, run.played, unplayable, run.named(State.UNCHANGED, State.REFUSED))


@contextmanager
def session(contest: Contest, options: RunOptions, reporter: Reporter, announce: bool = True) -> Iterator[Session]:
    """Take the write lock and start the workers. However the block ends, the games that were finished are kept."""
    results, workers = options.results.absolute(), options.workers or usable_cores()
    config = sandbox_config(contest, results)
    policy = choose_policy(config, options.sandboxed)
    with open_for_writing(results) as store, logging_to(results):
        _refuse_other_files(store, contest, options.renamed_from)
        if options.renamed_from:
            store.rename_file(options.renamed_from, contest.file.name)
        if is_on_network(results):
            reporter.warn(
                f"{results} is on a network file system, where SQLite can lose or damage results. "
                "Pass --results with a folder on a local disk, and copy it with `arena backup`."
            )
        where = f"the cluster at {options.scheduler.address}" if options.scheduler else count(workers, "worker")
        if announce:
            (reporter.say if options.sandboxed else reporter.warn)(
                f"{describe_level(policy.level)} Playing on {where}."
            )
        snapshots = Builder(results).snapshots
        entrants = EntrantVersions(contest, store, snapshots)
        try:
            with ExitStack() as stack:
                local = games = stack.enter_context(Dispatcher(LocalPool(workers, policy, results), reporter.warn))
                if options.scheduler:
                    from arena.workers.cluster import ClusterPool

                    pool = ClusterPool(options.scheduler, config, options.sandboxed, snapshots, reporter.warn)
                    games = stack.enter_context(Dispatcher(pool, reporter.warn))
                yield Session(store, policy, entrants, StartupChecks(entrants, local), games)
        except (KeyboardInterrupt, HostError):
            store.commit()
            raise
        store.commit()


def _refuse_other_files(store: Store, contest: Contest, renamed_from: str | None) -> None:
    """Tournaments are known by name, so one from another file would be taken over."""
    files, own = store.files(), contest.file.name
    taken = [each.name for each in contest.tournaments if files.get(each.name, own) not in (own, renamed_from)]
    if taken:
        other = files[taken[0]]
        raise UsageError(
            f"{store.folder} already has {join_words(name for name in taken if files[name] == other)} from {other}, "
            f"and {own} uses the same name. Nothing was played. Change the `name` in {own}, or pass --results DIR. "
            f"If {other} was only renamed, run `arena run {shlex.quote(own)} --renamed-from {shlex.quote(other)}` once."
        )
