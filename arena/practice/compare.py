"""`arena compare`: play two bots on the same deals until it is clear which is stronger."""

import hashlib
import math
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Literal

from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.match import Match
from arena.model.record import Fault, Record
from arena.model.settings import SandboxLevel, Settings
from arena.model.tournament import Participant, Tournament
from arena.paths import cache_folder
from arena.practice.seat_results import Result, points_scale, seat_results
from arena.rating import FixedTest, SequentialTest, Verdict, share_interval
from arena.rating.sequential import ordinary_interval
from arena.store import Store, open_for_writing
from arena.store.locks import BusyError, scheduler_lock
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

NAME = "compare"
Measure = Literal["wins", "points"]

_DEALS_PER_BATCH = 20  # fewer than in a tournament, since little should be played past the verdict
# Of the points that a game is played for. A wider cap is slower. This one is only for margins that support a test of
# wins: it would discount a forfeit, so a test of points has the whole range.
_MARGIN_BOUND = 0.4


@dataclass(slots=True)
class Faulty:
    """A bot that had faults: in how many games, and the first of those."""

    match: Match
    record: Record
    fault: Fault
    games: int = 0


@dataclass(frozen=True, slots=True)
class ComparisonOptions:
    """What a comparison asks, and how sure it must be."""

    most_games: int
    is_fixed: bool = False  # whether exactly that many are played
    edge: float = 0.03
    alpha: float = 0.05
    by: Measure = "wins"
    use_luck: bool = True


