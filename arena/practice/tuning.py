"""The games of `arena tune`: its tries, which are kept so that a search can go on, and then the test of the result."""

import hashlib
import itertools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from random import Random
from statistics import fmean

import orjson

from arena.bots.bot_file import parameters_of, read_bot_file
from arena.bots.commands import command
from arena.bots.parameters import Parameter, Values, as_arguments, is_set_by
from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.match import Match, MatchFactory
from arena.model.record import Record
from arena.model.settings import Settings
from arena.paths import cache_folder
from arena.practice.compare import FaultTally, open_to_play
from arena.practice.seat_results import seat_results
from arena.practice.spsa import Spsa, Try
from arena.store import Store
from arena.store.locks import BusyError
from arena.tournament.batches import batch_of
from arena.tournament.formats.gauntlet import gauntlet
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

SEARCH_SHARE = 0.8
"""The share of the games, or of the time, that goes to the search. The rest is for the test."""

_GAMES_PER_TRY = 8  # With fewer, starting the bots would take much of the time.
_EXAMPLE_PARAMETERS = "parameters:\n  wild: {value: 10, min: 1, max: 20}"


def tunable_parameters(bot: Bot, snapshot: Path) -> list[Parameter]:
    """A bot's parameters, less those that its command sets. Raises UsageError if none is left, or BotError."""
    declared = parameters_of(snapshot)
    if not declared:
        raise UsageError(
            f"{bot.name} has no parameters to tune. List them in the bot.yaml in its folder, where a starter has these "
            f"lines as comments:\n{_EXAMPLE_PARAMETERS}\nThe bot then gets each as an argument, such as --wild=10."
        )
    run = bot.run or command(read_bot_file(snapshot).run) or ()
    whole_command = (*run, *bot.arguments)
    free = [parameter for parameter in declared if not is_set_by(whole_command, parameter.name)]
    if not free:
        raise UsageError(f"Every parameter of {bot.name} is fixed by `run` or --args. Take one out, to tune it.")
    return free


def with_values(bot: Bot, values: Values, role: str) -> Bot:
    """A copy of a bot that plays with these values. `role`, such as "new", is added to its name."""
    return replace(bot, name=f"{bot.name} ({role})", arguments=(*bot.arguments, *as_arguments(values)))


@contextmanager
def tuning_store(terms: object) -> Iterator[Store]:
    """Open the store in the cache that is named after `terms`. It holds the test's games, and its folder the tries."""
    folder = cache_folder() / "tuning" / hashlib.sha256(repr(terms).encode()).hexdigest()[:16]
    try:
        with open_to_play(folder) as store:
            yield store
    except BusyError:
        raise BusyError("Another `arena tune` is making the same search. Wait for it, or stop it.") from None


@dataclass
class _OpenTry:
    """A try whose games are being played."""

    number: int
    values: tuple[Values, Values]
    bots: tuple[Bot, Bot]
    # Each side's margin in each game. Head to head, only the first side's are kept.
    margins: tuple[list[float], list[float]] = field(default_factory=lambda: ([], []))
    games: int = 0  # that have been played


