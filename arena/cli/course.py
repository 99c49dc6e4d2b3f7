"""The commands for a teacher: grades and feedback."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.jury import ContestBesideResults
from arena.cli.options import OnlyTournament, Results
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls


def grades(
    tournament: Annotated[
        str | None, typer.Option(metavar="NAME", help="The one to grade.  [default: the last that is not a final]")
    ] = None,
    threshold: Annotated[
        list[str] | None,
        typer.Option(metavar="RATE", help="The win rate to reach against each house bot (60%), or one (random=80%)."),
    ] = None,
    results: Results = DEFAULT_RESULTS,
    contest: ContestBesideResults = None,
) -> None:
    """Print CSV with one row for each person on the roster."""
    from arena.cli.console import TerminalReporter
    from arena.course.grades import grades_csv
    from arena.store import open_for_preview
    from arena.tournament.entries import record_entries
    from arena.tournament.lookup import contest_if_any

    warn = TerminalReporter().warn
    with open_for_preview(results) as store:
        if loaded := contest_if_any(store, contest, warn):
            record_entries(store, loaded, None)
        sys.stdout.write(grades_csv(store, loaded, tournament, threshold or (), warn))


def feedback(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the pages.")],
    tournament: OnlyTournament = None,
    results: Results = DEFAULT_RESULTS,
    contest: ContestBesideResults = None,
    no_review: Annotated[
        bool, typer.Option("--no-review", help="Review no games. Each entrant's take up to half a minute of a core.")
    ] = False,
) -> None:
    """Write a page for each entrant: verdicts, faults with their evidence, a review, and lost games."""
    from arena.cli.console import TerminalReporter, review_workers
    from arena.course.feedback import write_feedback
    from arena.store import database, open_for_preview
    from arena.tournament.entries import record_entries
    from arena.tournament.lookup import contest_if_any

    with open_for_preview(results, missing_ok=True) as store:
        if loaded := contest_if_any(store, contest, TerminalReporter().warn):
            record_entries(store, loaded, None)
        else:
            database.require(results)
        workers = nullcontext() if no_review else review_workers("Reviewing an entrant's games")
        with workers as computer:
            pages = write_feedback(store, loaded, tournament, folder, computer)
    message = f"Wrote {count(pages, 'page')} in {folder}. Each has its entrant's stderr: send it only to them."
    print(escape_controls(message))
