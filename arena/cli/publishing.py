"""The command that writes the site."""

from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena import DEFAULT_TITLE
from arena.cli.options import OnlyTournament, Results
from arena.paths import DEFAULT_RESULTS, DEFAULT_SITE
from arena.text import count, join_words, one_line

if TYPE_CHECKING:
    from arena.site import Site

DEFAULT_GAMES = 100


def publish(
    site: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write, or to replace.")] = DEFAULT_SITE,
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    title: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="The contest's name, on every page. By default, its server's `title`."),
    ] = None,
    games: Annotated[
        int, typer.Option(min=0, max=10_000, metavar="N", help="How many replays to choose from each tournament.")
    ] = DEFAULT_GAMES,
    anonymous: Annotated[
        bool, typer.Option("--anonymous", help="Show aliases in place of names, and print who is who.")
    ] = False,
    show_stderr: Annotated[
        bool, typer.Option("--show-stderr", help="Show what failing bots and their compilers printed.")
    ] = False,
    gauntlet_games: Annotated[
        bool, typer.Option("--gauntlet-games", help="Show a gauntlet's games before its seed is revealed.")
    ] = False,
    grades: Annotated[
        bool, typer.Option("--grades", help="With a roster, show every entrant's row of a gauntlet.")
    ] = False,
    luck: Annotated[bool, typer.Option("--luck", help="Work out every game's luck, however long it takes.")] = False,
    review: Annotated[
        bool, typer.Option("--review", help="Review every bot and mark every replay, which takes minutes.")
    ] = False,
) -> None:
    """Write the leaderboards and replays as a static site."""
    import arena.site
    from arena.cli.console import TerminalReporter, review_workers
    from arena.store import open_for_preview
    from arena.tournament.entries import register
    from arena.tournament.lookup import contest_of

    site_title = DEFAULT_TITLE if title is None else title
    choices = arena.site.Choices(site_title, games, tournament, anonymous, show_stderr, gauntlet_games, grades)
    with open_for_preview(results) as store:
        if contest := contest_of(store):  # a roster or an embargo holds even if no run has seen it yet
            register(store, contest)
            if title is None and not anonymous:
                choices = replace(choices, title=contest.server.title)
        workers = review_workers("Reviewing") if review else nullcontext()
        with workers as computer:
            published, replays = arena.site.publish(store, site, choices, luck, computer)
    for name, alias in sorted(published.aliases.items()):
        print(f"{alias}\t{one_line(name)}")
    reporter = TerminalReporter()
    for notice in published.notices:
        reporter.say(notice)
    for notice in _what_is_not_shown(published, wants_replays=games > 0):
        reporter.say(notice)
    tournaments = count(len(published.contents), "tournament")
    reporter.say(f"Published {tournaments} and {count(replays, 'replay')}. Open {site / 'index.html'}")


def _what_is_not_shown(published: "Site", wants_replays: bool) -> Iterator[str]:
    """Sentences on what the site leaves out, and on how to have it shown."""
    from arena.site.privacy import GAUNTLET_IS_OPEN

    contents = published.contents
    open_gauntlets = [
        content.name for content in contents if content.why_no_replays == GAUNTLET_IS_OPEN and not content.is_graded
    ]
    if open_gauntlets and wants_replays:
        yield (
            f"No games of {join_words(open_gauntlets)} are shown, since a gauntlet deals the same cards to a bot that "
            "is handed in again. Run `arena reveal` first, or pass --gauntlet-games."
        )
    if graded := [content.name for content in contents if content.is_graded]:
        yield (
            f"No rows of {join_words(graded)} are shown, since they are a class's grades. "
            "Pass --anonymous to show them under aliases, or --grades to show them with names."
        )
    if embargoed := [content.name for content in contents if content.is_cut]:
        yield f"Only what has been released of {join_words(embargoed)} is shown. `arena release` shows more."
    if lacking_luck := [content.name for content in contents if content.lacks_luck]:
        yield f"Luck is not shown for every game of {join_words(lacking_luck)}. Pass --luck to work it all out."
