"""The command with which a person plays against bots: `play`, in the terminal or in a browser."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.matchups import Deal, Matchup, Opponents, Rounds, Seat, Seed, Target, read_matchup
from arena.cli.options import Arguments, ContestFile, OnlyTournament, OwnBotsNoSandbox, Results
from arena.cli.serving import require_server_extra
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS

if TYPE_CHECKING:
    from arena.practice.setup import PracticeSetup

_DEFAULT_PORT = 8001  # beside that of `arena serve`

Web = Annotated[bool, typer.Option("--web", help="Play in a browser, alone or with friends.")]
Port = Annotated[
    int | None,
    typer.Option(min=0, max=65535, metavar="N", help=f"With --web; 0 is any free port.  [default: {_DEFAULT_PORT}]"),
]
Address = Annotated[
    str | None,
    typer.Option("--host", metavar="ADDRESS", help="With --web; 0.0.0.0 lets your network in.  [default: 127.0.0.1]"),
]


def play(
    opponents: Opponents = None,
    arguments: Arguments = "",
    web: Web = False,
    port: Port = None,
    host: Address = None,
    seed: Seed = None,
    deal: Deal = None,
    seat: Seat = None,
    results: Results = DEFAULT_RESULTS,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    no_sandbox: OwnBotsNoSandbox = False,
) -> None:
    """Play a game against bots, in the terminal or in a browser."""
    from arena.practice.setup import PracticeSetup

    if not web and (port is not None or host is not None):
        raise UsageError("--port and --host are for play in a browser. Pass --web too.")
    if web and seat:
        raise UsageError("In a browser, people take the first seats. Leave out --seat, or play in the terminal.")
    if web:
        require_server_extra("arena play --web")
    setup = PracticeSetup(contest, not no_sandbox, tournament)
    if web and not (target or rounds or contest or deal):
        rounds = 1
    matchup = read_matchup(setup, "play", opponents, seed, deal, seat, results, target, rounds)
    if not web:
        _play_in_terminal(setup, matchup, arguments)
        return

    from arena.server.play.standalone import offer_of, serve

    named_bots = setup.sources(matchup.opponents, [arguments]) if opponents or deal or arguments else []
    cards = matchup.cards if seed or deal else None
    offer = offer_of(setup, matchup.settings, named_bots, cards, sandboxed=not no_sandbox)
    serve(offer, host or "127.0.0.1", _DEFAULT_PORT if port is None else port)


def _play_in_terminal(setup: "PracticeSetup", matchup: Matchup, arguments: str) -> None:
    from arena.cli.console import output, review_workers
    from arena.cli.human import Human, QuitError
    from arena.practice import one_game
    from arena.review.game import review_game

    bots = setup.bots(matchup.opponents, [arguments])
    names = one_game.by_seat([bot.name for bot in (one_game.PERSON, *bots)], matchup.cards)
    with setup.executor() as executor:
        human = Human(names, matchup.settings.rules, output(), input)
        try:
            played = one_game.play(bots, matchup.settings, matchup.cards, executor, human.show, human.choose)
        except QuitError:
            print("\nYou have left the table.")
            return
    with review_workers("Reviewing your moves") as computer:
        review = review_game(played, computer, [one_game.user_seat(matchup.cards)])
        human.show_ending(played, review)
