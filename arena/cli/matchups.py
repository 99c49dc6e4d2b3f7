"""The command that shows one game between bots, `watch`, and the options that it shares with `play`."""

import secrets
from itertools import cycle, islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from arena.cli.options import Arguments, Bot, ContestFile, OnlyTournament, OwnBotsNoSandbox, Results
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count

if TYPE_CHECKING:
    from arena.model.record import StoredGame
    from arena.model.settings import Settings
    from arena.practice.one_game import Cards
    from arena.practice.setup import PracticeSetup
    from arena.render.narration import Notes

_MOST_OPPONENTS = 9

Seed = Annotated[str | None, typer.Option(metavar="TEXT", help="Gives the same cards again.  [default: random]")]
Deal = Annotated[
    str | None, typer.Option("--deal", metavar="GAME", help="Play with the cards and the rules of a stored game.")
]
Seat = Annotated[int | None, typer.Option(min=0, metavar="N", help="With --deal, the seat to take.  [default: 0]")]
Target = Annotated[int | None, typer.Option(min=1, max=100_000, metavar="POINTS", help="Play to this many points.")]
Rounds = Annotated[int | None, typer.Option(min=1, max=10_000, metavar="N", help="Play this many rounds instead.")]
Opponents = Annotated[
    list[str] | None,
    typer.Argument(metavar="OPPONENT", help="Paths, or names of example bots.  [default: greedy]"),
]


class Matchup(NamedTuple):
    """One game to play, as the options describe it. `one_game.watch` and `one_game.play` take its `cards`."""

    settings: "Settings"
    opponents: list[str]
    cards: "Cards"


def watch(
    bot: Bot,
    opponents: Opponents = None,
    arguments: Arguments = "",
    open_cards: Annotated[bool, typer.Option("--open", help="Show the opponents' cards too.")] = False,
    no_review: Annotated[bool, typer.Option("--no-review", help="Mark no mistakes, which takes seconds.")] = False,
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
    """Play one game, and show it with your bot's stderr and mistakes beside its moves."""
    from rich.text import Text

    from arena.cli.console import output
    from arena.practice import one_game
    from arena.practice.setup import PracticeSetup
    from arena.render.narration import Notes, account

    setup = PracticeSetup(contest, not no_sandbox, tournament)
    console = output()
    settings, opponents, cards = read_matchup(setup, "watch", opponents, seed, deal, seat, results, target, rounds)
    bots = setup.bots([bot, *opponents], [arguments])
    seat = one_game.user_seat(cards)
    with setup.executor() as executor:
        game, logs = one_game.watch(bots, settings, cards, executor)
    viewer = None if open_cards else seat
    notes = Notes() if no_review else _review_notes(game, viewer)
    for line in account(game, viewer, DEFAULT_RESULTS, logs, notes=notes):
        console.print(line, soft_wrap=True)
    if isinstance(cards, str):
        console.print(Text(f"\nFor the same cards again, pass --seed {cards}", "dim"), soft_wrap=True)


def _review_notes(game: "StoredGame", seat: int | None) -> "Notes":
    """Review a game that has just been played, and return the notes for its account: on one seat, or on all."""
    from arena.cli.console import review_workers
    from arena.render.review import notes_of
    from arena.review.game import review_game

    seats = None if seat is None else [seat]
    with review_workers("Reviewing the game") as computer:
        return notes_of(game, review_game(game, computer, seats), seat)


def read_matchup(
    setup: "PracticeSetup",
    name: str,
    opponents: list[str] | None,
    seed: str | None,
    deal: str | None,
    seat: int | None,
    results: Path,
    target: int | None,
    rounds: int | None,
) -> Matchup:
    """Read the options of `watch` or `play`. With --deal, the opponents are repeated to fill that game's seats."""
    from arena.practice.game_cache import check_seat, find_game
    from arena.practice.one_game import StoredDeal

    names = _opponent_names(opponents)
    base = setup.settings
    if deal is None:
        if seat is not None:
            raise UsageError("--seat chooses a seat in a stored game. Pass --deal GAME too.")
        settings = game_settings(base, name, len(names) + 1, target, rounds)
        return Matchup(settings, names, seed or secrets.token_hex(8))
    if seed is not None:
        raise UsageError("--seed and --deal both choose the cards. Pass one of them.")
    game = find_game(deal, results)
    seat = seat or 0
    check_seat(game, seat)
    seats = len(game.bots)
    if len(names) >= seats:
        raise UsageError(f"Game {game.id} has room for {count(seats - 1, 'opponent')}, not {len(names)}.")
    if not setup.contest:
        base = base.model_copy(update={"rules": game.rules, "limits": game.limits})
    settings = game_settings(base, name, seats, target, rounds)
    repeated_names = list(islice(cycle(names), seats - 1))
    return Matchup(settings, repeated_names, StoredDeal(game.record.key, seat))


def _opponent_names(typed: list[str] | None) -> list[str]:
    if typed and len(typed) > _MOST_OPPONENTS:
        raise UsageError(f"A table has room for {_MOST_OPPONENTS} opponents, not {len(typed)}.")
    return typed or ["greedy"]


def game_settings(base: "Settings", name: str, seats: int, target: int | None, rounds: int | None) -> "Settings":
    """New settings with the rules and limits of `base`. --target or --rounds, if given, sets a game's length."""
    from arena.model.settings import Settings

    length = {"target": target or base.rules.target, "rounds": rounds} if target or rounds else {}
    return Settings(name=name, seats=seats, rules=base.rules.model_copy(update=length), limits=base.limits)
