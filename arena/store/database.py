"""Opening the results: the format version, and plain words for SQLite's errors."""

import itertools
import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from arena import __version__
from arena.errors import ArenaError, DamagedDataError, HostError
from arena.paths import SERVER_DATABASE
from arena.store import schema
from arena.store.locks import BusyError, is_served, make_folder, scheduler_lock
from arena.store.store import Store
from arena.store.transactions import is_on_network, journal_pragmas, transaction

FILE_NAME = "arena.db"
_BUSY_SECONDS = 30
_PAUSE_SECONDS = 0.02
_PREVIEWED_TABLES = ("entrants", "members", "frozen_members", "hand_ins", "facts")


def exists(folder: Path) -> bool:
    """Whether anything has been stored in a results folder."""
    return os.path.isfile(folder / FILE_NAME)


@contextmanager
def open_for_reading(folder: Path, missing_ok: bool = False) -> Iterator[Store]:
    """The results as they stand now, even while others write to them."""
    if missing_ok and not exists(folder):
        with explaining_errors(folder / FILE_NAME), closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
            schema.migrate(empty, folder)
            yield Store(empty, folder)
        return
    file = require(folder)
    _refuse_if_emptied(folder)
    with explaining_errors(file), closing(connect_for_reading(file)) as connection:
        connection.execute("BEGIN")
        if _checked_version(connection, file) == len(schema.MIGRATIONS) and not is_on_network(folder):
            connection.execute("PRAGMA query_only = ON")
            yield Store(connection, folder)
            return
        # Reading changes nothing, so an older format is brought up to date in a temporary copy.
        # A network folder is read from a copy too, since nobody can write there while a reader has it open.
        with closing(sqlite3.connect("", isolation_level=None)) as copy:
            connection.backup(copy)
            connection.close()
            schema.migrate(copy, folder)
            copy.execute("PRAGMA query_only = ON")
            yield Store(copy, folder)


@contextmanager
def open_for_preview(folder: Path, missing_ok: bool = False) -> Iterator[Store]:
    """The results for reading, with private copies of the entrants and hand-ins. Changes to those are not kept."""
    with open_for_reading(folder, missing_ok) as store:
        store.sql.execute("PRAGMA query_only = OFF")
        for table in _PREVIEWED_TABLES:  # SQLite takes a name to mean the temporary table, if there is one
            [definition] = store.sql.execute("SELECT sql FROM main.sqlite_master WHERE name = ?", (table,)).fetchone()
            store.sql.execute(definition.replace("CREATE TABLE", "CREATE TEMP TABLE"))
            store.sql.execute(f"INSERT INTO temp.{table} SELECT * FROM main.{table}")
        store.sql.execute("CREATE INDEX temp.previewed_hand_ins ON hand_ins (entrant)")
        yield store


@contextmanager
def open_for_writing(folder: Path, create: bool = True, for_games: bool = False) -> Iterator[Store]:
    """The results, to change beside any other writer. A change outside a transaction is kept at once.

    A commit survives a power cut, unless the store is opened `for_games`: those can be played again.
    """
    file = folder / FILE_NAME if create else require(folder)
    make_folder(folder)
    _refuse_if_emptied(folder)
    with explaining_errors(file), closing(_connect(file, "mode=rwc")) as connection:
        version = _checked_version(connection, file)
        connection.execute("PRAGMA page_size = 16384")  # games fill large pages better
        for pragma in journal_pragmas(folder, durable=not for_games):
            _execute_in_turn(connection, pragma)
        if version < len(schema.MIGRATIONS):
            _migrate(connection, folder)
        yield Store(connection, folder)


def _execute_in_turn(connection: sqlite3.Connection, pragma: str) -> None:
    """SQLite does not wait to change its journal as it does to write, so two commands must take turns."""
    for attempt in itertools.count(1):
        try:
            connection.execute(pragma)
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode & 0xFF != sqlite3.SQLITE_BUSY or attempt * _PAUSE_SECONDS > _BUSY_SECONDS:
                raise
            time.sleep(_PAUSE_SECONDS)


def _migrate(connection: sqlite3.Connection, folder: Path) -> None:
    """A process takes its locks only after the migration, so whoever holds one now is an earlier release."""
    in_use = ArenaError(f"An earlier release of UNO Arena is using {folder}. Stop it, and try again.")
    with transaction(connection):
        if 0 < schema.version_of(connection) < len(schema.MIGRATIONS):
            if is_served(folder):
                raise in_use
            try:
                with scheduler_lock(folder):
                    pass
            except BusyError:
                raise in_use from None
        schema.migrate(connection, folder)


