"""The part of the migration to format 3 that is not plain SQL. It uses no model, since models change."""

import sqlite3
import unicodedata
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import orjson

from arena.paths import SERVER_DATABASE
from arena.store.rows import decoding, to_json

_WITHDRAWN = "It was withdrawn before it was checked."


def set_statuses(sql: sqlite3.Connection, results: Path) -> None:
    """Work out each tournament's status from what format 2 kept in its place."""
    query = "SELECT name, settings, participants, frozen, seed IN (SELECT seed FROM revealed) FROM tournaments"
    with decoding("a tournament"):
        for name, settings, participants, frozen, is_revealed in sql.execute(query).fetchall():
            if is_revealed:
                status = "final"
            elif frozen:
                is_over = _is_complete(sql, name) and not orjson.loads(frozen)["open_extensions"]
                status = "final" if is_over else "deciding"
            elif not orjson.loads(participants) and isinstance(orjson.loads(settings)["bots"], dict):
                status = "waiting"
            else:
                status = "provisional" if orjson.loads(settings).get("deadline") else "open"
            sql.execute("UPDATE tournaments SET status = ? WHERE name = ?", (status, name))


def _is_complete(sql: sqlite3.Connection, name: str) -> bool:
    query = "SELECT schedule_key, planned_matches, json_extract(settings, '$.games') FROM tournaments WHERE name = ?"
    key, planned_matches, games = sql.execute(query, (name,)).fetchone()
    query = """SELECT coalesce(stopped_after, schedule.games, ?3),
        (SELECT count(*) FROM games WHERE match = schedule.match AND number < coalesce(schedule.games, ?3))
        FROM schedule WHERE tournament = ?1 AND key = ?2"""
    matches = sql.execute(query, (name, key, games)).fetchall()
    return 0 < planned_matches == len(matches) and all(planned == stored for planned, stored in matches)


def take_over_from_server(sql: sqlite3.Connection, results: Path) -> None:
    """Copy the entrants and uploads that a server kept in its own database. The server then drops those tables."""
    file = results.absolute() / SERVER_DATABASE
    if not file.is_file():
        return
    # A database with no write-ahead log is opened as immutable, which works on a full disk or in a read-only folder.
    has_log = Path(f"{file}-wal").exists()
    with closing(sqlite3.connect(f"{file.as_uri()}?{'mode=ro' if has_log else 'immutable=1'}", uri=True)) as server:
        server.row_factory = sqlite3.Row
        if server.execute("SELECT 1 FROM sqlite_master WHERE name = 'server_submission'").fetchone():
            with decoding(SERVER_DATABASE):
                _copy_entrants(server, sql)
                _copy_uploads(server, sql)


def _copy_entrants(server: sqlite3.Connection, sql: sqlite3.Connection) -> None:
    for number, name in server.execute("SELECT id, name FROM server_entrant"):
        sql.execute("INSERT OR IGNORE INTO entrants (name, label) VALUES (?1, ?1)", (name,))
        sql.execute("UPDATE entrants SET number = ? WHERE name = ?", (number, name))
    # An account is surer than a link, so it comes later and replaces it.
    for table in ("server_link", "server_account"):
        query = f"SELECT person, name FROM {table} JOIN server_entrant ON server_entrant.id = entrant_id"
        for person, name in server.execute(f"{query} WHERE person != ''"):
            key = unicodedata.normalize("NFC", person).strip().casefold()
            sql.execute("DELETE FROM members WHERE key = ?", (key,))
            sql.execute("INSERT INTO members VALUES (?, ?, 1)", (key, name))


def _copy_uploads(server: sqlite3.Connection, sql: sqlite3.Connection) -> None:
    query = """SELECT server_submission.*, name FROM server_submission
        JOIN server_entrant ON server_entrant.id = entrant_id WHERE kind != 'practice' ORDER BY server_submission.id"""
    for upload in server.execute(query):
        received = datetime.fromisoformat(upload["received"]).replace(tzinfo=UTC)
        values = {
            "via": "uploaded" if upload["kind"] == "upload" else "returned",
            "summary": upload["detail"],
            "folder": upload["folder"],
            "title": upload["title"],
            "upload_id": upload["id"],
            "report": upload["report"],
            "id": _version_from(sql, upload["name"], received) or _add_upload(sql, upload, received),
        }
        sql.execute(f"UPDATE hand_ins SET {', '.join(f'{name} = :{name}' for name in values)} WHERE id = :id", values)
        if upload["status"] == "accepted":
            sql.execute("UPDATE entrants SET folder = name WHERE name = ?", (upload["name"],))


def _version_from(sql: sqlite3.Connection, entrant: str, received: datetime) -> int | None:
    """Return the id of the version that an upload became. The two shared only their entrant and their time."""
    query = "SELECT id, received FROM hand_ins WHERE entrant = ? AND received IS NOT NULL AND upload_id IS NULL"
    return next((row for row, time in sql.execute(query, (entrant,)) if datetime.fromisoformat(time) == received), None)


def _add_upload(sql: sqlite3.Connection, upload: Any, received: datetime) -> int | None:
    """Add an upload that is no version yet. If it has a receipt, importing the receipt numbers it later."""
    verdict = "withdrawn" if upload["detail"] == _WITHDRAWN else upload["status"].replace("checking", "queued")
    values = upload["name"], to_json([upload["name"], upload["hash"], None, None]), received.isoformat(), verdict
    return sql.execute("INSERT INTO hand_ins (entrant, bot, received, verdict) VALUES (?, ?, ?, ?)", values).lastrowid
