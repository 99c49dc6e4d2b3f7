"""The command with which a person plays against bots: `play`."""

import secrets

from arena.cli.matchups import Opponents, Rounds, Seed, Target, game_settings, opponent_names
from arena.cli.options import ContestFile, NoSandbox, OnlyTournament


def play(
    opponents: Opponents = None,
    seed: Seed = None,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play a game against bots in the terminal."""
    from arena.cli.console import output
    from arena.cli.human import Human, QuitError
    from arena.practice import one_game
    from arena.practice.setup import PracticeSetup

    setup = PracticeSetup(contest, not no_sandbox, tournament)
    bots = setup.bots(opponent_names(opponents))
    settings = game_settings(setup.settings, "play", len(bots) + 1, target, rounds)
    with setup.executor() as executor:
        human = Human([bot.name for bot in (one_game.PERSON, *bots)], settings.rules, output(), input)
        try:
            game = one_game.play(bots, settings, seed or secrets.token_hex(8), executor, human.show, human.choose)
            human.show_ending(game)
        except QuitError:
            print("\nYou have left the table.")
