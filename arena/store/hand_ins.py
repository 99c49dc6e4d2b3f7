"""The stored hand-ins, whichever way they came."""

import sqlite3
from dataclasses import fields, replace
from datetime import datetime
from typing import Any

import orjson
from pydantic import TypeAdapter

from arena.model.entrant import HandIn
from arena.store import rows
from arena.store.transactions import transaction

_HAND_IN = TypeAdapter(HandIn)
_COLUMNS = [field.name for field in fields(HandIn)]
_WAITING = "verdict IN ('queued', 'checking')"


class HandIns:
    """Reads, adds and updates hand-ins. No hand-in is ever deleted. Lists are in the order of storing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def get(self, hand_in_id: int) -> HandIn:
        """Return a hand-in as it is stored now."""
        [hand_in] = self._select("id = ?", hand_in_id)
        return hand_in

    def of(self, entrant: str) -> list[HandIn]:
        """Return all of an entrant's hand-ins."""
        return self._select("entrant = ?", entrant)

    def versions(self, entrant: str) -> list[HandIn]:
        """Return those of an entrant's hand-ins that are versions."""
        return self._select("entrant = ? AND number > 0", entrant)

    def after(self, hand_in_id: int) -> list[HandIn]:
        """Return the hand-ins that were stored after the one with this id."""
        return self._select("id > ?", hand_in_id)

    def waiting(self) -> list[HandIn]:
        """Return the hand-ins that have no verdict yet."""
        return self._select(_WAITING)

    def is_waiting(self, hand_in: HandIn) -> bool:
        """Whether a hand-in that was read earlier still has no verdict."""
        return bool(self._select(f"id = ? AND {_WAITING}", hand_in.id))

    def last_settled(self) -> int:
        """Return the highest id up to which every hand-in has its verdict."""
        query = f"SELECT coalesce((SELECT min(id) - 1 FROM hand_ins WHERE {_WAITING}), max(id), 0) FROM hand_ins"
        return int(self._sql.execute(query).fetchone()[0])

    def upload(self, entrant: str, upload_id: int) -> HandIn | None:
        """Return an entrant's upload, by its id in the API."""
        uploads = self._select("upload_id = ? AND entrant = ?", upload_id, entrant)
        return uploads[0] if uploads else None

    def latest_checked(self, most: int) -> list[HandIn]:
        """Return the latest hand-ins that were given a verdict by a check, or withdrawn."""
        condition = f"NOT {_WAITING} AND via NOT IN ('listed', 'placed')"
        return self._select(f"id IN (SELECT id FROM hand_ins WHERE {condition} ORDER BY id DESC LIMIT ?)", most)

    def counts(self) -> dict[str, int]:
        """Return how many hand-ins each entrant has."""
        return dict(self._sql.execute("SELECT entrant, count(*) FROM hand_ins GROUP BY entrant"))

    def last_checks(self) -> dict[str, datetime]:
        """Return when the latest check began, for each entrant that has had one and has a hand-in waiting."""
        query = f"""SELECT entrant, max(started) FROM hand_ins
            WHERE started IS NOT NULL AND entrant IN (SELECT entrant FROM hand_ins WHERE {_WAITING}) GROUP BY entrant"""
        with rows.decoding("a hand-in"):
            return {entrant: datetime.fromisoformat(started) for entrant, started in self._sql.execute(query)}

    def report(self, hand_in: HandIn) -> str:
        """Return what `arena check` would print of a hand-in. It is long, so it is read only on request."""
        return str(self._sql.execute("SELECT report FROM hand_ins WHERE id = ?", (hand_in.id,)).fetchone()[0])

    def next_number(self, entrant: str) -> int:
        """Return the number of an entrant's next version."""
        query = "SELECT coalesce(max(number), 0) + 1 FROM hand_ins WHERE entrant = ?"
        return int(self._sql.execute(query, (entrant,)).fetchone()[0])

    def next_upload_id(self) -> int:
        """Return the id in the API of the next upload."""
        return int(self._sql.execute("SELECT coalesce(max(upload_id), 0) + 1 FROM hand_ins").fetchone()[0])

    def add(self, hand_in: HandIn) -> HandIn:
        """Store a new hand-in of a stored entrant, and return it with its id."""
        values = _column_values(hand_in) | {"id": None, "entrant": hand_in.name}
        placeholders = ", ".join(f":{column}" for column in values)
        cursor = self._sql.execute(f"INSERT INTO hand_ins ({', '.join(values)}) VALUES ({placeholders})", values)
        return replace(hand_in, id=cursor.lastrowid or 0)

    def update(self, hand_in: HandIn, **changes: Any) -> HandIn:
        """Change some fields of a stored hand-in, and return it as it then is."""
        values = _column_values(replace(hand_in, **changes))
        assignments = ", ".join(f"{column} = :{column}" for column in changes)
        with transaction(self._sql):
            self._sql.execute(f"UPDATE hand_ins SET {assignments} WHERE id = :id", values)
            return self.get(hand_in.id)

    def move_to_end(self, hand_in: HandIn) -> HandIn:
        """Give a hand-in the highest id, as if it had been stored last. Call it in a transaction."""
        [new_id] = self._sql.execute("SELECT max(id) + 1 FROM hand_ins").fetchone()
        self._sql.execute("UPDATE hand_ins SET id = ? WHERE id = ?", (new_id, hand_in.id))
        return replace(hand_in, id=new_id)

    def save_report(self, hand_in: HandIn, report: str) -> None:
        """Store what `arena check` would print of a hand-in."""
        self._sql.execute("UPDATE hand_ins SET report = ? WHERE id = ?", (report, hand_in.id))

    def _select(self, condition: str, *values: object) -> list[HandIn]:
        cursor = self._sql.execute(f"SELECT {', '.join(_COLUMNS)} FROM hand_ins WHERE {condition} ORDER BY id", values)
        with rows.decoding("a hand-in"):
            return [_hand_in_of(dict(zip(_COLUMNS, row, strict=True))) for row in cursor]


def _column_values(hand_in: HandIn) -> dict[str, Any]:
    values = {column: getattr(hand_in, column) for column in _COLUMNS}
    values |= {column: value.isoformat() for column, value in values.items() if isinstance(value, datetime)}
    values["bot"] = rows.to_json(hand_in.bot.values)
    values["doubt"] = rows.to_json(tuple(hand_in.doubt)) if hand_in.doubt else None
    return values


def _hand_in_of(values: dict[str, Any]) -> HandIn:
    values["bot"] = rows.bot_of(orjson.loads(values["bot"]))
    values["doubt"] = orjson.loads(values["doubt"] or "null")
    return _HAND_IN.validate_python(values)
