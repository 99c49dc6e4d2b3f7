"""The commands that look into one stored game: `replay` and `ask`."""

import sys
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import Arguments, Bot, ContestFile, OnlyTournament, OwnBotsNoSandbox, Results
from arena.errors import UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls

if TYPE_CHECKING:
    from arena.model.record import StoredGame
    from arena.review.game import GameReview
    from arena.store import Store

Game = Annotated[str, typer.Argument(metavar="GAME", help="A game's id, from `arena games`.")]


class ReplayFormat(StrEnum):
    """The forms of a replay, or of a bot's answer."""

    TEXT = "text"
    JSON = "json"


Format = Annotated[ReplayFormat, typer.Option("--format", case_sensitive=False, help="The form of the output.")]
AsJson = Annotated[bool, typer.Option("--json", help="The same as --format json.")]


def replay(
    game: Game,
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    seat: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Show only what this seat saw.  [default: all cards open]")
    ] = None,
    only_round: Annotated[int | None, typer.Option("--round", min=1, metavar="N", help="Show only this round.")] = None,
    form: Format = ReplayFormat.TEXT,
    as_json: AsJson = False,
    wire: Annotated[
        bool, typer.Option("--wire", help="Print exactly what --seat was sent, to pipe into a bot.")
    ] = False,
    earlier: Annotated[
        bool, typer.Option("--earlier", help="With --wire, begin with the games that a faulty process played before.")
    ] = False,
    unknown: Annotated[
        bool, typer.Option("--unknown", help="With --wire, add the unknown fields and events of `arena check`.")
    ] = False,
    html: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write it as one web page, to watch in a browser.")
    ] = None,
    original: Annotated[bool, typer.Option("--original", help="Show it as it was before it was rejudged.")] = False,
    review: Annotated[bool, typer.Option("--review", help="Mark each clear mistake, with the better move.")] = False,
    move: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Show only this move, and what each choice would have cost.")
    ] = None,
) -> None:
    """Show one game, move by move."""
    from arena.practice.game_cache import cached_game_folder, check_seat
    from arena.store import open_for_reading

    as_json = as_json or form == ReplayFormat.JSON
    if wire and seat is None:
        raise UsageError("--wire needs --seat N, the seat whose messages you want.")
    if (unknown or earlier) and not wire:
        raise UsageError("--unknown and --earlier need --wire.")
    if html and seat is not None:
        raise UsageError("--html takes no --seat or --wire: choose the view on the page.")
    if (html or wire) and (only_round or as_json):
        raise UsageError("--html and --wire give the whole game in their own form. Leave out --round and --json.")
    if move and (html or wire or as_json or only_round or seat is not None):
        raise UsageError("--move shows one move as text, as its own seat saw it. Leave out the other options.")
    if review and wire:
        raise UsageError("--wire prints only what the bot was sent. Leave out --review.")
    with open_for_reading(cached_game_folder(game) or results) as store:
        stored = store.games.find(game, original)
        if tournament and store.tournaments(tournament)[0].name != stored.tournament:
            raise UsageError(f"Game {stored.id} is from {stored.tournament}, not {tournament}.")
        check_seat(stored, seat or 0)
        rounds = stored.record.rounds
        if only_round and only_round > rounds:
            raise UsageError(f"Game {stored.id} has {count(rounds, 'round')}, so there is no round {only_round}.")
        game_review = _review_of(store, stored) if review and not move else None
        if move:
            _print_options(stored, move)
        elif wire and seat is not None:
            _print_wire(store, stored, seat, earlier, unknown, original)
        elif html:
            _write_page(store, stored, html, game_review)
        elif as_json:
            _print_json(stored, seat, only_round, game_review)
        else:
            _print_account(stored, seat, only_round, results, game_review)


def _review_of(store: "Store", game: "StoredGame") -> "GameReview | None":
    from arena.cli.console import review_workers
    from arena.review.stored import game_review

    with review_workers("Reviewing the game") as computer:
        return game_review(store.folder, game, computer)


def _print_account(
    game: "StoredGame", seat: int | None, only_round: int | None, results: Path, review: "GameReview | None"
) -> None:
    from arena.cli.console import output
    from arena.render.narration import Notes, account

    notes = Notes()
    if review:
        from arena.render.review import notes_of

        notes = notes_of(game, review, seat)
    console = output()
    for line in account(game, seat, results, only_round=only_round, notes=notes):
        console.print(line, soft_wrap=True)


