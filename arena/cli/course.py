"""The commands for a teacher: grades and feedback."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from arena.cli.jury import OwnFile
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
    contest: OwnFile = None,
) -> None:
    """Print CSV with one row for each person on the roster."""
    from arena.cli.console import TerminalReporter
    from arena.course.grades import grades_csv
    from arena.store import open_for_reading
    from arena.tournament.lookup import contest_if_any

    with open_for_reading(results) as store:
        loaded = contest_if_any(results, contest)
        sys.stdout.write(grades_csv(store, loaded, tournament, threshold or (), TerminalReporter().warn))


def feedback(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write the pages.")],
    tournament: OnlyTournament = None,
    results: Results = DEFAULT_RESULTS,
    contest: OwnFile = None,
) -> None:
    """Write a page for each entrant: verdicts, faults with their evidence, and lost games."""
    from arena.bots.names import on_disk
    from arena.course.feedback import feedback_pages
    from arena.store import open_for_reading
    from arena.tournament.lookup import contest_if_any

    loaded, pages = contest_if_any(results, contest), 0
    with open_for_reading(results, missing_ok=loaded is not None) as store:
        for name, text in feedback_pages(store, loaded, tournament):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (folder / on_disk(name)).write_text(text, encoding="utf-8")
            pages += 1
    print(
        escape_controls(
            f"Wrote {count(pages, 'page')} in {folder}. Each has its entrant's stderr: send it only to them."
        )
    )