@dataclass
class Comparison:
    """A test between two bots, NEW and OLD, whose games are kept in `store`.

    Head to head, it tests NEW's share of the games less a half, or its margin in points. Against other bots, it tests
    NEW's lead over OLD. Deals are counted in their own order, so the verdict does not depend on the workers.
    """

    new: Bot
    old: Bot
    against: Sequence[Bot]
    settings: Settings
    seed: str
    question: ComparisonOptions
    store: Store
    level: SandboxLevel
    games: int = 0
    reused: int = 0
    faulty: dict[str, Faulty] = field(default_factory=dict)

    def __post_init__(self) -> None:
        question = self.question
        self._tournament = self._as_tournament(self.settings.seats)
        factory = format_of(self._tournament).factory
        self.matches = [factory.match(match.bots) for match in self._tournament.schedule]
        self._games_per_deal = len(self.matches) * self.settings.seats
        deals = question.most_games // self._games_per_deal
        if question.is_fixed and not deals:
            raise UsageError(f"One deal takes {self._games_per_deal} games here. Pass at least that as --games.")
        self._most_games = question.most_games if question.is_fixed else max(1, deals) * self._games_per_deal
        sides = 2 if self.against else 1  # a lead over OLD has the spread of two results
        self._margin_bound = sides * _MARGIN_BOUND * points_scale(self.settings)
        self.test = self._test(sides, deals)
        self._waiting: defaultdict[int, list[tuple[Match, Record]]] = defaultdict(list)
        self._results: dict[str, list[tuple[int, Result]]] = {self.new.name: [], self.old.name: []}  # with the deals
        self._margins: list[float] = []  # NEW's lead in each deal

    def _test(self, sides: int, deals: int) -> SequentialTest | FixedTest:
        question = self.question
        by_points = question.by == "points"
        scale = points_scale(self.settings) if by_points else 1
        edge = question.edge * scale
        bound = sides * (scale if by_points else 1 / 2)
        if question.is_fixed:
            return FixedTest(edge, bound, deals)
        margin_bound = self._margin_bound if question.use_luck and not by_points else None
        return SequentialTest(edge, question.alpha, bound, margin_bound)

    @property
    def verdict(self) -> Verdict | Literal["inconclusive"]:
        return self.test.verdict or "inconclusive"

    def mean(self, bot: Bot) -> Result:
        """A bot's mean result so far."""
        return Result._make(map(fmean, zip(*(result for _, result in self._results[bot.name]), strict=True)))

    @property
    def interval(self) -> tuple[float, float]:
        """An interval for NEW's win rate."""
        if not (self.against or self.question.is_fixed) and self.question.by == "wins":
            low, high = self.test.interval
            return max(0, 0.5 + low), min(1, 0.5 + high)
        own = self._results[self.new.name]
        return share_interval([result.share for _, result in own], [deal for deal, _ in own])

    @property
    def margin_lead(self) -> float:
        """NEW's mean margin in points or, against other bots, its lead over OLD's."""
        return fmean(self._margins)

    @property
    def margin_interval(self) -> tuple[float, float] | None:
        """The ordinary interval for that, which holds only if the number of games was fixed."""
        return ordinary_interval(self._margins, self._margin_bound) if self.question.is_fixed else None

    def play(
        self,
        dispatcher: Dispatcher,
        progress: Callable[[int, int], object],
        should_stop: Callable[[], bool] = lambda: False,
    ) -> None:
        """Play until the test decides, or the games run out. However it ends, the games so far are stored."""
        tasks = self.tasks()
        try:
            while not (self._is_over or should_stop()) and dispatcher.step(lambda: next(tasks, None)):
                progress(self.games, self._most_games)
        finally:
            self.save()

    def save(self) -> None:
        """Store it as a tournament of the games that have been counted, for the reading commands."""
        in_each_match = math.ceil(self.games / len(self.matches))
        self.store.save(self._as_tournament(in_each_match or self.settings.seats), "")

    @property
    def _is_over(self) -> bool:
        return self.games == self._most_games or (not self.question.is_fixed and self.test.verdict is not None)

    def _as_tournament(self, games: int) -> Tournament:
        """The comparison as a round robin of two bots or as a gauntlet, so that every reading command can show it."""
        names = (self.new.name, self.old.name)
        against = tuple(bot.name for bot in self.against)
        terms = {"format": "gauntlet" if against else "round-robin", "bots": names, "against": against, "games": games}
        participants = tuple(Participant(bot, bot.name) for bot in (self.new, self.old, *self.against))
        tournament = Tournament(self.settings.model_copy(update=terms), self.seed, self.level, participants)
        format_of(tournament).extend(StoredProgress(self.store, tournament))
        return tournament

    def tasks(self, deals_per_batch: int = _DEALS_PER_BATCH) -> Iterator[Task]:
        """The batches that it lacks. Stored games are counted on the way."""
        seats = self.settings.seats
        lengths = [len(range(place, self._most_games, len(self.matches))) for place in range(len(self.matches))]
        for whole_block in blocks(lengths[0], seats, deals_per_batch):
            for match, length in zip(self.matches, lengths, strict=True):
                block = range(whole_block.start, min(whole_block.stop, length))
                stored = list(self.store.games.records(match.id, block))
                self.reused += len(stored)
                self._collect(match, stored)
                if self._is_over:
                    return
                for numbers in rotations(block, seats):
                    if missing := sorted(set(numbers) - {record.number for record in stored}):
                        batch = replace(batch_of(match, self.settings, missing), with_luck=self.question.use_luck)
                        yield Task(batch, partial(self._store_report, match))

    def _store_report(self, match: Match, report: Report) -> None:
        self.store.games.add(match.id, report.records)
        self._collect(match, report.records)

    def _collect(self, match: Match, records: Sequence[Record]) -> None:
        for record in records:
            self._waiting[record.number // self.settings.seats].append((match, record))
        while not self._is_over:
            deal = self.test.deals
            if len(self._waiting[deal]) < min(self._games_per_deal, self._most_games - self.games):
                break
            self._count(deal, sorted(self._waiting.pop(deal), key=lambda game: (game[0].id, game[1].number)))

    def _count(self, deal: int, games: list[tuple[Match, Record]]) -> None:
        """A last deal that lacks games counts in the win rates, but not in the test."""
        results: defaultdict[str, list[Result]] = defaultdict(list)
        for match, record in games:
            names = [match.bots[bot].name for bot in record.seating]
            for name, result in zip(names, seat_results(record, self.settings, self.question.use_luck), strict=True):
                results[name].append(result)
            for name, fault in {names[fault.seat]: fault for fault in reversed(record.faults)}.items():
                self.faulty.setdefault(name, Faulty(match, record, fault)).games += 1
        for name, so_far in self._results.items():
            so_far += [(deal, result) for result in results[name]]
        self.games += len(games)
        if len(games) == self._games_per_deal:
            new, old = (Result._make(map(fmean, zip(*results[name], strict=True))) for name in self._results)
            wins = new.adjusted_share - (old.adjusted_share if self.against else 0.5)
            margin = new.margin - (old.margin if self.against else 0)
            self._margins.append(margin)
            self.test.add(margin if self.question.by == "points" else wins, margin)


@contextmanager
def comparison_store(results: Path | None, terms: object) -> Iterator[Store]:
    """Where a comparison keeps its games: in `results`, or else in the cache until the same one has been finished."""
    if results:
        with open_to_play(results) as store:
            if store.files().get(NAME):
                raise UsageError(f"{results} has a tournament named '{NAME}'. Choose another folder for --results.")
            yield store
        return
    folder = cache_folder() / "comparisons" / hashlib.sha256(repr(terms).encode()).hexdigest()[:16]
    with ExitStack() as stack:
        try:
            store = stack.enter_context(open_to_play(folder))
        except BusyError:  # the same comparison is being made twice at once
            store = stack.enter_context(open_to_play(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
        yield store
    shutil.rmtree(store.folder, ignore_errors=True)


@contextmanager
def open_to_play(results: Path) -> Iterator[Store]:
    """A store for one command's games. Raises BusyError if another is playing there."""
    with open_for_writing(results, for_games=True) as store, scheduler_lock(results):
        yield store
