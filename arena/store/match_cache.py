"""What has been worked out from each match's games, kept in memory from one opening of the store to the next."""

import sqlite3
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from arena.model.tournament import ScheduledMatch
from arena.store import rows

_Value = TypeVar("_Value")

PackedResults = dict[int, tuple[int, bytes]]
"""What `game_results` has read: by a match's number, its length and its results."""


class MatchCache:
    """Spares a process that reads the results again and again from reading the matches that have not changed."""

    def __init__(self) -> None:
        self.results: PackedResults = {}
        self._by_match: dict[int, dict[Hashable, Any]] = {}
        self._unused: dict[int, dict[Hashable, Any]] = {}  # since the last opening
        self._last_game: tuple[int, bytes] | None = None  # its rowid and checksum

    def drop_changed(self, sql: sqlite3.Connection) -> None:
        """Forget each match that has gained a game, or had one rejudged. Either adds a row at the end of the table."""
        last = self._last_game
        query = "SELECT rowid, checksum FROM games"
        # Nothing asks for a match again once its versions have retired, so it is forgotten at the next opening.
        self._unused = self._by_match
        self._by_match = {}
        if last and sql.execute(f"{query} WHERE rowid = ?", last[:1]).fetchone() == last:
            for (match,) in sql.execute("SELECT match FROM games WHERE rowid > ?", last[:1]):
                self._unused.pop(match, None)
                self.results.pop(match, None)
        else:  # pruning has numbered the rows anew, or the last game was rejudged
            self._unused.clear()
            self.results.clear()
        self._last_game = sql.execute(f"{query} ORDER BY rowid DESC LIMIT 1").fetchone()

    def get(self, kind: Hashable, match: ScheduledMatch, work_out: Callable[[], _Value]) -> _Value:
        """One kind of value for a match. `work_out` is called only if it is not cached."""
        number = rows.match_number(match.id)
        values = self._by_match.setdefault(number, self._unused.pop(number, {}))
        key = kind, match.games
        if key not in values:
            values[key] = work_out()
        value: _Value = values[key]
        return value
