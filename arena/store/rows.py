"""Converting records and other values to and from the columns that hold them."""

import hashlib
import struct
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import orjson

from arena.errors import DamagedDataError
from arena.model.bot import Bot
from arena.model.record import Fault, Record, SeatStats
from arena.model.settings import SANDBOX_LEVELS

GAME_COLUMNS = "match, number, key, seating, rounds, stalled_rounds, level, figures, absent, faults, clock, moves"

_GAME_TYPES: tuple[Any, ...] = (int, int, bytes, bytes, int, int, str, bytes, bytes, str | None, bytes, bytes)
_STATS = struct.Struct(f"<{len(SeatStats._fields)}I")
_FIRST_STATS_SIZE = 13 * 4  # bytes for each seat in the first release
_LARGEST_STAT = 2**32 - 1
_CLOCK_BYTES_PER_MOVE = 32


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn any failure to make sense of stored values into DamagedDataError."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, struct.error, zlib.error) as error:
        raise DamagedDataError(f"{what} cannot be read ({type(error).__name__})") from None


def primary_error_code(error: BaseException) -> int:
    """Return SQLite's code for an error, without the detail in the upper bits. It is 0 for any other error."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def to_json(value: object) -> str:
    """Return a value as JSON text. The value may hold dataclasses."""
    return orjson.dumps(value).decode()


def bot_of(values: Sequence[Any]) -> Bot:
    """Return the bot that has these `Bot.values`. Those end early if it has no deal set or no arguments."""
    name, digest, run, build, *rest = values
    deal_set = rest[0] if rest else ""
    arguments = rest[1] if len(rest) > 1 else ()
    if not all(isinstance(text, str) for text in (name, digest, deal_set, *arguments)):
        raise TypeError
    run_command = tuple(run) if run else None
    build_command = tuple(build) if build else None
    return Bot(name, digest, run_command, build_command, deal_set, tuple(arguments))


def lineup_reader() -> Callable[[str], tuple[Bot, ...]]:
    """Return a function that reads a match's bots from their column. It makes only one object for each version."""

    @cache
    def read_bot(text: bytes) -> Bot:
        return bot_of(orjson.loads(text))

    def read_lineup(column: str) -> tuple[Bot, ...]:
        # A list cannot be the key of a cache, so each bot's values are turned back into JSON.
        bots_as_json = map(orjson.dumps, orjson.loads(column))
        return tuple(map(read_bot, bots_as_json))

    return read_lineup


def match_number(match_id: str) -> int:
    """Return a match's id as the signed number that SQLite keeps."""
    return int.from_bytes(bytes.fromhex(match_id), signed=True)


def match_id(number: int) -> str:
    """Return the id of the match that has this `match_number`."""
    return number.to_bytes(8, signed=True).hex()


def game_row(match: int, record: Record) -> tuple[Any, ...]:
    """Return a game's values for GAME_COLUMNS."""
    return (
        match,
        record.number,
        record.key,
        bytes(record.seating),
        record.rounds,
        record.stalled_rounds,
        record.level,
        b"".join(map(_packed_stats, record.stats)),
        bytes(record.absent),
        to_json(record.faults) if record.faults else None,
        zlib.compress(orjson.dumps(record.clock)) if record.clock else b"",
        record.moves,
    )


def _packed_stats(stats: SeatStats) -> bytes:
    capped = [min(number, _LARGEST_STAT) for number in stats]
    return _STATS.pack(*capped)


def checksum(row: Sequence[Any]) -> bytes:
    """Return a hash of a game's row. It shows damage and careless edits, but a forger could recompute it."""
    parts = [value if isinstance(value, bytes) else str(value).encode() for value in row]
    with_lengths = b"".join(b"%d:%b" % (len(part), part) for part in parts)
    return hashlib.blake2b(with_lengths, digest_size=8).digest()


def padded_stats(packed: bytes, seats: int) -> bytes:
    """Return the packed stats of a game, with zeros for the fields that have been added since it was stored."""
    width, remainder = divmod(len(packed), seats)
    if remainder or not _FIRST_STATS_SIZE <= width <= _STATS.size:
        raise ValueError
    if width == _STATS.size:
        return packed
    by_seat = [packed[start : start + width] for start in range(0, len(packed), width)]
    return b"".join(stats.ljust(_STATS.size, b"\0") for stats in by_seat)


def stats_of(packed: bytes, seats: int) -> tuple[SeatStats, ...]:
    """Return each seat's stats, from their column."""
    return tuple(map(SeatStats._make, _STATS.iter_unpack(padded_stats(packed, seats))))


def faults_of(text: str, seats: int) -> tuple[Fault, ...]:
    """Return a game's faults, from their column."""
    faults = tuple(Fault(**fault) for fault in orjson.loads(text))
    if not faults or any(fault.seat not in range(seats) for fault in faults):
        raise ValueError
    return faults


def _clock_of(packed: bytes, moves: int) -> tuple[tuple[int, int], ...]:
    """Unpack a game's clock. Results may come from a stranger, so inflate no more than the moves could need."""
    if not packed:
        return ()
    most_bytes = _CLOCK_BYTES_PER_MOVE * (moves + 1)
    text = zlib.decompressobj().decompress(packed, most_bytes)
    return tuple((move, time_left) for move, time_left in orjson.loads(text))


def record_of(row: Sequence[Any]) -> Record:
    """Return the record in a row of GAME_COLUMNS. Raises DamagedDataError."""
    match, number, key, seating, rounds, stalled_rounds, level, stats, absent, faults, clock, moves = row
    with decoding(f"game {match_id(match)}-{number}"):
        has_right_types = all(map(isinstance, row, _GAME_TYPES))
        if not has_right_types or level not in SANDBOX_LEVELS or number < 0:
            raise TypeError
        record = Record(
            number=number,
            key=key,
            seating=tuple(seating),
            absent=tuple(absent),
            moves=moves,
            clock=_clock_of(clock, len(moves)),
            rounds=rounds,
            stalled_rounds=stalled_rounds,
            stats=stats_of(stats, len(seating)),
            faults=() if faults is None else faults_of(faults, len(seating)),
            level=level,
        )
        seats = range(len(record.stats))
        if sorted(record.seating) != list(seats) or not set(record.absent).issubset(seats):
            raise ValueError
        return record
