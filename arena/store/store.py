"""The stored tournaments and their seeds, in the `Store` that also holds every other part of the results."""

import sqlite3
from collections.abc import Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import orjson
from pydantic import TypeAdapter

from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.match import Match
from arena.model.settings import Limits, Settings
from arena.model.status import Event
from arena.model.tournament import ScheduledMatch, Tournament
from arena.paths import SERVER_DATABASE
from arena.store import rows
from arena.store.entrants import Entrants
from arena.store.facts import Facts
from arena.store.games import Games
from arena.store.hand_ins import HandIns
from arena.store.jury import JuryLog
from arena.store.transactions import transaction
from arena.text import suggestion
from arena.uno.rules import Rules

IS_FIXED = "(status IN ('deciding', 'final'))"  # `Tournament.is_fixed`, in SQL

_TOURNAMENT = TypeAdapter(Tournament)
_JSON_COLUMNS = ("settings", "participants", "byes", "frozen", "unfrozen", "freeze_order")


def _rules_and_limits_json(settings: Settings) -> tuple[str, str]:
    """Return a match's rules and limits as they are stored: only what differs from the defaults."""
    rules = settings.rules.model_dump_json(exclude_defaults=True)
    limits = settings.limits.model_dump_json(exclude_defaults=True)
    return rules, limits


def _count_unchanged(saved: Sequence[ScheduledMatch], schedule: Sequence[ScheduledMatch]) -> int:
    """Return how many matches at the start of two schedules are the same."""
    for position, (old, new) in enumerate(zip(saved, schedule, strict=False)):
        if old != new:
            return position
    return min(len(saved), len(schedule))


def _json_or_null(value: object) -> str | None:
    return None if value is None else rows.to_json(value)


