"""What the caches in a results folder share. Each is a database of its own, which can be deleted at any time.

So a command that only reads the results can add to a cache, and one that cannot be used simply stays empty.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

LUCK = "luck.db"
REVIEWS = "reviews.db"

_BUSY_S = 5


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
        connection = sqlite3.connect(file, timeout=_BUSY_S)
    except sqlite3.Error:
        yield Cache(file, None)
        return
    with closing(connection):
        cache = Cache(file, connection)
        cache.execute("PRAGMA synchronous = OFF", ())
        cache.execute(f"CREATE TABLE IF NOT EXISTS {table}", ())
        yield cache
