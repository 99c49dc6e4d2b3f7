"""`arena review`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.matchups import Rounds, Seed, Target, game_settings
from arena.cli.options import Arguments, ContestFile, OnlyTournament, OwnBotsNoSandbox, Workers, find_entrant
from arena.errors import ArenaError, UsageError
from arena.text import count

if TYPE_CHECKING:
    from arena.review.bot import BotReview, ReviewedGame

_DEFAULT_OPPONENT = "tactician"


def review(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A path or an example bot. With --results, an entrant.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="BOT")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help=f"Its opponents.  [default: {_DEFAULT_OPPONENT}]")
    ] = None,
    games: Annotated[
        int | None, typer.Option(min=1, max=100_000, metavar="N", help="[default: 40, or about 600 rounds]")
    ] = None,
    seats: Annotated[
        int | None, typer.Option(min=2, max=10, metavar="N", help="Seats in each game.  [default: 2, or the contest's]")
    ] = None,
    arguments: Arguments = "",
    as_json: Annotated[bool, typer.Option("--json", help="Print the review as JSON.")] = False,
    results: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Review its stored games there, and play none.")
    ] = None,
    seed: Seed = None,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    workers: Workers = None,
    no_sandbox: OwnBotsNoSandbox = False,
) -> None:
    """Say why a bot loses: what each kind of mistake costs it."""
    import json
    import secrets

    from arena.cli.comparing import check_startup
    from arena.cli.console import TerminalReporter, output
    from arena.practice.reviewing import ReviewGames, default_games
    from arena.practice.setup import PracticeSetup
    from arena.render.review import bot_json, bot_text

    if more and not against:
        raise UsageError("One bot is reviewed at a time. Name its opponents with --against BOT...")
    if results:
        if arguments or against or seats or seed or target or rounds or contest:
            raise UsageError("With --results no games are played, so only --games and --tournament choose them.")
        name, played = _stored_games(results, bot, tournament, games)
        bot_review = _review_with_progress(name, played, workers)
    else:
        setup = PracticeSetup(contest, not no_sandbox, tournament)
        reviewed_bot, *opponents = setup.bots([bot, *(against or [_DEFAULT_OPPONENT]), *(more or ())], [arguments])
        settings = game_settings(setup.settings, "review", seats or setup.settings.seats, target, rounds)
        settings = settings.model_copy(update={"games": games or default_games(settings)})
        review_games = ReviewGames(reviewed_bot, opponents, settings, seed or secrets.token_hex(8))
        with TerminalReporter() as reporter, setup.dispatcher(workers, reporter.warn) as dispatcher:
            check_startup(dispatcher, [reviewed_bot, *opponents], settings)
            played = review_games.play(dispatcher, reporter.progress)
        name = reviewed_bot.name
        bot_review = _review_with_progress(name, played, workers)
        review_games.cache_examples(bot_review, played)
    _warn_of_faults(name, played, results)
    if not bot_review.rounds:
        raise ArenaError(f"{name} made no move, so there is nothing to review. `arena check` says what is wrong.")
    if as_json:
        print(json.dumps(bot_json(name, bot_review)))
    else:
        output().print(*bot_text(name, bot_review, results), sep="\n", soft_wrap=True)


def _stored_games(results: Path, typed: str, only: str | None, games: int | None) -> "tuple[str, list[ReviewedGame]]":
    """An entrant's name, and its games in one tournament: by default the last in which it has any."""
    from arena.review.stored import BotMatches
    from arena.store import open_for_reading

    with open_for_reading(results) as store:
        tournaments = store.tournaments(only)
        name = find_entrant(store, typed, tournaments)
        for tournament in reversed(tournaments):
            matches = BotMatches.by_name(tournament).get(name)
            if matches and (played := matches.games(store, games)):
                return name, played
    raise ArenaError(f"The current version of {name} has made no move in {only or results}. Play some games first.")


def _review_with_progress(name: str, played: "list[ReviewedGame]", workers: int | None) -> "BotReview":
    from arena.cli.console import review_workers
    from arena.review.bot import review_bot

    with review_workers(f"Reviewing {count(len(played), 'game')} of {name}", workers) as computer:
        return review_bot(played, computer)


def _warn_of_faults(name: str, played: "list[ReviewedGame]", results: Path | None) -> None:
    from arena.cli.console import TerminalReporter

    faulty_games = [game for game, _ in played if game.record.faults]
    if not faulty_games:
        return
    sentences = [f"{len(faulty_games):,} of the games had a fault."]
    if forfeits := sum(game.record.stats[seat].forfeited for game, seat in played):
        sentences.append(f"{name} forfeited {forfeits:,}.")
        sentences.append("Mend that first, since no review counts the cost of a forfeit.")
    else:
        sentences.append("No review counts the cost of a forfeit.")
    where = f" --results {shlex.quote(str(results))}" if results else ""
    sentences.append(f"To see one: arena replay {faulty_games[0].id}{where}")
    TerminalReporter().warn(" ".join(sentences))
