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
from arena.tournament.reporter import Reporter
from arena.tournament.rulings import OverruledError, Rulings
from arena.tournament.run import Run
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
    as_of: Callable[[], datetime | None] = lambda: None  # only deadlines up to this time have passed; None means now
    orders_only: bool = False  # carry out the jury's orders, and play nothing else
    choose_policy: Callable[[SandboxConfig, bool], SandboxPolicy] = field(default_factory=lambda: cache(choose_policy))

    def policy(self, contest: Contest) -> SandboxPolicy:
        """The sandbox for a contest's bots. The host is tried once. Raises HostError if it has no sandbox."""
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
    hidden = [contest.file]
    folder = contest.file.parent
    if folder not in contest.read and folder != Path("/"):
        hidden.append(folder)
    hidden += [bot.path for bot in contest.bots.values() if bot.path.parent != contest.submissions]
    if contest.submissions:
        hidden.append(contest.submissions)
    hidden += private
    return SandboxConfig(contest.python, contest.read, tuple(hidden))


def dry_run_contest(contest: Contest, options: RunOptions, reporter: Reporter) -> None:
    """Say what a run would play. Nothing is started, and nothing is written."""
    chosen = contest.chosen(options.only)
    with open_for_preview(options.results, missing_ok=True) as store:
        _refuse_names_from_other_files(store, contest, options.renamed_from)
        evidence = Evidence.gather(store)
        record_entries(store, contest, snapshots=None, received=options.received)
        versions = EntrantVersions(contest, store, snapshots=None)
        checks = StartupChecks(versions, reporter.warn, is_real=False)
        fields = FieldChooser(contest, store, versions, checks, evidence, reporter.warn)
        Run(chosen, fields, Rulings(store), level="none", reporter=reporter).dry_run()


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
    # These three are read before the contest, so that whatever happens while it is being read is not missed.
    rulings = Rulings(store)
    requests = store.facts.requests.get()
    evidence = Evidence.gather(store, options.as_of())

    contest = load(store)
    contest.require_paths(Known.of(store))
    chosen = [] if options.orders_only else _chosen_tournaments(store, contest, options.only)
    policy = options.policy(contest)
    _refuse_names_from_other_files(store, contest, options.renamed_from)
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
    played_before = sum(earlier.played for earlier in runs)
    warn_once = cache(reporter.warn)  # a field is chosen again once its bots have been checked
    pool = _make_pool(contest, policy, store.folder, options, reporter)
    with Dispatcher(pool, reporter.warn) as dispatcher:
        checks = StartupChecks(versions, warn_once)
        play_ordered_games(store, checks, dispatcher)
        fields = FieldChooser(contest, store, versions, checks, evidence, warn_once, recheck=options.strict)
        run = Run(chosen, fields, rulings, policy.level, reporter)
        runs.append(run)
        finished = run.play(dispatcher, options.strict, options.should_stop, played_before)
    if finished and chosen:
        store.facts.requests_met.set(requests)

    _fail_if_all_closed(store, run, chosen, reporter)
    return Ending(
        finished=finished,
        played=played_before + run.played,
        unplayable=run.unplayable if finished else [],
        postponed=fields.postponed,
        unchanged=[*run.unchanged, *run.public_seeds.refused],
    )


def _chosen_tournaments(store: Store, contest: Contest, only: str | None) -> list[Settings]:
    """All the tournaments of the file, or the `only` one, which may be in the archive instead."""
    stored = store.outline(only) if only else None
    is_in_file = any(settings.name == only for settings in contest.tournaments)
    if stored and stored.archived and not is_in_file:
        return [stored.settings]
    return contest.chosen(only)


def _fail_if_all_closed(store: Store, run: Run, chosen: list[Settings], reporter: Reporter) -> None:
    """Raise ArenaError if games with a public seed were asked for, and no chosen tournament can take any games."""
    if not run.public_seeds.objections and not run.public_seeds.refused:
        return
    for settings in chosen:
        stored = store.outline(settings.name)
        if stored and not stored.closed:
            return
    for objection in run.public_seeds.objections.values():
        reporter.warn(objection)
    raise ArenaError("Nothing was played: a tournament whose seed is public takes no more games.")


def _announce(policy: SandboxPolicy, options: RunOptions, reporter: Reporter) -> None:
    """Say how bots are confined and where they play. With the sandbox turned off, this is a warning."""
    workers = count(options.workers or usable_cores(), "worker")
    where = f"the cluster at {options.scheduler.address}" if options.scheduler else workers
    report = reporter.say if options.sandboxed else reporter.warn
    report(f"{describe_level(policy.level)} Playing on {where}.")


def _make_pool(contest: Contest, policy: SandboxPolicy, results: Path, options: RunOptions, reporter: Reporter) -> Pool:
    """Make the pool of workers. If a cluster plays the games, this machine's workers only check bots."""
    local = LocalPool(options.workers or usable_cores(), policy, results)
    if not options.scheduler:
        return local
    from arena.workers.cluster import ClusterPool

    config = sandbox_config(contest, results)
    snapshots = Builder(results).snapshots
    cluster = ClusterPool(options.scheduler, config, options.sandboxed, snapshots, reporter.warn)
    return SplitPool(cluster, local)


def _refuse_names_from_other_files(store: Store, contest: Contest, renamed_from: str | None) -> None:
    """Raise UsageError if a tournament has the name of one from another file, whose results it would take over."""
    files = store.files()
    this_file = contest.file.name
    stored_names = [settings.name for settings in contest.tournaments if settings.name in files]
    taken = [name for name in stored_names if files[name] not in (this_file, renamed_from)]
    if not taken:
        return
    other_file = files[taken[0]]
    names = join_words(name for name in taken if files[name] == other_file)
    raise UsageError(
        f"{store.folder} already has {names} from {other_file}, and {this_file} uses the same name. "
        f"Nothing was played. Change the `name` in {this_file}, or pass --results DIR. "
        f"If {other_file} was only renamed, "
        f"run `arena run {shlex.quote(this_file)} --renamed-from {shlex.quote(other_file)}` once."
    )
