"""The stored log of the jury's acts, and the games that it has ordered to be played again."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import orjson
from pydantic import TypeAdapter

from arena.model.tournament import JuryAct
from arena.store import rows

_ACTS = TypeAdapter(list[JuryAct])


class Rejudging(NamedTuple):
    """The games that one act has ordered to be played again, and that have not been yet."""

    act: int
    tournament: str
    games: dict[str, set[int]]  # their numbers, by match


class JuryLog:
    """Reads and adds the jury's acts. An act is undone by adding another act."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def add(self, act: JuryAct) -> int:
        """Log an act, and return its id."""
        values = act._replace(at=act.at.isoformat(), spared=rows.to_json(act.spared))  # type: ignore[arg-type]
        cursor = self._sql.execute("INSERT INTO jury_log VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", values)
        return cursor.lastrowid or 0

    def acts(self, tournament: str | None = None) -> list[JuryAct]:
        """Return every act, or those that bear on one tournament, oldest first."""
        query = f"""SELECT {", ".join(JuryAct._fields)} FROM jury_log
            WHERE ?1 IS NULL OR tournament IS NULL OR tournament = ?1 ORDER BY id"""
        cursor = self._sql.execute(query, (tournament,))
        with rows.decoding("the jury's log"):
            acts = _ACTS.validate_python([(*row, orjson.loads(spared)) for *row, spared in cursor])
        return [act for act in acts if tournament not in act.spared]

    def disqualified(self, tournament: str) -> dict[str, str]:
        """Return the entrants that are disqualified from a tournament, each with the reason. The latest act decides."""
        latest = {act.bot: act for act in self.acts(tournament) if act.action in ("disqualify", "reinstate")}
        return {bot: act.reason for bot, act in latest.items() if bot and act.action == "disqualify"}

    # Rejudging

    def order_rejudging(self, act: JuryAct, games: Iterable[tuple[str, int]]) -> int:
        """Log an act that orders games to be played again, each given by its match and number. Returns the act's id."""
        act_id = self.add(act)
        values = ((rows.match_number(match_id), number, act_id) for match_id, number in games)
        self._sql.executemany("INSERT INTO rejudging VALUES (?, ?, ?)", values)
        return act_id

    def rejudging(self) -> list[Rejudging]:
        """Return what is still to be played again, oldest act first."""
        by_act: dict[int, Rejudging] = {}
        query = "SELECT act, tournament, match, number FROM rejudging JOIN jury_log ON id = act ORDER BY act"
        for act, tournament, match, number in self._sql.execute(query):
            if act not in by_act:
                by_act[act] = Rejudging(act, tournament, defaultdict(set))
            by_act[act].games[rows.match_id(match)].add(number)
        return list(by_act.values())

    def note_rejudged(self, act: int, match_id: str, numbers: Iterable[int]) -> None:
        """Count some games as played again."""
        values = [(rows.match_number(match_id), number) for number in numbers]
        self._sql.executemany("DELETE FROM rejudging WHERE match = ? AND number = ?", values)
        self._sql.execute("UPDATE jury_log SET games = games + ? WHERE id = ?", (len(values), act))

    def end_rejudging(self, act: int) -> None:
        """Give up whatever is left of an order. If none of its games was played again, its act leaves the log."""
        self._sql.execute("DELETE FROM rejudging WHERE act = ?", (act,))
        self._sql.execute("DELETE FROM jury_log WHERE id = ? AND games = 0", (act,))

    def games_rejudged(self, act: int) -> int:
        """Return how many games have been played again under an act."""
        return int(self._sql.execute("SELECT coalesce(max(games), 0) FROM jury_log WHERE id = ?", (act,)).fetchone()[0])
