"""The commands with which the organiser acts as the jury."""

from pathlib import Path
from typing import Annotated

import typer

from arena.cli.options import NoSandbox, OnlyTournament, Results, Workers
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls

Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes in the jury's log, which the site shows.")]
OwnFile = Annotated[
    Path | None, typer.Option("--contest", metavar="FILE", help="The tournament file.  [default: beside the results]")
]


def freeze(
    tournament: Annotated[str, typer.Option("--tournament", metavar="NAME", help="The tournament to freeze.")],
    results: Results = DEFAULT_RESULTS,
    restore: Annotated[
        bool, typer.Option("--restore", help="First put it back as it was finished, before a run changed it.")
    ] = False,
    undo: Annotated[bool, typer.Option("--undo", help="Let the next run change it again.")] = False,
    reason: Reason = "",
    contest: OwnFile = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Freeze a tournament, so that later versions do not play in it.

    A finished tournament stays as it is. Any other takes the versions handed in so far, as its deadline would.
    """
    from arena.cli.console import TerminalReporter
    from arena.tournament import jury
    from arena.tournament.file import load
    from arena.tournament.lookup import tournament_file
    from arena.tournament.start import RunOptions

    if undo and restore:
        raise UsageError("--undo lets a tournament change, and --restore freezes it. Pass one of them.")
    if undo:
        jury.unfreeze(results, tournament, reason)
        print(escape_controls(f"{tournament} is no longer frozen. The next run chooses its field again."))
        return
    if restore:
        frozen = jury.restore(results, tournament, reason)
    else:
        options = RunOptions(results, sandboxed=not no_sandbox)
        file = contest or tournament_file(results, tournament)
        frozen = jury.freeze(tournament, lambda: load(file), options, TerminalReporter(), reason)
    state = "closed" if frozen.closed else "frozen"
    print(
        escape_controls(
            f"{tournament} is {state}, with {count(len(frozen.bots), 'bot')}. Later versions do not play in it."
        )
    )


def disqualify(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A bot's name or label.")],
    reason: Reason = "",
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
) -> None:
    """Take a bot out of the standings. No game is deleted."""
    from arena.tournament import jury

    act = jury.disqualify(results, bot, tournament, reason, undo)
    outcome = "is back in" if undo else "is disqualified from"
    print(escape_controls(f"{act.bot} {outcome} {tournament or 'every tournament'}."))
    print("If that changes who qualifies for a later tournament, `arena run` plays it with the new field.")


def rejudge(
    games: Annotated[list[str] | None, typer.Argument(metavar="[GAME]...", help="Ids, from `arena games`.")] = None,
    forfeits_of: Annotated[
        str | None, typer.Option("--bot", metavar="NAME", help="Every game that this bot forfeited.")
    ] = None,
    damaged: Annotated[bool, typer.Option("--damaged", help="Every game whose record is damaged.")] = False,
    reason: Reason = "",
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    contest: OwnFile = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play chosen games again. The old records are kept."""
    from arena.cli.console import TerminalReporter
    from arena.store import open_for_reading
    from arena.tournament import jury
    from arena.tournament.file import load
    from arena.tournament.lookup import tournament_file
    from arena.tournament.start import RunOptions

    if not (games or forfeits_of or damaged):
        raise UsageError("Say which games to play again: their ids, --bot NAME for a bot's forfeits, or --damaged.")
    with open_for_reading(results):  # refuses a folder that has no results
        loaded = load(contest or tournament_file(results, tournament), need_bots=False)
    reason = reason or ("" if games or forfeits_of else "The stored records were damaged.")
    options = RunOptions(results, tournament, workers, not no_sandbox)
    played = jury.rejudge(loaded, options, TerminalReporter(), reason, games or (), forfeits_of, damaged)
    for name, number in played.items():
        print(escape_controls(f"{name}: played {count(number, 'game')} again."))
    print("`arena games --all` lists the old records too." if played else "No game needed to be played again.")


def reveal(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    force: Annotated[
        bool, typer.Option("--force", help="Even if a tournament is unfinished, or still takes versions.")
    ] = False,
) -> None:
    """Make the seed public, which closes the tournament to further games."""
    from arena.model.match import seed_hash
    from arena.tournament import jury

    for closed in jury.reveal(results, tournament, force):
        print(
            escape_controls(f"{closed.name} is closed.\n  Seed: {closed.seed}\n  Seed hash: {seed_hash(closed.seed)}")
        )
