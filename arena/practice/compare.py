"""`arena compare`: play two bots on the same deals until it is clear which is stronger."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from statistics import fmean
from typing import Literal

from arena.model.bot import Bot
from arena.model.match import Match, MatchFactory
from arena.model.record import Record
from arena.model.settings import Settings
from arena.rating import SequentialTest, Verdict, share_interval
from arena.tournament.batches import batch_of, blocks, rotations
from arena.tournament.formats.gauntlet import gauntlet
from arena.workers.dispatch import Dispatcher, Task
from arena.workers.pool import Report

_DEALS_PER_BATCH = 20  # fewer than in a tournament, since little should be played past the verdict


@dataclass(slots=True)
class Faulty:
    """A bot that had faults: in how many games, and the first of those."""

    match: Match
    record: Record
    games: int = 0


@dataclass
class Comparison:
    """A sequential test between two bots, NEW and OLD.

    Head to head, it tests NEW's share of the games less a half. Against other bots, it tests NEW's lead over OLD.
    Deals are counted in their own order, not as they finish, so the verdict does not depend on the workers.
    """

    new: Bot
    old: Bot
    against: Sequence[Bot]
    settings: Settings  # `games` is the most to play, in all
    seed: str
    edge: float
    alpha: float
    games: int = 0
    faulty: dict[str, Faulty] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.test = SequentialTest(self.edge, self.alpha, bound=1.0 if self.against else 0.5)
        self._matches = self._make_matches()
        self._games_per_deal = len(self._matches) * self.settings.seats
        self._most_deals = max(1, self.settings.games // self._games_per_deal)
        self._waiting: defaultdict[int, list[tuple[Match, Record]]] = defaultdict(list)
        self._shares: dict[str, list[float]] = {self.new.name: [], self.old.name: []}

    @property
    def verdict(self) -> Verdict | Literal["inconclusive"]:
        return self.test.verdict or "inconclusive"

    def win_rate(self, bot: Bot) -> float:
        """A bot's share of the games. Tied winners split a game, and so do all seats if all forfeit."""
        return fmean(self._shares[bot.name])

    @property
    def interval(self) -> tuple[float, float]:
        """For NEW's win rate."""
        if not self.against:
            return 0.5 + self.test.interval[0], 0.5 + self.test.interval[1]
        games_each = self._games_per_deal // 2
        shares = [share for share in self._shares[self.new.name] for _ in range(games_each)]
        return share_interval(shares, [game // games_each for game in range(len(shares))])

    def play(self, dispatcher: Dispatcher, progress: Callable[[int, int], object]) -> None:
        """Play until the test decides, or the games run out."""
        tasks = self._tasks()
        while not self.test.verdict and dispatcher.step(lambda: next(tasks, None)):
            progress(self.games, self._most_deals * self._games_per_deal)

    def _make_matches(self) -> list[Match]:
        bots = {bot.name: bot for bot in (self.new, self.old, *self.against)}
        pair = self.new.name, self.old.name
        lineups = gauntlet(pair, bots.keys() - pair, self.settings.seats) if self.against else [pair]
        settings = self.settings.model_copy(update={"against": tuple(bot.name for bot in self.against)})
        return [MatchFactory(settings, self.seed).match(tuple(bots[name] for name in lineup)) for lineup in lineups]

    def _tasks(self) -> Iterator[Task]:
        seats = self.settings.seats
        for block in blocks(self._most_deals * seats, seats, _DEALS_PER_BATCH):
            for match in self._matches:
                for numbers in rotations(block, seats):
                    yield Task(batch_of(match, self.settings, numbers), partial(self._collect, match))

    def _collect(self, match: Match, report: Report) -> None:
        for record in report.records:
            self._waiting[record.number // self.settings.seats].append((match, record))
        while not self.test.verdict and len(self._waiting[self.test.deals]) == self._games_per_deal:
            self._count(sorted(self._waiting.pop(self.test.deals), key=lambda game: (game[0].id, game[1].number)))

    def _count(self, deal: list[tuple[Match, Record]]) -> None:
        shares: defaultdict[str, list[float]] = defaultdict(list)
        for match, record in deal:
            names = [match.bots[bot].name for bot in record.seating]
            winners = [stats.won for stats in record.stats]
            for name, won in zip(names, winners, strict=True):
                shares[name].append(won / sum(winners) if any(winners) else 1 / len(names))
            for name in {names[fault.seat] for fault in record.faults}:
                self.faulty.setdefault(name, Faulty(match, record)).games += 1
        new, old = (fmean(shares[bot.name]) for bot in (self.new, self.old))
        self._shares[self.new.name].append(new)
        self._shares[self.old.name].append(old)
        self.games += len(deal)
        self.test.add(new - old if self.against else new - 0.5)
