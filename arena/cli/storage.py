"""The commands that copy the results, or clear them out."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.jury import ContestBesideResults
from arena.cli.options import OnlyTournament, Results
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls

NewFolder = Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")]


def export(
    folder: NewFolder,
    tournament: Annotated[str, typer.Option("--tournament", metavar="NAME", help="A revealed tournament.")],
    results: Results = DEFAULT_RESULTS,
    show_stderr: Annotated[
        bool, typer.Option("--show-stderr", help="Include what failing bots and their compilers printed.")
    ] = False,
) -> None:
    """Write a results folder with one revealed tournament, for anyone to verify."""
    from arena.tournament.export import export as export_tournament

    games = export_tournament(results, tournament, folder, show_stderr)
    command = f"arena verify --results {shlex.quote(str(folder))}"
    print(escape_controls(f"Exported {count(games, 'game')} of {tournament}. To check them: {command}"))


def backup(
    folder: NewFolder,
    results: Results = DEFAULT_RESULTS,
    contest: ContestBesideResults = None,
    results_only: Annotated[
        bool, typer.Option("--results-only", help="Leave out the tournament file, the roster and the submissions.")
    ] = False,
    keep: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Write a dated backup inside DIR, and keep the latest N.")
    ] = None,
) -> None:
    """Copy all that cannot be made again, also during a run. The copy is whole, or there is none."""
    from arena.cli.console import TerminalReporter
    from arena.errors import UsageError
    from arena.store import open_for_reading
    from arena.tournament import backup as backups
    from arena.tournament.lookup import contest_in, tournament_file

    reporter = TerminalReporter()
    with open_for_reading(results) as store:
        try:
            loaded = None if results_only else contest_in(store, contest or tournament_file(store), reporter.warn)
        except UsageError as error:
            raise UsageError(
                f"{error}\nNothing was copied, since the tournament file says what belongs to the contest. "
                "Mend it, name it with --contest, or pass --results-only."
            ) from None
    target = backups.dated_folder(folder) if keep else folder
    copies_from_outside = backups.backup(results, loaded, target)
    for source, copy in copies_from_outside.items():
        reporter.say(f"{source} is outside the contest's folder. Its copy is {target / copy}: put it back to restore.")
    if keep:
        backups.keep_latest(folder, target, keep)
    print(escape_controls(f"Wrote {target}. It holds the secret seeds and the entrants' code, so keep it private."))


def prune(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would go, and delete nothing.")] = False,
    uploads: Annotated[
        bool, typer.Option("--uploads", help="Also delete all but each entrant's latest upload, as it arrived.")
    ] = False,
) -> None:
    """Delete superseded games and bots, and old uploads that were refused."""
    from arena.tournament.prune import prune as prune_results

    pruned = prune_results(results, tournament, dry_run, uploads)
    games = count(sum(pruned.games.values()), "superseded game")
    bots = count(pruned.bots, "superseded bot")
    verb = "Would delete" if dry_run else "Deleted"
    lines = [f"{verb} {games} and {bots}."]
    lines += [f"  {name}: {count(number, 'game')}, with their replays" for name, number in pruned.games.items()]
    if pruned.uploads:
        lines.append(f"{verb} the files of {count(pruned.uploads, 'old upload')}.")
    for name in pruned.set_aside:
        lines.append(
            f"Kept {name}, which is no longer in its file. To delete it: arena prune --tournament {shlex.quote(name)}"
        )
    print(escape_controls("\n".join(lines)))
