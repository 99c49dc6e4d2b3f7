"""The commands that change the results."""

import math
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import NoSandbox, OnlyTournament, Results, Workers, seconds_in
from arena.errors import ArenaError, UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls, join_words

_GO_ON = "Every finished game is kept. Run the same command again to go on."


def _tls_file(purpose: str) -> object:
    return typer.Option(exists=True, dir_okay=False, metavar="FILE", help=f"For a tls:// scheduler: {purpose}.")


def run(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The tournament file.")] = Path("tournaments.yaml"),
    results: Annotated[
        Path | None, typer.Option(metavar="DIR", help="The results folder.  [default: results, beside FILE]")
    ] = None,
    tournament: OnlyTournament = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
    strict: Annotated[bool, typer.Option("--strict", help="Fail if any bot cannot build or answer hello.")] = False,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Show what would be played, and play nothing.")] = False,
    max_time: Annotated[
        str | None, typer.Option(metavar="TIME", help="Stop cleanly after this long, such as 90s or 2h.")
    ] = None,
    scheduler: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Play on this Dask cluster.")] = None,
    tls_ca_file: Annotated[Path | None, _tls_file("the authority's certificate")] = None,
    tls_cert: Annotated[Path | None, _tls_file("this machine's certificate")] = None,
    tls_key: Annotated[Path | None, _tls_file("this machine's key")] = None,
) -> None:
    """Play what has not been played yet, then print the leaderboards."""
    from arena.cli.console import TerminalReporter
    from arena.cli.reading import Form, leaderboard
    from arena.tournament.file import load
    from arena.tournament.start import RunOptions, dry_run_contest, run_contest
    from arena.workers.scheduler import Scheduler, Tls

    max_seconds = math.inf if max_time is None else seconds_in(max_time)
    tls = Tls(tls_ca_file, tls_cert, tls_key) if tls_ca_file and tls_cert and tls_key else None
    if (tls_ca_file or tls_cert or tls_key) and not (tls and scheduler):
        raise UsageError("--tls-ca-file, --tls-cert and --tls-key go together, with --scheduler tls://HOST:PORT.")
    cluster = Scheduler(scheduler, tls) if scheduler else None
    contest = load(file)
    results = results or (file if file.is_dir() else file.parent) / DEFAULT_RESULTS
    options = RunOptions(results, tournament, workers, not no_sandbox, strict, max_seconds, cluster)
    with TerminalReporter(to_stdout=dry_run) as reporter:
        for warning in contest.warnings:
            reporter.warn(warning)
        if dry_run:
            dry_run_contest(contest, options, reporter)
            return
        try:
            ending = run_contest(contest, options, reporter)
        except KeyboardInterrupt:
            reporter.say(f"Interrupted. {_GO_ON}")
            raise
    if ending.played:
        reporter.say(f"Played {count(ending.played, 'game')} {reporter.pace(ending.played)}.\n")
    leaderboard(results, tournament, Form.TABLE)
    if not ending.finished:
        reporter.say(f"Stopped after --max-time {max_time}. {_GO_ON}")
    if ending.unplayable:
        raise ArenaError(f"{join_words(ending.unplayable)} could not be played: too few bots work.")


def reveal(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    force: Annotated[bool, typer.Option("--force", help="Even if a tournament is unfinished.")] = False,
) -> None:
    """Make the seed public, which closes the tournament to further games."""
    from arena.model.match import seed_hash
    from arena.tournament import maintenance

    for closed in maintenance.reveal(results, tournament, force):
        print(
            escape_controls(f"{closed.name} is closed.\n  Seed: {closed.seed}\n  Seed hash: {seed_hash(closed.seed)}")
        )


def prune(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Count them, and delete nothing.")] = False,
) -> None:
    """Delete superseded games and bots."""
    from arena.tournament import maintenance

    pruned = maintenance.prune(results, tournament, dry_run)
    verb = "Would delete" if dry_run else "Deleted"
    print(f"{verb} {count(pruned.games, 'superseded game')} and {count(pruned.bots, 'superseded bot')}.")
