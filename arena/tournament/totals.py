"""Adding up a tournament's games. Only a few bytes of each game stay in memory."""

from collections import Counter
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

from arena.model.match import game_id
from arena.model.record import FaultKind, SeatStats
from arena.model.sandbox_level import SANDBOX_LEVELS, SandboxLevel
from arena.model.tournament import Tournament
from arena.rating import Results
from arena.store import Store
from arena.store.games import Summary
from arena.store.rows import decoding

_RANK, _FORFEITED, _WORST = map(SeatStats._fields.index, ("rank", "forfeited", "worst_us"))


@dataclass(slots=True)
class FaultTotal:
    """One bot's faults of one kind, with the first as an example."""

    kind: FaultKind
    detail: str
    game: str
    seat: int
    count: int = 0


def tables_of(tournament: Tournament, names: list[str]) -> NDArray[Any]:
    """The bots of each match in the schedule, each as its place in `names`."""
    place = {name: number for number, name in enumerate(names)}
    return np.array([[place[name] for name in slot.table] for slot in tournament.schedule], np.int16)


def unpacked(summaries: list[Summary], tables: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """For each game and seat: the bot, as `tables` has it, and its SeatStats."""
    positions, _, _, seatings, _, _, packed, _ = zip(*summaries, strict=True)
    shape = len(summaries), tables.shape[1]
    seating = np.frombuffer(b"".join(seatings), np.uint8).reshape(shape)
    seated = np.take_along_axis(tables[list(positions)], seating.astype(np.intp), axis=1)
    return seated, np.frombuffer(b"".join(packed), "<u4").reshape(*shape, len(SeatStats._fields)).astype(np.int64)


class Totals:
    """Arrays go by a bot's place in `names`. A bot in two seats of a game has played two games.

    The referee plays on for a seat that has forfeited, so `stats` and `rounds` leave a bot's forfeits out.
    """

    def __init__(self, store: Store, tournament: Tournament) -> None:
        self.names = list(tournament.bots)
        bots, seats = len(self.names), tournament.settings.seats
        self.games = np.zeros(bots, np.int64)
        self.forfeits = np.zeros(bots, np.int64)
        self.rounds = np.zeros(bots, np.int64)
        self.met = np.zeros((bots, bots), np.int64)
        self.ahead = np.zeros((bots, bots), np.int64)  # games in which the first finished above the second
        self.faults: list[dict[FaultKind, FaultTotal]] = [{} for _ in range(bots)]
        self._sums = np.zeros((bots, len(SeatStats._fields)), np.int64)
        self._worst = np.zeros(bots, np.int64)
        self._levels: Counter[SandboxLevel] = Counter()
        self._tournament = tournament

        by_seat = np.empty((0, seats), np.int8)
        parts: list[tuple[NDArray[Any], ...]] = [(by_seat, by_seat, np.empty(0, np.int64), by_seat.astype(bool))]
        with decoding(f"the games of {tournament.name}"):
            self._tables = tables_of(tournament, self.names)
            parts += map(self._add, store.games.summaries(tournament))
            self.level: SandboxLevel = max(self._levels or [tournament.level], key=SANDBOX_LEVELS.index)
        seated, ranks, deals, self.won = map(np.concatenate, zip(*parts, strict=True))
        self.results = Results(bots, seated, ranks, deals)

    def stats(self, bot: int) -> SeatStats:
        """The sums of a bot's figures, but the worst of its `worst_us`."""
        return SeatStats._make(self._sums[bot].tolist())._replace(worst_us=int(self._worst[bot]))

    def _add(self, summaries: list[Summary]) -> tuple[NDArray[Any], ...]:
        """Count some games. Returns who sat where, their ranks, the deals, and who won."""
        _, _, keys, _, rounds, levels, _, _ = zip(*summaries, strict=True)
        seated, stats = unpacked(summaries, self._tables)
        ranks, finished = stats[..., _RANK], stats[..., _FORFEITED] == 0
        self._levels.update(levels)
        np.add.at(self.games, seated, 1)
        np.add.at(self.forfeits, seated[~finished], 1)
        np.add.at(self.rounds, seated, np.array(rounds)[:, None] * finished)
        np.add.at(self._sums, seated[finished], stats[finished])
        np.maximum.at(self._worst, seated, stats[..., _WORST])
        for first, second in permutations(range(seated.shape[1]), 2):
            pairs = seated[:, first], seated[:, second]
            np.add.at(self.met, pairs, 1)
            np.add.at(self.ahead, pairs, (ranks[:, first] < ranks[:, second]).astype(np.int64))
        for summary, bots in zip(summaries, seated, strict=True):
            for fault in orjson.loads(summary.faults) if summary.faults else ():
                kinds, kind = self.faults[bots[fault["seat"]]], fault["kind"]
                if kind not in kinds:
                    game = game_id(self._tournament.schedule[summary.position].match_id, summary.number)
                    kinds[kind] = FaultTotal(kind, fault["detail"], game, fault["seat"])
                kinds[kind].count += 1
        deals = np.frombuffer(b"".join(keys), "<i8").reshape(len(keys), -1)[:, 0].copy()
        return seated, ranks.astype(np.int8), deals, (ranks == 1) & finished
