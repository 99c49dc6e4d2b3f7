"""The stored games."""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, NamedTuple

import orjson

from arena.errors import DamagedDataError
from arena.model.record import Record, StoredGame
from arena.model.sandbox_level import SandboxLevel
from arena.model.settings import Limits
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import rows
from arena.store.rows import GAME_COLUMNS
from arena.uno.rules import Rules

_ROWS_AT_ONCE = 2000


class Summary(NamedTuple):
    """The columns of a game that standings need, still packed."""

    position: int
    number: int
    key: bytes
    seating: bytes
    rounds: int
    level: SandboxLevel
    stats: bytes
    faults: str | None


class Games:
    """Only the games of a tournament's present schedule count; `find` alone sees superseded ones too."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def add(self, match_id: str, records: Iterable[Record]) -> None:
        """Store games. One that is there already stays as it is."""
        values = (rows.game_row(rows.match_number(match_id), record) for record in records)
        self._sql.executemany(
            f"INSERT OR IGNORE INTO games ({GAME_COLUMNS}, checksum) VALUES ({'?, ' * 12}?)",
            ((*row, rows.checksum(row)) for row in values),
        )

    def count(self, match_id: str, below: int) -> int:
        """How many of a match's first games are stored."""
        query = "SELECT count(*) FROM games WHERE match = ? AND number < ?"
        return int(self._sql.execute(query, (rows.match_number(match_id), below)).fetchone()[0])

    def numbers(self, match_id: str, among: range) -> set[int]:
        """Which of these games of a match are stored."""
        query = "SELECT number FROM games WHERE match = ? AND number >= ? AND number < ?"
        found = self._sql.execute(query, (rows.match_number(match_id), among.start, among.stop))
        return {number for (number,) in found}

    def records(self, match_id: str, among: range) -> Iterator[Record]:
        """Those of these games of a match that are stored, in order."""
        query = f"SELECT {GAME_COLUMNS} FROM games WHERE match = ? AND number >= ? AND number < ? ORDER BY number"
        for row in self._sql.execute(query, (rows.match_number(match_id), among.start, among.stop)):
            if row[1] in among:
                yield rows.record_of(row)

    def rank_sums(self, slot: ScheduledMatch, games: int) -> list[int] | None:
        """The sum of each bot's ranks over a match of so many games. None if the match is unfinished."""
        if self.count(slot.match_id, games) < games:
            return None
        sums = [0] * len(slot.table)
        for record in self.records(slot.match_id, range(games)):
            for bot, stats in zip(record.seating, record.stats, strict=True):
                sums[bot] += stats.rank
        return sums

    def scheduled(
        self, tournament: Tournament, only_faults: bool = False
    ) -> Iterator[tuple[ScheduledMatch, StoredGame]]:
        """A tournament's games, in schedule order."""
        settings, bots = tournament.settings, tournament.bots
        condition = "AND faults IS NOT NULL" if only_faults else ""
        for position, *row in self._in_schedule_order(tournament, GAME_COLUMNS, condition):
            record = rows.record_of(row)
            with rows.decoding(f"the schedule of {tournament.name}"):
                slot = tournament.schedule[position]
                names = tuple(slot.table[bot] for bot in record.seating)
                hashes = tuple(bots[name].hash for name in names)
            yield slot, StoredGame(settings.name, slot.match_id, names, hashes, settings.rules, settings.limits, record)

    def summaries(self, tournament: Tournament) -> Iterator[list[Summary]]:
        """The same games, some thousands at a time, with no moves and nothing decoded."""
        found = map(
            Summary._make, self._in_schedule_order(tournament, "number, key, seating, rounds, level, figures, faults")
        )
        while some := list(islice(found, _ROWS_AT_ONCE)):
            yield some

    def find(self, match_prefix: str, number: int) -> list[StoredGame]:
        """The games with this number in the matches whose ids begin with these hex digits."""
        low, high = (rows.match_number(match_prefix.ljust(16, digit)) for digit in "0f")
        query = f"""SELECT tournament, bots, rules, limits, {GAME_COLUMNS}
            FROM matches CROSS JOIN games ON match = id WHERE id BETWEEN ? AND ? AND number = ?"""
        found = []
        for tournament, table, rules, limits, *row in self._sql.execute(query, (low, high, number)):
            record, match_id = rows.record_of(row), rows.match_id(row[0])
            with rows.decoding(f"match {match_id}"):
                names, hashes = zip(*(orjson.loads(table)[bot] for bot in record.seating), strict=True)
                settings = Rules.model_validate_json(rules), Limits.model_validate_json(limits)
            found.append(StoredGame(str(tournament), match_id, names, hashes, *settings, record))
        return found

    def checked(self, match_id: str, below: int) -> Iterator[tuple[int, Record | None, bool]]:
        """Each stored game's number, its record (None if unreadable), and whether it matches its checksum."""
        query = f"""SELECT {GAME_COLUMNS}, checksum FROM games
            WHERE match = ? AND number < ? AND typeof(number) = 'integer'
            ORDER BY number"""
        for *row, checksum in self._sql.execute(query, (rows.match_number(match_id), below)):
            try:
                yield row[1], rows.record_of(row), rows.checksum(row) == checksum
            except DamagedDataError:
                yield row[1], None, False

    def _in_schedule_order(self, tournament: Tournament, columns: str, condition: str = "") -> Iterator[Any]:
        """Each row begins with the position of its match."""
        query = f"SELECT ?, {columns} FROM games WHERE match = ? AND number < ? {condition} ORDER BY number"
        for position, slot in enumerate(tournament.schedule):
            yield from self._sql.execute(query, (position, rows.match_number(slot.match_id), tournament.settings.games))
