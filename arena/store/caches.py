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
    """One cache's database. A cache that cannot be used holds nothing and raises no error."""

    def __init__(self, file: Path, connection: sqlite3.Connection | None) -> None:
        self._file = file
        self._sql = connection

    def execute(self, statement: str, *value_rows: tuple[Any, ...]) -> list[Any]:
        """Run a statement once with each row of values, in one transaction. Return all the rows that it selected."""
        if self._sql is None:
            return []
        selected: list[Any] = []
        try:
            with self._sql:
                for values in value_rows:
                    selected.extend(self._sql.execute(statement, values))
        except sqlite3.Error as error:
            if rows.primary_error_code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                with suppress(OSError):
                    self._file.unlink()  # the cache's next use makes a new file
            return []
        return selected


@contextmanager
def open_cache(file: Path, table: str) -> Iterator[Cache]:
    """Open the cache in a file. `table` is the definition of its one table."""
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
    """Return the review that has this key, if it is cached."""
    if not (results / REVIEWS).exists():
        return None
    with open_cache(results / REVIEWS, _REVIEWS_TABLE) as cache:
        selected = cache.execute("SELECT review FROM reviews WHERE key = ? AND typeof(review) = 'blob'", (key,))
    if not selected:
        return None
    review: bytes = selected[0][0]
    return review


def cache_review(results: Path, key: str, review: bytes) -> None:
    """Cache a review, in the place of any that has its key."""
    with open_cache(results / REVIEWS, _REVIEWS_TABLE) as cache:
        cache.execute("INSERT OR REPLACE INTO reviews VALUES (?, ?)", (key, review))


class LuckCache:
    """Each game's luck, as bytes. Only luck that was worked out with this version of the values of luck is used."""

    def __init__(self, cache: Cache, version: int) -> None:
        self._cache = cache
        self._version = version

    def of_match(self, match_id: str, size: int) -> dict[tuple[int, bytes], bytes]:
        """Return what is cached for a match and has this size, by each game's number and checksum."""
        query = """SELECT number, checksum, luck FROM luck
            WHERE version = ? AND match = ? AND typeof(luck) = 'blob' AND length(luck) = ?"""
        selected = self._cache.execute(query, (self._version, rows.match_number(match_id), size))
        return {(number, checksum): luck for number, checksum, luck in selected}

    def add(self, match_id: str, games: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Cache some games of a match, each as its number, its checksum and its luck."""
        values = ((self._version, rows.match_number(match_id), *game) for game in games)
        self._cache.execute("INSERT OR REPLACE INTO luck VALUES (?, ?, ?, ?, ?)", *values)


@contextmanager
def open_luck_cache(results: Path, version: int) -> Iterator[LuckCache]:
    """Open a results folder's cache of luck."""
    with open_cache(results / LUCK, _LUCK_TABLE) as cache:
        yield LuckCache(cache, version)
