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
from arena.practice.seat_results import Result, mean_result, points_scale, seat_results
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
# The cap on the margins that support a test of wins, as a share of the points that a game is played for. A wider cap
# makes the test slower. A test of points has no such cap, since the cap would discount a forfeit.
_MARGIN_BOUND = 0.4


@dataclass(slots=True)
class FaultTally:
    """The first fault, with the game that it was in, and the number of games that have had a fault."""

    match: Match
    record: Record
    fault: Fault
    games: int = 0


@dataclass(frozen=True, slots=True)
class ComparisonOptions:
    """What a comparison asks, and how sure it must be."""

    most_games: int
    is_fixed: bool = False  # whether exactly that many are played
    edge: float = 0.03  # the smallest lead worth finding
    alpha: float = 0.05  # how often equal bots may be called different
    by: Measure = "wins"
    use_luck: bool = True  # whether the luck of the cards is taken out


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
    options: ComparisonOptions
    store: Store
    level: SandboxLevel
    games: int = 0  # that have been counted
    reused: int = 0  # games that were already in the store
    faulty: dict[str, FaultTally] = field(default_factory=dict)  # by the bot's name

    def __post_init__(self) -> None:
        options = self.options
        tournament = self._as_tournament(self.settings.seats)
        factory = format_of(tournament).factory
        self.matches = [factory.match(match.bots) for match in tournament.schedule]
        self._games_per_deal = len(self.matches) * self.settings.seats
        deals = options.most_games // self._games_per_deal
        if options.is_fixed and not deals:
            raise UsageError(f"One deal takes {self._games_per_deal} games here. Pass at least that as --games.")
        self._most_games = options.most_games if options.is_fixed else max(1, deals) * self._games_per_deal
        sides = 2 if self.against else 1  # a lead over OLD has the spread of two results
        self._margin_bound = sides * _MARGIN_BOUND * points_scale(self.settings)
        self.test = self._make_test(sides, deals)
        self._uncounted: defaultdict[int, list[tuple[Match, Record]]] = defaultdict(list)  # games, by deal
        # For NEW and OLD, by name: the deal and the result of each game that has been counted.
        self._results: dict[str, list[tuple[int, Result]]] = {self.new.name: [], self.old.name: []}
        self._margins: list[float] = []  # NEW's lead in each deal

    def _make_test(self, sides: int, deals: int) -> SequentialTest | FixedTest:
        options = self.options
        if options.by == "points":
            scale = points_scale(self.settings)
            edge = options.edge * scale
            bound = sides * scale
            margin_bound = None
        else:
            edge = options.edge
            bound = sides / 2
            margin_bound = self._margin_bound if options.use_luck else None
        if options.is_fixed:
            return FixedTest(edge, bound, deals)
        return SequentialTest(edge, options.alpha, bound, margin_bound)

    @property
    def verdict(self) -> Verdict | Literal["inconclusive"]:
        return self.test.verdict or "inconclusive"

    def mean(self, bot: Bot) -> Result:
        """A bot's mean result so far."""
        return mean_result([result for _, result in self._results[bot.name]])

    @property
    def interval(self) -> tuple[float, float]:
        """An interval for NEW's win rate."""
        tests_win_rate = self.options.by == "wins" and not self.against
        if tests_win_rate and not self.options.is_fixed:
            low, high = self.test.interval
            return max(0, 0.5 + low), min(1, 0.5 + high)
        results = self._results[self.new.name]
        shares = [result.share for _, result in results]
        deals = [deal for deal, _ in results]
        return share_interval(shares, deals)

    @property
    def margin_lead(self) -> float:
        """NEW's mean margin in points or, against other bots, its lead over OLD's."""
        return fmean(self._margins)

    @property
    def margin_interval(self) -> tuple[float, float] | None:
        """An interval for `margin_lead`. None unless the number of games was fixed, since only then does it hold."""
        return ordinary_interval(self._margins, self._margin_bound) if self.options.is_fixed else None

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
        """Store the comparison as a tournament of the games that have been counted, for the reading commands."""
        games_per_match = math.ceil(self.games / len(self.matches))
        self.store.save(self._as_tournament(games_per_match or self.settings.seats), "")

    @property
    def _is_over(self) -> bool:
        if self.games == self._most_games:
            return True
        return not self.options.is_fixed and self.test.verdict is not None

    def _as_tournament(self, games_per_match: int) -> Tournament:
        """The comparison as a round robin of two bots or as a gauntlet, so that every reading command can show it."""
        changes = {
            "format": "gauntlet" if self.against else "round-robin",
            "bots": (self.new.name, self.old.name),
            "against": tuple(bot.name for bot in self.against),
            "games": games_per_match,
        }
        participants = tuple(Participant(bot, bot.name) for bot in (self.new, self.old, *self.against))
        tournament = Tournament(self.settings.model_copy(update=changes), self.seed, self.level, participants)
        format_of(tournament).extend(StoredProgress(self.store, tournament))
        return tournament

    def tasks(self, deals_per_batch: int = _DEALS_PER_BATCH) -> Iterator[Task]:
        """Yield a task for each batch of games that is still to be played. Stored games are counted on the way."""
        seats = self.settings.seats
        match_lengths = share_out(self._most_games, len(self.matches))
        for whole_block in blocks(max(match_lengths), seats, deals_per_batch):
            for match, length in zip(self.matches, match_lengths, strict=True):
                block = range(whole_block.start, min(whole_block.stop, length))
                stored = list(self.store.games.records(match.id, block))
                self.reused += len(stored)
                self._collect(match, stored)
                if self._is_over:
                    return
                stored_numbers = {record.number for record in stored}
                for numbers in rotations(block, seats):
                    if missing := sorted(set(numbers) - stored_numbers):
                        batch = replace(batch_of(match, self.settings, missing), with_luck=self.options.use_luck)
                        yield Task(batch, partial(self._store_report, match))

    def _store_report(self, match: Match, report: Report) -> None:
        self.store.games.add(match.id, report.records)
        self._collect(match, report.records)

    def _collect(self, match: Match, records: Sequence[Record]) -> None:
        """Take in some games. Then count deals in their order, for as long as the next deal has all its games."""
        for record in records:
            self._uncounted[record.number // self.settings.seats].append((match, record))
        while not self._is_over:
            next_deal = self.test.deals
            games_due = min(self._games_per_deal, self._most_games - self.games)
            if len(self._uncounted[next_deal]) < games_due:
                break
            self._count_deal(next_deal, sorted(self._uncounted.pop(next_deal), key=_match_and_number))

    def _count_deal(self, deal: int, games: list[tuple[Match, Record]]) -> None:
        """Count the games of one deal. A last deal that lacks games counts in the win rates, but not in the test."""
        results: defaultdict[str, list[Result]] = defaultdict(list)
        for match, record in games:
            names = [match.bots[index].name for index in record.seating]
            for name, result in zip(names, seat_results(record, self.settings, self.options.use_luck), strict=True):
                results[name].append(result)
            self._tally_faults(match, record, names)
        for name, counted in self._results.items():
            counted.extend((deal, result) for result in results[name])
        self.games += len(games)
        if len(games) == self._games_per_deal:
            self._add_to_test(mean_result(results[self.new.name]), mean_result(results[self.old.name]))

    def _tally_faults(self, match: Match, record: Record, names_by_seat: Sequence[str]) -> None:
        """Count a game once for each bot that had a fault in it, even if that bot had several seats."""
        # The faults are reversed, so that a bot's first overwrites its later ones.
        first_faults = {names_by_seat[fault.seat]: fault for fault in reversed(record.faults)}
        for name, fault in first_faults.items():
            tally = self.faulty.setdefault(name, FaultTally(match, record, fault))
            tally.games += 1

    def _add_to_test(self, new: Result, old: Result) -> None:
        """Give the test NEW's lead in one deal, from the two bots' mean results in that deal."""
        if self.against:
            lead_in_wins = new.adjusted_share - old.adjusted_share
            lead_in_points = new.margin - old.margin
        else:
            lead_in_wins = new.adjusted_share - 0.5
            lead_in_points = new.margin
        self._margins.append(lead_in_points)
        tested_lead = lead_in_points if self.options.by == "points" else lead_in_wins
        self.test.add(tested_lead, lead_in_points)


def _match_and_number(game: tuple[Match, Record]) -> tuple[str, int]:
    match, record = game
    return match.id, record.number


def share_out(games: int, matches: int) -> list[int]:
    """How many games each match has, when they are shared evenly. The first matches take any that are left over."""
    games_each, left_over = divmod(games, matches)
    return [games_each + 1 if index < left_over else games_each for index in range(matches)]


@contextmanager
def comparison_store(results: Path | None, terms: object) -> Iterator[Store]:
    """Open the store for a comparison's games: in `results`, or else in a folder of the cache.

    That folder is named after `terms`, so an interrupted comparison finds it again. It is deleted at a normal end.
    """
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
            scratch = stack.enter_context(tempfile.TemporaryDirectory())
            store = stack.enter_context(open_to_play(Path(scratch)))
        yield store
    shutil.rmtree(store.folder, ignore_errors=True)


@contextmanager
def open_to_play(results: Path) -> Iterator[Store]:
    """Open and lock a store for this command's games. Raises BusyError if another command is playing there."""
    with open_for_writing(results, for_games=True) as store, scheduler_lock(results):
        yield store
