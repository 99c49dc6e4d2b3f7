"""The commands that copy the results, or clear them out."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.jury import OwnFile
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
    from arena.tournament import copies

    games = count(copies.export(results, tournament, folder, show_stderr), "game")
    print(
        escape_controls(
            f"Exported {games} of {tournament}. To check them: arena verify --results {shlex.quote(str(folder))}"
        )
    )


def backup(
    folder: NewFolder,
    results: Results = DEFAULT_RESULTS,
    contest: OwnFile = None,
    results_only: Annotated[
        bool, typer.Option("--results-only", help="Leave out the tournament file, the roster and the submissions.")
    ] = False,
) -> None:
    """Copy all that cannot be made again, also during a run. The copy is whole, or there is none."""
    from arena.cli.console import TerminalReporter
    from arena.errors import UsageError
    from arena.store import open_for_reading
    from arena.tournament import copies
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
    for source, copy in copies.backup(results, loaded, folder).items():
        reporter.say(f"{source} is outside the contest's folder. Its copy is {folder / copy}: put it back to restore.")
    print(escape_controls(f"Wrote {folder}. It holds the secret seeds and the entrants' code, so keep it private."))


def prune(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would go, and delete nothing.")] = False,
) -> None:
    """Delete superseded games and bots."""
    from arena.tournament.prune import prune as prune_results

    pruned = prune_results(results, tournament, dry_run)
    games, bots = count(sum(pruned.games.values()), "superseded game"), count(pruned.bots, "superseded bot")
    lines = [f"{'Would delete' if dry_run else 'Deleted'} {games} and {bots}."]
    lines += [f"  {name}: {count(number, 'game')}, with their replays" for name, number in pruned.games.items()]
    for name in pruned.set_aside:
        lines.append(
            f"Kept {name}, which is no longer in its file. To delete it: arena prune --tournament {shlex.quote(name)}"
        )
    print(escape_controls("\n".join(lines)))
