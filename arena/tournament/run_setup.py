"""Starting a run, with all that it needs: the scheduler's lock, the contest, the sandbox and the workers."""

import json
import shlex
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from functools import cache
from pathlib import Path
from typing import NamedTuple

from arena.bots.build import Builder
from arena.errors import ArenaError, UsageError
from arena.model.settings import Settings
from arena.sandbox.policy import SandboxConfig, SandboxPolicy
from arena.sandbox.probe import choose_policy, describe_level
from arena.sandbox.toolchains import python_packages
from arena.store import Store, open_for_preview, open_for_writing
from arena.store.locks import scheduler_lock
from arena.text import count, join_words
from arena.tournament.entries import record_entries
from arena.tournament.evidence import Evidence
from arena.tournament.field import FieldChooser
from arena.tournament.file import Contest, Known
from arena.tournament.orders import play_ordered_games
from arena.tournament.rulings import OverruledError, Rulings
from arena.tournament.run import Reporter, Run
from arena.tournament.startup_checks import StartupChecks
from arena.tournament.versions import EntrantVersions
from arena.workers.cores import usable_cores
from arena.workers.dask_scheduler import Scheduler
from arena.workers.dispatch import Dispatcher
from arena.workers.local import LocalPool
from arena.workers.logs import logging_to
from arena.workers.pool import Pool
from arena.workers.split import SplitPool

Load = Callable[[Store], Contest]
"""Reads the contest, with its bots as they are now. A run does so again whenever it must make a new plan."""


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
    received: datetime | None = None  # when the files came that were put in place since the last run
    as_of: Callable[[], datetime | None] = lambda: None  # no later deadline is taken to have passed; by default, now
    orders_only: bool = False  # carry out the jury's orders, and play nothing else
    choose_policy: Callable[[SandboxConfig, bool], SandboxPolicy] = field(default_factory=lambda: cache(choose_policy))

    def policy(self, contest: Contest) -> SandboxPolicy:
        """The sandbox for a contest's bots. The host is tried once. Raises HostError if it has none to give."""
        return self.choose_policy(sandbox_config(contest, self.results.absolute()), self.sandboxed)


class Ending(NamedTuple):
    """How a run ended."""

    finished: bool
    played: int
    unplayable: list[str]  # the tournaments that had too few working bots
    postponed: dict[str, str]  # the tournaments whose deadline has passed but that could not be frozen, and why
    unchanged: list[str]  # the frozen and closed tournaments that had nothing to play


def sandbox_config(contest: Contest, *private: Path) -> SandboxConfig:
    """What a contest's bots may read, and what they must not: the contest's own files, and `private`."""
    folder = {contest.file.parent} - {*contest.read, Path("/")}
    sources = [bot.path for bot in contest.bots.values() if bot.path.parent != contest.submissions]
    hidden = [contest.file, *folder, *sources, *filter(None, [contest.submissions]), *private]
    return SandboxConfig(contest.python, contest.read, tuple(hidden))


def dry_run_contest(contest: Contest, options: RunOptions, reporter: Reporter) -> None:
    """Say what a run would play. Nothing is started, and nothing is written."""
    chosen = contest.chosen(options.only)
    with open_for_preview(options.results, missing_ok=True) as store:
        _refuse_other_files(store, contest, options.renamed_from)
        evidence = Evidence.gather(store)
        record_entries(store, contest, None, received=options.received)
        versions = EntrantVersions(contest, store, None)
        checks = StartupChecks(versions, reporter.warn, is_real=False)
        fields = FieldChooser(contest, store, versions, checks, evidence, reporter.warn)
        Run(chosen, fields, Rulings(store), "none", reporter).dry_run()


def run_contest(load: Load, options: RunOptions, reporter: Reporter) -> Ending:
    """Play what is missing, as the one scheduler. However it ends, the games that were finished are kept.

    Raises BusyError if another process is the scheduler.
    """
    results = options.results.absolute()
    with open_for_writing(results, for_games=True) as store, scheduler_lock(results), logging_to(results):
        runs: list[Run] = []
        while True:
            try:
                return _run_once(store, load, options, reporter, runs)
            except OverruledError:
                reporter.say("The jury has acted meanwhile, so the plan is made again.")