def require(folder: Path) -> Path:
    """The database in a results folder. Raises ArenaError if there is none."""
    if not exists(folder):
        for near in (folder, Path(FILE_NAME)):
            if near.name == FILE_NAME and near.is_file():
                raise ArenaError(f"There are no results in {folder}. To use {near}, pass --results {near.parent}")
        raise ArenaError(
            f"There are no results in {folder}. Play some with `arena run tournaments.yaml`, or pass --results DIR."
        )
    return folder / FILE_NAME


def _refuse_if_emptied(folder: Path) -> None:
    """SQLite takes an empty file for a new database. But snapshots and accounts come only after the first tables."""
    is_empty = exists(folder) and not (folder / FILE_NAME).stat().st_size
    if is_empty and (any(folder.glob("bots/*")) or (folder / SERVER_DATABASE).exists()):
        raise HostError(f"{folder / FILE_NAME} has been emptied. Restore a backup, or delete it to start again.")


def _connect(file: Path, option: str) -> sqlite3.Connection:
    return sqlite3.connect(
        f"{file.absolute().as_uri()}?{option}", uri=True, timeout=_BUSY_SECONDS, isolation_level=None
    )


def connect_for_reading(file: Path) -> sqlite3.Connection:
    """Open any SQLite database to read it, even on a full or read-only disk."""
    connection = _connect(file, "mode=rw")
    try:
        schema.version_of(connection)
    except sqlite3.OperationalError as error:
        # SQLite writes a helper file even to read, which a full disk or a read-only folder does not allow.
        # It can do without one, provided that no change is waiting in a journal.
        connection.close()
        journals = (Path(f"{file}-wal"), Path(f"{file}-journal"))
        is_waiting = any(journal.exists() and journal.stat().st_size for journal in journals)
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY or (is_waiting and os.access(file.parent, os.W_OK)):
            raise
        return _recovered_copy(file) if is_waiting else _connect(file, "immutable=1")
    return connection


def _recovered_copy(file: Path) -> sqlite3.Connection:
    """A temporary copy of a database in a read-only folder, with the changes that wait in its journal."""
    copy = sqlite3.connect("", isolation_level=None)
    with tempfile.TemporaryDirectory() as scratch:
        for part in filter(Path.exists, (Path(f"{file}{ending}") for ending in ("", "-wal", "-journal"))):
            shutil.copyfile(part, Path(scratch, part.name))
        with closing(sqlite3.connect(Path(scratch, file.name))) as recovered:
            recovered.backup(copy)
    return copy


def _checked_version(connection: sqlite3.Connection, file: Path) -> int:
    version = schema.version_of(connection)
    query = "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    owner, tables = connection.execute(query).fetchone()  # at one moment, since another command may be making them
    if owner != schema.APPLICATION_ID and tables:
        raise ArenaError(f"{file} is another program's database. Choose another folder with --results.")
    if version > len(schema.MIGRATIONS):
        raise ArenaError(
            f"{file} was written by a newer UNO Arena, in format {version}. This is {__version__}, which reads up to "
            f"format {len(schema.MIGRATIONS)}. Upgrade it; the results have not been touched."
        )
    return version


@contextmanager
def explaining_errors(file: Path) -> Iterator[None]:
    """Turn SQLite's errors, and damaged data, into a HostError that names the cause and the fix."""
    try:
        yield
    except (sqlite3.Error, DamagedDataError) as error:
        raise explained(file, error) from None


def explained(file: Path, error: BaseException) -> HostError:
    """An error of SQLite's in any database, with its fix."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
        advice = "The disk may be full. What is stored so far is safe: free some space, and run again to go on."
    elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
        advice = "Check that you may read and write it and its folder."
    elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
        advice = "Close the other program that has it open, and try again."
    elif file.name == FILE_NAME:
        advice = (
            "It is damaged, and has been left as it is. If `arena verify` names damaged games, `arena rejudge "
            "--damaged` plays them again. Otherwise restore a backup, try `sqlite3 arena.db .recover`, "
            "or move the folder aside to play the games again."
        )
    else:
        advice = "It is damaged, and has been left as it is. Restore a backup."
    return HostError(f"Cannot use {file}: {error}. {advice}")
