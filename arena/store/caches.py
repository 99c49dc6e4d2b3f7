"""The caches of luck and of reviews. Each is a database in the results folder, which can be deleted at any time."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from arena.store import rows

LUCK = "luck.db"
REVIEWS = "reviews.db"

_BUSY_SECONDS = 5
_REVIEWS_TABLE = "reviews (key TEXT PRIMARY KEY, review BLOB)"
_LUCK_TABLE = """luck (version INTEGER, match INTEGER, number INTEGER, checksum BLOB, luck BLOB,
    PRIMARY KEY (version, match, number)) WITHOUT ROWID"""


class Cache:
    """One cache's database."""

    def __init__(self, file: Path, connection: sqlite3.Connection | None) -> None:
        self._file = file
        self._sql = connection

    def execute(self, statement: str, *rows: tuple[Any, ...]) -> list[Any]:
        """Run a statement once with each row of values, in one transaction. Returns what it selected."""
        try:
            if self._sql:
                with self._sql:
                    return [found for row in rows for found in self._sql.execute(statement, row)]
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self._file.unlink()  # its next use makes a new one
        return []


@contextmanager
def open_cache(file: Path, table: str) -> Iterator[Cache]:
    """The cache in a file. `table` is the definition of its one table."""
    try:
        connection = sqlite3.connect(file, timeout=_BUSY_SECONDS)
    except sqlite3.Error:
        yield Cache(file, None)
        return
    with closing(connection):
        cache = Cache(file, connection)
        cache.execute("PRAGMA synchronous = OFF", ())
        cache.execute(f"CREATE TABLE IF NOT EXISTS {table}", ())
        yield cache


def cached_review(results: Path, key: str) -> bytes | None:
    """The review that has this key, if it is cached."""
    if not (results / REVIEWS).exists():
        return None
    with open_cache(results / REVIEWS, _REVIEWS_TABLE) as cache:
        found = cache.execute("SELECT review FROM reviews WHERE key = ? AND typeof(review) = 'blob'", (key,))
    return found[0][0] if found else None


def cache_review(results: Path, key: str, review: bytes) -> None:
    """Cache a review, in the place of any that has its key."""
    with open_cache(results / REVIEWS, _REVIEWS_TABLE) as cache:
        cache.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?)", (key, review))


class LuckCache:
    """Bytes for each game, under the version of the values behind them."""

    def __init__(self, cache: Cache, version: int) -> None:
        self._cache = cache
        self._version = version

    def of_match(self, match_id: str, size: int) -> dict[tuple[int, bytes], bytes]:
        """What is cached for a match and has this size, by each game's number and checksum."""
        query = """SELECT number, checksum, luck FROM luck
            WHERE version = ? AND match = ? AND typeof(luck) = 'blob' AND length(luck) = ?"""
        found = self._cache.execute(query, (self._version, rows.match_number(match_id), size))
        return {(number, checksum): luck for number, checksum, luck in found}

    def add(self, match_id: str, games: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Cache some games of a match, each as its number, its checksum and its luck."""
        values = ((self._version, rows.match_number(match_id), *game) for game in games)
        self._cache.execute("INSERT OR REPLACE INTO luck VALUES (?, ?, ?, ?, ?)", *values)


@contextmanager
def open_luck_cache(results: Path, version: int) -> Iterator[LuckCache]:
    """The cache of a results folder."""
    with open_cache(results / LUCK, _LUCK_TABLE) as cache:
        yield LuckCache(cache, version)
