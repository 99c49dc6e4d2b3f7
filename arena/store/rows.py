"""Records and other values, to and from the columns that hold them."""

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
_FIRST_WIDTH = 13 * 4  # bytes for each seat in the first release
_LARGEST = 2**32 - 1
_CLOCK_BYTES_PER_MOVE = 32


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn any failure to make sense of stored values into DamagedDataError."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, struct.error, zlib.error) as error:
        raise DamagedDataError(f"{what} cannot be read ({type(error).__name__})") from None


def to_json(value: object) -> str:
    """JSON text, dataclasses included."""
    return orjson.dumps(value).decode()


def bot_of(values: Sequence[Any]) -> Bot:
    """The reverse of `Bot.values`."""
    name, digest, run, build, *rest = values
    deal_set = rest[0] if rest else ""
    arguments = rest[1] if len(rest) > 1 else ()
    if not all(isinstance(text, str) for text in (name, digest, deal_set, *arguments)):
        raise TypeError
    return Bot(name, digest, tuple(run) if run else None, tuple(build) if build else None, deal_set, tuple(arguments))


def lineup_reader() -> Callable[[str], tuple[Bot, ...]]:
    """A function that reads a match's bots from their column. It makes one object for each version."""
    read = cache(lambda text: bot_of(orjson.loads(text)))
    return lambda column: tuple(map(read, map(orjson.dumps, orjson.loads(column))))


def match_number(match_id: str) -> int:
    """A match's id as SQLite keeps it."""
    return int.from_bytes(bytes.fromhex(match_id), signed=True)


def match_id(number: int) -> str:
    """The reverse of `match_number`."""
    return number.to_bytes(8, signed=True).hex()


def game_row(match: int, record: Record) -> tuple[Any, ...]:
    """The values of GAME_COLUMNS."""
    return (
        match,
        record.number,
        record.key,
        bytes(record.seating),
        record.rounds,
        record.stalled_rounds,
        record.level,
        b"".join(_STATS.pack(*(min(number, _LARGEST) for number in stats)) for stats in record.stats),
        bytes(record.absent),
        to_json(record.faults) if record.faults else None,
        zlib.compress(orjson.dumps(record.clock)) if record.clock else b"",
        record.moves,
    )


def checksum(row: Sequence[Any]) -> bytes:
    """A hash of a game's row. It shows damage and careless edits, but a forger could recompute it."""
    parts = [value if isinstance(value, bytes) else str(value).encode() for value in row]
    return hashlib.blake2b(b"".join(b"%d:%b" % (len(part), part) for part in parts), digest_size=8).digest()


def padded_stats(packed: bytes, seats: int) -> bytes:
    """The packed stats of a game, with zeros for the fields that have been added since it was stored."""
    width, extra = divmod(len(packed), seats)
    if extra or not _FIRST_WIDTH <= width <= _STATS.size:
        raise ValueError
    if width == _STATS.size:
        return packed
    return b"".join(packed[start : start + width].ljust(_STATS.size, b"\0") for start in range(0, len(packed), width))


def stats_of(packed: bytes, seats: int) -> tuple[SeatStats, ...]:
    """Each seat's stats, from their column."""
    return tuple(map(SeatStats._make, _STATS.iter_unpack(padded_stats(packed, seats))))


def faults_of(text: str, seats: int) -> tuple[Fault, ...]:
    """A game's faults, from their column."""
    faults = tuple(Fault(**fault) for fault in orjson.loads(text))
    if not faults or any(fault.seat not in range(seats) for fault in faults):
        raise ValueError
    return faults


def _clock_of(packed: bytes, moves: int) -> tuple[tuple[int, int], ...]:
    """Unpack a game's clock. Results may come from a stranger, so inflate no more than the moves could need."""
    text = zlib.decompressobj().decompress(packed, _CLOCK_BYTES_PER_MOVE * (moves + 1)) if packed else b"[]"
    return tuple((at, left) for at, left in orjson.loads(text))


def record_of(row: Sequence[Any]) -> Record:
    """The reverse of `game_row`. Raises DamagedDataError."""
    match, number, key, seating, rounds, stalled_rounds, level, stats, absent, faults, clock, moves = row
    with decoding(f"game {match_id(match)}-{number}"):
        if not all(map(isinstance, row, _GAME_TYPES)) or level not in SANDBOX_LEVELS or number < 0:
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
