"""The stored tournaments, with their seeds and their bots' versions."""

import sqlite3
from collections.abc import Sequence
from pathlib import Path

import orjson
from pydantic import TypeAdapter

from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.match import Match
from arena.model.settings import Limits, Settings
from arena.model.tournament import ScheduledMatch, Tournament
from arena.store import rows
from arena.store.games import Games
from arena.text import suggestion
from arena.uno.rules import Rules

_TOURNAMENT = TypeAdapter(Tournament)
_NAMED = "(?1 IS NULL OR {} = ?1)"
_KEPT = "(tournaments.position IS NOT NULL OR seed IN (SELECT seed FROM revealed))"
_WAITING = (
    "SELECT name FROM tournaments WHERE position IS NOT NULL AND entrants = '[]'"  # any of its games may yet count
)
_SUPERSEDED = f"""FROM games
    WHERE match IN (SELECT id FROM matches WHERE {_NAMED.format("tournament")} AND tournament NOT IN ({_WAITING}))
    AND rowid NOT IN (
        SELECT games.rowid FROM tournaments JOIN schedule ON tournament = name JOIN games USING (match)
        WHERE {_KEPT} AND number < json_extract(settings, '$.games'))"""


def _terms(settings: Settings) -> list[str]:
    return [part.model_dump_json(exclude_defaults=True) for part in (settings.rules, settings.limits)]


