"""The stored entrants, and the versions of their bots."""

import sqlite3
from collections.abc import Iterable
from datetime import datetime
from typing import get_args

import orjson

from arena.model.version import Verdict, Version
from arena.store import rows


class Entrants:
    """Reads and adds entrants and versions. Neither is ever deleted."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def labels(self) -> dict[str, str]:
        """Every entrant's latest label, by name."""
        return {str(name): str(label) for name, label in self._sql.execute("SELECT * FROM entrants ORDER BY name")}

    def versions(self, name: str) -> list[Version]:
        """An entrant's versions, oldest first."""
        query = "SELECT number, bot, received, verdict, detail, late FROM versions WHERE entrant = ? ORDER BY number"
        found = []
        with rows.decoding(f"a version of {name}"):
            for number, bot, received, verdict, detail, late in self._sql.execute(query, (name,)):
                if verdict not in get_args(Verdict):
                    raise ValueError
                time = datetime.fromisoformat(received) if received else None
                found.append(Version(rows.bot_of(orjson.loads(bot)), number, time, verdict, str(detail), bool(late)))
        return found

    def save(self, name: str, label: str, versions: Iterable[Version]) -> None:
        """Store an entrant's label, and add or update these of their versions."""
        self._sql.execute("INSERT OR REPLACE INTO entrants VALUES (?, ?)", (name, label))
        for version in versions:
            bot, received = (
                rows.to_json(rows.bot_values(version.bot)),
                version.received and version.received.isoformat(),
            )
            values = name, version.number, bot, received, version.verdict, version.detail, version.late
            self._sql.execute("INSERT OR REPLACE INTO versions VALUES (?, ?, ?, ?, ?, ?, ?)", values)
