"""The command with which a person plays against bots: `play`, in the terminal or in a browser."""

from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.matchups import Deal, Matchup, Opponents, Rounds, Seat, Seed, Target, matchup
from arena.cli.options import Arguments, ContestFile, OnlyTournament, OwnBotsNoSandbox, Results
from arena.cli.serving import need_extra
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS

if TYPE_CHECKING:
    from arena.practice.setup import PracticeSetup

_PORT = 8001  # beside that of `arena serve`

Web = Annotated[bool, typer.Option("--web", help="Play in a browser, alone or with friends.")]
Port = Annotated[
    int | None, typer.Option(min=0, max=65535, metavar="N", help=f"With --web; 0 is any free port.  [default: {_PORT}]")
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
        need_extra("arena play --web")
    setup = PracticeSetup(contest, not no_sandbox, tournament)
    if web and not (target or rounds or contest or deal):
        rounds = 1
    game = matchup(setup, "play", opponents, seed, deal, seat, results, target, rounds)
    if not web:
        _in_the_terminal(setup, game, arguments)
        return

    from arena.server.play.standalone import offer_of, serve

    named = setup.sources(game.opponents, [arguments]) if opponents or deal or arguments else []
    cards = game.cards if seed or deal else None
    offer = offer_of(setup, game.settings, named, cards, sandboxed=not no_sandbox)
    serve(offer, host or "127.0.0.1", _PORT if port is None else port)


def _in_the_terminal(setup: "PracticeSetup", game: Matchup, arguments: str) -> None:
    from arena.cli.console import output, reviewing
    from arena.cli.human import Human, QuitError
    from arena.practice import one_game
    from arena.review.game import review_game

    bots = setup.bots(game.opponents, [arguments])
    names = one_game.by_seat([bot.name for bot in (one_game.PERSON, *bots)], game.cards)
    with setup.executor() as executor:
        human = Human(names, game.settings.rules, output(), input)
        try:
            played = one_game.play(bots, game.settings, game.cards, executor, human.show, human.choose)
        except QuitError:
            print("\nYou have left the table.")
            return
    with reviewing("Reviewing your moves") as computer:
        human.show_ending(played, review_game(played, computer, [one_game.own_seat(game.cards)]))
