"""Records and other values, to and from the columns that hold them."""

import hashlib
import struct
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import orjson

from arena.errors import DamagedDataError
from arena.model.record import Fault, Record, SeatStats
from arena.model.sandbox_level import SANDBOX_LEVELS

GAME_COLUMNS = "match, number, key, seating, rounds, stalled_rounds, level, figures, absent, faults, clock, moves"

_GAME_TYPES: tuple[Any, ...] = (int, int, bytes, bytes, int, int, str, bytes, bytes, str | None, bytes, bytes)
_FIGURES = struct.Struct(f"<{len(SeatStats._fields)}I")
_LARGEST = 2**32 - 1
_CLOCK_BYTES_PER_MOVE = 32


@contextmanager
def decoding(what: str) -> Iterator[None]:
    """Turn any failure to make sense of stored values into DamagedDataError."""
    try:
        yield
    except (ValueError, TypeError, LookupError, AttributeError, struct.error, zlib.error) as error:
        raise DamagedDataError(f"{what} cannot be read ({type(error).__name__})") from None


def to_json(value: object) -> str:
    """JSON text, dataclasses included."""
    return orjson.dumps(value).decode()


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
        b"".join(_FIGURES.pack(*(min(number, _LARGEST) for number in stats)) for stats in record.stats),
        bytes(record.absent),
        to_json(record.faults) if record.faults else None,
        zlib.compress(orjson.dumps(record.clock)) if record.clock else b"",
        record.moves,
    )


def checksum(row: Sequence[Any]) -> bytes:
    """Shows damage and careless edits, also to what a replay cannot check. It is no proof against a forger."""
    parts = [value if isinstance(value, bytes) else str(value).encode() for value in row]
    return hashlib.blake2b(b"".join(b"%d:%b" % (len(part), part) for part in parts), digest_size=8).digest()


def _clock_of(packed: bytes, moves: int) -> tuple[tuple[int, int], ...]:
    """Results may come from a stranger, so no more is inflated than the moves could need."""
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
            stats=tuple(map(SeatStats._make, _FIGURES.iter_unpack(stats))),
            faults=tuple(Fault(**fault) for fault in orjson.loads(faults)) if faults else (),
            level=level,
        )
        seats = range(len(record.stats))
        named = {*record.absent, *(fault.seat for fault in record.faults)}
        if sorted(record.seating) != list(seats) or not named.issubset(seats):
            raise ValueError
        return record
