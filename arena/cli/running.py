"""`arena run`."""

import math
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import (
    Insecure,
    NoSandbox,
    OnlyTournament,
    ResultsBesideContest,
    Workers,
    results_beside,
    seconds_in,
    time_received,
)
from arena.errors import ArenaError, UsageError
from arena.text import count, join_words

if TYPE_CHECKING:
    from arena.workers.dask_scheduler import Tls

_GO_ON = "Every finished game is kept. Run the same command again to go on."


def _tls_file(purpose: str) -> object:
    return typer.Option(exists=True, dir_okay=False, metavar="FILE", help=f"For a tls:// scheduler: {purpose}.")


TournamentFile = Annotated[Path, typer.Argument(metavar="FILE", help="The tournament file.")]
Cluster = Annotated[str | None, typer.Option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster.")]
TlsAuthority = Annotated[Path | None, _tls_file("the authority's certificate")]
TlsCertificate = Annotated[Path | None, _tls_file("this machine's certificate")]
TlsKey = Annotated[Path | None, _tls_file("this machine's key")]


def run(
    file: TournamentFile = Path("tournaments.yaml"),
    results: ResultsBesideContest = None,
    tournament: OnlyTournament = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if any bot cannot build or answer hello.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be played, and play nothing.")] = False,
    max_time: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop cleanly after this long, such as 90s or 2h.")
    ] = None,
    scheduler: Cluster = None,
    renamed_from: Annotated[
        str | None, typer.Option(metavar="NAME", help="Take over the results of this file, which is now FILE.")
    ] = None,
    received: Annotated[
        str | None, typer.Option(metavar="TIME", help="When the bots came that were put in place since the last run.")
    ] = None,
    tls_ca_file: TlsAuthority = None,
    tls_cert: TlsCertificate = None,
    tls_key: TlsKey = None,
    insecure: Insecure = False,
) -> None:
    """Play what has not been played yet, then print the leaderboards."""
    from arena.cli.console import TerminalReporter
    from arena.cli.scheduling import check_and_run, wait_for_server
    from arena.sandbox.trust import is_trusted
    from arena.store import Store, open_for_reading
    from arena.tournament.file import Contest
    from arena.tournament.lookup import contest_in
    from arena.tournament.run_setup import RunOptions, dry_run_contest
    from arena.workers.dask_scheduler import Scheduler

    seconds = math.inf if max_time is None else seconds_in(max_time)
    stop_at = time.monotonic() + seconds
    tls = cluster_tls(scheduler, tls_ca_file, tls_cert, tls_key)
    options = RunOptions(
        results or results_beside(file),
        only=tournament,
        workers=workers,
        sandboxed=not no_sandbox,
        strict=strict,
        should_stop=lambda: time.monotonic() > stop_at,
        scheduler=Scheduler(scheduler, tls, insecure) if scheduler else None,
        renamed_from=None if renamed_from is None else Path(renamed_from).name,
        received=time_received(received),
    )
    with TerminalReporter(to_stdout=dry_run) as reporter:

        def load(store: Store) -> Contest:
            return contest_in(store, file, reporter.warn, need_bots=True)

        with open_for_reading(options.results, missing_ok=True) as store:  # a mistake must leave no folder behind
            contest = load(store)
        contest.chosen(tournament)  # raises if there is no such tournament
        all_bots_are_listed = contest.listed >= contest.bots.keys()
        if is_trusted() and all_bots_are_listed:  # trust never covers bots that were handed in
            options = replace(options, sandboxed=False)
        for warning in contest.warnings:
            reporter.warn(warning)
        if dry_run:
            dry_run_contest(contest, options, reporter)
            return
        if not options.results.exists():
            options.policy(contest)  # raises if the host has no sandbox, before a results folder is made
        try:
            ending = wait_for_server(contest, options, reporter) or check_and_run(load, options, reporter)
        except KeyboardInterrupt:
            reporter.say(f"Interrupted. {_GO_ON}")
            raise
    if ending.played:
        reporter.say(f"Played {count(ending.played, 'game')} {reporter.pace(ending.played)}.\n")
    _print_leaderboards(options.results, tournament, ending.unchanged)
    if not ending.finished:
        reporter.say(f"Stopped after --max-time {max_time}. {_GO_ON}")
    if ending.postponed:
        names = join_words(ending.postponed)
        first_reason = next(iter(ending.postponed.values()))
        raise ArenaError(f"{names} could not be frozen, and was not played. {first_reason}")
    if ending.unplayable:
        raise ArenaError(f"{join_words(ending.unplayable)} could not be played: too few bots work.")


def cluster_tls(
    scheduler: str | None, authority: Path | None, certificate: Path | None, key: Path | None
) -> "Tls | None":
    """Read the three TLS flags, if any is given. Raises UsageError unless they come together, with a scheduler."""
    from arena.workers.dask_scheduler import Tls

    if not (authority or certificate or key):
        return None
    if not (authority and certificate and key and scheduler):
        raise UsageError("--tls-ca-file, --tls-cert and --tls-key go together, with --scheduler tls://HOST:PORT.")
    return Tls(authority, certificate, key)


def _print_leaderboards(results: Path, only: str | None, unchanged: list[str]) -> None:
    from arena.cli.console import output
    from arena.render.terminal import print_leaderboards
    from arena.store import open_for_reading
    from arena.tournament.standings import standings_of

    with open_for_reading(results) as store:
        shown = [tournament for tournament in store.tournaments(only) if only or tournament.name not in unchanged]
        leaderboards = [standings_of(store, tournament) for tournament in shown]
    print_leaderboards(output(), leaderboards, results, details=False)
