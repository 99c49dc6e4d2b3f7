"""The commands that an entrant aims at a contest's server: `challenge` and `pull`."""

import os
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Bot, Insecure, Results
from arena.errors import ArenaError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls

if TYPE_CHECKING:
    from arena.intake.remote import RemoteServer

ServerUrl = Annotated[
    str, typer.Option("--server", metavar="URL", help="The contest's server. Your token is in ARENA_TOKEN.")
]


def server_at(url: str, insecure: bool) -> "RemoteServer":
    """The server at a URL, reached with the token in ARENA_TOKEN."""
    from arena.intake.remote import TOKEN_VARIABLE, RemoteServer

    return RemoteServer(url, os.environ.get(TOKEN_VARIABLE, "").strip(), insecure)


def challenge(
    bot: Bot,
    rival: Annotated[str, typer.Argument(metavar="RIVAL", help="An entrant's name or label, or a house bot.")],
    url: ServerUrl,
    games: Annotated[int, typer.Option(min=2, metavar="N", help="How many to play.")] = 100,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    insecure: Insecure = False,
) -> None:
    """Play unrated games against a rival on a server. Your bot is not handed in."""
    import json

    from arena.cli.console import TerminalReporter
    from arena.practice.setup import PracticeSetup

    server = server_at(url, insecure)
    source = PracticeSetup(None, sandboxed=True).find(bot)
    with TerminalReporter() as reporter:
        started = server.challenge(source, rival, games)
        reporter.say(f"The challenge goes on if you stop waiting. Its games are at {started.page}")
        ended = server.wait_for_challenge(started, reporter.say, reporter.progress)
        if not ended.result:
            raise ArenaError(f"{ended.detail}\n{ended.report}".strip())
        if ended.report:
            reporter.warn(ended.report)
    if as_json:
        print(json.dumps(ended.result | {"challenge": ended.id}))
    else:
        print(escape_controls(ended.detail))


def pull(
    url: ServerUrl,
    bots: Annotated[
        list[str] | None,
        typer.Option("--bot", metavar="NAME", help="Whose games. It can be repeated.  [default: yours]"),
    ] = None,
    results: Results = DEFAULT_RESULTS,
    insecure: Insecure = False,
) -> None:
    """Fetch games from a server, for `games`, `replay`, `ask`, `dataset` and `review`."""
    from arena.cli.console import TerminalReporter
    from arena.intake import pull as pulling
    from arena.store import open_for_reading, open_for_writing

    server = server_at(url, insecure)
    with open_for_reading(results, missing_ok=True) as store:
        pulling.check_folder(store, server)
    with TerminalReporter() as reporter:
        tournaments = server.matches(bots or ())
        if not tournaments:
            reporter.say("There are no games to fetch yet. A gauntlet's games wait until its seed is revealed.")
            return
        with open_for_writing(results, for_games=True) as store:
            try:
                fetched = pulling.pull(store, server, tournaments, reporter.progress)
            except KeyboardInterrupt:
                reporter.say("Interrupted. Run the same command again to go on.")
                raise
    total = sum(match.games for tournament in tournaments for match in tournament.matches)
    print(escape_controls(f"Fetched {count(fetched, 'new game')}. {results} has all {total:,} that the server offers."))
