"""Starting a run, with all that it needs: the store, the sandbox and the workers."""

import math
import tempfile
import time
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from arena.bots.build import Builder
from arena.errors import ArenaError, HostError
from arena.sandbox.probe import choose_policy, describe_level
from arena.store import open_for_reading, open_for_writing
from arena.text import count
from arena.tournament.file import Contest
from arena.tournament.participants import sandbox_config
from arena.tournament.run import Reporter, Run, State
from arena.workers.cores import usable_cores
from arena.workers.dispatch import Dispatcher
from arena.workers.local import LocalPool
from arena.workers.logs import logging_to
from arena.workers.scheduler import Scheduler


@dataclass(frozen=True)
class RunOptions:
    """The flags of `arena run`."""

    results: Path
    only: str | None = None
    workers: int | None = None
    sandboxed: bool = True
    strict: bool = False
    max_seconds: float = math.inf
    scheduler: Scheduler | None = None


@dataclass(frozen=True)
class Ending:
    """How a run ended. `unplayable` names the tournaments that had too few working bots."""

    finished: bool
    played: int
    unplayable: list[str]


def dry_run_contest(contest: Contest, options: RunOptions, reporter: Reporter) -> None:
    """Say what a run would play. Nothing is started, and nothing is written to the results."""
    chosen = contest.chosen(options.only)
    with open_for_reading(options.results, missing_ok=True) as store, tempfile.TemporaryDirectory() as scratch:
        Run(contest, chosen, store, Builder(Path(scratch)).snapshots, "none", reporter).dry_run()


def run_contest(contest: Contest, options: RunOptions, reporter: Reporter) -> Ending:
    """Play what is missing. However it ends, the games that were finished are kept."""
    chosen, results = contest.chosen(options.only), options.results.absolute()
    deadline = time.monotonic() + options.max_seconds
    config = sandbox_config(contest, results)
    policy = choose_policy(config, options.sandboxed)
    workers = options.workers or usable_cores()
    with open_for_writing(results) as store, logging_to(results):
        where = f"the cluster at {options.scheduler.address}" if options.scheduler else count(workers, "worker")
        (reporter.say if options.sandboxed else reporter.warn)(f"{describe_level(policy.level)} Playing on {where}.")
        snapshots = Builder(results).snapshots
        run = Run(contest, chosen, store, snapshots, policy.level, reporter)
        try:
            with ExitStack() as stack:
                here = games = stack.enter_context(Dispatcher(LocalPool(workers, policy, results), reporter.warn))
                if options.scheduler:
                    from arena.workers.cluster import ClusterPool

                    pool = ClusterPool(options.scheduler, config, options.sandboxed, snapshots, reporter.warn)
                    games = stack.enter_context(Dispatcher(pool, reporter.warn))
                finished = run.play(here, games, options.strict, deadline)
        except (KeyboardInterrupt, HostError):
            store.commit()
            raise
        store.commit()
        all_closed = all(store.is_closed(name) or state == State.REFUSED for name, state in run.states.items())
    if run.named(State.REFUSED) and all_closed:
        raise ArenaError("Nothing was played: a tournament whose seed is public takes no more games.")
    return Ending(finished, run.played, run.named(State.UNPLAYABLE, State.WAITING) if finished else [])
