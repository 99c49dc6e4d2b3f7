"""The stored log of the jury's acts."""

import sqlite3

from pydantic import TypeAdapter

from arena.model.jury import JuryAct
from arena.store import rows

_ACTS = TypeAdapter(list[JuryAct])


class JuryLog:
    """Reads and adds acts. None is ever changed: an act is undone by another."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def add(self, act: JuryAct) -> None:
        """Log an act."""
        self._sql.execute("INSERT INTO jury_log VALUES (NULL, ?, ?, ?, ?, ?, ?)", (act.at.isoformat(), *act[1:]))

    def acts(self, tournament: str | None = None) -> list[JuryAct]:
        """Every act, or those that bear on one tournament, oldest first."""
        query = f"""SELECT {", ".join(JuryAct._fields)} FROM jury_log
            WHERE ?1 IS NULL OR tournament IS NULL OR tournament = ?1 ORDER BY id"""
        with rows.decoding("the jury's log"):
            return _ACTS.validate_python(self._sql.execute(query, (tournament,)).fetchall())

    def disqualified(self, tournament: str) -> dict[str, str]:
        """The entrants that are disqualified from a tournament, each with the reason. The latest act decides."""
        latest = {act.bot: act for act in self.acts(tournament) if act.action in ("disqualify", "reinstate")}
        return {bot: act.reason for bot, act in latest.items() if bot and act.action == "disqualify"}
