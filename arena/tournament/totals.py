"""Adding up a tournament's games. Only a few bytes of each game stay in memory."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.model.match import game_id
from arena.model.record import FaultKind, SeatStats
from arena.model.settings import SANDBOX_LEVELS, SandboxLevel
from arena.model.tournament import Tournament
from arena.rating import Results
from arena.store import Store
from arena.store.columns import GameColumns, game_columns, game_results


@dataclass(slots=True)
class FaultTotal:
    """One bot's faults of one kind, with the first as an example."""

    kind: FaultKind
    detail: str
    game: str
    seat: int
    count: int = 0


class Totals:
    """Each bot's sums over a tournament. Arrays go by the bot's place in `bots`.

    Earlier versions have only `games`, `wins` and `results`. In the other arrays, one last place stands for them all.
    A bot in two seats of a game has played two games. The referee plays on for a seat that has forfeited, so `stats`
    and `rounds` leave a bot's forfeits out.
    """

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.bots = tournament.players
        games = game_results(store.games, tournament.schedule, self.bots, tournament.settings.seats)
        self.level: SandboxLevel = max(games.levels or [tournament.level], key=SANDBOX_LEVELS.index)
        self.won = games.won
        self.results = Results(len(self.bots), games.seated, games.rank, games.deal)
        self.games = np.bincount(games.seated.ravel(), minlength=len(self.bots))
        self.wins = np.bincount(games.seated[games.won], minlength=len(self.bots))

        self._earlier = len(tournament.bots)
        size = self._earlier + 1
        self.forfeits, self.rounds, self._worst = np.zeros((3, size), np.int64)
        self.met = np.zeros((size, size), np.int32)
        self.ahead = np.zeros((size, size), np.int32)  # games in which the first finished above the second
        self.faults: list[dict[FaultKind, FaultTotal]] = [{} for _ in range(size)]
        self._sums = np.zeros((len(SeatStats._fields), size), np.int64)
        self._schedule = tournament.current_matches
        for some in game_columns(store.games, self._schedule, self.bots):
            self._add(some)
        seats = np.flatnonzero(games.seated.ravel() < self._earlier)
        by_bot = seats[games.seated.ravel()[seats].argsort(kind="stable")]
        self._seats_by_bot = np.split(by_bot, self.games[: self._earlier].cumsum())

    def outcomes(self, bot: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each game of a bot: whether it won, and the deal."""
        seats = self._seats_by_bot[bot]
        return self.won.ravel()[seats], self.results.deals[seats // self.won.shape[1]]

    def stats(self, bot: int) -> SeatStats:
        """The sums of a bot's stats, except that `worst_us` is the greatest."""
        return SeatStats._make(self._sums[:, bot].tolist())._replace(worst_us=int(self._worst[bot]))

    def _add(self, games: GameColumns) -> None:
        seated = np.minimum(games.seated, self._earlier)
        ranks = games.stats.rank
        finished = games.stats.forfeited == 0
        np.add.at(self.forfeits, seated[~finished], 1)
        np.add.at(self.rounds, seated, games.rounds[:, None] * finished)
        for sums, values in zip(self._sums, games.stats, strict=True):
            np.add.at(sums, seated[finished], values[finished])
        np.maximum.at(self._worst, seated, games.stats.worst_us)
        for first, second in permutations(range(seated.shape[1]), 2):
            pairs = seated[:, first], seated[:, second]
            np.add.at(self.met, pairs, np.int32(1))
            np.add.at(self.ahead, pairs, (ranks[:, first] < ranks[:, second]).astype(np.int32))
        for game, faults in games.faults.items():
            example = game_id(self._schedule[games.match[game]].id, games.number[game])
            for fault in faults:
                kinds = self.faults[seated[game, fault.seat]]
                kinds.setdefault(fault.kind, FaultTotal(fault.kind, fault.detail, example, fault.seat)).count += 1
