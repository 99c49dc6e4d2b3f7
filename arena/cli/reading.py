"""The commands that only read the results."""

import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.options import OnlyTournament, Results, find_entrant
from arena.cli.streams import print_while_read
from arena.errors import ArenaError, UsageError
from arena.paths import DEFAULT_RESULTS
from arena.text import count, escape_controls

if TYPE_CHECKING:
    from arena.cli.console import TerminalReporter
    from arena.model.tournament import Tournament
    from arena.store import Store

_FORMAT = typer.Option("--format", case_sensitive=False, help="The form of the output.")


class LeaderboardFormat(StrEnum):
    """The forms of a leaderboard."""

    TABLE = "table"
    JSON = "json"
    CSV = "csv"
    MARKDOWN = "markdown"


def leaderboard(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    form: Annotated[LeaderboardFormat, _FORMAT] = LeaderboardFormat.TABLE,
    details: Annotated[
        bool, typer.Option("--details", help="Add each bot's figures and head-to-head records.")
    ] = False,
    luck: Annotated[
        bool, typer.Option("--luck", help="Add the details, and work out every game's luck however long it takes.")
    ] = False,
) -> None:
    """Print the standings, also while a run is going."""
    from arena.cli.console import output
    from arena.render import exports
    from arena.render.terminal import print_leaderboards
    from arena.store import open_for_reading
    from arena.tournament.standings import standings_of, with_luck

    details = details or luck
    with open_for_reading(results) as store:
        leaderboards = [standings_of(store, chosen) for chosen in store.tournaments(tournament)]
        if details:
            leaderboards = with_luck(store, leaderboards, work_out_all=luck)
    if form == LeaderboardFormat.JSON:
        sys.stdout.write(exports.as_json(leaderboards))
    elif form == LeaderboardFormat.CSV:
        sys.stdout.write(exports.as_csv(leaderboards))
    elif form == LeaderboardFormat.MARKDOWN:
        sys.stdout.write(exports.as_markdown(leaderboards, details))
    elif leaderboards:
        print_leaderboards(output(), leaderboards, results, details)
    else:
        print(f"No tournament has begun in {results} yet.", file=sys.stderr)


class ListFormat(StrEnum):
    """The forms of a list."""

    TABLE = "table"
    JSON = "json"


def games(
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    bot: Annotated[str | None, typer.Option(metavar="NAME", help="Only this bot's games.")] = None,
    faults: Annotated[
        bool, typer.Option("--faults", help="Only games with a fault, with the request, the reply and stderr.")
    ] = False,
    lost: Annotated[bool, typer.Option("--lost", help="Only the games that --bot did not win.")] = False,
    superseded: Annotated[bool, typer.Option("--all", help="Add the games that no longer count.")] = False,
    times: Annotated[bool, typer.Option("--times", help="Add when each game was played.")] = False,
    luck: Annotated[bool, typer.Option("--luck", help="Add how much each seat owed to the cards.")] = False,
    form: Annotated[ListFormat, _FORMAT] = ListFormat.JSON,
) -> None:
    """Print one line for each game, in schedule order."""
    import json

    from arena.render.games import GameFilter, games_table, list_games
    from arena.store import open_for_reading

    if lost and bot is None:
        raise UsageError("--lost needs --bot NAME.")
    with open_for_reading(results) as store:
        tournaments = store.tournaments(tournament)
        if superseded and tournament is None:
            listed = {chosen.name for chosen in tournaments}
            tournaments += [store.tournaments(name)[0] for name in store.files() if name not in listed]
        if bot is not None:
            bot = find_entrant(store, bot, tournaments)
            _print_exclusions(bot, tournaments)
        lines = list_games(store, tournaments, GameFilter(bot, faults, lost, superseded, times, luck))
        if form == ListFormat.TABLE:
            print_while_read(games_table(lines))
        else:
            print_while_read(json.dumps(line, separators=(",", ":")) for line in lines)


def _print_exclusions(bot: str, tournaments: "list[Tournament]") -> None:
    """Say on stderr which tournaments a bot is excluded from, since it has no games in those."""
    for tournament in tournaments:
        for participant in tournament.participants:
            if participant.bot.name == bot and participant.excluded:
                message = f"{bot} is excluded from {tournament.name}. {participant.excluded}"
                print(escape_controls(message), file=sys.stderr)


def history(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A bot's name or label.")],
    results: Results = DEFAULT_RESULTS,
    tournament: OnlyTournament = None,
    form: Annotated[ListFormat, _FORMAT] = ListFormat.TABLE,
) -> None:
    """List a bot's versions, with their verdicts and ratings."""
    import json

    from arena.cli.console import output
    from arena.render.history import history_json, history_text
    from arena.tournament.history import read_history

    label, entries = read_history(results, bot, tournament)
    if form == ListFormat.JSON:
        print(json.dumps(history_json(entries), indent=1))
        return
    console = output()
    for part in history_text(label, entries, console.width):
        console.print(part, crop=False)


def verify(results: Results = DEFAULT_RESULTS, tournament: OnlyTournament = None) -> None:
    """Referee every stored game again, and recompute the standings."""
    from arena.cli.console import TerminalReporter
    from arena.store import open_for_reading
    from arena.store.superseded import count_superseded

    with open_for_reading(results) as store, TerminalReporter() as reporter:
        damages = list(store.damage())
        for damage in damages:
            print(f"the store is damaged: {damage}")
        problems = len(damages)
        tournaments = store.tournaments(tournament, archived=True)
        total_games = sum(chosen.planned_games for chosen in tournaments)
        for chosen in tournaments:
            problems += _verify_tournament(store, chosen, reporter, total_games)
        if superseded := count_superseded(store, tournament):
            print(f"Not checked: {count(superseded, 'stored game')} that no longer count.")
    if problems:
        raise ArenaError(
            f"Found {count(problems, 'problem')}. `arena run` plays missing games, "
            "and `arena rejudge --damaged` plays altered ones again."
        )
    if not reporter.played:
        raise ArenaError(f"No game counts in {results}, so nothing was checked. Is it a whole copy of the results?")


def _verify_tournament(store: "Store", tournament: "Tournament", reporter: "TerminalReporter", total_games: int) -> int:
    """Print each of a tournament's problems, or that it has none. Return the number of problems."""
    from arena.tournament.verify import problems_in

    games_before = reporter.played
    problems = 0
    for problem in problems_in(store, tournament, lambda: reporter.progress(reporter.played + 1, total_games)):
        print(escape_controls(f"{tournament.name}: {problem}"))
        problems += 1
    if not problems:
        verdict = "no game was played."
        if games_checked := reporter.played - games_before:
            verdict = f"{count(games_checked, 'game')}, their deals, the schedule and the ratings all check out."
        print(escape_controls(f"{tournament.name}: {verdict}"))
    return problems
