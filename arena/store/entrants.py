"""The stored entrants, and who on the roster belongs to each."""

import sqlite3
from collections.abc import Collection, Iterable

from pydantic import TypeAdapter

from arena.model.entrant import Entrant, Membership
from arena.store import rows

_ENTRANT = TypeAdapter(Entrant)
_COLUMNS = ("name", "label", "listed", "folder", "team", "number", "own_label", "is_retired", "is_anonymous")
_EVERY_ROW = "1"  # a condition that is always true


class Entrants:
    """Reads, adds and updates entrants. No entrant is ever deleted or renamed."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def all(self) -> dict[str, Entrant]:
        """Return every entrant there has ever been, by name."""
        return {entrant.name: entrant for entrant in self._select(_EVERY_ROW)}

    def oldest_first(self) -> list[Entrant]:
        """Return every entrant there has ever been, in the order in which they were stored."""
        return self._select(_EVERY_ROW, order="rowid")

    def named(self, name: str) -> Entrant | None:
        """Return the entrant with exactly this name."""
        entrants = self._select("name = ?", name)
        return entrants[0] if entrants else None

    def numbered(self, number: int) -> Entrant | None:
        """Return the entrant that has this number in a server's addresses."""
        entrants = self._select("number = ?", number)
        return entrants[0] if entrants else None

    def labels(self) -> dict[str, str]:
        """Return every entrant's latest label, by name."""
        return {name: entrant.label for name, entrant in self.all().items()}

    def add(self, name: str) -> None:
        """Store an entrant under a name, unless that name is stored already."""
        self._sql.execute("INSERT OR IGNORE INTO entrants (name, label) VALUES (?1, ?1)", (name,))

    def save(self, entrant: Entrant) -> None:
        """Add an entrant, or update what a tournament file says of it. A folder or team of None changes nothing."""
        self.add(entrant.name)
        self._sql.execute(
            """UPDATE entrants SET label = ?, listed = ?, folder = coalesce(?, folder), team = coalesce(?, team)
            WHERE name = ?""",
            (entrant.label, entrant.listed, entrant.folder, entrant.team, entrant.name),
        )

    def note_folder(self, name: str) -> None:
        """Record that an entrant's bot is now in the submissions folder, under the entrant's own name."""
        self._sql.execute("UPDATE entrants SET folder = name, listed = 0 WHERE name = ?", (name,))

    def set_own_label(self, name: str, label: str) -> None:
        """Store the label that an entrant has chosen."""
        self._sql.execute("UPDATE entrants SET own_label = ?, is_anonymous = 0 WHERE name = ?", (label, name))

    def set_retired(self, name: str, is_retired: bool) -> None:
        """Store whether an entrant has retired its bot."""
        self._sql.execute("UPDATE entrants SET is_retired = ? WHERE name = ?", (is_retired, name))

    def make_anonymous(self, name: str) -> None:
        """Have an entrant shown as a number, and forget the label that it chose."""
        self._sql.execute(
            """UPDATE entrants SET label = iif(label = own_label, name, label), own_label = '', is_anonymous = 1
            WHERE name = ?""",
            (name,),
        )

    def give_number(self, name: str) -> None:
        """Give a stored entrant the next number, unless it has a number."""
        self._sql.execute(
            """UPDATE entrants SET number = (SELECT coalesce(max(number), 0) + 1 FROM entrants)
            WHERE name = ? AND number IS NULL""",
            (name,),
        )

    def _select(self, condition: str, *values: object, order: str = "name") -> list[Entrant]:
        query = f"SELECT {', '.join(_COLUMNS)} FROM entrants WHERE {condition} ORDER BY {order}"
        cursor = self._sql.execute(query, values)
        with rows.decoding("an entrant"):
            return [_ENTRANT.validate_python(dict(zip(_COLUMNS, row, strict=True))) for row in cursor]

    # The roster

    def memberships(self) -> list[Membership]:
        """Return every membership there has ever been."""
        cursor = self._sql.execute("SELECT key, entrant, is_present FROM members")
        return [Membership(str(key), str(entrant), bool(is_present)) for key, entrant, is_present in cursor]

    def set_memberships(self, present: Iterable[Membership], outdated_keys: Collection[str]) -> None:
        """Store the roster as it is now. A person who has left it keeps their last entrant, in case they come back."""
        self._sql.executemany("DELETE FROM members WHERE key = ?", ((key,) for key in outdated_keys))
        for key, entrant, _ in present:
            self._sql.execute("UPDATE members SET is_present = 0 WHERE key = ? AND entrant != ?", (key, entrant))
            self._sql.execute("INSERT OR REPLACE INTO members VALUES (?, ?, 1)", (key, entrant))

    def members_when_frozen(self, tournament: str) -> dict[str, str]:
        """Return the entrant that each person belonged to when a tournament froze, by their key."""
        return dict(self._sql.execute("SELECT key, entrant FROM frozen_members WHERE tournament = ?", (tournament,)))

    def freeze_members(self) -> None:
        """Record the present members for each frozen tournament, and forget those of any that is no longer frozen.

        A person who is already recorded for a tournament keeps that entrant there.
        """
        frozen = "SELECT name FROM tournaments WHERE status IN ('deciding', 'final')"
        self._sql.execute(f"DELETE FROM frozen_members WHERE tournament NOT IN ({frozen})")
        self._sql.execute(
            f"INSERT OR IGNORE INTO frozen_members SELECT name, key, entrant FROM ({frozen}), members WHERE is_present"
        )
