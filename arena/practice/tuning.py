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
from arena.practice.compare import Faulty, open_to_play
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

_GAMES_A_TRY = 8  # With fewer, starting the bots would take much of the time.
_EXAMPLE = "parameters:\n  wild: {value: 6, min: 0, max: 30}"


def tunable_parameters(bot: Bot, snapshot: Path) -> list[Parameter]:
    """A bot's parameters, less those that its command sets. Raises UsageError if none is left, or BotError."""
    if not (declared := parameters_of(snapshot)):
        raise UsageError(
            f"{bot.name} has no parameters to tune. Have it read a number from an argument such as --wild=6, "
            f"and put lines like these in a file named bot.yaml in its folder:\n{_EXAMPLE}"
        )
    own = (*(bot.run or command(read_bot_file(snapshot).run) or ()), *bot.arguments)
    if not (free := [each for each in declared if not is_set_by(own, each.name)]):
        raise UsageError(f"Every parameter of {bot.name} is fixed by `run` or --args. Take one out, to tune it.")
    return free


def with_values(bot: Bot, values: Values, role: str) -> Bot:
    """A bot that plays with these values, under a name that says which they are."""
    return replace(bot, name=f"{bot.name} ({role})", arguments=(*bot.arguments, *as_arguments(values)))


@contextmanager
def tuning_store(terms: object) -> Iterator[Store]:
    """The store, in the cache, in whose folder a search on these terms is kept. It has the games of the test."""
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
    margins: tuple[list[float], list[float]] = field(default_factory=lambda: ([], []))
    games: int = 0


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
        self.settings = settings.model_copy(update={"name": "tune", "against": tuple(each.name for each in against)})
        self.spsa = Spsa(parameters)
        self.games = 0
        self.seconds = 0.0  # up to the end of the last try, in this run and those before it
        self._began = 0.0
        self.faulty: Faulty | None = None
        self._against = {each.name: each for each in against}
        self._seed = seed
        self._factory = MatchFactory(self.settings, seed)
        self._sides = 2 if against else 1  # matches in a try
        self._games_a_match = settings.seats * max(1, _GAMES_A_TRY // (self._sides * settings.seats))
        self.games_a_try = self._sides * self._games_a_match
        self._file = folder / "tries.jsonl"
        self._next_number = 0
        self._read_tries()

    def play(
        self, dispatcher: Dispatcher, most_games: float, most_seconds: float, progress: Callable[[], object]
    ) -> None:
        """Play tries until the whole search has taken so many games, or so long. Those under way are finished."""
        self._began = time.monotonic() - self.seconds
        tasks = self._tasks(most_games, most_seconds)
        while dispatcher.step(partial(next, tasks, None)):
            progress()

    def _read_tries(self) -> None:
        self._file.touch()
        for line in self._file.read_bytes().splitlines():
            with suppress(orjson.JSONDecodeError):  # it was being written when the search was killed
                number, self.seconds, *done = orjson.loads(line)
                self._count(Try(*done))
                self._next_number = max(self._next_number, number + 1)

    def _tasks(self, most_games: float, most_seconds: float) -> Iterator[Task]:
        planned = self.games
        for number in itertools.count(self._next_number):
            planned += self.games_a_try
            if planned > most_games or self.seconds >= most_seconds:
                return
            first, second = self.spsa.next_pair(Random(f"{self._seed} {number}"))
            bots = with_values(self.bot, first, "try A"), with_values(self.bot, second, "try B")
            current = _OpenTry(number, (first, second), bots)
            games = range(number * self._games_a_match, (number + 1) * self._games_a_match)
            for match in self._matches(current):
                batch = replace(batch_of(match, self.settings, games), with_luck=True)
                yield Task(batch, partial(self._collect, current, match))

    def _matches(self, current: _OpenTry) -> list[Match]:
        """The two sides meet each other, or else the same opponents on the same deals."""
        if not self._against:
            return [self._factory.match(current.bots)]
        lineups = gauntlet([""], self._against, self.settings.seats)
        _, *opponents = lineups[current.number % len(lineups)]
        return [self._factory.match((bot, *map(self._against.__getitem__, opponents))) for bot in current.bots]

    def _collect(self, current: _OpenTry, match: Match, report: Report) -> None:
        for record in report.records:
            margin = seat_results(record, self.settings)[record.seating.index(0)].margin
            current.margins[current.bots.index(match.bots[0])].append(margin)
            self._note_faults(match, record)
        current.games += len(report.records)
        if report.records and current.games == self.games_a_try:
            first, second = current.margins
            done = Try(*current.values, fmean(first) - fmean(second or [0]))
            self.seconds = time.monotonic() - self._began
            with self._file.open("ab") as file:  # the line break comes first, to end any line that was cut short
                file.write(b"\n" + orjson.dumps([current.number, self.seconds, *done]))
            self._count(done)

    def _count(self, done: Try) -> None:
        self.spsa.add(done)
        self.games += self.games_a_try

    def _note_faults(self, match: Match, record: Record) -> None:
        if record.faults:
            self.faulty = self.faulty or Faulty(match, record, record.faults[0])
            self.faulty.games += 1
