"""The part of the migration to format 2 that is not plain SQL. It uses no model, since models change."""

import sqlite3
from collections import Counter
from pathlib import Path
from typing import Any

import orjson

from arena.store.rows import decoding, to_json


def number_versions(sql: sqlite3.Connection, results: Path) -> None:
    """Number each entrant's versions in the order they were first seen, and give each scheduled bot its commands."""
    with decoding("a tournament"):
        fields = {name: orjson.loads(text) for name, text in sql.execute("SELECT name, participants FROM tournaments")}
        # Each version's participant, by name and hash. One that played is preferred to one that was excluded.
        entered: dict[tuple[str, str], Any] = {}
        for participant in (member for field in fields.values() for member in field):
            bot = participant["bot"]
            sql.execute("INSERT OR REPLACE INTO entrants VALUES (?, ?)", (bot["name"], participant["label"]))
            if not participant["excluded"] or (bot["name"], bot["hash"]) not in entered:
                entered[bot["name"], bot["hash"]] = participant

        # Number the versions. One that is in no field but has games was accepted.
        version_counts: Counter[str] = Counter()
        numbers = {}
        for name, digest in sql.execute("SELECT name, hash FROM old_versions ORDER BY rowid").fetchall():
            version_counts[name] += 1
            numbers[name, digest] = version_counts[name]
            participant = entered.get((name, digest), {"bot": {}, "excluded": None})
            played = (name, digest) in entered or _has_games(sql, name, digest)
            verdict = "failed" if participant["excluded"] else "accepted" if played else "unchecked"
            bot = to_json([name, digest, participant["bot"].get("run"), participant["bot"].get("build")])
            values = name, version_counts[name], bot, verdict, participant["excluded"] or ""
            sql.execute("INSERT INTO versions VALUES (?, ?, ?, NULL, ?, ?, 0)", values)
            sql.execute("INSERT OR IGNORE INTO entrants VALUES (?1, ?1)", (name,))

        # Give each participant its number, and the bots of each scheduled match their commands.
        for tournament, field in fields.items():
            bots = {member["bot"]["name"]: member["bot"] for member in field}
            for member in field:
                member["version"] = numbers.get((member["bot"]["name"], member["bot"]["hash"]), 0)
            sql.execute("UPDATE tournaments SET participants = ? WHERE name = ?", (to_json(field), tournament))
            query = "SELECT id, bots FROM matches JOIN schedule ON id = match WHERE schedule.tournament = ?"
            for match, text in sql.execute(query, (tournament,)).fetchall():
                lineup = [[name, digest, bots[name]["run"], bots[name]["build"]] for name, digest in orjson.loads(text)]
                sql.execute("UPDATE matches SET bots = ? WHERE id = ?", (to_json(lineup), match))


def _has_games(sql: sqlite3.Connection, name: str, digest: str) -> bool:
    query = "SELECT 1 FROM matches WHERE instr(bots, ?) AND EXISTS (SELECT 1 FROM games WHERE match = id)"
    return bool(sql.execute(query, (to_json([name, digest]),)).fetchone())
