"""The commands with which the organiser acts as the jury."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import NoSandbox, OnlyTournament, Results, Workers
from arena.errors import ArenaError, UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls

if TYPE_CHECKING:
    from arena.tournament.file import Contest

Reason = Annotated[str, typer.Option(metavar="TEXT", help="Why. It goes in the jury's log, which the site shows.")]
ContestBesideResults = Annotated[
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
    contest: ContestBesideResults = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Freeze a tournament, so that later versions do not play in it.

    A finished tournament with no deadline and no server stays as it is. Any other takes the versions
    handed in so far, as its deadline would. With a deadline or a server, it then plays its deciding games.
    """
    from arena.cli.console import TerminalReporter
    from arena.cli.scheduling import carry_out, play_to_the_end
    from arena.model.status import Status
    from arena.store import Store, open_for_reading, open_for_writing
    from arena.tournament import jury
    from arena.tournament.lookup import contest_in, tournament_file
    from arena.tournament.run_setup import RunOptions

    if undo and restore:
        raise UsageError("--undo lets a tournament change, and --restore freezes it. Pass one of them.")
    if undo:
        with open_for_writing(results, create=False) as store:
            print(escape_controls(jury.unfreeze(store, tournament, reason)))
        return
    reporter = TerminalReporter()

    def load(store: Store) -> "Contest":
        return contest_in(store, contest or tournament_file(store, tournament), reporter.warn, need_bots=True)

    def is_carried_out(store: Store) -> bool:
        return not store.tournaments(tournament)[0].freeze_order

    with open_for_reading(results, missing_ok=not restore) as store:
        needs_file = not restore and tournament not in store.files()
        loaded = load(store) if needs_file else None
    with open_for_writing(results) as store:
        if restore:
            jury.restore(store, tournament, reason)
        else:
            jury.freeze(store, loaded, tournament, reason)
    options = RunOptions(results, workers=workers, sandboxed=not no_sandbox, orders_only=True)
    carry_out(load, options, reporter, is_carried_out)
    with open_for_reading(results) as store:
        [frozen] = store.tournaments(tournament)
    if not frozen.is_fixed and not frozen.freeze_order:
        raise ArenaError(f"{tournament} was not frozen, since too few of its bots work.")
    if frozen.deal_set and frozen.status is Status.DECIDING:
        with reporter:
            play_to_the_end(tournament, load, options, reporter)
    print(escape_controls(jury.describe_freeze(frozen)))


def release(
    tournament: Annotated[str, typer.Option("--tournament", metavar="NAME", help="A tournament under embargo.")],
    rounds: Annotated[
        int | None, typer.Option("--round", min=1, metavar="N", help="Only as far as this knockout or Swiss round.")
    ] = None,
    reason: Reason = "",
    results: Results = DEFAULT_RESULTS,
) -> None:
    """Lift an embargo, so that everyone sees the tournament's results."""
    from arena.store import open_for_writing
    from arena.tournament import jury
    from arena.tournament.embargo import note_embargoes
    from arena.tournament.lookup import contest_of

    with open_for_writing(results, create=False) as store:
        if contest := contest_of(store):
            note_embargoes(store, contest.embargoed)
        print(escape_controls(jury.release(store, tournament, rounds, reason)))
        if not store.has_server():
            print("Run `arena publish` to show it.")


def disqualify(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A bot's name or label.")],
    reason: Reason = "",
    undo: Annotated[bool, typer.Option("--undo", help="Put it back.")] = False,
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    archived: Annotated[bool, typer.Option("--archived", help="In the archived tournaments too.")] = False,
) -> None:
    """Take a bot out of the standings. No game is deleted."""
    from arena.store import open_for_writing
    from arena.tournament import jury
    from arena.tournament.lookup import entrant_named

    with open_for_writing(results, create=False) as store:
        entrant = entrant_named(store, bot)
        print(escape_controls(jury.disqualify(store, entrant, tournament, reason, undo, archived)))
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
    contest: ContestBesideResults = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play chosen games again. The old records are kept."""
    from arena.cli.console import TerminalReporter
    from arena.cli.scheduling import carry_out
    from arena.model.status import Status
    from arena.store import Store, open_for_reading, open_for_writing
    from arena.tournament import jury
    from arena.tournament.lookup import contest_in, entrant_named, tournament_file
    from arena.tournament.run_setup import RunOptions

    if not (games or forfeits_of or damaged):
        raise UsageError("Say which games to play again: their ids, --bot NAME for a bot's forfeits, or --damaged.")
    reporter = TerminalReporter()

    def load(store: Store) -> "Contest":
        return contest_in(store, contest or tournament_file(store, tournament), reporter.warn)

    only_damaged = not games and not forfeits_of
    if only_damaged and not reason:
        reason = "The stored records were damaged."
    with open_for_writing(results, create=False) as store:
        loaded = load(store)
        bot = entrant_named(store, forfeits_of, loaded) if forfeits_of else None
        acts = jury.rejudge(store, tournament, reason, games or (), bot, damaged)  # the act's id, by tournament

    def is_carried_out(store: Store) -> bool:
        return all(order.act not in acts.values() for order in store.jury.rejudging())

    options = RunOptions(results, workers=workers, sandboxed=not no_sandbox, orders_only=True)
    carry_out(load, options, reporter, is_carried_out)
    with open_for_reading(results) as store:
        played = {name: store.jury.games_rejudged(act) for name, act in acts.items()}
        deciding = [outline.name for outline in store.outlines() if outline.status is Status.DECIDING]
        reopened = [name for name in deciding if name in acts]
    for name, number in played.items():
        print(escape_controls(f"{name}: played {count(number, 'game')} again."))
    if not all(played.values()):
        raise ArenaError("Some games were not played again, since a bot in them cannot start. Their results stand.")
    for name in reopened:
        print(escape_controls(f"{name} is not over. `arena run` plays what it lacks."))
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
    from arena.store import open_for_writing
    from arena.tournament import jury

    with open_for_writing(results, create=False) as store:
        revealed = jury.reveal(store, tournament, force)
    for closed in revealed:
        message = f"{closed.name} is closed.\n  Seed: {closed.seed}\n  Seed hash: {seed_hash(closed.seed)}"
        print(escape_controls(message))
