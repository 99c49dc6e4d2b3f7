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

        self._field_size = len(tournament.bots)  # also the place that stands for all earlier versions
        size = self._field_size + 1
        self.forfeits = np.zeros(size, np.int64)
        self.rounds = np.zeros(size, np.int64)
        self._worst_us = np.zeros(size, np.int64)
        self.met = np.zeros((size, size), np.int32)  # games that two bots played together
        self.ahead = np.zeros((size, size), np.int32)  # games in which the first finished above the second
        self.faults: list[dict[FaultKind, FaultTotal]] = [{} for _ in range(size)]
        self._sums = np.zeros((len(SeatStats._fields), size), np.int64)
        self._schedule = tournament.current_matches
        for chunk in game_columns(store.games, self._schedule, self.bots):
            self._add(chunk)

        # For each bot of the field, the seats that it had. Seats are numbered through all the games.
        bot_in_seat = games.seated.ravel()
        field_seats = np.flatnonzero(bot_in_seat < self._field_size)
        sorted_by_bot = field_seats[bot_in_seat[field_seats].argsort(kind="stable")]
        self._seats_by_bot = np.split(sorted_by_bot, self.games[: self._field_size].cumsum())

    def outcomes(self, bot: int) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each game of a bot: whether it won, and the deal."""
        seats = self._seats_by_bot[bot]
        seats_per_game = self.won.shape[1]
        return self.won.ravel()[seats], self.results.deals[seats // seats_per_game]

    def stats(self, bot: int) -> SeatStats:
        """The sums of a bot's stats, except that `worst_us` is the greatest."""
        sums = SeatStats._make(self._sums[:, bot].tolist())
        return sums._replace(worst_us=int(self._worst_us[bot]))

    def _add(self, games: GameColumns) -> None:
        """Add some games to the sums. `seated` and the stats have a row for each game, and a column for each seat."""
        seated = np.minimum(games.seated, self._field_size)
        ranks = games.stats.rank
        finished = games.stats.forfeited == 0
        np.add.at(self.forfeits, seated[~finished], 1)
        np.add.at(self.rounds, seated, np.where(finished, games.rounds[:, None], 0))
        for sums, values in zip(self._sums, games.stats, strict=True):
            np.add.at(sums, seated[finished], values[finished])
        np.maximum.at(self._worst_us, seated, games.stats.worst_us)
        for first, second in permutations(range(seated.shape[1]), 2):
            pairs = seated[:, first], seated[:, second]
            np.add.at(self.met, pairs, np.int32(1))
            np.add.at(self.ahead, pairs, (ranks[:, first] < ranks[:, second]).astype(np.int32))
        for game, faults in games.faults.items():
            example = game_id(self._schedule[games.match[game]].id, games.number[game])
            for fault in faults:
                by_kind = self.faults[seated[game, fault.seat]]
                if fault.kind not in by_kind:
                    by_kind[fault.kind] = FaultTotal(fault.kind, fault.detail, example, fault.seat)
                by_kind[fault.kind].count += 1
