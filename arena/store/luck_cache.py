"""A cache of each game's luck, in a database of its own so that commands which only read the results can add to it."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from arena.store import rows

FILE_NAME = "luck.db"

_BUSY_S = 5


class LuckCache:
    """Bytes for each game, under the version of the values behind them. If it cannot be used, it stays empty."""

    def __init__(self, file: Path, connection: sqlite3.Connection | None, version: int) -> None:
        self._file = file
        self._sql = connection
        self._version = version

    def of_match(self, match_id: str, size: int) -> dict[tuple[int, bytes], bytes]:
        """What is cached for a match and has this size, by each game's number and checksum."""
        query = """SELECT number, checksum, luck FROM luck
            WHERE version = ? AND match = ? AND typeof(luck) = 'blob' AND length(luck) = ?"""
        with _deleting_if_damaged(self._file):
            found = self._sql.execute(query, (self._version, rows.match_number(match_id), size)) if self._sql else ()
            return {(number, checksum): luck for number, checksum, luck in found}
        return {}

    def add(self, match_id: str, games: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Cache some games of a match, each as its number, its checksum and its luck."""
        values = [(self._version, rows.match_number(match_id), *game) for game in games]
        if self._sql and values:
            with _deleting_if_damaged(self._file), self._sql:
                self._sql.executemany("INSERT OR REPLACE INTO luck VALUES (?, ?, ?, ?, ?)", values)


@contextmanager
def open_luck_cache(results: Path, version: int) -> Iterator[LuckCache]:
    """The cache of a results folder. It can be deleted at any time."""
    file = results / FILE_NAME
    try:
        connection = sqlite3.connect(file, timeout=_BUSY_S)
    except sqlite3.Error:
        yield LuckCache(file, None, version)
        return
    with closing(connection):
        with _deleting_if_damaged(file):
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(
                """CREATE TABLE IF NOT EXISTS luck (version INTEGER, match INTEGER, number INTEGER, checksum BLOB,
                luck BLOB, PRIMARY KEY (version, match, number)) WITHOUT ROWID"""
            )
        yield LuckCache(file, connection, version)


@contextmanager
def _deleting_if_damaged(file: Path) -> Iterator[None]:
    """Ignore SQLite's errors. A damaged cache is deleted, so that its next use makes a new one."""
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            with suppress(OSError):
                file.unlink()
