"""The command that shows one game between bots, `watch`, and the options that it shares with `play`."""

import secrets
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Bot, ContestFile, NoSandbox, OnlyTournament
from arena.errors import UsageError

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
    bots = setup.bots([bot, *opponent_names(opponents)])
    settings = game_settings(setup.settings, "watch", len(bots), target, rounds)
    seed = seed or secrets.token_hex(8)
    with setup.executor() as executor:
        game, logs = one_game.watch(bots, settings, seed, executor)
    for line in account(game, None if open_cards else 0, DEFAULT_RESULTS, [(0, log) for log in logs]):
        console.print(line, soft_wrap=True)
    console.print(Text(f"\nFor the same cards again, pass --seed {seed}", "dim"), soft_wrap=True)


def opponent_names(typed: list[str] | None) -> list[str]:
    if typed and len(typed) > _MOST_OPPONENTS:
        raise UsageError(f"A table has room for {_MOST_OPPONENTS} opponents, not {len(typed)}.")
    return typed or ["greedy"]


def game_settings(base: "Settings", name: str, seats: int, target: int | None, rounds: int | None) -> "Settings":
    length = {"target": target or base.rules.target, "rounds": rounds} if target or rounds else {}
    return type(base)(name=name, seats=seats, rules=base.rules.model_copy(update=length), limits=base.limits)
