"""The commands that play a few bots outside any tournament: `compare`, `watch` and `play`."""

import secrets
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Bot, ContestFile, NoSandbox, OnlyTournament, Workers
from arena.errors import BotError, UsageError
from arena.text import escape_controls

if TYPE_CHECKING:
    from arena.model.settings import Settings

_MOST_OPPONENTS = 9

Seed = Annotated[str | None, typer.Option(metavar="TEXT", help="Gives the same cards again.  [default: random]")]
Target = Annotated[int | None, typer.Option(min=1, max=100_000, metavar="POINTS", help="Play to this many points.")]
Rounds = Annotated[int | None, typer.Option(min=1, max=10_000, metavar="N", help="Play this many rounds instead.")]
Opponents = Annotated[
    list[str] | None,
    typer.Argument(metavar="OPPONENT", help="Paths, or names of example bots.  [default: greedy]"),
]


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help="A path, or the name of an example bot.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to compare it with.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="BOT")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help="Both play these bots, on the same deals.")
    ] = None,
    seats: Annotated[int, typer.Option(min=2, max=10, metavar="N", help="Seats in each game, with --against.")] = 2,
    edge: Annotated[float, typer.Option(metavar="SHARE", help="The smallest lead in win rate worth finding.")] = 0.03,
    alpha: Annotated[float, typer.Option(metavar="SHARE", help="How often equal bots may be called different.")] = 0.05,
    max_games: Annotated[int, typer.Option(min=2, metavar="N", help="Give up after this many games.")] = 20_000,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    seed: Seed = None,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    workers: Workers = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play until it is clear which of two bots is stronger."""
    import json
    from operator import methodcaller

    from arena.cli.console import TerminalReporter
    from arena.practice.compare import Comparison
    from arena.practice.setup import PracticeSetup
    from arena.render import comparison as comparison_text

    if not against and (more or seats > 2):
        raise UsageError(
            "Two bots meet head to head. For more bots or seats, name their opponents with --against BOT..."
        )
    if not (0.0001 <= edge < 0.5 and 0.000001 <= alpha < 0.5):
        raise UsageError("--edge and --alpha are shares above 0 and below 0.5: write 0.03 for 3%.")
    setup = PracticeSetup(contest, not no_sandbox, tournament)
    bots = setup.bots([new, old, *(against or ()), *(more or ())])
    settings = _settings(setup.settings, "compare", seats, target, rounds).model_copy(update={"games": max_games})
    comparison = Comparison(bots[0], bots[1], bots[2:], settings, seed or secrets.token_hex(8), edge, alpha)
    with TerminalReporter(capped=True) as reporter:
        with setup.dispatcher(workers, reporter.warn) as dispatcher:
            startup_checks = {
                bot.name: methodcaller("startup_check", bot, settings.rules, settings.limits) for bot in bots
            }
            for name, refusal in dispatcher.run_calls(startup_checks):
                if refusal:
                    raise BotError(f"{name} cannot play. {refusal}")
            comparison.play(dispatcher, reporter.progress)
        for warning in comparison_text.fault_warnings(comparison):
            reporter.warn(warning)
    lines = [json.dumps(comparison_text.as_json(comparison))] if as_json else comparison_text.sentences(comparison)
    print(escape_controls("\n".join(lines)))


def watch(
    bot: Bot,
    opponents: Opponents = None,
    open_cards: Annotated[bool, typer.Option("--open", help="Show the opponents' cards too.")] = False,
    seed: Seed = None,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    no_sandbox: NoSandbox = False,
) -> None:
    """Play one game, and show it with your bot's stderr beside its moves."""
    from rich.text import Text

    from arena.cli.console import output
    from arena.paths import DEFAULT_RESULTS
    from arena.practice import one_game
    from arena.practice.setup import PracticeSetup
    from arena.render.narration import account

    setup, console = PracticeSetup(contest, not no_sandbox, tournament), output()
    bots = setup.bots([bot, *_opponents(opponents)])
    settings = _settings(setup.settings, "watch", len(bots), target, rounds)
    seed = seed or secrets.token_hex(8)
    with setup.executor() as executor:
        game, logs = one_game.watch(bots, settings, seed, executor)
    for line in account(game, None if open_cards else 0, DEFAULT_RESULTS, [(0, log) for log in logs]):
        console.print(line, soft_wrap=True)
    console.print(Text(f"\nFor the same cards again, pass --seed {seed}", "dim"), soft_wrap=True)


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
    bots = setup.bots(_opponents(opponents))
    settings = _settings(setup.settings, "play", len(bots) + 1, target, rounds)
    with setup.executor() as executor:
        human = Human([bot.name for bot in (one_game.PERSON, *bots)], settings.rules, output(), input)
        try:
            game = one_game.play(bots, settings, seed or secrets.token_hex(8), executor, human.show, human.choose)
            human.show_ending(game)
        except QuitError:
            print("\nYou have left the table.")


def _opponents(typed: list[str] | None) -> list[str]:
    if typed and len(typed) > _MOST_OPPONENTS:
        raise UsageError(f"A table has room for {_MOST_OPPONENTS} opponents, not {len(typed)}.")
    return typed or ["greedy"]


def _settings(base: "Settings", name: str, seats: int, target: int | None, rounds: int | None) -> "Settings":
    length = {"target": target or base.rules.target, "rounds": rounds} if target or rounds else {}
    return type(base)(name=name, seats=seats, rules=base.rules.model_copy(update=length), limits=base.limits)
