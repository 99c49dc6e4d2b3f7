"""Single values that the store keeps about the contest as a whole."""

import sqlite3
from datetime import datetime
from typing import Any, Generic, NamedTuple, TypeVar

from pydantic import TypeAdapter

from arena.store import rows

_Value = TypeVar("_Value")


class ClockReading(NamedTuple):
    """The time by the machine's clock, together with the machine's uptime, which nobody can set."""

    time: datetime
    boot: str  # names the start of the machine from which `uptime` counts
    uptime: float  # in seconds


_NUMBER = TypeAdapter(int)
_FLAG = TypeAdapter(bool)
_TIME = TypeAdapter(datetime)
_CLOCK = TypeAdapter(ClockReading)
_EMBARGOES = TypeAdapter(dict[str, int | None])
_TEXTS = TypeAdapter(dict[str, str])


class Fact(Generic[_Value]):
    """One stored value, which is `default` until it is set."""

    def __init__(self, connection: sqlite3.Connection, name: str, adapter: TypeAdapter[Any], default: _Value) -> None:
        self._sql = connection
        self._name = name
        self._adapter = adapter
        self._default = default

    def get(self) -> _Value:
        """Return the stored value, or the default."""
        row = self._sql.execute("SELECT value FROM facts WHERE name = ?", (self._name,)).fetchone()
        with rows.decoding(f"the value of {self._name}"):
            value: _Value = self._adapter.validate_json(row[0]) if row else self._default
        return value

    def set(self, value: _Value) -> None:
        """Store the value."""
        text = self._adapter.dump_json(value).decode()
        self._sql.execute("INSERT OR REPLACE INTO facts VALUES (?, ?)", (self._name, text))


class Counter(Fact[int]):
    """A number that only rises, by which one process tells another that something has happened."""

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        super().__init__(connection, name, _NUMBER, 0)

    def add_one(self) -> None:
        """Raise the number by one, in a single statement so that no other writer's rise is lost."""
        query = "INSERT INTO facts VALUES (?, 1) ON CONFLICT DO UPDATE SET value = value + 1"
        self._sql.execute(query, (self._name,))


class Facts:
    """Every value that the store keeps about the contest as a whole."""

    def __init__(self, sql: sqlite3.Connection) -> None:
        # Raised by each act of the jury and by pruning. A scheduler may not save a plan made before it last rose.
        self.rulings = Counter(sql, "rulings")
        # Raised by whatever else calls for a run: a new version, or a new tournament file in force.
        self.requests = Counter(sql, "requests")
        # The value of `requests` at the start of the latest run that played all that it could.
        self.requests_met = Fact[int](sql, "requests_met", _NUMBER, 0)
        # Raised whenever a tournament is saved.
        self.saves = Counter(sql, "saves")
        self.clock = Fact[ClockReading | None](sql, "clock", _CLOCK, None)
        # When the bots' files were last looked through for changes.
        self.last_scan = Fact[datetime | None](sql, "last_scan", _TIME, None)
        # A server's tournament file and the files that it names, by their paths from its folder.
        self.files_in_force = Fact[dict[str, str]](sql, "files_in_force", _TEXTS, {})
        # By tournament: how many of its rounds have been released, or None once all of it has.
        self.embargoes = Fact[dict[str, int | None]](sql, "embargoes", _EMBARGOES, {})
        self.receipts_imported = Fact[bool](sql, "receipts_imported", _FLAG, False)