def _run_once(store: Store, load: Load, options: RunOptions, reporter: Reporter, runs: list[Run]) -> Ending:
    """Make one plan, add its run to the `runs` so far, and play it. Raises OverruledError."""
    rulings = Rulings(store)
    requests = store.facts.requests.get()
    evidence = Evidence.gather(store, options.as_of())
    contest = load(store)
    contest.require_paths(Known.of(store))
    chosen = [] if options.orders_only else _chosen(store, contest, options.only)
    policy = options.policy(contest)
    _refuse_other_files(store, contest, options.renamed_from)
    if options.renamed_from:
        store.rename_file(options.renamed_from, contest.file.name)
    if chosen and not runs:
        _announce(policy, options, reporter)

    snapshots = Builder(store.folder).snapshots
    record_entries(store, contest, snapshots, received=options.received)
    evidence.trust_clock(store, contest)
    store.save_page("about", contest.about)
    store.save_page("python_packages", json.dumps(python_packages(contest.python)))
    versions = EntrantVersions(contest, store, snapshots)
    played_before = sum(each.played for each in runs)
    warn_once = cache(reporter.warn)  # a field is chosen again once its bots have been checked
    with Dispatcher(_pool(contest, policy, store.folder, options, reporter), reporter.warn) as dispatcher:
        checks = StartupChecks(versions, warn_once)
        play_ordered_games(store, checks, dispatcher)
        fields = FieldChooser(contest, store, versions, checks, evidence, warn_once, recheck=options.strict)
        run = Run(chosen, fields, rulings, policy.level, reporter)
        runs.append(run)
        finished = run.play(dispatcher, options.strict, options.should_stop, played_before)
    if finished and chosen:
        store.facts.requests_met.set(requests)

    if (run.objections or run.refused) and all(_is_closed(store, settings.name) for settings in chosen):
        for objection in run.objections.values():
            reporter.warn(objection)
        raise ArenaError("Nothing was played: a tournament whose seed is public takes no more games.")
    unplayable = run.unplayable if finished else []
    return Ending(finished, played_before + run.played, unplayable, fields.postponed, [*run.unchanged, *run.refused])


def _chosen(store: Store, contest: Contest, only: str | None) -> list[Settings]:
    stored = store.outline(only) if only else None
    is_archived = stored and stored.archived and all(each.name != only for each in contest.tournaments)
    return [stored.settings] if stored and is_archived else contest.chosen(only)


def _is_closed(store: Store, name: str) -> bool:
    stored = store.outline(name)
    return stored is None or stored.closed


def _announce(policy: SandboxPolicy, options: RunOptions, reporter: Reporter) -> None:
    workers = count(options.workers or usable_cores(), "worker")
    where = f"the cluster at {options.scheduler.address}" if options.scheduler else workers
    tell = reporter.say if options.sandboxed else reporter.warn
    tell(f"{describe_level(policy.level)} Playing on {where}.")


def _pool(contest: Contest, policy: SandboxPolicy, results: Path, options: RunOptions, reporter: Reporter) -> Pool:
    """The workers on this machine. With a cluster to play the games, they only check bots."""
    local = LocalPool(options.workers or usable_cores(), policy, results)
    if not options.scheduler:
        return local
    from arena.workers.cluster import ClusterPool

    config = sandbox_config(contest, results)
    snapshots = Builder(results).snapshots
    return SplitPool(ClusterPool(options.scheduler, config, options.sandboxed, snapshots, reporter.warn), local)


def _refuse_other_files(store: Store, contest: Contest, renamed_from: str | None) -> None:
    """Tournaments are known by name, so one from another file would be taken over."""
    files = store.files()
    own = contest.file.name
    taken = [each.name for each in contest.tournaments if files.get(each.name, own) not in (own, renamed_from)]
    if taken:
        other = files[taken[0]]
        raise UsageError(
            f"{store.folder} already has {join_words(name for name in taken if files[name] == other)} from {other}, "
            f"and {own} uses the same name. Nothing was played. Change the `name` in {own}, or pass --results DIR. "
            f"If {other} was only renamed, run `arena run {shlex.quote(own)} --renamed-from {shlex.quote(other)}` once."
        )