class Search:
    """The search for a bot's best values. Each finished try is a line of a file in `folder`."""

    def __init__(
        self,
        bot: Bot,
        parameters: Sequence[Parameter],
        against: Sequence[Bot],
        settings: Settings,
        seed: str,
        folder: Path,
    ) -> None:
        self.bot = bot
        opponent_names = tuple(opponent.name for opponent in against)
        self.settings = settings.model_copy(update={"name": "tune", "against": opponent_names})
        self.spsa = Spsa(parameters)
        self.games = 0
        self.seconds = 0.0  # up to the end of the last try, in this run and those before it
        self._began = 0.0  # when the search would have begun, had it never been interrupted
        self.faulty: FaultTally | None = None
        self._against = {opponent.name: opponent for opponent in against}
        self._seed = seed
        self._factory = MatchFactory(self.settings, seed)
        matches_per_try = 2 if against else 1
        deals_per_match = max(1, _GAMES_PER_TRY // (matches_per_try * settings.seats))
        self._games_per_match = settings.seats * deals_per_match
        self._games_per_try = matches_per_try * self._games_per_match
        self._file = folder / "tries.jsonl"
        self._next_number = 0
        self._read_tries()

    def play(
        self, dispatcher: Dispatcher, most_games: float, most_seconds: float, progress: Callable[[], object]
    ) -> None:
        """Play tries until the search, over all its runs, reaches either limit. Tries under way are finished."""
        self._began = time.monotonic() - self.seconds
        tasks = self._tasks(most_games, most_seconds)
        while dispatcher.step(lambda: next(tasks, None)):
            progress()

    def _read_tries(self) -> None:
        """Take up the tries that earlier runs of this search finished."""
        self._file.touch()
        for line in self._file.read_bytes().splitlines():
            with suppress(orjson.JSONDecodeError):  # the line is empty, or was being written when the search was killed
                number, seconds, first, second, lead = orjson.loads(line)
                self.seconds = seconds
                self._add_try(Try(first, second, lead))
                self._next_number = max(self._next_number, number + 1)

    def _tasks(self, most_games: float, most_seconds: float) -> Iterator[Task]:
        planned_games = self.games
        for number in itertools.count(self._next_number):
            planned_games += self._games_per_try
            if planned_games > most_games or self.seconds >= most_seconds:
                return
            first, second = self.spsa.next_pair(Random(f"{self._seed} {number}"))
            bots = with_values(self.bot, first, "try A"), with_values(self.bot, second, "try B")
            open_try = _OpenTry(number, (first, second), bots)
            games = range(number * self._games_per_match, (number + 1) * self._games_per_match)
            for match in self._matches(open_try):
                batch = replace(batch_of(match, self.settings, games), with_luck=True)
                yield Task(batch, partial(self._collect, open_try, match))

    def _matches(self, open_try: _OpenTry) -> list[Match]:
        """The matches of a try. Its two sides meet each other, or else the same opponents on the same deals."""
        if not self._against:
            return [self._factory.match(open_try.bots)]
        lineups = gauntlet([""], self._against, self.settings.seats)  # "" stands for either side
        _, *names = lineups[open_try.number % len(lineups)]
        opponents = [self._against[name] for name in names]
        return [self._factory.match((bot, *opponents)) for bot in open_try.bots]

    def _collect(self, open_try: _OpenTry, match: Match, report: Report) -> None:
        """Add a batch's games to their try, and finish the try if it now has all its games."""
        side = open_try.bots.index(match.bots[0])
        for record in report.records:
            seat = record.seating.index(0)
            open_try.margins[side].append(seat_results(record, self.settings)[seat].margin)
            self._note_faults(match, record)
        open_try.games += len(report.records)
        if report.records and open_try.games == self._games_per_try:
            self._finish(open_try)

    def _finish(self, open_try: _OpenTry) -> None:
        """Work out a try's lead, write the try to the file, and add it to the search."""
        first_margins, second_margins = open_try.margins
        lead = fmean(first_margins)
        if second_margins:
            lead -= fmean(second_margins)
        first, second = open_try.values
        self.seconds = time.monotonic() - self._began
        with self._file.open("ab") as file:  # the line break comes first, to end any line that was cut short
            file.write(b"\n" + orjson.dumps([open_try.number, self.seconds, first, second, lead]))
        self._add_try(Try(first, second, lead))

    def _add_try(self, finished: Try) -> None:
        self.spsa.add(finished)
        self.games += self._games_per_try

    def _note_faults(self, match: Match, record: Record) -> None:
        if record.faults:
            self.faulty = self.faulty or FaultTally(match, record, record.faults[0])
            self.faulty.games += 1