def _print_json(game: "StoredGame", seat: int | None, only_round: int | None, review: "GameReview | None") -> None:
    import json

    from arena.render.games import replay_json

    document = replay_json(game, seat, only_round)
    if review:
        from arena.render.review import game_json

        document |= game_json(review, seat, only_round)
    print(json.dumps(document, separators=(",", ":")))


def _print_options(game: "StoredGame", move: int) -> None:
    from arena.cli.console import output
    from arena.practice.asking import questions_up_to
    from arena.render.review import options_text
    from arena.review.marks import options_at

    seat = questions_up_to(game, move)[-1].seat
    situation, options = options_at(game, seat, move)
    output().print(*options_text(game.bots[seat], move, situation, options), sep="\n", soft_wrap=True)


def _print_wire(store: "Store", game: "StoredGame", seat: int, earlier: bool, unknown: bool, original: bool) -> None:
    """Write the exact lines that a seat was sent. The three flags are those of `replay`."""
    from arena.model.match import game_id
    from arena.protocol.lines import with_unknown_fields
    from arena.referee.replay import wire

    earlier_numbers = next((fault.earlier_games for fault in game.record.faults if fault.seat == seat), None)
    if earlier and earlier_numbers is None:
        raise UsageError(
            f"Game {game.id} does not say what seat {seat} played before: only a fault of that seat does, "
            "if this version of `arena` stored it. Leave out --earlier."
        )
    if earlier_numbers and not earlier:
        played = f"This process had played {count(len(earlier_numbers), 'game')} before this one."
        print(f"{played} If its fault does not repeat, add --earlier.", file=sys.stderr)

    def played_before(number: int) -> "StoredGame":
        with suppress(UsageError):  # the jury may have had only the later game played again
            return store.games.find(game_id(game.match_id, number), original)
        return store.games.find(game_id(game.match_id, number))

    earlier_games = []
    if earlier and earlier_numbers:
        earlier_games = [played_before(number) for number in earlier_numbers]
    lines = wire(game, seat, earlier_games)
    sys.stdout.buffer.writelines(map(with_unknown_fields, lines) if unknown else lines)


def _write_page(store: "Store", game: "StoredGame", file: Path, review: "GameReview | None") -> None:
    from arena.site import replay_page

    tournament = store.tournament(game.tournament)
    participants = tournament.participants if tournament else ()
    labels = {participant.bot.name: participant.label for participant in participants}
    file.write_text(replay_page(game, labels, review), encoding="utf-8")
    print(escape_controls(f"Wrote {file}"), file=sys.stderr)


def ask(
    bot: Bot,
    game: Game,
    move: Annotated[int, typer.Option(min=1, metavar="N", help="The move's number, as `arena replay` shows it.")],
    arguments: Arguments = "",
    results: Results = DEFAULT_RESULTS,
    form: Format = ReplayFormat.TEXT,
    as_json: AsJson = False,
    contest: ContestFile = None,
    no_sandbox: OwnBotsNoSandbox = False,
) -> None:
    """Ask a bot what it would do at a move of a stored game, and show its stderr.

    It is first sent all that the seat was sent before that move, so it remembers the same cards.
    """
    import json

    from arena.cli.console import output
    from arena.practice import asking
    from arena.practice.game_cache import cached_game_folder
    from arena.practice.setup import PracticeSetup
    from arena.render.answer import answer_json, answer_text
    from arena.store import open_for_reading

    with open_for_reading(cached_game_folder(game) or results) as store:
        stored = store.games.find(game)
        questions = asking.questions_up_to(stored, move)
    setup = PracticeSetup(contest, not no_sandbox)
    [asked_bot] = setup.bots([bot], [arguments])
    with setup.executor() as executor:
        answer = asking.ask(asked_bot, stored, questions, executor)
    if as_json or form == ReplayFormat.JSON:
        print(json.dumps(answer_json(stored, answer), separators=(",", ":")))
    else:
        output().print(*answer_text(asked_bot.name, stored, move, answer), sep="\n", soft_wrap=True)
    raise typer.Exit(1 if answer.fault else 0)
