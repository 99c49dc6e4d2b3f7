"""Stored games as numpy arrays, for the code that adds up thousands at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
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
    faults: dict[int, tuple[Fault, ...]]  # by game, for the games that have any; without their evidence
    weakest_level: SandboxLevel


class _Part(NamedTuple):
    """Some games of one match. Each column of bytes has their values one after another."""

    games: int
    numbers: bytes
    keys: bytes
    seatings: bytes
    rounds: bytes
    stats: bytes
    faults: dict[int, tuple[Fault, ...]]
    levels: set[SandboxLevel]


def game_columns(games: Games, schedule: Sequence[ScheduledMatch], bots: Sequence[Bot]) -> Iterator[GameColumns]:
    """The stored games of these matches, in order, some thousands at a time. Raises DamagedDataError."""
    place = {bot: number for number, bot in enumerate(bots)}
    with rows.decoding("the games of a tournament"):
        lineups = np.array([[place[bot] for bot in match.bots] for match in schedule], np.int32)
        waiting, size = list[tuple[int, _Part]](), 0
        for position, match in enumerate(schedule):
            parts: Iterable[_Part] = _parts(games, match)
            if games.cache:
                parts = games.cache.get("columns", match, partial(list[_Part], parts))
            for part in parts:
                waiting.append((position, part))
                if (size := size + part.games) >= _GAMES_AT_ONCE:
                    yield _joined(waiting, lineups)
                    waiting, size = [], 0
        if waiting:
            yield _joined(waiting, lineups)


def _parts(games: Games, match: ScheduledMatch) -> Iterator[_Part]:
    found, seats = games.rows_of([match], "number, key, seating, rounds, level, figures, faults"), len(match.bots)
    while some := list(islice(found, _GAMES_AT_ONCE)):
        _, numbers, keys, seatings, rounds, levels, stats, texts = zip(*some, strict=True)
        faults = {
            game: tuple(Fault(each.seat, each.kind, each.detail) for each in rows.faults_of(text, seats))
            for game, text in enumerate(texts)
            if text is not None
        }
        yield _Part(
            games=len(some),
            numbers=array("q", numbers).tobytes(),
            keys=b"".join(keys),
            seatings=b"".join(seatings),
            rounds=array("q", rounds).tobytes(),
            stats=b"".join([rows.padded_stats(packed, seats) for packed in stats]),
            faults=faults,
            levels=set(levels),
        )


def _joined(waiting: Sequence[tuple[int, _Part]], lineups: NDArray[Any]) -> GameColumns:
    positions, parts = zip(*waiting, strict=True)
    sizes, numbers, keys, seatings, rounds, stats, faults, levels = zip(*parts, strict=True)
    matches, size, seats = np.repeat(positions, sizes), sum(sizes), lineups.shape[1]
    seating = np.frombuffer(b"".join(seatings), np.uint8).reshape(size, seats)
    by_seat = np.frombuffer(b"".join(stats), "<u4").reshape(size, seats, -1)
    starts = accumulate(sizes, initial=0)
    return GameColumns(
        match=matches,
        number=np.frombuffer(b"".join(numbers), np.int64),
        deal=np.frombuffer(b"".join(keys), "<i8").reshape(size, 2)[:, 0].copy(),
        rounds=np.frombuffer(b"".join(rounds), np.int64),
        seated=np.take_along_axis(lineups[matches], seating.astype(np.intp), axis=1),
        stats=SeatStats._make(np.moveaxis(by_seat.astype(np.int64), 2, 0)),
        faults={start + game: each for start, own in zip(starts, faults, strict=False) for game, each in own.items()},
        weakest_level=max(set().union(*levels), key=SANDBOX_LEVELS.index),
    )
