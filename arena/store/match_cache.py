"""What has been worked out from each match's games, kept in memory from one opening of the store to the next."""

import sqlite3
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from arena.model.tournament import ScheduledMatch
from arena.store import rows

_Value = TypeVar("_Value")


class MatchCache:
    """Spares a process that reads the results again and again from reading the matches that have not changed."""

    def __init__(self) -> None:
        self._by_match: dict[int, dict[Hashable, Any]] = {}
        self._last_game: tuple[int, bytes] | None = None  # its rowid and checksum

    def drop_changed(self, sql: sqlite3.Connection) -> None:
        """Forget each match that has gained a game, or had one rejudged. Either adds a row at the end of the table."""
        last, query = self._last_game, "SELECT rowid, checksum FROM games"
        if last and sql.execute(f"{query} WHERE rowid = ?", last[:1]).fetchone() == last:
            for (match,) in sql.execute("SELECT match FROM games WHERE rowid > ?", last[:1]):
                self._by_match.pop(match, None)
        else:  # pruning has numbered the rows anew, or the last game was rejudged
            self._by_match.clear()
        self._last_game = sql.execute(f"{query} ORDER BY rowid DESC LIMIT 1").fetchone()

    def get(self, kind: Hashable, match: ScheduledMatch, work_out: Callable[[], _Value]) -> _Value:
        """One kind of value for a match. `work_out` is called only if it is not cached."""
        values, key = self._by_match.setdefault(rows.match_number(match.id), {}), (kind, match.games)
        if key not in values:
            values[key] = work_out()
        value: _Value = values[key]
        return value
