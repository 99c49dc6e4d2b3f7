"""Copying the store: one tournament to hand out, or a whole database as a backup."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from arena.model.entrant import Entrant, HandIn
from arena.model.tournament import Tournament
from arena.store import rows
from arena.store.database import connect_for_reading, explaining_errors
from arena.store.store import Store

_FAULTS = rows.GAME_COLUMNS.split(", ").index("faults")
_MATCHES = "SELECT match FROM schedule WHERE tournament = :name AND key = :key"
# What is not listed here is not exported, so a new table is private until it is added.
_EXPORTED = {
    "tournaments": "name = :name",
    "revealed": "seed = :seed",
    "schedule": "tournament = :name AND key = :key",
    "matches": f"id IN ({_MATCHES})",
    "games": f"match IN ({_MATCHES})",
    "rejudged_games": f"match IN ({_MATCHES})",
}


def copy_tournament(source: Store, tournament: Tournament, target: Store, with_stderr: bool) -> None:
    """Add one tournament to an empty store, with the versions that played in it and the jury's acts on it.

    Extensions are left out, and so are the times of receipt. The deal sets must stay, though one may show an extension.
    """
    values = {"name": tournament.name, "key": tournament.schedule_key, "seed": tournament.seed}
    for table, condition in _EXPORTED.items():
        found = source.sql.execute(f"SELECT * FROM {table} WHERE {condition}", values)
        is_whole = with_stderr or not table.endswith("games")
        copied = found if is_whole else map(_without_stderr, found)
        target.sql.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(found.description))})", copied)
    target.sql.execute("UPDATE tournaments SET position = 0")
    target.save_outline(_public_outline(tournament, with_stderr))
    players = {bot.as_handed_in for bot in tournament.players}
    labels = {bot.name: bot.name for bot in players} | {each.bot.name: each.label for each in tournament.participants}
    for name, label in labels.items():
        target.entrants.save(Entrant(name, label))
        for each in source.hand_ins.versions(name):
            if each.bot in players:
                received = None if tournament.settings.deadline else each.received
                detail = each.detail if with_stderr else ""
                target.hand_ins.add(HandIn(each.bot, received, each.verdict, each.via, each.number, detail))
    for act in source.jury.acts(tournament.name):
        if act.action != "extension" and (act.bot is None or act.bot in labels):
            target.jury.add(act._replace(spared=()))


def _public_outline(tournament: Tournament, with_stderr: bool) -> Tournament:
    participants = tuple(
        each if with_stderr or not each.excluded else replace(each, excluded=each.excluded.partition("\n")[0])
        for each in tournament.participants
    )
    return replace(
        tournament,
        settings=tournament.settings.model_copy(update={"extensions": {}}),
        participants=participants,
        frozen=tournament.frozen and replace(tournament.frozen, field=participants, open_extensions=()),
        unfrozen=tournament.unfrozen and replace(tournament.unfrozen, field=(), open_extensions=()),
    )


def _without_stderr(row: Sequence[Any]) -> Sequence[Any]:
    """A game's row. One that did not match its checksum still does not."""
    *game, checksum, played_at = row
    if game[_FAULTS] is None:
        return row
    was_intact = rows.checksum(game) == checksum
    with rows.decoding("a game's faults"):
        game[_FAULTS] = rows.to_json([fault | {"stderr": ""} for fault in orjson.loads(game[_FAULTS])])
    return *game, rows.checksum(game) if was_intact else checksum, played_at


def copy_database(file: Path, target: Path) -> None:
    """Copy any SQLite database as it stands at one moment, even while another process writes to it.

    Raises HostError if it is damaged, so that no good backup is replaced by a bad one.
    """
    with (
        explaining_errors(file),
        closing(connect_for_reading(file)) as source,
        closing(sqlite3.connect(target)) as copy,
    ):
        source.backup(copy)
        [finding] = copy.execute("PRAGMA integrity_check(1)").fetchone()
        [tables] = copy.execute("SELECT count(*) FROM sqlite_master").fetchone()
        if finding != "ok" or not tables:
            raise sqlite3.DatabaseError(finding if tables else "it is empty")
    target.chmod(0o600)