class Store:
    """The results in one folder. Tournaments are read and saved here, and the other parts through the attributes."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self.games = Games(connection)
        self.entrants = Entrants(connection)
        self.hand_ins = HandIns(connection)
        self.jury = JuryLog(connection)
        self.facts = Facts(connection)
        self.sql = connection  # for this package only

    def transaction(self) -> AbstractContextManager[None]:
        """Keep all of a block's changes or none. Other writers wait for the block, so it must be short."""
        return transaction(self.sql)

    def revision(self) -> object:
        """Return a value that changes whenever the standings may have."""
        [last_game] = self.sql.execute("SELECT max(rowid) FROM games").fetchone()
        return last_game, self.facts.saves.get(), self.facts.rulings.get()

    def has_server(self) -> bool:
        """Whether these results belong to a server, running or not."""
        return (self.folder / SERVER_DATABASE).exists()

    # Reading tournaments

    def tournaments(self, only: str | None = None, archived: bool = False) -> list[Tournament]:
        """Return the tournaments of the tournament file in its order, and then the archived ones if `archived` is set.

        With `only`, return just the tournament of that name, even if it has been taken out of the file.
        """
        if only is None:
            query = f"""SELECT name FROM tournaments WHERE position IS NOT NULL OR (? AND {IS_FIXED})
                ORDER BY position IS NULL, file, position, name"""
            names = [name for (name,) in self.sql.execute(query, (archived,))]
            tournaments = [self.tournament(name) for name in names]
            return [tournament for tournament in tournaments if tournament]
        if tournament := self.tournament(only):
            return [tournament]
        raise UsageError(f"No tournament named '{only}' is stored in {self.folder}. {suggestion(only, self.files())}")

    def files(self) -> dict[str, str]:
        """Return every stored tournament's name, with the name of the tournament file that it came from."""
        return {str(name): str(file) for name, file in self.sql.execute("SELECT name, file FROM tournaments")}

    def tournament(self, name: str) -> Tournament | None:
        """Return the tournament with this name, if one is stored."""
        tournament = self.outline(name)
        if tournament:
            tournament.schedule = self.schedule(tournament)
        return tournament

    def outline(self, name: str) -> Tournament | None:
        """Return a tournament without its schedule, which can be slow to read."""
        return self._read_outline("SELECT *, position IS NOT NULL AS in_file FROM tournaments WHERE name = ?", name)

    def outlines(self) -> list[Tournament]:
        """Return every stored tournament, without its schedule."""
        outlines = [self.outline(name) for name in self.files()]
        return [outline for outline in outlines if outline]

    def settings(self) -> dict[str, Settings]:
        """Return the settings of every stored tournament, by name."""
        cursor = self.sql.execute("SELECT name, settings FROM tournaments")
        with rows.decoding("the settings of a tournament"):
            return {name: Settings.model_validate_json(text) for name, text in cursor}

    def schedule(self, tournament: Tournament) -> list[ScheduledMatch]:
        """Return the stored schedule that has this tournament's name and `schedule_key`."""
        query = """SELECT match, games, pairing_round, extra, stopped_after
            FROM schedule WHERE tournament = ? AND key = ? ORDER BY position"""
        settings = tournament.settings
        schedule = []
        with rows.decoding(f"the schedule of {tournament.name}"):
            # Looking each match up by itself would take several times as long.
            stored = self.sql.execute("SELECT id, bots, meeting FROM matches WHERE tournament = ?", (tournament.name,))
            lineups = {number: (lineup, meeting) for number, lineup, meeting in stored}
            read_lineup = rows.lineup_reader()
            for row in self.sql.execute(query, (tournament.name, tournament.schedule_key)):
                number, games, pairing_round, extra, stopped_after = row
                lineup, meeting = lineups[number]
                bots = read_lineup(lineup)
                smallest_count = min(games or 0, meeting, stopped_after or 0)
                if len(bots) != settings.seats or smallest_count < 0 or extra not in (0, 1):
                    raise ValueError
                length = games or settings.games
                match_id = rows.match_id(number)
                schedule.append(
                    ScheduledMatch(match_id, bots, length, meeting, pairing_round, bool(extra), stopped_after)
                )
        return schedule

    def last_finished(self, name: str) -> Tournament | None:
        """Return a tournament as it was finished before a run changed it, without its schedule."""
        return self._read_outline("SELECT * FROM finished WHERE name = ?", name)

    def _read_outline(self, query: str, name: str) -> Tournament | None:
        """Return the tournament in the row that a query selects by name, if there is such a row."""
        cursor = self.sql.cursor()
        cursor.row_factory = sqlite3.Row
        row = cursor.execute(query, (name,)).fetchone()
        if not row:
            return None
        with rows.decoding(f"the tournament {name}"):
            values = dict(row)
            for column in _JSON_COLUMNS:
                if column in values:
                    values[column] = orjson.loads(values[column] or "null")
            tournament = _TOURNAMENT.validate_python(values)
        tournament.closed = self.is_revealed(tournament.seed)
        tournament.disqualified = self.jury.disqualified(name)
        tournament.released_rounds = self.facts.embargoes.get().get(name)
        return tournament

    def is_complete(self, tournament: Tournament) -> bool:
        """Whether a tournament has games, and all of them are stored."""
        stored_games = sum(self.games.counts(tournament.schedule))
        return stored_games > 0 and stored_games == tournament.planned_games

    def has_same_rules_and_limits(self, match: Match, settings: Settings) -> bool:
        """Whether a match is stored with these rules and limits, which is where a replay reads them."""
        query = "SELECT tournament, rules, limits FROM matches WHERE id = ?"
        name, rules, limits = self.sql.execute(query, (rows.match_number(match.id),)).fetchone()
        try:
            stored = name, Rules.model_validate_json(rules), Limits.model_validate_json(limits)
        except ValueError:
            return False
        return stored == (settings.name, settings.rules, settings.limits)

    def has_played(self, bot: Bot, settings: Settings) -> bool:
        """Whether this version of a bot has a stored game in a tournament, under these rules and limits."""
        query = """SELECT 1 FROM matches WHERE tournament = ? AND rules = ? AND limits = ?
            AND (instr(bots, ?) OR instr(bots, ?)) AND EXISTS (SELECT 1 FROM games WHERE match = id)"""
        # Without its closing bracket, the JSON is found whatever deal set follows it.
        with_any_deal_set = rows.to_json(bot.as_handed_in.values).removesuffix("]")
        # A match that format 1 had already superseded does not have its bots' commands.
        without_commands = rows.to_json((bot.name, bot.hash))
        rules, limits = _rules_and_limits_json(settings)
        values = (settings.name, rules, limits, with_any_deal_set, without_commands)
        return bool(self.sql.execute(query, values).fetchone())

    # Changing tournaments

    def save(self, tournament: Tournament, file: str, saved: Sequence[ScheduledMatch] = ()) -> None:
        """Store a tournament, replacing any of that name. `saved` is its schedule as it is stored now."""
        with self.transaction():
            self.save_outline(tournament, file)
            self._save_schedule(tournament, saved)

    def save_outline(self, tournament: Tournament, file: str | None = None) -> None:
        """Store all of a tournament but its schedule. If it is stored already, it needs no `file`."""
        values = {
            "file": self.files()[tournament.name] if file is None else file,
            "settings": tournament.settings.model_dump_json(),
            "seed": tournament.seed,
            "level": tournament.level,
            "participants": rows.to_json(tournament.participants),
            "byes": rows.to_json(tournament.byes),
            "planned_matches": tournament.planned_matches,
            "schedule_key": tournament.schedule_key,
            "frozen": _json_or_null(tournament.frozen),
            "unfrozen": _json_or_null(tournament.unfrozen),
            "status": tournament.status.value,
            "freeze_order": _json_or_null(tournament.freeze_order),
            "last_hand_in": tournament.last_hand_in,
        }
        columns = ", ".join(values)
        placeholders = ", ".join(f":{column}" for column in values)
        with self.transaction():
            query = f"SELECT {IS_FIXED} FROM tournaments WHERE name = ?"
            stored = self.sql.execute(query, (tournament.name,)).fetchone()
            was_fixed = bool(stored and stored[0])
            self.sql.execute(
                f"""INSERT INTO tournaments (name, position, {columns}) VALUES (:name, 0, {placeholders})
                ON CONFLICT DO UPDATE SET ({columns}) = ({placeholders})""",
                values | {"name": tournament.name},
            )
            self.facts.saves.add_one()
            if tournament.is_fixed != was_fixed:
                self.entrants.freeze_members()

    def _save_schedule(self, tournament: Tournament, saved: Sequence[ScheduledMatch]) -> None:
        """Write a tournament's schedule from the first match in which it differs from `saved`."""
        name = tournament.name
        key = tournament.schedule_key
        schedule = tournament.schedule
        start = _count_unchanged(saved, schedule)
        rules, limits = _rules_and_limits_json(tournament.settings)
        # A schedule that has a key also replaces the one that has none. Schedules with other keys stay.
        query = """DELETE FROM schedule
            WHERE tournament = ?1 AND ((key = ?2 AND position >= ?3) OR (key = '' AND ?2 != ''))"""
        self.sql.execute(query, (name, key, start))
        for position, match in enumerate(schedule[start:], start):
            number = rows.match_number(match.id)
            bots = rows.to_json([bot.values for bot in match.bots])
            match_row = (number, name, bots, match.meeting, rules, limits)
            self.sql.execute("INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?)", match_row)
            games = match.games if key or match.extra else None  # None follows the tournament's setting
            schedule_row = (name, key, position, number, match.pairing_round, games, match.extra, match.stopped_after)
            self.sql.execute("INSERT INTO schedule VALUES (?, ?, ?, ?, ?, ?, ?, ?)", schedule_row)

    def keep_finished(self, name: str) -> None:
        """Remember a stored tournament as it is now, for `last_finished`."""
        columns = "name, settings, seed, level, participants, unfrozen"
        self.sql.execute(f"INSERT OR REPLACE INTO finished SELECT {columns} FROM tournaments WHERE name = ?", (name,))

    def arrange(self, file: str, names: Sequence[str]) -> None:
        """Record which tournaments a file has now, and their order. Those that it no longer has are set aside."""
        with self.transaction():
            self.sql.execute("UPDATE tournaments SET position = NULL WHERE file = ?", (file,))
            query = "UPDATE tournaments SET position = ?, file = ? WHERE name = ?"
            self.sql.executemany(query, ((position, file, name) for position, name in enumerate(names)))

    def rename_file(self, old: str, new: str) -> None:
        """Record that a tournament file has a new name."""
        self.sql.execute("UPDATE tournaments SET file = ? WHERE file = ?", (new, old))

    # Seeds

    def secret_seed(self, tournament: str) -> str | None:
        """Return the seed that was drawn for a tournament that has none in its file."""
        row = self.sql.execute("SELECT seed FROM secret_seeds WHERE tournament = ?", (tournament,)).fetchone()
        return str(row[0]) if row else None

    def keep_secret_seed(self, tournament: str, seed: str) -> None:
        """Store a drawn seed. It is kept even if a seed is typed later, so that its games can count again."""
        self.sql.execute("INSERT OR IGNORE INTO secret_seeds VALUES (?, ?)", (tournament, seed))

    def reveal(self, seed: str) -> None:
        """Mark a seed as public, which closes every tournament that has it."""
        with self.transaction():
            self.sql.execute("INSERT OR IGNORE INTO revealed VALUES (?)", (seed,))
            for tournament in self.outlines():
                if tournament.seed == seed:
                    tournament.move(Event.REVEALED)
                    tournament.freeze_order = None
                    self.save_outline(tournament)

    def is_revealed(self, seed: str) -> bool:
        """Whether a seed is public, so that no more games may be played with it."""
        return bool(self.sql.execute("SELECT 1 FROM revealed WHERE seed = ?", (seed,)).fetchone())

    # The organiser's pages

    def page(self, name: str) -> str:
        """Return the text of one of the organiser's pages, such as `about`. It is empty if there is none."""
        row = self.sql.execute("SELECT text FROM pages WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def save_page(self, name: str, text: str) -> None:
        """Store one of the organiser's pages."""
        self.sql.execute("INSERT OR REPLACE INTO pages VALUES (?, ?)", (name, text))

    def damage(self) -> list[str]:
        """Return the problems that SQLite's own check finds in the file."""
        return [problem for (problem,) in self.sql.execute("PRAGMA integrity_check(10)") if problem != "ok"]
