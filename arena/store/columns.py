"""Stored games as numpy arrays, for the code that adds up thousands at a time."""

from array import array
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise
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
    """Yield the stored games of these matches, in order, some thousands at a time. Raises DamagedDataError."""
    place = {bot: number for number, bot in enumerate(bots)}
    with rows.decoding("the games of a tournament"):
        lineups = np.array([[place[bot] for bot in match.bots] for match in schedule], np.int32)
        waiting: list[tuple[int, _Part]] = []  # each part after its match's place in the schedule
        waiting_games = 0
        for position, match in enumerate(schedule):
            for part in _parts_through_cache(games, match):
                waiting.append((position, part))
                waiting_games += part.games
                if waiting_games >= _GAMES_AT_ONCE:
                    yield _join_parts(waiting, lineups)
                    waiting = []
                    waiting_games = 0
        if waiting:
            yield _join_parts(waiting, lineups)


def _parts_through_cache(games: Games, match: ScheduledMatch) -> Iterable[_Part]:
    """Return a match's games from the store's cache. If the store has no cache, they are read as they are needed."""
    if games.cache:
        return games.cache.get("columns", match, lambda: list(_read_parts(games, match)))
    return _read_parts(games, match)


def _read_parts(games: Games, match: ScheduledMatch) -> Iterator[_Part]:
    seats = len(match.bots)
    stored = games.rows_of([match], "number, seating, rounds, figures, faults")
    while chunk := list(islice(stored, _GAMES_AT_ONCE)):
        _, numbers, seatings, rounds, stats, fault_texts = zip(*chunk, strict=True)
        faults = {
            game: _faults_without_evidence(text, seats) for game, text in enumerate(fault_texts) if text is not None
        }
        yield _Part(
            games=len(chunk),
            numbers=array("q", numbers).tobytes(),
            seatings=b"".join(seatings),
            rounds=array("q", rounds).tobytes(),
            stats=b"".join([rows.padded_stats(packed, seats) for packed in stats]),
            faults=faults,
        )


def _faults_without_evidence(text: str, seats: int) -> tuple[Fault, ...]:
    return tuple(Fault(fault.seat, fault.kind, fault.detail) for fault in rows.faults_of(text, seats))


def _join_parts(placed_parts: Sequence[tuple[int, _Part]], lineups: NDArray[Any]) -> GameColumns:
    """Join parts into arrays. Each part comes after its match's place, which is also its row in `lineups`."""
    positions = [position for position, _ in placed_parts]
    parts = [part for _, part in placed_parts]
    faults = {}
    games = 0
    for part in parts:
        for game, game_faults in part.faults.items():
            faults[games + game] = game_faults
        games += part.games
    seats = lineups.shape[1]
    matches = np.repeat(positions, [part.games for part in parts])
    seating = np.frombuffer(b"".join([part.seatings for part in parts]), np.uint8).reshape(games, seats)
    return GameColumns(
        match=matches,
        number=np.frombuffer(b"".join([part.numbers for part in parts]), np.int64),
        rounds=np.frombuffer(b"".join([part.rounds for part in parts]), np.int64),
        seated=np.take_along_axis(lineups[matches], seating.astype(np.intp), axis=1),
        stats=_stats_as_arrays(b"".join([part.stats for part in parts]), games, seats),
        faults=faults,
    )


