"""Adding up a tournament's games. Only a few bytes of each game stay in memory."""

from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.model.match import game_id
from arena.model.record import FaultKind, SeatStats
from arena.model.sandbox_level import SANDBOX_LEVELS, SandboxLevel
from arena.model.tournament import Tournament
from arena.rating import Results
from arena.store import Store
from arena.store.columns import GameColumns, game_columns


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

    A bot in two seats of a game has played two games. The referee plays on for a seat that has forfeited, so `stats`
    and `rounds` leave a bot's forfeits out.
    """

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.bots = tournament.players
        size, seats = len(self.bots), tournament.settings.seats
        self.games, self.forfeits, self.rounds, self._worst = np.zeros((4, size), np.int64)
        self._field = len(tournament.bots)
        # [bot, bot], for the current versions. The last row and column stand for all earlier ones.
        self.met = np.zeros((self._field + 1,) * 2, np.int32)
        self.ahead = np.zeros_like(self.met)  # games in which the first finished above the second
        self.faults: list[dict[FaultKind, FaultTotal]] = [{} for _ in range(size)]
        self._sums = np.zeros((len(SeatStats._fields), size), np.int64)
        self._levels: set[SandboxLevel] = set()
        self._schedule = tournament.schedule

        by_seat = np.empty((0, seats), np.int8)
        parts: list[tuple[NDArray[Any], ...]] = [(by_seat, by_seat, np.empty(0, np.int64), by_seat.astype(bool))]
        parts += map(self._add, game_columns(store.games, tournament.schedule, self.bots))
        self.level: SandboxLevel = max(self._levels or [tournament.level], key=SANDBOX_LEVELS.index)
        seated, ranks, deals, self.won = map(np.concatenate, zip(*parts, strict=True))
        self.results = Results(size, seated, ranks, deals)
        self.wins = np.bincount(seated[self.won], minlength=size)
        self._seats_by_bot = np.split(seated.ravel().argsort(kind="stable"), self.games.cumsum())

    def outcomes(self, bot: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each game of a bot: whether it won, and the deal."""
        seats = self._seats_by_bot[bot]
        return self.won.ravel()[seats], self.results.deals[seats // self.won.shape[1]]

    def stats(self, bot: int) -> SeatStats:
        """The sums of a bot's stats, except that `worst_us` is the greatest."""
        return SeatStats._make(self._sums[:, bot].tolist())._replace(worst_us=int(self._worst[bot]))

    def _add(self, games: GameColumns) -> tuple[NDArray[Any], ...]:
        """Count some games. Returns who sat where, their ranks, the deals, and who won."""
        seated, ranks, finished = games.seated, games.stats.rank, games.stats.forfeited == 0
        self._levels.add(games.weakest_level)
        np.add.at(self.games, seated, 1)
        np.add.at(self.forfeits, seated[~finished], 1)
        np.add.at(self.rounds, seated, games.rounds[:, None] * finished)
        for sums, values in zip(self._sums, games.stats, strict=True):
            np.add.at(sums, seated[finished], values[finished])
        np.maximum.at(self._worst, seated, games.stats.worst_us)
        in_field = np.minimum(seated, self._field)
        for first, second in permutations(range(seated.shape[1]), 2):
            pairs = in_field[:, first], in_field[:, second]
            np.add.at(self.met, pairs, np.int32(1))
            np.add.at(self.ahead, pairs, (ranks[:, first] < ranks[:, second]).astype(np.int32))
        for game, faults in games.faults.items():
            example = game_id(self._schedule[games.match[game]].id, games.number[game])
            for fault in faults:
                kinds = self.faults[seated[game, fault.seat]]
                kinds.setdefault(fault.kind, FaultTotal(fault.kind, fault.detail, example, fault.seat)).count += 1
        return seated, ranks.astype(np.int8), games.deal, games.stats.won
