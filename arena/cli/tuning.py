"""`arena tune`."""

import math
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from arena.cli.comparing import check_seats, check_startup
from arena.cli.matchups import Rounds, Seed, Target, game_settings
from arena.cli.options import Arguments, ContestFile, Insecure, OnlyTournament, OwnBotsNoSandbox, Workers, seconds_in
from arena.cli.running import Cluster, TlsAuthority, TlsCertificate, TlsKey, cluster_tls
from arena.errors import UsageError
from arena.text import count, escape_controls

if TYPE_CHECKING:
    from arena.cli.console import TerminalReporter
    from arena.practice.tuning import Search
    from arena.workers.dispatch import Dispatcher

_DEFAULT_GAMES = 3000
_MOST_TEST_GAMES = 20_000
_LINES_OF_VALUES = 10


def tune(
    bot: Annotated[str, typer.Argument(metavar="BOT", help="A bot whose bot.yaml has `parameters`.")],
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="BOT")] = None,
    against: Annotated[
        list[str] | None, typer.Option(metavar="BOT...", help="Tune it against these bots.  [default: itself]")
    ] = None,
    seats: Annotated[int, typer.Option(min=2, max=10, metavar="N", help="Seats in each game, with --against.")] = 2,
    max_games: Annotated[
        int | None,
        typer.Option(min=100, metavar="N", help=f"In all.  [default: {_DEFAULT_GAMES}, or no limit with --max-time]"),
    ] = None,
    max_time: Annotated[str | None, typer.Option(metavar="TIME", help="In all, such as 10m or 2h.")] = None,
    write: Annotated[bool, typer.Option("--write", help="Save the values in bot.yaml, if they win the test.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    arguments: Arguments = "",
    seed: Seed = None,
    target: Target = None,
    rounds: Rounds = None,
    contest: ContestFile = None,
    tournament: OnlyTournament = None,
    workers: Workers = None,
    no_sandbox: OwnBotsNoSandbox = False,
    scheduler: Cluster = None,
    tls_ca_file: TlsAuthority = None,
    tls_cert: TlsCertificate = None,
    tls_key: TlsKey = None,
    insecure: Insecure = False,
) -> None:
    """Search for the best values of a bot's parameters, and test them.

    If it is interrupted, the same command goes on from where it stopped.
    """
    import json
    import secrets

    from arena.bots.bot_file import save_values
    from arena.cli.console import TerminalReporter
    from arena.practice.compare import NAME, Comparison, ComparisonOptions
    from arena.practice.setup import PracticeSetup
    from arena.practice.tuning import SEARCH_SHARE, Search, tunable_parameters, tuning_store, with_values
    from arena.render import tuning as shown
    from arena.render.comparison import fault_warning, fault_warnings
    from arena.workers.dask_scheduler import Scheduler

    seconds = math.inf if max_time is None else seconds_in(max_time)
    most_games = max_games or (math.inf if max_time else _DEFAULT_GAMES)
    check_seats(against, more, seats)
    if write and arguments:
        raise UsageError("--write would save values that won only with --args. Put those in `run` in bot.yaml instead.")
    tls = cluster_tls(scheduler, tls_ca_file, tls_cert, tls_key)
    cluster = Scheduler(scheduler, tls, insecure) if scheduler else None
    setup = PracticeSetup(contest, not no_sandbox, tournament)
    own, *opponents = setup.bots([bot, *(against or ()), *(more or ())], [arguments])
    parameters = tunable_parameters(own, setup.builder.source(own))
    file = _file_to_write(setup.find(bot).path) if write else None
    settings = game_settings(setup.settings, NAME, seats, target, rounds)
    start = with_values(own, {each.name: each.value for each in parameters}, "old")
    lowest = with_values(own, {each.name: each.min for each in parameters}, "with each parameter at its min")
    highest = with_values(own, {each.name: each.max for each in parameters}, "with each parameter at its max")
    policy = setup.policy()
    with (
        TerminalReporter(capped=True) as reporter,
        tuning_store((own, opponents, settings, seed)) as store,
        setup.dispatcher(workers, reporter.warn, policy, cluster) as dispatcher,
    ):
        check_startup(dispatcher, [own, *opponents], settings)
        check_startup(dispatcher, [lowest, highest], settings)
        store.keep_secret_seed(NAME, secrets.token_hex(8))
        seed = seed or store.secret_seed(NAME) or ""
        search = Search(own, parameters, opponents, settings, seed, store.folder)
        try:
            _search(search, dispatcher, reporter, SEARCH_SHARE * most_games, SEARCH_SHARE * seconds)
            if search.faulty:
                reporter.warn(fault_warning(search.faulty, search.settings))
            reporter.say("Testing the new values against the old, on new deals.")
            question = ComparisonOptions(round(min((1 - SEARCH_SHARE) * most_games, _MOST_TEST_GAMES)))
            new = with_values(own, search.spsa.best, "new")
            test = Comparison(new, start, opponents, settings, seed, question, store, policy.level)
            end = time.monotonic() + (1 - SEARCH_SHARE) * seconds
            with TerminalReporter(capped=True) as testing:
                test.play(dispatcher, testing.progress, lambda: time.monotonic() > end)
        except KeyboardInterrupt:
            reporter.say(f"{shown.values_so_far(search)}\nInterrupted. Run the same command again to go on.")
            raise
        for warning in fault_warnings(test):
            reporter.warn(warning)

    has_won = test.verdict == "stronger"
    if not as_json:
        print(escape_controls("\n".join(shown.sentences(search, parameters, test))), flush=True)
    if file and has_won:
        save_values(file, parameters, search.spsa.best)
    if as_json:
        print(json.dumps(shown.as_json(search, parameters, test, bool(file and has_won))))
    elif file:
        print(escape_controls(f"They are saved in {file}." if has_won else f"{file} is left as it was."))
    elif has_won:
        print(escape_controls("\n".join(shown.how_to_keep(search))))


def _file_to_write(source: Path) -> Path:
    from arena.bots.bot_file import find_bot_file

    if not (file := find_bot_file(source) if source.is_dir() else None):
        raise UsageError("--write needs the folder that holds bot.yaml, and not an archive or a revision. Name that.")
    return file


def _search(
    search: "Search",
    dispatcher: "Dispatcher",
    reporter: "TerminalReporter",
    most_games: float,
    seconds: float,
) -> None:
    """Play the search, with a progress bar, and a line with the values now and then."""
    from arena.render.tuning import values_so_far

    earlier = search.games
    if earlier:
        reporter.say(f"Going on from {count(earlier, 'game')}. The count of games is of those that are left.")
    lines = 0

    def progress() -> None:
        nonlocal lines
        share = min(max(search.games / most_games, search.seconds / seconds), 1)
        if search.games > earlier:
            reporter.progress(search.games - earlier, round(search.games / share) - earlier)
            if lines < int(share * _LINES_OF_VALUES):
                lines = int(share * _LINES_OF_VALUES)
                reporter.say(values_so_far(search))

    search.play(dispatcher, most_games, seconds, progress)
    reporter.end_progress()