def game_results(
    games: Games,
    schedule: Sequence[ScheduledMatch],
    bots: Sequence[Bot],
    seats: int,
    cached: PackedResults | None = None,
) -> GameResults:
    """Return the results of these matches, in order. They are kept in `cached`, or else in any cache of the store's."""
    place = {bot: number for number, bot in enumerate(bots)}
    byte_per_seat = f"({seats},)u1"
    layout = np.dtype(
        [("seating", byte_per_seat), ("rank", byte_per_seat), ("won", byte_per_seat), ("level", "u1"), ("deal", "<i8")]
    )
    if cached is None:
        cached = games.cache.results if games.cache else {}
    with rows.decoding("the games of a tournament"):
        packed = _packed_results(games, schedule, layout, cached)
        results = np.frombuffer(b"".join(packed), layout)
        lineups = np.array([place[bot] for match in schedule for bot in match.bots], np.int32).reshape(-1, seats)
        games_per_match = [len(data) // layout.itemsize for data in packed]
        lineup_by_game = lineups.repeat(games_per_match, axis=0)
        seated = np.take_along_axis(lineup_by_game, results["seating"].astype(np.intp), axis=1)
        games_per_level = np.bincount(results["level"])
        levels = {SANDBOX_LEVELS[level] for level in np.flatnonzero(games_per_level)}
    return GameResults(
        seated=seated,
        rank=results["rank"].astype(np.int8),
        won=results["won"].astype(bool),
        deal=results["deal"].copy(),
        levels=levels,
    )


def _packed_results(
    games: Games, schedule: Sequence[ScheduledMatch], layout: np.dtype[Any], cached: PackedResults
) -> list[bytes]:
    """Return each match's packed results from `cached`, after reading those that it lacks or has at another length."""
    numbers = [rows.match_number(match.id) for match in schedule]
    unread = []
    for match, number in zip(schedule, numbers, strict=True):
        cached_length, _ = cached.get(number, (None, b""))
        if cached_length != match.games:
            unread.append(match)
    for chunk in _in_chunks(unread):
        for match, data in zip(chunk, _read_results(games, chunk, layout), strict=True):
            cached[rows.match_number(match.id)] = (match.games, data)
    entries = [cached[number] for number in numbers]
    return [data for _, data in entries]


def _in_chunks(matches: Sequence[ScheduledMatch]) -> Iterator[Sequence[ScheduledMatch]]:
    """Split matches into runs of at most `_GAMES_AT_ONCE` games, or into single matches if they are longer."""
    longest = max([1, *(match.games for match in matches)])
    size = max(1, _GAMES_AT_ONCE // longest)
    return (matches[start : start + size] for start in range(0, len(matches), size))


def _read_results(games: Games, matches: Sequence[ScheduledMatch], layout: np.dtype[Any]) -> list[bytes]:
    """Return each match's results, as the bytes of an array of this layout."""
    seats = len(matches[0].bots)
    stored = games.rows_of(matches, "key, seating, level, figures")
    data = bytearray()
    games_per_match = np.zeros(len(matches), np.int64)
    while chunk := list(islice(stored, _GAMES_AT_ONCE)):
        positions, keys, seatings, levels, figures = zip(*chunk, strict=True)
        padded = b"".join([rows.padded_stats(packed, seats) for packed in figures])
        stats = _stats_as_arrays(padded, len(chunk), seats)
        results = np.empty(len(chunk), layout)
        results["seating"] = np.frombuffer(b"".join(seatings), np.uint8).reshape(len(chunk), seats)
        results["rank"] = stats.rank
        results["won"] = stats.won
        results["level"] = list(map(SANDBOX_LEVELS.index, levels))
        results["deal"] = _deal_numbers(b"".join(keys), len(chunk))
        data += results.tobytes()
        games_per_match += np.bincount(positions, minlength=len(matches))
    ends = (layout.itemsize * games_per_match.cumsum()).tolist()
    return [bytes(data[start:end]) for start, end in pairwise([0, *ends])]


def _stats_as_arrays(figures: bytes, games: int, seats: int) -> Any:
    """Return a SeatStats in which each field is an array by game and seat."""
    by_game = np.frombuffer(figures, "<u4").reshape(games, seats, -1)
    by_field = np.moveaxis(by_game.astype(np.int64), 2, 0)
    return SeatStats._make(by_field)


def _deal_numbers(keys: bytes, games: int) -> NDArray[Any]:
    """Return a number for each game's deal: the first half of its 16-byte key."""
    return np.frombuffer(keys, "<i8").reshape(games, 2)[:, 0].copy()
