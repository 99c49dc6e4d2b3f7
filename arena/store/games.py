"""The stored games."""

import re
import sqlite3
import time
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from datetime import UTC, datetime
from functools import cache
from itertools import groupby, repeat
from operator import attrgetter
from typing import Any

import orjson

from arena.errors import DamagedDataError, UsageError
from arena.model.match import game_id
from arena.model.record import Record, StoredGame
from arena.model.settings import Limits
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import rows
from arena.store.match_cache import MatchCache
from arena.store.rows import GAME_COLUMNS
from arena.store.transactions import transaction
from arena.uno.rules import Rules

_INSERT_GAME = f"""INSERT OR IGNORE INTO games ({GAME_COLUMNS}, checksum, played_at)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)"""
# Indexes into a row of GAME_COLUMNS.
_MATCH = 0
_NUMBER = 1


class Games:
    """Reads and adds games. A game counts only while its match is in a schedule, but `find` sees every game."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._sql = connection
        self.cache: MatchCache | None = None

    def use_cache(self, cache: MatchCache) -> None:
        """Keep what is worked out from each match in this cache. The store must be open for reading."""
        cache.drop_changed(self._sql)
        self.cache = cache

    def add(self, match_id: str, records: Iterable[Record], played_at: Iterable[datetime | None] | None = None) -> None:
        """Store games, as played now unless `played_at` has their times. A game that is there already stays."""
        match = rows.match_number(match_id)
        game_rows = (rows.game_row(match, record) for record in records)
        times: Iterable[int | None] = repeat(int(time.time())) if played_at is None else map(_seconds_of, played_at)
        values = ((*row, rows.checksum(row), seconds) for row, seconds in zip(game_rows, times, strict=False))
        with transaction(self._sql):
            self._sql.executemany(_INSERT_GAME, values)

    def delete(self, match_id: str) -> None:
        """Delete a match's games from a copy of a contest, so that they can be fetched again."""
        self._sql.execute("DELETE FROM games WHERE match = ?", (rows.match_number(match_id),))

    def replace(self, match_id: str, records: Sequence[Record]) -> None:
        """Store games that were played again. The records that they replace are kept, but no longer count."""
        games = [(rows.match_number(match_id), record.number) for record in records]
        condition = "WHERE match = ? AND number = ?"
        with transaction(self._sql):
            self._sql.executemany(f"INSERT INTO rejudged_games SELECT * FROM games {condition}", games)
            self._sql.executemany(f"DELETE FROM games {condition}", games)
            self.add(match_id, records)

    def count(self, match: ScheduledMatch) -> int:
        """Return how many of a match's games are stored."""
        query = "SELECT count(*) FROM games WHERE match = ? AND number < ?"
        return int(self._sql.execute(query, (rows.match_number(match.id), match.games)).fetchone()[0])

    def counts(self, matches: Sequence[ScheduledMatch]) -> list[int]:
        """Return how many games are stored of each of these matches."""
        query = "SELECT (SELECT count(*) FROM games WHERE match = value AND number < ?) FROM json_each(?)"
        counts: list[int] = []
        for games, same_length in groupby(matches, attrgetter("games")):  # one query for each run of equal lengths
            numbers = rows.to_json([rows.match_number(match.id) for match in same_length])
            counts.extend(count for (count,) in self._sql.execute(query, (games, numbers)))
        return counts

    def seconds_used(self, since: datetime, most_games: int) -> dict[str, float]:
        """Return the time that each entrant's bots were charged since a moment, in at most the latest `most_games`."""
        query = """SELECT bots, seating, figures
            FROM (SELECT match, seating, figures, played_at FROM games ORDER BY rowid DESC LIMIT ?)
            JOIN matches ON id = match WHERE played_at >= ?"""
        used = defaultdict[str, float](float)
        lineup_of = cache(orjson.loads)
        for bots, seating, figures in self._sql.execute(query, (most_games, since.timestamp())):
            # A damaged game may be skipped, since these times only decide who plays first.
            with suppress(DamagedDataError), rows.decoding("a game"):
                for bot, stats in zip(seating, rows.stats_of(figures, len(seating)), strict=True):
                    entrant = lineup_of(bots)[bot][0]
                    used[entrant] += stats.total_us / 1e6
        return used

    def numbers(self, match_id: str, among: range) -> set[int]:
        """Return which of these games of a match are stored."""
        query = "SELECT number FROM games WHERE match = ? AND number >= ? AND number < ?"
        cursor = self._sql.execute(query, (rows.match_number(match_id), among.start, among.stop))
        return {number for (number,) in cursor}

    def records(self, match_id: str, among: range) -> Iterator[Record]:
        """Yield the records of these games of a match, in order, as far as they are stored."""
        query = f"SELECT {GAME_COLUMNS} FROM games WHERE match = ? AND number >= ? AND number < ? ORDER BY number"
        for row in self._sql.execute(query, (rows.match_number(match_id), among.start, among.stop)):
            if row[_NUMBER] in among:  # the query tests only the ends of the range
                yield rows.record_of(row)

    def match_ids(self, tournament: str) -> list[str]:
        """Return the id of every stored match of a tournament, whether or not it still counts."""
        cursor = self._sql.execute("SELECT id FROM matches WHERE tournament = ?", (tournament,))
        return [rows.match_id(number) for (number,) in cursor]

    def rank_sums(self, match: ScheduledMatch, before_rejudging: bool = False) -> list[int] | None:
        """Return the sum of each bot's ranks over a match's games, or None while the match is unfinished."""
        if self.count(match) < match.games:
            return None
        records = {record.number: record for record in self.records(match.id, range(match.games))}
        if before_rejudging:
            records |= self._original_records(match)
        sums = [0] * len(match.bots)
        for record in records.values():
            for bot, stats in zip(record.seating, record.stats, strict=True):
                sums[bot] += stats.rank
        return sums

    def _original_records(self, match: ScheduledMatch) -> dict[int, Record]:
        """Return the oldest undamaged record of each game of a match that has been rejudged, by the game's number."""
        query = f"""SELECT {GAME_COLUMNS}, checksum FROM rejudged_games
            WHERE match = ? AND number < ? ORDER BY rowid DESC"""
        records = {}
        for *row, checksum in self._sql.execute(query, (rows.match_number(match.id), match.games)):
            if rows.checksum(row) == checksum:
                records[row[_NUMBER]] = rows.record_of(row)  # an older record comes later, and replaces this
        return records

    def scheduled(
        self, tournament: Tournament, only_faults: bool = False, bot: str | None = None
    ) -> Iterator[tuple[ScheduledMatch, StoredGame]]:
        """Yield a tournament's games, or those of one entrant, in schedule order and each with its match."""
        condition = "AND faults IS NOT NULL" if only_faults else ""
        schedule = [match for match in tournament.schedule if bot is None or bot in match.names]
        for position, *row in self.rows_of(schedule, f"{GAME_COLUMNS}, played_at", condition):
            match = schedule[position]
            yield match, _stored_game(tournament, match, row)

    def of_match(self, tournament: Tournament, match: ScheduledMatch, among: range) -> Iterator[StoredGame]:
        """Yield these games of one match, in order, as far as they are stored."""
        up_to_stop = match._replace(games=among.stop)
        game_rows = self.rows_of([up_to_stop], f"{GAME_COLUMNS}, played_at", f"AND number >= {among.start}")
        return (_stored_game(tournament, match, row) for _, *row in game_rows)

    def count_rejudged(self) -> dict[str, int]:
        """Return how many records have been replaced, in each match that has any."""
        cursor = self._sql.execute("SELECT match, count(*) FROM rejudged_games GROUP BY match")
        return {rows.match_id(match): int(count) for match, count in cursor}

    def superseded(self, tournament: Tournament) -> Iterator[StoredGame]:
        """Yield the stored games of a tournament that no longer count, apart from those that were rejudged."""
        games_that_count = {match.id: match.games for match in tournament.schedule}
        query = "SELECT id FROM matches WHERE tournament = ? ORDER BY id"
        for (match,) in self._sql.execute(query, (tournament.name,)).fetchall():
            first_superseded = games_that_count.get(rows.match_id(match), 0)
            yield from self._select("games", "id = ? AND number >= ?", match, first_superseded)

    def of_entrant(self, tournament: str, name: str, apart_from: Container[str]) -> Iterator[StoredGame]:
        """Yield an entrant's stored games in a tournament, latest match first. `apart_from` has match ids to skip."""
        query = """SELECT id FROM matches
            WHERE tournament = ? AND EXISTS (SELECT 1 FROM json_each(bots) WHERE json_extract(value, '$[0]') = ?)
            ORDER BY (SELECT max(rowid) FROM games WHERE match = matches.id) DESC"""
        for (match,) in self._sql.execute(query, (tournament, name)).fetchall():
            if rows.match_id(match) not in apart_from:
                yield from list(self._select("games", "id = ?", match))

    def rejudged(self, tournament: Tournament) -> Iterator[StoredGame]:
        """Yield the records that rejudging has replaced in a tournament, apart from any too damaged to read."""
        return self._select("rejudged_games", "tournament = ?", tournament.name, skip_damaged=True)

    def find(self, typed: str, original: bool = False) -> StoredGame:
        """Return the game with this id, whether it counts or not. The part before the dash may be cut short.

        With `original`, return the record from before the game was first rejudged.
        """
        games = []
        cleaned = typed.strip().strip('"').lower()
        if parts := re.fullmatch(r"([0-9a-f]{1,16})-([0-9]{1,12})", cleaned):
            prefix, number = parts.groups()
            lowest = rows.match_number(prefix.ljust(16, "0"))
            highest = rows.match_number(prefix.ljust(16, "f"))
            table = "rejudged_games" if original else "games"
            games = list(self._select(table, "id BETWEEN ? AND ? AND number = ?", lowest, highest, int(number)))
        if len({game.id for game in games}) > 1:
            raise UsageError(f"{len(games)} games have an id like '{typed}'. Give more of it.")
        if not games:
            what = "rejudged game" if original else "game"
            raise UsageError(
                f"No {what} has the id '{typed}'. Ids look like 3f9a1c2b7d4e5f60-17; `arena games` lists them."
            )
        return games[0]

    def _select(self, table: str, condition: str, *values: object, skip_damaged: bool = False) -> Iterator[StoredGame]:
        """Yield the games of a table that meet a condition, with the bots, rules and limits of their stored matches."""
        query = f"""SELECT tournament, bots, rules, limits, played_at, {GAME_COLUMNS}
            FROM matches CROSS JOIN {table} ON match = id WHERE {condition} ORDER BY id, number, {table}.rowid"""
        for tournament, bots, rules, limits, played_at, *row in self._sql.execute(query, values):
            with suppress(DamagedDataError) if skip_damaged else nullcontext():
                record = rows.record_of(row)
                match_id = rows.match_id(row[_MATCH])
                with rows.decoding(f"match {match_id}"):
                    lineup = orjson.loads(bots)
                    names_and_hashes = [lineup[bot][:2] for bot in record.seating]
                    names, hashes = zip(*names_and_hashes, strict=True)
                    game = StoredGame(
                        str(tournament),
                        match_id,
                        names,
                        hashes,
                        Rules.model_validate_json(rules),
                        Limits.model_validate_json(limits),
                        record,
                        _time_of(played_at),
                    )
                yield game

    def checked(self, match: ScheduledMatch) -> Iterator[tuple[int, Record | None, bool]]:
        """Yield each stored game's number, its record (None if unreadable), and whether it matches its checksum."""
        for _, *row, checksum in self.rows_of([match], f"{GAME_COLUMNS}, checksum", "AND typeof(number) = 'integer'"):
            try:
                yield row[_NUMBER], rows.record_of(row), rows.checksum(row) == checksum
            except DamagedDataError:
                yield row[_NUMBER], None, False

    def count_damaged(self, tournaments: Iterable[Tournament]) -> int:
        """Return how many games of these tournaments do not match their checksums."""
        damaged = 0
        for tournament in tournaments:
            for _, *row, checksum in self.rows_of(tournament.schedule, f"{GAME_COLUMNS}, checksum"):
                if rows.checksum(row) != checksum:
                    damaged += 1
        return damaged

    def checksums(self, match: ScheduledMatch) -> list[tuple[int, bytes]]:
        """Return the number and checksum of each stored game of a match. Rejudging changes a game's checksum."""
        return [(number, checksum) for _, number, checksum in self.rows_of([match], "number, checksum")]

    def rows_of(self, schedule: Sequence[ScheduledMatch], columns: str, condition: str = "") -> Iterator[Any]:
        """Yield the rows of these matches' games, each starting with its match's index. For this package only."""
        query = f"SELECT ?, {columns} FROM games WHERE match = ? AND number < ? {condition} ORDER BY number"
        for position, match in enumerate(schedule):
            # Not `yield from`, which would close the cursor after its connection if the reader stops early.
            for row in self._sql.execute(query, (position, rows.match_number(match.id), match.games)):  # noqa: UP028
                yield row


def _stored_game(tournament: Tournament, match: ScheduledMatch, row: Sequence[Any]) -> StoredGame:
    """Return the game in a row that has GAME_COLUMNS and then `played_at`."""
    *columns, played_at = row
    record = rows.record_of(columns)
    settings = tournament.settings
    with rows.decoding(f"game {game_id(match.id, record.number)}"):
        seated = [match.bots[bot] for bot in record.seating]
        names = tuple(bot.name for bot in seated)
        hashes = tuple(bot.hash for bot in seated)
        when = _time_of(played_at)
    return StoredGame(settings.name, match.id, names, hashes, settings.rules, settings.limits, record, when)


def _seconds_of(moment: datetime | None) -> int | None:
    return None if moment is None else int(moment.timestamp())


def _time_of(seconds: int | None) -> datetime | None:
    return None if seconds is None else datetime.fromtimestamp(seconds, UTC)
