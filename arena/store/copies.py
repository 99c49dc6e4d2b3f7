"""Copying the store: one tournament to hand out, or a whole database as a backup."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from arena.model.entrant import Entrant, HandIn
from arena.model.tournament import Tournament
from arena.store.database import explaining_errors
from arena.store.store import Store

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


def copy_tournament(source: Store, tournament: Tournament, target: Store) -> None:
    """Add one tournament to an empty store, with the versions that played in it and the jury's acts on it."""
    values = {"name": tournament.name, "key": tournament.schedule_key, "seed": tournament.seed}
    for table, condition in _EXPORTED.items():
        found = source.sql.execute(f"SELECT * FROM {table} WHERE {condition}", values)
        target.sql.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(found.description))})", found)
    target.sql.execute("UPDATE tournaments SET position = 0")
    players = set(tournament.players)
    labels = {bot.name: bot.name for bot in players} | {each.bot.name: each.label for each in tournament.participants}
    for name, label in labels.items():
        target.entrants.save(Entrant(name, label))
        for each in source.hand_ins.versions(name):
            if each.bot in players:
                public = HandIn(each.bot, each.received, each.verdict, each.via, each.number, each.detail)
                target.hand_ins.add(replace(public, late=each.late))
    for act in source.jury.acts(tournament.name):
        if act.bot is None or act.bot in labels:
            target.jury.add(act._replace(spared=()))


def copy_database(file: Path, target: Path) -> None:
    """Copy any SQLite database as it stands at one moment, even while another process writes to it."""
    with explaining_errors(file), closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(target)) as copy:
        source.backup(copy)
