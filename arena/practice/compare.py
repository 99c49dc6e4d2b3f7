"""`arena compare`: play two bots on the same deals until it is clear which is stronger."""

import hashlib
import math
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Literal, NamedTuple

import numpy as np

from arena.errors import BotError, UsageError
from arena.luck import game_luck
from arena.model.bot import Bot, Command
from arena.model.match import Match
from arena.model.record import Record
from arena.model.sandbox_level import SandboxLevel
from arena.model.settings import Settings
from arena.model.tournament import Participant, Tournament
from arena.paths import cache_folder
from arena.rating import SequentialTest, Verdict, share_interval
from arena.referee.executor import BotExecutor
from arena.store import Store, open_for_writing
from arena.store.locks import BusyError, scheduler_lock
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

NAME = "compare"
Measure = Literal["wins", "points"]

ROOM_FOR_LUCK = 0.25  # of a win: how far beyond a raw result a deal's adjusted result may go
_DEALS_PER_BATCH = 20  # fewer than in a tournament, since little should be played past the verdict
_LEAST_SCALE = 150  # points; even a short game can be won by about this many
_STEPS = 128  # a deal's result is rounded to one of this many on each side of zero, which keeps the test quick


@dataclass(slots=True)
class Faulty:
    """A bot that had faults: in how many games, and the first of those."""

    match: Match
    record: Record
    games: int = 0


class Result(NamedTuple):
    """One bot's result in a game, or its mean over several."""

    share: float  # of the win: tied winners split a game, and so do all seats if all forfeit
    adjusted_share: float  # less luck
    margin: float  # its score less the mean of the others', and less luck


