"""The stored tournaments and their seeds, and the way to the rest of the store."""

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

IS_FIXED = "(status IN ('deciding', 'final'))"

_TOURNAMENT = TypeAdapter(Tournament)
_JSON_COLUMNS = ("settings", "participants", "byes", "frozen", "unfrozen", "freeze_order")


def _terms(settings: Settings) -> list[str]:
    """A match's rules and limits as they are stored: only what differs from the defaults."""
    return [part.model_dump_json(exclude_defaults=True) for part in (settings.rules, settings.limits)]


class Store:
    """One results folder."""

    def __init__(self, connection: sqlite3.Connection, folder: Path) -> None:
        self.folder = folder
        self.games = Games(connection)
        self.entrants = Entrants(connection)
        self.hand_ins = HandIns(connection)
        self.jury = JuryLog(connection)
        self.facts = Facts(connection)
        self.sql = connection  # for this package only

    def transaction(self) -> AbstractContextManager[None]:
        """A block whose changes are kept all or none. Other writers wait for it, so it must be short."""
        return transaction(self.sql)

    def revision(self) -> object:
        """A value that changes whenever the standings may have."""
        [last_game] = self.sql.execute("SELECT max(rowid) FROM games").fetchone()
        return last_game, self.facts.saves.get(), self.facts.rulings.get()

    def has_server(self) -> bool:
        """Whether these results belong to a server, running or not."""
        return (self.folder / SERVER_DATABASE).exists()

    # Reading tournaments

    def tournaments(self, only: str | None = None, archived: bool = False) -> list[Tournament]:
        """The tournaments in a tournament file, in its order, and then the `archived` ones if they are wanted.

        With `only`, the one of that name, even if it has been taken out of the file.
        """
        if only is None:
            query = f"""SELECT name FROM tournaments WHERE position IS NOT NULL OR (? AND {IS_FIXED})
                ORDER BY position IS NULL, file, position, name"""
            names = self.sql.execute(query, (archived,)).fetchall()
            return [found for (name,) in names if (found := self.tournament(name))]
        if found := self.tournament(only):
            return [found]
        raise UsageError(f"No tournament named '{only}' is stored in {self.folder}. {suggestion(only, self.files())}")

    def files(self) -> dict[str, str]:
        """Every stored tournament's name, with the name of the tournament file that it came from."""
        return {str(name): str(file) for name, file in self.sql.execute("SELECT name, file FROM tournaments")}

    def tournament(self, name: str) -> Tournament | None:
        """The tournament with this name, if one is stored."""
        found = self.outline(name)
        if found:
            found.schedule = self.schedule(found)
        return found

    def outline(self, name: str) -> Tournament | None:
        """A tournament without its schedule, which can be slow to read."""
        return self._read("SELECT *, position IS NOT NULL AS in_file FROM tournaments WHERE name = ?", name)

    def outlines(self) -> list[Tournament]:
        """Every stored tournament, without its schedule."""
        return [found for name in self.files() if (found := self.outline(name))]

    def settings(self) -> dict[str, Settings]:
        """The settings of every stored tournament, by name."""
        found = self.sql.execute("SELECT name, settings FROM tournaments")
        with rows.decoding("the settings of a tournament"):
            return {name: Settings.model_validate_json(text) for name, text in found}

    def schedule(self, tournament: Tournament) -> list[ScheduledMatch]:
        """The stored schedule that has this tournament's name and `schedule_key`."""
        query = """SELECT match, games, pairing_round, extra, stopped_after
            FROM schedule WHERE tournament = ? AND key = ? ORDER BY position"""
        settings = tournament.settings
        found = []
        with rows.decoding(f"the schedule of {tournament.name}"):
            # Looking each match up by itself would take several times as long.
            stored = self.sql.execute("SELECT id, bots, meeting FROM matches WHERE tournament = ?", (tournament.name,))
            lineups = {number: (lineup, meeting) for number, lineup, meeting in stored}
            read_lineup = rows.lineup_reader()
            for row in self.sql.execute(query, (tournament.name, tournament.schedule_key)):
                number, games, pairing_round, extra, stopped_after = row
                lineup, meeting = lineups[number]
                bots = read_lineup(lineup)
                counts = games or 0, meeting, stopped_after or 0
                if len(bots) != settings.seats or min(counts) < 0 or extra not in (0, 1):
                    raise ValueError
                details = games or settings.games, meeting, pairing_round, bool(extra), stopped_after
                found.append(ScheduledMatch(rows.match_id(number), bots, *details))
        return found

    def last_finished(self, name: str) -> Tournament | None:
        """A tournament as it was finished before a run changed it, without its schedule."""
        return self._read("SELECT * FROM finished WHERE name = ?", name)

    def _read(self, query: str, name: str) -> Tournament | None:
        cursor = self.sql.cursor()
        cursor.row_factory = sqlite3.Row
        if not (row := cursor.execute(query, (name,)).fetchone()):
            return None
        with rows.decoding(f"the tournament {name}"):
            values = {key: orjson.loads(row[key] or "null") if key in _JSON_COLUMNS else row[key] for key in dict(row)}
            found = _TOURNAMENT.validate_python(values)
        found.closed = self.is_revealed(found.seed)
        found.disqualified = self.jury.disqualified(name)
        found.released_rounds = self.facts.embargoes.get().get(name)
        return found

    def is_complete(self, tournament: Tournament) -> bool:
        """Whether all of a tournament's games are stored."""
        return sum(self.games.counts(tournament.schedule)) == tournament.planned_games > 0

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
        # A match that format 1 had already superseded does not have its bots' commands.
        with_any_deal_set = rows.to_json(bot.as_handed_in.values).removesuffix("]")
        spellings = with_any_deal_set, rows.to_json((bot.name, bot.hash))
        return bool(self.sql.execute(query, (settings.name, *_terms(settings), *spellings)).fetchone())

    # Changing tournaments

    def save(self, tournament: Tournament, file: str, saved: Sequence[ScheduledMatch] = ()) -> None:
        """Store a tournament in place of the one with its name. `saved` is its schedule as it is stored now."""
        with self.transaction():
            self.save_outline(tournament, file)
            self._save_schedule(tournament, saved)

    def save_outline(self, tournament: Tournament, file: str | None = None) -> None:
        """Store all of a tournament but its schedule. One that is stored already needs no `file`."""
        values = {
            "file": self.files()[tournament.name] if file is None else file,
            "settings": tournament.settings.model_dump_json(),
            "seed": tournament.seed,
            "level": tournament.level,
            "participants": rows.to_json(tournament.participants),
            "byes": rows.to_json(tournament.byes),
            "planned_matches": tournament.planned_matches,
            "schedule_key": tournament.schedule_key,
            "frozen": tournament.frozen and rows.to_json(tournament.frozen),
            "unfrozen": tournament.unfrozen and rows.to_json(tournament.unfrozen),
            "status": tournament.status.value,
            "freeze_order": tournament.freeze_order and rows.to_json(tournament.freeze_order),
            "last_hand_in": tournament.last_hand_in,
        }
        columns = ", ".join(values)
        marks = ", ".join(f":{column}" for column in values)
        with self.transaction():
            query = f"SELECT {IS_FIXED} FROM tournaments WHERE name = ?"
            [was_fixed] = self.sql.execute(query, (tournament.name,)).fetchone() or [False]
            self.sql.execute(
                f"""INSERT INTO tournaments (name, position, {columns}) VALUES (:name, 0, {marks})
                ON CONFLICT DO UPDATE SET ({columns}) = ({marks})""",
                values | {"name": tournament.name},
            )
            self.facts.saves.add_one()
            if tournament.is_fixed != was_fixed:
                self.entrants.freeze_members()

    def _save_schedule(self, tournament: Tournament, saved: Sequence[ScheduledMatch]) -> None:
        name = tournament.name
        key = tournament.schedule_key
        schedule = tournament.schedule
        same = [old == new for old, new in zip(saved, schedule, strict=False)]
        start = [*same, False].index(False)
        terms = _terms(tournament.settings)
        query = "DELETE FROM schedule WHERE tournament = ? AND (key = ?2 AND position >= ? OR key = '' AND ?2 != '')"
        self.sql.execute(query, (name, key, start))
        for position, match in enumerate(schedule[start:], start):
            number = rows.match_number(match.id)
            bots = rows.to_json([bot.values for bot in match.bots])
            self.sql.execute(
                "INSERT OR REPLACE INTO matches VALUES (?, ?, ?, ?, ?, ?)", (number, name, bots, match.meeting, *terms)
            )
            own_games = match.games if key or match.extra else None
            details = match.pairing_round, own_games, match.extra, match.stopped_after
            self.sql.execute(
                "INSERT INTO schedule VALUES (?, ?, ?, ?, ?, ?, ?, ?)", (name, key, position, number, *details)
            )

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
        """The seed that was drawn for a tournament that has none in its file."""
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
        """The text of one of the organiser's pages, such as `about`. It is empty if there is none."""
        row = self.sql.execute("SELECT text FROM pages WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def save_page(self, name: str, text: str) -> None:
        """Store one of the organiser's pages."""
        self.sql.execute("INSERT OR REPLACE INTO pages VALUES (?, ?)", (name, text))

    def damage(self) -> list[str]:
        """The problems that SQLite's own check finds in the file."""
        return [problem for (problem,) in self.sql.execute("PRAGMA integrity_check(10)") if problem != "ok"]