class Store:
    """One results folder. Changes last only once they are committed."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self.games = Games(connection)
        self._sql = connection

    def commit(self) -> None:
        """Make the changes so far last, all or none."""
        self._sql.commit()

    # Tournaments

    def tournaments(self, only: str | None = None) -> list[Tournament]:
        """Those in a tournament file, in its order; or the one named, even if it has been taken out of the file."""
        if only is None:
            query = "SELECT name FROM tournaments WHERE position IS NOT NULL ORDER BY file, position"
            return [found for (name,) in self._sql.execute(query).fetchall() if (found := self.tournament(name))]
        if found := self.tournament(only):
            return [found]
        names = [name for (name,) in self._sql.execute("SELECT name FROM tournaments")]
        raise UsageError(f"No tournament named '{only}' is stored in {self.folder}. {suggestion(only, names)}")

    def tournament(self, name: str) -> Tournament | None:
        """The tournament with this name, if one is stored."""
        columns = "settings", "seed", "level", "participants", "byes", "planned_matches"
        row = self._sql.execute(
            "SELECT settings, seed, level, entrants, byes, planned_matches FROM tournaments WHERE name = ?", (name,)
        ).fetchone()
        if not row:
            return None
        stored = dict(zip(columns, row, strict=True))
        query = """SELECT match, bots, meeting, swiss_round FROM schedule LEFT JOIN matches ON id = match
            WHERE schedule.tournament = ? ORDER BY position"""
        with rows.decoding(f"the tournament {name}"):
            decoded = {part: orjson.loads(stored[part]) for part in ("settings", "participants", "byes")}
            found = _TOURNAMENT.validate_python(stored | decoded)
            field = found.bots
            for match, pairs, meeting, swiss_round in self._sql.execute(query, (name,)):
                bots = tuple(field[bot] for bot, _ in orjson.loads(pairs))
                if len(bots) != found.settings.seats or not isinstance(meeting, int):
                    raise ValueError
                found.schedule.append(
                    ScheduledMatch(rows.match_id(match), bots, found.settings.games, meeting, swiss_round)
                )
            return found

    def is_complete(self, tournament: Tournament) -> bool:
        """Whether all of a tournament's games are stored."""
        return sum(map(self.games.count, tournament.schedule)) == tournament.planned_games > 0

    def holds_terms(self, match: Match, settings: Settings) -> bool:
        """Whether a match is stored with these bots, rules and limits, which is where a replay reads them."""
        query = "SELECT tournament, bots, rules, limits FROM matches WHERE id = ?"
        name, bots, rules, limits = self._sql.execute(query, (rows.match_number(match.id),)).fetchone()
        try:
            stored = name, orjson.loads(bots), Rules.model_validate_json(rules), Limits.model_validate_json(limits)
        except ValueError:
            return False
        return stored == (settings.name, [[bot.name, bot.hash] for bot in match.bots], settings.rules, settings.limits)

    def has_played(self, bot: Bot, settings: Settings) -> bool:
        """Whether this version of a bot has a stored game in a tournament, under these rules and limits."""
        query = """SELECT 1 FROM matches WHERE tournament = ? AND instr(bots, ?) AND rules = ? AND limits = ?
            AND EXISTS (SELECT 1 FROM games WHERE match = id)"""
        values = settings.name, rows.to_json((bot.name, bot.hash)), *_terms(settings)
        return bool(self._sql.execute(query, values).fetchone())

    def save(self, tournament: Tournament, file: str, known_matches: int = 0) -> None:
        """Store a tournament in place of the one with its name. Its first `known_matches` are stored already."""
        if not self._sql.in_transaction:
            self._sql.execute("BEGIN")
        self._sql.execute("SAVEPOINT saving")
        try:
            self._save(tournament, file, known_matches)
        except KeyboardInterrupt:
            self._sql.execute("ROLLBACK TO saving")  # the games stored before it will still be committed
            raise
        self._sql.execute("RELEASE saving")

    def _save(self, tournament: Tournament, file: str, known_matches: int) -> None:
        settings, name = tournament.settings, tournament.name
        self._sql.execute(
            "INSERT OR REPLACE INTO tournaments VALUES "
            "(?1, ?2, coalesce((SELECT position FROM tournaments WHERE name = ?1), 0), ?3, ?4, ?5, ?6, ?7, ?8)",
            (
                name,
                file,
                settings.model_dump_json(),
                tournament.seed,
                tournament.level,
                rows.to_json(tournament.participants),
                rows.to_json(tournament.byes),
                tournament.planned_matches,
            ),
        )
        versions = [
            (participant.bot.name, participant.bot.hash)
            for participant in tournament.participants
            if participant.bot.hash
        ]
        self._sql.executemany("INSERT OR IGNORE INTO versions VALUES (?, ?)", versions)
        new = [(rows.match_number(scheduled.id), scheduled) for scheduled in tournament.schedule[known_matches:]]
        changed = _terms(settings)
        self._sql.executemany(
            "INSERT OR IGNORE INTO matches VALUES (?, ?, ?, ?, ?, ?)",
            (
                (
                    match,
                    name,
                    rows.to_json([(bot.name, bot.hash) for bot in scheduled.bots]),
                    scheduled.meeting,
                    *changed,
                )
                for match, scheduled in new
            ),
        )
        self._sql.execute("DELETE FROM schedule WHERE tournament = ? AND position >= ?", (name, known_matches))
        self._sql.executemany(
            "INSERT INTO schedule VALUES (?, ?, ?, ?)",
            (
                (name, position, match, scheduled.swiss_round)
                for position, (match, scheduled) in enumerate(new, known_matches)
            ),
        )

    def arrange(self, file: str, names: Sequence[str]) -> None:
        """Record which tournaments a file has now, and their order. Those that it no longer has are set aside."""
        self._sql.execute("UPDATE tournaments SET position = NULL WHERE file = ?", (file,))
        query = "UPDATE tournaments SET position = ?, file = ? WHERE name = ?"
        self._sql.executemany(query, ((position, file, name) for position, name in enumerate(names)))

    # Seeds

    def secret_seed(self, tournament: str) -> str | None:
        """The seed that was drawn for a tournament with none typed."""
        row = self._sql.execute("SELECT seed FROM secret_seeds WHERE tournament = ?", (tournament,)).fetchone()
        return str(row[0]) if row else None

    def keep_secret_seed(self, tournament: str, seed: str) -> None:
        """Keep it even if a seed is typed later, so that its games count again once that is taken out."""
        self._sql.execute("INSERT OR IGNORE INTO secret_seeds VALUES (?, ?)", (tournament, seed))

    def reveal(self, seed: str) -> None:
        """Mark a seed as public."""
        self._sql.execute("INSERT OR IGNORE INTO revealed VALUES (?)", (seed,))

    def is_revealed(self, seed: str) -> bool:
        """Whether a seed is public, so that no more games may be played with it."""
        return bool(self._sql.execute("SELECT 1 FROM revealed WHERE seed = ?", (seed,)).fetchone())

    def is_closed(self, tournament: str) -> bool:
        """Whether the seed of a stored tournament is public."""
        query = "SELECT 1 FROM tournaments JOIN revealed USING (seed) WHERE name = ?"
        return bool(self._sql.execute(query, (tournament,)).fetchone())

    # Versions of bots

    def versions(self, name: str) -> set[str]:
        """The hashes that have been entered under a bot's name."""
        return {digest for (digest,) in self._sql.execute("SELECT hash FROM versions WHERE name = ?", (name,))}

    # Upkeep

    def kept(self) -> list[Tournament]:
        """The tournaments that pruning leaves: those in a tournament file, and those that are closed."""
        names = self._sql.execute(f"SELECT name FROM tournaments WHERE {_KEPT}").fetchall()
        return [found for (name,) in names if (found := self.tournament(name))]

    def superseded_games(self, only: str | None) -> int:
        """How many games no longer count, in one tournament or in all."""
        return int(self._sql.execute(f"SELECT count(*) {_SUPERSEDED}", (only,)).fetchone()[0])

    def prune(self, only: str | None) -> None:
        """Delete the games, matches and tournaments that no longer count, and give the space back."""
        self._sql.execute(f"DELETE {_SUPERSEDED}", (only,))
        self._sql.execute(f"DELETE FROM tournaments WHERE NOT {_KEPT} AND {_NAMED.format('name')}", (only,))
        self._sql.execute("DELETE FROM schedule WHERE tournament NOT IN (SELECT name FROM tournaments)")
        unused = "id NOT IN (SELECT match FROM schedule) AND id NOT IN (SELECT match FROM games)"
        self._sql.execute(f"DELETE FROM matches WHERE {unused}")
        self.commit()
        self._sql.execute("VACUUM")

    def damage(self) -> list[str]:
        """What SQLite's own check of the file finds."""
        return [problem for (problem,) in self._sql.execute("PRAGMA integrity_check(10)") if problem != "ok"]
