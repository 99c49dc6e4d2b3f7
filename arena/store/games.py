"""The stored games."""

import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import orjson

from arena.errors import DamagedDataError, UsageError
from arena.model.record import Record, StoredGame
from arena.model.settings import Limits
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import rows
from arena.store.rows import GAME_COLUMNS
from arena.uno.rules import Rules


class Games:
    """Reads and adds games. A game counts only while its match is in a schedule, but `find` sees every one."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection

    def add(self, match_id: str, records: Iterable[Record]) -> None:
        """Store games. One that is there already stays as it is."""
        values = (rows.game_row(rows.match_number(match_id), record) for record in records)
        self._sql.executemany(
            f"INSERT OR IGNORE INTO games ({GAME_COLUMNS}, checksum) VALUES ({'?, ' * 12}?)",
            ((*row, rows.checksum(row)) for row in values),
        )

    def count(self, match: ScheduledMatch) -> int:
        """How many of a match's games are stored."""
        query = "SELECT count(*) FROM games WHERE match = ? AND number < ?"
        return int(self._sql.execute(query, (rows.match_number(match.id), match.games)).fetchone()[0])

    def numbers(self, match_id: str, among: range) -> set[int]:
        """Which of these games of a match are stored."""
        query = "SELECT number FROM games WHERE match = ? AND number >= ? AND number < ?"
        found = self._sql.execute(query, (rows.match_number(match_id), among.start, among.stop))
        return {number for (number,) in found}

    def records(self, match_id: str, among: range) -> Iterator[Record]:
        """The records of these games of a match, in order, as far as they are stored."""
        query = f"SELECT {GAME_COLUMNS} FROM games WHERE match = ? AND number >= ? AND number < ? ORDER BY number"
        for row in self._sql.execute(query, (rows.match_number(match_id), among.start, among.stop)):
            if row[1] in among:
                yield rows.record_of(row)

    def rank_sums(self, match: ScheduledMatch) -> list[int] | None:
        """The sum of each bot's ranks over a match's games, or None while the match is unfinished."""
        if self.count(match) < match.games:
            return None
        sums = [0] * len(match.bots)
        for record in self.records(match.id, range(match.games)):
            for bot, stats in zip(record.seating, record.stats, strict=True):
                sums[bot] += stats.rank
        return sums

    def scheduled(
        self, tournament: Tournament, only_faults: bool = False
    ) -> Iterator[tuple[ScheduledMatch, StoredGame]]:
        """A tournament's games, in schedule order."""
        settings, condition = tournament.settings, "AND faults IS NOT NULL" if only_faults else ""
        for position, *row in self.rows_of(tournament.schedule, GAME_COLUMNS, condition):
            match, record = tournament.schedule[position], rows.record_of(row)
            with rows.decoding(f"the schedule of {tournament.name}"):
                names, hashes = zip(
                    *((match.bots[bot].name, match.bots[bot].hash) for bot in record.seating), strict=True
                )
            yield match, StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record)

    def find(self, game_id: str) -> StoredGame:
        """The game with this id, whether it counts or not. The part before the dash may be cut short."""
        found = []
        if parts := re.fullmatch(r"([0-9a-f]{1,16})-([0-9]{1,12})", game_id.strip().strip('"').lower()):
            low, high = (rows.match_number(parts[1].ljust(16, digit)) for digit in "0f")
            query = f"""SELECT tournament, bots, rules, limits, {GAME_COLUMNS}
                FROM matches CROSS JOIN games ON match = id WHERE id BETWEEN ? AND ? AND number = ?"""
            found = self._sql.execute(query, (low, high, int(parts[2]))).fetchall()
        if len(found) > 1:
            raise UsageError(f"{len(found)} games have an id like '{game_id}'. Give more of it.")
        if not found:
            raise UsageError(
                f"No game has the id '{game_id}'. Ids look like 3f9a1c2b7d4e5f60-17; `arena games` lists them."
            )
        tournament, bots, rules, limits, *row = found[0]
        record, match_id = rows.record_of(row), rows.match_id(row[0])
        with rows.decoding(f"match {match_id}"):
            names, hashes = zip(*(orjson.loads(bots)[bot][:2] for bot in record.seating), strict=True)
            terms = Rules.model_validate_json(rules), Limits.model_validate_json(limits)
        return StoredGame(str(tournament), match_id, names, hashes, *terms, record)

    def checked(self, match: ScheduledMatch) -> Iterator[tuple[int, Record | None, bool]]:
        """Each stored game's number, its record (None if unreadable), and whether it matches its checksum."""
        for _, *row, checksum in self.rows_of([match], f"{GAME_COLUMNS}, checksum", "AND typeof(number) = 'integer'"):
            try:
                yield row[1], rows.record_of(row), rows.checksum(row) == checksum
            except DamagedDataError:
                yield row[1], None, False

    def rows_of(self, schedule: Sequence[ScheduledMatch], columns: str, condition: str = "") -> Iterator[Any]:
        """For this package only: the rows of these matches' games, each starting with its match's place."""
        query = f"SELECT ?, {columns} FROM games WHERE match = ? AND number < ? {condition} ORDER BY number"
        for position, match in enumerate(schedule):
            yield from self._sql.execute(query, (position, rows.match_number(match.id), match.games))
