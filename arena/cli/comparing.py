"""`arena compare`."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.matchups import Rounds, Seed, Target, game_settings
from arena.cli.options import ContestFile, OnlyTournament, OwnBotsNoSandbox, Workers
from arena.errors import BotError, UsageError
from arena.text import count, escape_controls

if TYPE_CHECKING:
    from arena.cli.console import TerminalReporter
    from arena.model.bot import Bot
    from arena.model.settings import Settings
    from arena.practice.compare import Comparison
    from arena.workers.dispatch import Dispatcher

_DEFAULT_ALPHA = 0.05
_DEFAULT_MAX_GAMES = 20_000


class By(StrEnum):
    """What a comparison tests."""

    WINS = "wins"
    POINTS = "points"


def compare(
    new: Annotated[str, typer.Argument(metavar="NEW", help="A path or an example bot. @REVISION may follow.")],
    old: Annotated[str, typer.Argument(metavar="OLD", help="The bot to compare it with.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="BOT")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help="Both play these bots, on the same deals.")
    ] = None,
    seats: Annotated[int, typer.Option(min=2, max=10, metavar="N", help="Seats in each game, with --against.")] = 2,
    edge: Annotated[
        float,
        typer.Option(
            metavar="SHARE", help="The smallest lead worth finding: of the games, or with --by points, of the target."
        ),
    ] = 0.03,
    alpha: Annotated[
        float, typer.Option(metavar="SHARE", help="How often equal bots may be called different.")
    ] = _DEFAULT_ALPHA,
    max_games: Annotated[
        int, typer.Option(min=2, metavar="N", help="Give up after this many games.")
    ] = _DEFAULT_MAX_GAMES,
    games: Annotated[
        int | None, typer.Option(min=2, metavar="N", help="Play exactly this many, to measure how large the gap is.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    by: Annotated[By, typer.Option(case_sensitive=False, help="Test who wins more, or who scores more.")] = By.WINS,
    no_luck: Annotated[bool, typer.Option("--no-luck", help="Test the raw results, with their luck left in.")] = False,
    results: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Keep the games here, for `arena games`, `replay` and the rest.")
    ] = None,
    new_args: Annotated[str, typer.Option(metavar="ARGS", help="More arguments for NEW's command.")] = "",
    old_args: Annotated[str, typer.Option(metavar="ARGS", help="More arguments for OLD's command.")] = "",
    seed: Seed = None,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    workers: Workers = None,
    no_sandbox: OwnBotsNoSandbox = False,
) -> None:
    """Play until it is clear which of two bots is stronger.

    If it is interrupted, the same command goes on from where it stopped.
    """
    import secrets
    from functools import partial

    from arena.cli.console import TerminalReporter
    from arena.practice.compare import NAME, Comparison, ComparisonOptions, comparison_store
    from arena.practice.setup import PracticeSetup
    from arena.render.comparison import estimate

    check_seats(against, more, seats)
    if not (0.0001 <= edge < 0.5 and 0.000001 <= alpha < 0.5):
        raise UsageError("--edge and --alpha are shares above 0 and below 0.5: write 0.03 for 3%.")
    if games and (max_games, alpha) != (_DEFAULT_MAX_GAMES, _DEFAULT_ALPHA):
        raise UsageError("--games plays exactly that many, for a 95% interval. Leave out --max-games and --alpha.")
    options = ComparisonOptions(
        most_games=games or max_games, is_fixed=bool(games), edge=edge, alpha=alpha, by=by.value, use_luck=not no_luck
    )
    setup = PracticeSetup(contest, not no_sandbox, tournament)
    bots = setup.bots([new, old, *(against or ()), *(more or ())], [new_args, old_args])
    settings = game_settings(setup.settings, NAME, seats, target, rounds)
    policy = setup.policy()
    with (
        TerminalReporter(capped=True) as reporter,
        comparison_store(results, (bots, settings, seed)) as store,
        setup.dispatcher(workers, reporter.warn, policy) as dispatcher,
    ):
        check_startup(dispatcher, bots, settings)
        store.keep_secret_seed(NAME, secrets.token_hex(8))
        seed = seed or store.secret_seed(NAME) or ""
        new_bot, old_bot, *opponents = bots
        comparison = Comparison(new_bot, old_bot, opponents, settings, seed, options, store, policy.level)
        try:
            comparison.play(dispatcher, partial(reporter.progress, note=lambda: estimate(comparison)))
        except KeyboardInterrupt:
            _print_result(comparison, reporter, as_json, interrupted=True)
            reporter.say("Interrupted. Run the same command again to go on.")
            raise
        _print_result(comparison, reporter, as_json, interrupted=False)


def _print_result(comparison: "Comparison", reporter: "TerminalReporter", as_json: bool, interrupted: bool) -> None:
    import json

    from arena.render import comparison as render

    reporter.end_progress()
    for warning in render.fault_warnings(comparison):
        reporter.warn(warning)
    if comparison.reused:
        reporter.say(f"Went on from {count(comparison.reused, 'stored game')}.")
    if not comparison.test.deals:
        return
    text = json.dumps(render.as_json(comparison)) if as_json else "\n".join(render.sentences(comparison, interrupted))
    print(escape_controls(text))


def check_seats(against: list[str] | None, more: list[str] | None, seats: int) -> None:
    """Raise UsageError if more bots or seats are asked for than a game head to head has."""
    if not against and (more or seats > 2):
        raise UsageError("Games are head to head. For more bots or seats, name the opponents with --against BOT...")


def check_startup(dispatcher: "Dispatcher", bots: "list[Bot]", settings: "Settings") -> None:
    """Raise BotError unless every bot starts."""
    from operator import methodcaller

    calls = {bot.name: methodcaller("startup_check", bot, settings.rules, settings.limits) for bot in bots}
    for name, refusal in dispatcher.run_calls(calls):
        if refusal:
            raise BotError(f"{name} cannot play. {refusal}")
