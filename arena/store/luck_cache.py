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

    def __init__(self, connection: sqlite3.Connection | None, version: int) -> None:
        self._sql = connection
        self._version = version

    def of_match(self, match_id: str) -> dict[tuple[int, bytes], bytes]:
        """What is cached for a match, by each game's number and checksum."""
        query = "SELECT number, checksum, luck FROM luck WHERE version = ? AND match = ?"
        with suppress(sqlite3.Error):
            found = self._sql.execute(query, (self._version, rows.match_number(match_id))) if self._sql else ()
            return {(number, checksum): luck for number, checksum, luck in found}
        return {}

    def add(self, match_id: str, games: Iterable[tuple[int, bytes, bytes]]) -> None:
        """Cache some games of a match, each as its number, its checksum and its luck."""
        values = [(self._version, rows.match_number(match_id), *game) for game in games]
        if self._sql and values:
            with suppress(sqlite3.Error), self._sql:
                self._sql.executemany("INSERT OR REPLACE INTO luck VALUES (?, ?, ?, ?, ?)", values)


@contextmanager
def open_luck_cache(results: Path, version: int) -> Iterator[LuckCache]:
    """The cache of a results folder. It can be deleted at any time."""
    try:
        connection = sqlite3.connect(results / FILE_NAME, timeout=_BUSY_S)
    except sqlite3.Error:
        yield LuckCache(None, version)
        return
    with closing(connection):
        with suppress(sqlite3.Error):
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute(
                """CREATE TABLE IF NOT EXISTS luck (version INTEGER, match INTEGER, number INTEGER, checksum BLOB,
                luck BLOB, PRIMARY KEY (version, match, number)) WITHOUT ROWID"""
            )
        yield LuckCache(connection, version)
