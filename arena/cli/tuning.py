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
    from arena.bots.parameters import Parameter
    from arena.cli.console import TerminalReporter
    from arena.practice.compare import Comparison
    from arena.practice.tuning import Search
    from arena.workers.dispatch import Dispatcher

_DEFAULT_GAMES = 3000
_MOST_TEST_GAMES = 20_000
_LINES_OF_VALUES = 10  # how many times a search prints its values so far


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
    import secrets

    from arena.cli.console import TerminalReporter
    from arena.practice.compare import NAME, Comparison, ComparisonOptions
    from arena.practice.setup import PracticeSetup
    from arena.practice.tuning import SEARCH_SHARE, Search, tunable_parameters, tuning_store, with_values
    from arena.render.comparison import fault_warning, fault_warnings
    from arena.render.tuning import values_so_far
    from arena.workers.dask_scheduler import Scheduler

    seconds = math.inf if max_time is None else seconds_in(max_time)
    most_games = max_games or (math.inf if max_time else _DEFAULT_GAMES)
    check_seats(against, more, seats)
    if write and arguments:
        raise UsageError("--write would save values that won only with --args. Put those in `run` in bot.yaml instead.")
    tls = cluster_tls(scheduler, tls_ca_file, tls_cert, tls_key)
    cluster = Scheduler(scheduler, tls, insecure) if scheduler else None
    setup = PracticeSetup(contest, not no_sandbox, tournament)
    tuned, *opponents = setup.bots([bot, *(against or ()), *(more or ())], [arguments])
    parameters = tunable_parameters(tuned, setup.builder.source(tuned))
    file = _file_to_write(setup.find(bot).path) if write else None
    settings = game_settings(setup.settings, NAME, seats, target, rounds)
    old_values = {parameter.name: parameter.value for parameter in parameters}
    min_values = {parameter.name: parameter.min for parameter in parameters}
    max_values = {parameter.name: parameter.max for parameter in parameters}
    old = with_values(tuned, old_values, "old")
    lowest = with_values(tuned, min_values, "with each parameter at its min")
    highest = with_values(tuned, max_values, "with each parameter at its max")
    policy = setup.policy()
    with (
        TerminalReporter(capped=True) as reporter,
        tuning_store((tuned, opponents, settings, seed)) as store,
        setup.dispatcher(workers, reporter.warn, policy, cluster) as dispatcher,
    ):
        check_startup(dispatcher, [tuned, *opponents], settings)
        check_startup(dispatcher, [lowest, highest], settings)
        store.keep_secret_seed(NAME, secrets.token_hex(8))
        seed = seed or store.secret_seed(NAME) or ""
        search = Search(tuned, parameters, opponents, settings, seed, store.folder)
        try:
            _play_search(search, dispatcher, reporter, SEARCH_SHARE * most_games, SEARCH_SHARE * seconds)
            if search.faulty:
                reporter.warn(fault_warning(search.faulty, search.settings))
            reporter.say("Testing the new values against the old, on new deals.")
            test_share = 1 - SEARCH_SHARE
            test_games = round(min(test_share * most_games, _MOST_TEST_GAMES))
            new = with_values(tuned, search.spsa.best, "new")
            test = Comparison(new, old, opponents, settings, seed, ComparisonOptions(test_games), store, policy.level)
            stop_at = time.monotonic() + test_share * seconds
            with TerminalReporter(capped=True) as test_reporter:
                test.play(dispatcher, test_reporter.progress, should_stop=lambda: time.monotonic() > stop_at)
        except KeyboardInterrupt:
            reporter.say(f"{values_so_far(search)}\nInterrupted. Run the same command again to go on.")
            raise
        for warning in fault_warnings(test):
            reporter.warn(warning)
    _report_and_save(search, parameters, test, file, as_json)


def _report_and_save(
    search: "Search", parameters: "list[Parameter]", test: "Comparison", file: Path | None, as_json: bool
) -> None:
    """Print the result. If the new values won the test and there is a `file`, save them there."""
    import json

    from arena.bots.bot_file import save_values
    from arena.render import tuning as render

    has_won = test.verdict == "stronger"
    if not as_json:
        print(escape_controls("\n".join(render.sentences(search, parameters, test))), flush=True)
    if file and has_won:
        save_values(file, parameters, search.spsa.best)
    if as_json:
        print(json.dumps(render.as_json(search, parameters, test, is_written=bool(file and has_won))))
    elif file:
        print(escape_controls(f"They are saved in {file}." if has_won else f"{file} is left as it was."))
    elif has_won:
        print(escape_controls("\n".join(render.how_to_keep(search))))


def _file_to_write(source: Path) -> Path:
    from arena.bots.bot_file import find_bot_file

    file = find_bot_file(source) if source.is_dir() else None
    if not file:
        raise UsageError("--write needs the folder that holds bot.yaml, and not an archive or a revision. Name that.")
    return file


def _play_search(
    search: "Search",
    dispatcher: "Dispatcher",
    reporter: "TerminalReporter",
    most_games: float,
    seconds: float,
) -> None:
    """Play the search, with a progress bar, and a line with the values now and then."""
    from arena.render.tuning import values_so_far

    earlier_games = search.games
    if earlier_games:
        reporter.say(f"Going on from {count(earlier_games, 'game')}. The count of games is of those that are left.")
    lines_printed = 0

    def progress() -> None:
        nonlocal lines_printed
        # The search ends at whichever limit comes first.
        share_done = min(max(search.games / most_games, search.seconds / seconds), 1)
        if search.games <= earlier_games:
            return
        expected_games = round(search.games / share_done)
        reporter.progress(search.games - earlier_games, expected_games - earlier_games)
        lines_due = int(share_done * _LINES_OF_VALUES)
        if lines_printed < lines_due:
            lines_printed = lines_due
            reporter.say(values_so_far(search))

    search.play(dispatcher, most_games, seconds, progress)
    reporter.end_progress()
