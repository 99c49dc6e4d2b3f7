"""Stored games as numpy arrays, for the code that adds up thousands at a time."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.model.bot import Bot
from arena.model.record import Fault, SeatStats
from arena.model.sandbox_level import SANDBOX_LEVELS, SandboxLevel
from arena.model.tournament import ScheduledMatch
from arena.store import rows
from arena.store.games import Games

_GAMES_AT_ONCE = 2000


class GameColumns(NamedTuple):
    """Some games, without their moves. Arrays go by game, and then by seat."""

    match: NDArray[Any]  # the place of each game's match in the schedule
    number: NDArray[Any]
    deal: NDArray[Any]  # equal for games that share their shuffles
    rounds: NDArray[Any]
    seated: NDArray[Any]  # the place of each seat's bot in `bots`
    stats: Any  # a SeatStats in which each field is an array
    faults: dict[int, tuple[Fault, ...]]  # by game, for the games that have any
    weakest_level: SandboxLevel


def game_columns(games: Games, schedule: Sequence[ScheduledMatch], bots: Sequence[Bot]) -> Iterator[GameColumns]:
    """The stored games of these matches, in order, some thousands at a time. Raises DamagedDataError."""
    place = {bot: number for number, bot in enumerate(bots)}
    found = games.rows_of(schedule, "number, key, seating, rounds, level, figures, faults")
    with rows.decoding("the games of a tournament"):
        lineups = np.array([[place[bot] for bot in match.bots] for match in schedule], np.int32)
        while some := list(islice(found, _GAMES_AT_ONCE)):
            matches, numbers, keys, seatings, rounds, levels, stats, faults = zip(*some, strict=True)
            games_here, seats = len(some), lineups.shape[1]
            seating = np.frombuffer(b"".join(seatings), np.uint8).reshape(games_here, seats)
            by_seat = np.frombuffer(b"".join([rows.padded_stats(packed, seats) for packed in stats]), "<u4")
            yield GameColumns(
                match=np.array(matches),
                number=np.array(numbers, np.int64),
                deal=np.frombuffer(b"".join(keys), "<i8").reshape(games_here, 2)[:, 0].copy(),
                rounds=np.array(rounds, np.int64),
                seated=np.take_along_axis(lineups[list(matches)], seating.astype(np.intp), axis=1),
                stats=SeatStats._make(np.moveaxis(by_seat.reshape(games_here, seats, -1).astype(np.int64), 2, 0)),
                faults={game: rows.faults_of(text, seats) for game, text in enumerate(faults) if text is not None},
                weakest_level=max(set(levels), key=SANDBOX_LEVELS.index),
            )
