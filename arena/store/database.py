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
from arena.store.rows import primary_error_code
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
    """Open the results as they stand now, even while others write. With `missing_ok`, they may be absent."""
    if missing_ok and not exists(folder):
        with explaining_errors(folder / FILE_NAME), closing(sqlite3.connect(":memory:", isolation_level=None)) as empty:
            schema.migrate(empty, folder)
            yield Store(empty, folder)
        return
    file = require(folder)
    _refuse_if_emptied(folder)
    with explaining_errors(file), closing(connect_for_reading(file)) as connection:
        connection.execute("BEGIN")
        is_up_to_date = _checked_version(connection, file) == len(schema.MIGRATIONS)
        if is_up_to_date and not is_on_network(folder):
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
    """Open the results for reading, with private copies of the entrants and hand-ins, whose changes are not kept."""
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
    """Open the results to change them, beside any other writer. A change outside a transaction is kept at once.

    A commit survives a power cut, unless the store is opened `for_games`: those can be played again.
    """
    file = folder / FILE_NAME if create else require(folder)
    make_folder(folder)
    _refuse_if_emptied(folder)
    with explaining_errors(file), closing(_connect(file, "mode=rwc")) as connection:
        version = _checked_version(connection, file)
        connection.execute("PRAGMA page_size = 16384")  # games fill large pages better
        for pragma in journal_pragmas(folder, durable=not for_games):
            _execute_when_free(connection, pragma)
        if version < len(schema.MIGRATIONS):
            _migrate(connection, folder)
        yield Store(connection, folder)


def _execute_when_free(connection: sqlite3.Connection, pragma: str) -> None:
    """Run a pragma, trying again while the database is busy. SQLite waits to write, but not to change its journal."""
    for attempt in itertools.count(1):
        try:
            connection.execute(pragma)
            return
        except sqlite3.OperationalError as error:
            is_out_of_time = attempt * _PAUSE_SECONDS > _BUSY_SECONDS
            if primary_error_code(error) != sqlite3.SQLITE_BUSY or is_out_of_time:
                raise
            time.sleep(_PAUSE_SECONDS)


def _migrate(connection: sqlite3.Connection, folder: Path) -> None:
    """Bring the store up to date, unless an earlier release is using it."""
    with transaction(connection):
        is_old_format = 0 < schema.version_of(connection) < len(schema.MIGRATIONS)
        # A process takes its locks only after the migration, so whoever holds a lock now is an earlier release.
        if is_old_format and (is_served(folder) or _has_scheduler(folder)):
            raise ArenaError(f"An earlier release of UNO Arena is using {folder}. Stop it, and try again.")
        schema.migrate(connection, folder)


def _has_scheduler(folder: Path) -> bool:
    try:
        with scheduler_lock(folder):
            return False
    except BusyError:
        return True


def require(folder: Path) -> Path:
    """Return the database in a results folder. Raises ArenaError if there is none."""
    if not exists(folder):
        # The user may have named the database in place of its folder, or be in the results folder.
        for guess in (folder, Path(FILE_NAME)):
            if guess.name == FILE_NAME and guess.is_file():
                raise ArenaError(f"There are no results in {folder}. To use {guess}, pass --results {guess.parent}")
        raise ArenaError(
            f"There are no results in {folder}. Play some with `arena run tournaments.yaml`, or pass --results DIR."
        )
    return folder / FILE_NAME


def _refuse_if_emptied(folder: Path) -> None:
    """Raise HostError if the database once had results and is now an empty file, which SQLite would take for new."""
    is_empty = exists(folder) and (folder / FILE_NAME).stat().st_size == 0
    if not is_empty:
        return
    # Snapshots and accounts come only after the first tables.
    if any(folder.glob("bots/*")) or (folder / SERVER_DATABASE).exists():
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
        has_waiting_changes = any(journal.exists() and journal.stat().st_size for journal in journals)
        if primary_error_code(error) == sqlite3.SQLITE_BUSY:
            raise
        if not has_waiting_changes:
            return _connect(file, "immutable=1")
        if os.access(file.parent, os.W_OK):  # so a read-only folder is not the cause
            raise
        return _recovered_copy(file)
    return connection


def _recovered_copy(file: Path) -> sqlite3.Connection:
    """Open a temporary copy of a database in a read-only folder, with the changes that wait in its journal."""
    copy = sqlite3.connect("", isolation_level=None)
    with tempfile.TemporaryDirectory() as scratch:
        for ending in ("", "-wal", "-journal"):
            part = Path(f"{file}{ending}")
            if part.exists():
                shutil.copyfile(part, Path(scratch, part.name))
        with closing(sqlite3.connect(Path(scratch, file.name))) as recovered:
            recovered.backup(copy)
    return copy


def _checked_version(connection: sqlite3.Connection, file: Path) -> int:
    """Return the store's format version. Raises ArenaError if the file is another program's, or too new."""
    version = schema.version_of(connection)
    # One query reads both, since another command may be making the tables just now.
    query = "SELECT application_id, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id"
    owner, tables = connection.execute(query).fetchone()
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
    """Return the HostError, with its fix, for an error of SQLite's in any database."""
    code = primary_error_code(error)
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
