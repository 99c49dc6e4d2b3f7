"""The cache of each game's luck."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.store import rows
from arena.store.caches import LUCK, Cache, open_cache

_TABLE = """luck (version INTEGER, match INTEGER, number INTEGER, checksum BLOB, luck BLOB,
    PRIMARY KEY (version, match, number)) WITHOUT ROWID"""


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
    with open_cache(results / LUCK, _TABLE) as cache:
        yield LuckCache(cache, version)
