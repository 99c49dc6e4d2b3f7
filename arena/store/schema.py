"""The store's format, as the steps that lead to it.

`MIGRATIONS[n]` takes a store from version n to n + 1, so a new store is made by all of them. Never change a step that
has been released: add one, and keep a results folder of the old version in tests/fixtures.
"""

import sqlite3
from collections.abc import Callable
from pathlib import Path

from arena.store.format_2 import number_versions
from arena.store.format_3 import set_statuses, take_over_from_server
from arena.store.transactions import transaction

APPLICATION_ID = 0x554E4F41  # "UNOA"

MIGRATIONS: list[tuple[str | Callable[[sqlite3.Connection, Path], None], ...]] = [
    (
        """CREATE TABLE tournaments (
            name TEXT PRIMARY KEY,
            file TEXT NOT NULL,                  -- the name of the tournament file that it came from
            position INTEGER,                    -- in that file; null once it has been taken out
            settings TEXT NOT NULL,              -- JSON
            seed TEXT NOT NULL,
            level TEXT NOT NULL,                 -- of the sandbox, in the latest run
            entrants TEXT NOT NULL,              -- JSON
            byes TEXT NOT NULL,                  -- JSON: a list of names for each Swiss round
            planned_matches INTEGER NOT NULL
        )""",
        """CREATE TABLE matches (                -- every match ever scheduled
            id INTEGER PRIMARY KEY,              -- its 16 hex digits, as a signed number
            tournament TEXT NOT NULL,
            bots TEXT NOT NULL,                  -- JSON: a [name, hash] for each
            meeting INTEGER NOT NULL,
            rules TEXT NOT NULL,                 -- JSON: only what differs from the defaults
            limits TEXT NOT NULL
        )""",
        """CREATE TABLE schedule (               -- the matches that count now
            tournament TEXT NOT NULL,
            position INTEGER NOT NULL,
            match INTEGER NOT NULL,
            swiss_round INTEGER,
            PRIMARY KEY (tournament, position)
        ) WITHOUT ROWID""",
        """CREATE TABLE games (
            match INTEGER NOT NULL,
            number INTEGER NOT NULL,
            key BLOB NOT NULL,                   -- of the deal
            seating BLOB NOT NULL,               -- a byte for each seat: the index of its bot in the match
            rounds INTEGER NOT NULL,
            stalled_rounds INTEGER NOT NULL,
            level TEXT NOT NULL,
            figures BLOB NOT NULL,               -- for each seat, its SeatStats as little-endian 32-bit numbers
            absent BLOB NOT NULL,                -- a byte for each absent seat
            faults TEXT,                         -- JSON
            clock BLOB NOT NULL,                 -- zlib of JSON, or empty
            moves BLOB NOT NULL,                 -- a byte for each
            checksum BLOB NOT NULL,              -- of all the above
            UNIQUE (match, number)
        )""",
        "CREATE TABLE secret_seeds (tournament TEXT PRIMARY KEY, seed TEXT NOT NULL)",
        "CREATE TABLE revealed (seed TEXT PRIMARY KEY)",
        "CREATE TABLE versions (name TEXT NOT NULL, hash TEXT NOT NULL, PRIMARY KEY (name, hash))",
    ),
    (
        "ALTER TABLE games ADD COLUMN played_at INTEGER",  # seconds since 1970; the checksum leaves it out
        "CREATE TABLE rejudged_games AS SELECT * FROM games WHERE 0",  # the records that were replaced
        "CREATE INDEX rejudged_games_by_match ON rejudged_games (match, number)",
        "CREATE INDEX matches_by_tournament ON matches (tournament)",
        "ALTER TABLE tournaments RENAME COLUMN entrants TO participants",
        "ALTER TABLE tournaments ADD COLUMN schedule_key TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE tournaments ADD COLUMN frozen TEXT",  # JSON
        """CREATE TABLE finished (               -- a tournament as it was finished, before a run changed it
            name TEXT PRIMARY KEY,
            settings TEXT NOT NULL,
            seed TEXT NOT NULL,
            level TEXT NOT NULL,
            participants TEXT NOT NULL
        )""",
        "ALTER TABLE schedule RENAME TO old_schedule",
        """CREATE TABLE schedule (
            tournament TEXT NOT NULL,
            key TEXT NOT NULL,                   -- the rows that count have the tournament's schedule_key
            position INTEGER NOT NULL,
            match INTEGER NOT NULL,
            swiss_round INTEGER,
            games INTEGER,                       -- null: as many as the tournament's settings say
            extra INTEGER NOT NULL,
            stopped_after INTEGER,
            PRIMARY KEY (tournament, key, position)
        ) WITHOUT ROWID""",
        "INSERT INTO schedule SELECT tournament, '', position, match, swiss_round, NULL, 0, NULL FROM old_schedule",
        "DROP TABLE old_schedule",
        "CREATE TABLE entrants (name TEXT PRIMARY KEY, label TEXT NOT NULL)",
        "ALTER TABLE versions RENAME TO old_versions",
        """CREATE TABLE versions (
            entrant TEXT NOT NULL,
            number INTEGER NOT NULL,
            bot TEXT NOT NULL,                   -- JSON: [name, hash, run, build]
            received TEXT,                       -- ISO 8601
            verdict TEXT NOT NULL,
            detail TEXT NOT NULL,
            late INTEGER NOT NULL,
            PRIMARY KEY (entrant, number)
        )""",
        """CREATE TABLE jury_log (               -- who is disqualified follows from it
            id INTEGER PRIMARY KEY,
            at TEXT NOT NULL,
            action TEXT NOT NULL,
            tournament TEXT,                     -- null: all
            bot TEXT,
            reason TEXT NOT NULL,
            games INTEGER NOT NULL
        )""",
        "CREATE TABLE pages (name TEXT PRIMARY KEY, text TEXT NOT NULL)",  # the organiser's own, for the site
        number_versions,
        "DROP TABLE old_versions",
    ),
    (
        "ALTER TABLE entrants ADD COLUMN listed INTEGER",  # model/entrant.py explains the columns of these tables
        "ALTER TABLE entrants ADD COLUMN folder TEXT",
        "ALTER TABLE entrants ADD COLUMN team TEXT",
        "ALTER TABLE entrants ADD COLUMN number INTEGER",
        "ALTER TABLE entrants ADD COLUMN own_label TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE entrants ADD COLUMN is_retired INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE entrants ADD COLUMN is_anonymous INTEGER NOT NULL DEFAULT 0",
        "CREATE UNIQUE INDEX entrants_by_number ON entrants (number)",
        """CREATE TABLE members (
            key TEXT NOT NULL,
            entrant TEXT NOT NULL,
            is_present INTEGER NOT NULL,
            PRIMARY KEY (key, entrant)
        )""",
        """CREATE TABLE frozen_members (         -- so that a change of teams changes no earlier grade
            tournament TEXT NOT NULL,
            key TEXT NOT NULL,
            entrant TEXT NOT NULL,
            PRIMARY KEY (tournament, key)
        ) WITHOUT ROWID""",
        """CREATE TABLE hand_ins (
            id INTEGER PRIMARY KEY,
            entrant TEXT NOT NULL,
            bot TEXT NOT NULL,                   -- JSON: [name, hash, run, build]
            received TEXT,                       -- ISO 8601, as are the other times
            verdict TEXT NOT NULL,
            via TEXT NOT NULL DEFAULT 'placed',
            number INTEGER NOT NULL DEFAULT 0,
            late INTEGER NOT NULL DEFAULT 0,
            doubt TEXT,                          -- JSON: [start, end]
            folder TEXT NOT NULL DEFAULT '',
            title TEXT NOT NULL DEFAULT '',
            upload_id INTEGER UNIQUE,
            started TEXT,
            retry_at TEXT,
            summary TEXT NOT NULL DEFAULT '',
            detail TEXT NOT NULL DEFAULT '',
            report TEXT NOT NULL DEFAULT '',
            upload_hash TEXT NOT NULL DEFAULT '',
            disk_bytes INTEGER NOT NULL DEFAULT 0
        )""",
        "CREATE INDEX hand_ins_by_entrant ON hand_ins (entrant)",
        "CREATE INDEX hand_ins_by_verdict ON hand_ins (verdict)",
        "CREATE UNIQUE INDEX versions_by_number ON hand_ins (entrant, number) WHERE number > 0",
        """INSERT INTO hand_ins (entrant, bot, received, verdict, number, late, detail)
            SELECT entrant, bot, received, verdict, number, late, detail FROM versions ORDER BY number, entrant""",
        "DROP TABLE versions",
        "ALTER TABLE tournaments ADD COLUMN status TEXT NOT NULL DEFAULT 'waiting'",
        "ALTER TABLE tournaments ADD COLUMN freeze_order TEXT",  # JSON
        "ALTER TABLE tournaments ADD COLUMN unfrozen TEXT",  # JSON
        "ALTER TABLE finished ADD COLUMN unfrozen TEXT",
        "ALTER TABLE schedule RENAME COLUMN swiss_round TO pairing_round",
        "ALTER TABLE tournaments ADD COLUMN last_hand_in INTEGER NOT NULL DEFAULT 0",
        "UPDATE tournaments SET last_hand_in = (SELECT coalesce(max(id), 0) FROM hand_ins)",
        "ALTER TABLE jury_log ADD COLUMN spared TEXT NOT NULL DEFAULT '[]'",  # JSON
        """CREATE TABLE rejudging (              -- the games that are still to be played again
            match INTEGER NOT NULL,
            number INTEGER NOT NULL,
            act INTEGER NOT NULL,                -- in jury_log
            PRIMARY KEY (match, number)
        )""",
        "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",  # JSON
        set_statuses,
        take_over_from_server,
    ),
]


def version_of(connection: sqlite3.Connection) -> int:
    """Return the store's format version, which is 0 for an empty file."""
    return int(connection.execute("PRAGMA user_version").fetchone()[0])


def migrate(connection: sqlite3.Connection, results: Path) -> None:
    """Bring the store of a results folder up to date, whole or not at all."""
    with transaction(connection):
        for steps in MIGRATIONS[version_of(connection) :]:
            for step in steps:
                if callable(step):
                    step(connection, results)
                else:
                    connection.execute(step)
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")
