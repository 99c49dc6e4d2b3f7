"""What has been worked out from each match's games, kept in memory from one opening of the store to the next."""

import sqlite3
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

from arena.model.tournament import ScheduledMatch
from arena.store import rows

_Value = TypeVar("_Value")

PackedResults = dict[int, tuple[int, bytes]]
"""What `game_results` has read. Each match's number leads to its length in games and its packed results."""


class MatchCache:
    """A cache for a process that reads the results repeatedly, so that it reads only the matches that have changed."""

    def __init__(self) -> None:
        self.results: PackedResults = {}
        # By a match's number: the values of the matches that this opening of the store has asked for, and of those
        # that only the opening before it has.
        self._current: dict[int, dict[Hashable, Any]] = {}
        self._previous: dict[int, dict[Hashable, Any]] = {}
        self._last_game: tuple[int, bytes] | None = None  # the rowid and checksum of the table's last row

    def drop_changed(self, sql: sqlite3.Connection) -> None:
        """Forget each match that has gained a game, or had one rejudged. Either adds a row at the end of the table."""
        # Nothing asks for a match once its versions have retired, so a match that a whole opening ignored is forgotten.
        self._previous = self._current
        self._current = {}
        if self._last_game and _is_still_stored(sql, self._last_game):
            last_rowid, _ = self._last_game
            for (match,) in sql.execute("SELECT match FROM games WHERE rowid > ?", (last_rowid,)):
                self._previous.pop(match, None)
                self.results.pop(match, None)
        else:  # pruning has numbered the rows anew, or the last game was rejudged
            self._previous.clear()
            self.results.clear()
        self._last_game = sql.execute("SELECT rowid, checksum FROM games ORDER BY rowid DESC LIMIT 1").fetchone()

    def get(self, kind: Hashable, match: ScheduledMatch, work_out: Callable[[], _Value]) -> _Value:
        """Return one kind of value for a match. `work_out` is called only if the value is not cached."""
        number = rows.match_number(match.id)
        if number not in self._current:
            self._current[number] = self._previous.pop(number, {})
        values = self._current[number]
        key = (kind, match.games)
        if key not in values:
            values[key] = work_out()
        value: _Value = values[key]
        return value


def _is_still_stored(sql: sqlite3.Connection, game: tuple[int, bytes]) -> bool:
    """Whether the row that has a game's rowid still has its checksum."""
    rowid, checksum = game
    row = sql.execute("SELECT checksum FROM games WHERE rowid = ?", (rowid,)).fetchone()
    return row is not None and row[0] == checksum