@dataclass
class Comparison:
    """A sequential test between two bots, NEW and OLD, whose games are kept in `store`.

    Head to head, it tests NEW's share of the games less a half, or its margin in points. Against other bots, it tests
    NEW's lead over OLD. Deals are counted in their own order, so the verdict does not depend on the workers.
    """

    new: Bot
    old: Bot
    against: Sequence[Bot]
    settings: Settings  # `games` is the most to play, in all
    seed: str
    edge: float
    alpha: float
    store: Store
    level: SandboxLevel
    by: Measure = "wins"
    use_luck: bool = True
    games: int = 0
    reused: int = 0
    faulty: dict[str, Faulty] = field(default_factory=dict)

    def __post_init__(self) -> None:
        rules, seats = self.settings.rules, self.settings.seats
        self.scale = 1.0
        # Luck can take a deal past any bound, and it is then counted at the bound. A wider bound makes the test slower.
        bound = (1.0 if self.against else 0.5) + (ROOM_FOR_LUCK if self.use_luck else 0)
        if self.by == "points":
            length = _LEAST_SCALE * math.sqrt(rules.rounds * (seats - 1)) if rules.rounds else rules.target
            self.scale = max(length, _LEAST_SCALE)
            bound = (1.5 if self.against else 1) * self.scale
        self.test = SequentialTest(self.edge * self.scale, self.alpha, bound)
        self._tournament = self._as_tournament(seats)
        factory = format_of(self._tournament).factory
        self._matches = [factory.match(match.bots) for match in self._tournament.schedule]
        self._games_per_deal = len(self._matches) * seats
        self._most_deals = max(1, self.settings.games // self._games_per_deal)
        self._waiting: defaultdict[int, list[tuple[Match, Record]]] = defaultdict(list)
        self._results: dict[str, list[Result]] = {self.new.name: [], self.old.name: []}  # for each deal

    @property
    def verdict(self) -> Verdict | Literal["inconclusive"]:
        return self.test.verdict or "inconclusive"

    def mean(self, bot: Bot) -> Result:
        """A bot's mean result so far."""
        return Result._make(map(fmean, zip(*self._results[bot.name], strict=True)))

    @property
    def interval(self) -> tuple[float, float]:
        """An interval for NEW's win rate."""
        if not self.against and self.by == "wins":
            low, high = self.test.interval
            return max(0, 0.5 + low), min(1, 0.5 + high)
        games_each = self._games_per_deal // 2 if self.against else self._games_per_deal
        shares = [result.share for result in self._results[self.new.name] for _ in range(games_each)]
        return share_interval(shares, [game // games_each for game in range(len(shares))])

    def play(self, dispatcher: Dispatcher, progress: Callable[[int, int], object]) -> None:
        """Play until the test decides, or the games run out. However it ends, the games so far are stored."""
        tasks = self._tasks()
        try:
            while not self.test.verdict and dispatcher.step(lambda: next(tasks, None)):
                progress(self.games, self._most_deals * self._games_per_deal)
        finally:
            self.store.save(self._as_tournament(max(1, self.test.deals) * self.settings.seats), "")

    def _as_tournament(self, games: int) -> Tournament:
        """The comparison as a round robin of two bots or as a gauntlet, so that every reading command can show it."""
        names, against = (self.new.name, self.old.name), tuple(bot.name for bot in self.against)
        terms = {"format": "gauntlet" if against else "round-robin", "bots": names, "against": against, "games": games}
        participants = tuple(Participant(bot, bot.name) for bot in (self.new, self.old, *self.against))
        tournament = Tournament(self.settings.model_copy(update=terms), self.seed, self.level, participants)
        format_of(tournament).extend(StoredProgress(self.store, tournament))
        return tournament

    def _tasks(self) -> Iterator[Task]:
        seats = self.settings.seats
        for block in blocks(self._most_deals * seats, seats, _DEALS_PER_BATCH):
            for match in self._matches:
                stored = list(self.store.games.records(match.id, block))
                self.reused += len(stored)
                self._collect(match, stored)
                if self.test.verdict:
                    return
                for numbers in rotations(block, seats):
                    if missing := sorted(set(numbers) - {record.number for record in stored}):
                        yield Task(batch_of(match, self.settings, missing), partial(self._store_report, match))

    def _store_report(self, match: Match, report: Report) -> None:
        self.store.games.add(match.id, report.records)
        self._collect(match, report.records)

    def _collect(self, match: Match, records: Sequence[Record]) -> None:
        for record in records:
            self._waiting[record.number // self.settings.seats].append((match, record))
        while not self.test.verdict and len(self._waiting[self.test.deals]) == self._games_per_deal:
            self._count(sorted(self._waiting.pop(self.test.deals), key=lambda game: (game[0].id, game[1].number)))

    def _count(self, deal: list[tuple[Match, Record]]) -> None:
        results: defaultdict[str, list[Result]] = defaultdict(list)
        for match, record in deal:
            names = [match.bots[bot].name for bot in record.seating]
            for name, result in zip(names, self._seat_results(record), strict=True):
                results[name].append(result)
            for name in {names[fault.seat] for fault in record.faults}:
                self.faulty.setdefault(name, Faulty(match, record)).games += 1
        for name, by_deal in self._results.items():
            by_deal.append(Result._make(map(fmean, zip(*results[name], strict=True))))
        new, old = (by_deal[-1] for by_deal in self._results.values())
        if self.by == "points":
            lead = new.margin - (old.margin if self.against else 0)
        else:
            lead = new.adjusted_share - (old.adjusted_share if self.against else 0.5)
        if self.use_luck or self.by == "points":
            step = self.test.bound / _STEPS
            lead = min(max(round(lead / step), -_STEPS), _STEPS) / _STEPS * self.test.bound
        self.games += len(deal)
        self.test.add(lead)

    def _seat_results(self, record: Record) -> Iterator[Result]:
        won, forfeited, scores = np.array([(each.won, each.forfeited, each.score) for each in record.stats], float).T
        shares = won / won.sum() if won.any() else np.full(len(won), 1 / len(won))
        if forfeited.any():  # the score at a forfeit says nothing, and would let a losing bot stop its losses
            scores = self.scale * (1 - forfeited)
        adjusted = shares
        if self.use_luck:
            luck = game_luck(record, self.settings.rules)
            adjusted, scores = shares - luck.wins.sum(axis=0), scores - luck.points.sum(axis=0)
        margins = (scores - scores.mean()) * len(scores) / (len(scores) - 1)
        return map(Result, shares.tolist(), adjusted.tolist(), margins.tolist())


@contextmanager
def comparison_store(results: Path | None, terms: object) -> Iterator[Store]:
    """Where a comparison keeps its games: in `results`, or else in the cache until the same one has been finished."""
    if results:
        with _open_to_play(results) as store:
            if store.files().get(NAME):
                raise UsageError(f"{results} has a tournament named '{NAME}'. Choose another folder for --results.")
            yield store
        return
    folder = cache_folder() / "comparisons" / hashlib.sha256(repr(terms).encode()).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            store = stack.enter_context(_open_to_play(folder))
        except BusyError:  # the same comparison is being made twice at once
            store = stack.enter_context(_open_to_play(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        yield store
    shutil.rmtree(store.folder, ignore_errors=True)


@contextmanager
def _open_to_play(results: Path) -> Iterator[Store]:
    with open_for_writing(results, for_games=True) as store, scheduler_lock(results):
        yield store


def run_command(bot: Bot, executor: BotExecutor) -> Command | None:
    """The command that starts a bot, or None if it cannot be built."""
    with suppress(BotError):
        return executor.program(bot).recipe.run
    return None
