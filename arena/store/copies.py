"""Copying the store: one tournament to hand out, or a whole database as a backup."""

import sqlite3
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import orjson

from arena.model.entrant import Entrant, HandIn
from arena.model.tournament import Participant, Tournament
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

    Extensions are left out, and so are the times of receipt. Deal sets must stay, though they may show an extension.
    """
    _copy_rows(source, tournament, target, with_stderr)
    target.sql.execute("UPDATE tournaments SET position = 0")
    target.save_outline(_public_outline(tournament, with_stderr))
    entrants = _copy_entrants(source, tournament, target, with_stderr)
    for act in source.jury.acts(tournament.name):
        is_about_an_outsider = act.bot is not None and act.bot not in entrants
        if act.action != "extension" and not is_about_an_outsider:
            target.jury.add(act._replace(spared=()))


def _copy_rows(source: Store, tournament: Tournament, target: Store, with_stderr: bool) -> None:
    """Copy a tournament's rows of the `_EXPORTED` tables."""
    values = {"name": tournament.name, "key": tournament.schedule_key, "seed": tournament.seed}
    for table, condition in _EXPORTED.items():
        cursor = source.sql.execute(f"SELECT * FROM {table} WHERE {condition}", values)
        placeholders = ", ".join("?" for _ in cursor.description)
        copied: Iterable[Sequence[Any]] = cursor
        if table in ("games", "rejudged_games") and not with_stderr:
            copied = map(_without_stderr, cursor)
        target.sql.executemany(f"INSERT INTO {table} VALUES ({placeholders})", copied)


def _copy_entrants(source: Store, tournament: Tournament, target: Store, with_stderr: bool) -> set[str]:
    """Copy a tournament's entrants and the versions that played in it. Return the entrants' names."""
    players = {bot.as_handed_in for bot in tournament.players}
    labels = {bot.name: bot.name for bot in players}
    labels |= {participant.bot.name: participant.label for participant in tournament.participants}
    for name, label in labels.items():
        target.entrants.save(Entrant(name, label))
        for version in source.hand_ins.versions(name):
            if version.bot not in players:
                continue
            received = None if tournament.settings.deadline else version.received
            detail = version.detail if with_stderr else ""
            target.hand_ins.add(HandIn(version.bot, received, version.verdict, version.via, version.number, detail))
    return set(labels)


def _public_outline(tournament: Tournament, with_stderr: bool) -> Tournament:
    """Return a tournament without its extensions, and with no field but the one that played."""
    participants = tournament.participants
    if not with_stderr:
        participants = tuple(map(_without_evidence, participants))
    frozen = tournament.frozen
    if frozen:
        frozen = replace(frozen, field=participants, open_extensions=())
    unfrozen = tournament.unfrozen
    if unfrozen:
        unfrozen = replace(unfrozen, field=(), open_extensions=())
    return replace(
        tournament,
        settings=tournament.settings.model_copy(update={"extensions": {}}),
        participants=participants,
        frozen=frozen,
        unfrozen=unfrozen,
    )


def _without_evidence(participant: Participant) -> Participant:
    """Keep only the first line of the reason why a participant is excluded. The rest may quote its stderr."""
    if not participant.excluded:
        return participant
    first_line, _, _ = participant.excluded.partition("\n")
    return replace(participant, excluded=first_line)


def _without_stderr(row: Sequence[Any]) -> Sequence[Any]:
    """Return a game's row with no stderr in its faults. A row that did not match its checksum still does not."""
    *game, checksum, played_at = row
    if game[_FAULTS] is None:
        return row
    was_intact = rows.checksum(game) == checksum
    with rows.decoding("a game's faults"):
        game[_FAULTS] = rows.to_json([fault | {"stderr": ""} for fault in orjson.loads(game[_FAULTS])])
    if was_intact:
        checksum = rows.checksum(game)
    return (*game, checksum, played_at)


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
        if not tables:
            raise sqlite3.DatabaseError("it is empty")
        if finding != "ok":
            raise sqlite3.DatabaseError(finding)
    target.chmod(0o600)
