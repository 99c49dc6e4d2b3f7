"""Stored games as numpy arrays, for the code that adds up thousands at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from arena.model.bot import Bot
from arena.model.record import Fault, SeatStats
from arena.model.settings import SANDBOX_LEVELS, SandboxLevel
from arena.model.tournament import ScheduledMatch
from arena.store import rows
from arena.store.games import Games
from arena.store.match_cache import PackedResults

_GAMES_AT_ONCE = 2000


class GameColumns(NamedTuple):
    """Some games, without their moves. Arrays go by game, and then by seat."""

    match: NDArray[Any]  # the place of each game's match in the schedule
    number: NDArray[Any]
    rounds: NDArray[Any]
    seated: NDArray[Any]  # the place of each seat's bot in `bots`
    stats: Any  # a SeatStats in which each field is an array
    faults: dict[int, tuple[Fault, ...]]  # by game, for the games that have any; without their evidence


class GameResults(NamedTuple):
    """All that a rating needs of some games. Arrays go by game, and then by seat."""

    seated: NDArray[Any]  # the place of each seat's bot in `bots`
    rank: NDArray[Any]
    won: NDArray[Any]
    deal: NDArray[Any]  # equal for games that share their shuffles
    levels: set[SandboxLevel]


class _Part(NamedTuple):
    """Some games of one match. Each column of bytes has their values one after another."""

    games: int
    numbers: bytes
    seatings: bytes
    rounds: bytes
    stats: bytes
    faults: dict[int, tuple[Fault, ...]]


def game_columns(games: Games, schedule: Sequence[ScheduledMatch], bots: Sequence[Bot]) -> Iterator[GameColumns]:
    """The stored games of these matches, in order, some thousands at a time. Raises DamagedDataError."""
    place = {bot: number for number, bot in enumerate(bots)}
    with rows.decoding("the games of a tournament"):
        lineups = np.array([[place[bot] for bot in match.bots] for match in schedule], np.int32)
        waiting = list[tuple[int, _Part]]()
        size = 0
        for position, match in enumerate(schedule):
            parts: Iterable[_Part] = _parts(games, match)
            if games.cache:
                parts = games.cache.get("columns", match, partial(list[_Part], parts))
            for part in parts:
                waiting.append((position, part))
                if (size := size + part.games) >= _GAMES_AT_ONCE:
                    yield _joined(waiting, lineups)
                    waiting = []
                    size = 0
        if waiting:
            yield _joined(waiting, lineups)


def game_results(
    games: Games,
    schedule: Sequence[ScheduledMatch],
    bots: Sequence[Bot],
    seats: int,
    cached: PackedResults | None = None,
) -> GameResults:
    """The results of these matches, in order. They are kept in `cached`, or else in the store's cache if it has one."""
    place = {bot: number for number, bot in enumerate(bots)}
    by_seat = f"({seats},)u1"
    layout = np.dtype([("seating", by_seat), ("rank", by_seat), ("won", by_seat), ("level", "u1"), ("deal", "<i8")])
    if cached is None:
        cached = games.cache.results if games.cache else {}
    numbers = [rows.match_number(match.id) for match in schedule]
    with rows.decoding("the games of a tournament"):
        known = (cached.get(number) for number in numbers)
        unread = [match for match, entry in zip(schedule, known, strict=True) if not entry or entry[0] != match.games]
        for some in _some_at_a_time(unread):
            for match, data in zip(some, _packed(games, some, layout), strict=True):
                cached[rows.match_number(match.id)] = match.games, data
        packed = [cached[number][1] for number in numbers]
        found = np.frombuffer(b"".join(packed), layout)
        lineups = np.array([place[bot] for match in schedule for bot in match.bots], np.int32).reshape(-1, seats)
        of_games = lineups.repeat([len(data) // layout.itemsize for data in packed], axis=0)
        seated = np.take_along_axis(of_games, found["seating"].astype(np.intp), axis=1)
        levels = {SANDBOX_LEVELS[level] for level in np.flatnonzero(np.bincount(found["level"]))}
    return GameResults(seated, found["rank"].astype(np.int8), found["won"].astype(bool), found["deal"].copy(), levels)


def _some_at_a_time(matches: Sequence[ScheduledMatch]) -> Iterator[Sequence[ScheduledMatch]]:
    size = max(1, _GAMES_AT_ONCE // max([1, *(match.games for match in matches)]))
    return (matches[start : start + size] for start in range(0, len(matches), size))


def _packed(games: Games, matches: Sequence[ScheduledMatch], layout: np.dtype[Any]) -> list[bytes]:
    """Each match's results, as the bytes of an array of this layout."""
    seats = len(matches[0].bots)
    stored = games.rows_of(matches, "key, seating, level, figures")
    data = bytearray()
    sizes = np.zeros(len(matches), np.int64)
    while some := list(islice(stored, _GAMES_AT_ONCE)):
        positions, keys, seatings, levels, figures = zip(*some, strict=True)
        stats = _stats(b"".join([rows.padded_stats(each, seats) for each in figures]), len(some), seats)
        results = np.empty(len(some), layout)
        results["seating"] = np.frombuffer(b"".join(seatings), np.uint8).reshape(len(some), seats)
        results["rank"] = stats.rank
        results["won"] = stats.won
        results["level"] = list(map(SANDBOX_LEVELS.index, levels))
        results["deal"] = _deals(b"".join(keys), len(some))
        data += results.tobytes()
        sizes += np.bincount(positions, minlength=len(matches))
    ends = (layout.itemsize * sizes.cumsum()).tolist()
    return [bytes(data[start:end]) for start, end in pairwise([0, *ends])]


def _stats(figures: bytes, games: int, seats: int) -> Any:
    by_seat = np.frombuffer(figures, "<u4").reshape(games, seats, -1)
    return SeatStats._make(np.moveaxis(by_seat.astype(np.int64), 2, 0))


def _deals(keys: bytes, games: int) -> NDArray[Any]:
    return np.frombuffer(keys, "<i8").reshape(games, 2)[:, 0].copy()


def _parts(games: Games, match: ScheduledMatch) -> Iterator[_Part]:
    seats = len(match.bots)
    found = games.rows_of([match], "number, seating, rounds, figures, faults")
    while some := list(islice(found, _GAMES_AT_ONCE)):
        _, numbers, seatings, rounds, stats, texts = zip(*some, strict=True)
        faults = {
            game: tuple(Fault(each.seat, each.kind, each.detail) for each in rows.faults_of(text, seats))
            for game, text in enumerate(texts)
            if text is not None
        }
        yield _Part(
            games=len(some),
            numbers=array("q", numbers).tobytes(),
            seatings=b"".join(seatings),
            rounds=array("q", rounds).tobytes(),
            stats=b"".join([rows.padded_stats(packed, seats) for packed in stats]),
            faults=faults,
        )


def _joined(waiting: Sequence[tuple[int, _Part]], lineups: NDArray[Any]) -> GameColumns:
    positions, parts = zip(*waiting, strict=True)
    sizes, numbers, seatings, rounds, stats, faults = zip(*parts, strict=True)
    matches = np.repeat(positions, sizes)
    size = sum(sizes)
    seats = lineups.shape[1]
    seating = np.frombuffer(b"".join(seatings), np.uint8).reshape(size, seats)
    starts = accumulate(sizes, initial=0)
    return GameColumns(
        match=matches,
        number=np.frombuffer(b"".join(numbers), np.int64),
        rounds=np.frombuffer(b"".join(rounds), np.int64),
        seated=np.take_along_axis(lineups[matches], seating.astype(np.intp), axis=1),
        stats=_stats(b"".join(stats), size, seats),
        faults={start + game: each for start, own in zip(starts, faults, strict=False) for game, each in own.items()},
    )
