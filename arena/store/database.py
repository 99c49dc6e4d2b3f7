"""Opening the results: the lock, the format version, and plain words for SQLite's errors."""

import fcntl
import itertools
import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from arena import __version__
from arena.errors import ArenaError, DamagedDataError, HostError
from arena.store import schema
from arena.store.store import Store

FILE_NAME = "arena.db"
_BUSY_S = 30
_NETWORK_FILE_SYSTEMS = {"nfs", "nfs4", "cifs", "smb3", "afs", "ceph", "lustre", "fuse.sshfs", "fuse.glusterfs"}

# Folders that this process has locked. The system's lock cannot tell two holders in one process apart.
_locked_here: dict[Path, object] = {}


class BusyError(ArenaError):
    """Another command holds the write lock."""


def exists(folder: Path) -> bool:
    """Whether anything has been stored in a results folder."""
    return os.path.isfile(folder / FILE_NAME)


@contextmanager
def open_for_reading(folder: Path, missing_ok: bool = False) -> Iterator[Store]:
    """The results as they stand now, even while a run adds to them."""
    if missing_ok and not exists(folder):
        with closing(sqlite3.connect(":memory:")) as empty:
            schema.migrate(empty)
            yield Store(empty, folder)
        return
    file = _existing(folder)
    with explaining_errors(file), closing(_connect_for_reading(file)) as connection:
        if _checked_version(connection, file) == len(schema.MIGRATIONS):
            connection.execute("PRAGMA query_only = ON")
            connection.execute("BEGIN")
            yield Store(connection, folder)
            return
        # Reading changes nothing, so an older format is brought up to date in a temporary copy.
        with closing(sqlite3.connect("")) as copy:
            connection.backup(copy)
            schema.migrate(copy)
            yield Store(copy, folder)


@contextmanager
def open_for_writing(folder: Path, create: bool = True) -> Iterator[Store]:
    """The results, for this process alone to change. What is not committed by the end of the block is dropped."""
    file = folder / FILE_NAME if create else _existing(folder)
    with _locked(folder), explaining_errors(file), closing(_connect(file, "mode=rwc")) as connection:
        version = _checked_version(connection, file)
        connection.execute("PRAGMA page_size = 16384")  # games fill large pages better
        connection.execute("PRAGMA journal_mode = WAL")
        connection.execute("PRAGMA synchronous = NORMAL")
        if version < len(schema.MIGRATIONS):
            schema.migrate(connection)
        yield Store(connection, folder)


def revisions(folder: Path) -> Iterator[int]:
    """A number, as often as it is asked for, that changes whenever a change to the results has been committed."""
    for attempt in itertools.count():
        with suppress(sqlite3.Error), closing(_connect(folder / FILE_NAME, "mode=rw")) as connection:
            while True:
                yield attempt << 32 | connection.execute("PRAGMA data_version").fetchone()[0]
        yield -1  # there are no results yet, or they cannot be read


def _existing(folder: Path) -> Path:
    if not exists(folder):
        for near in (folder, Path(FILE_NAME)):
            if near.name == FILE_NAME and near.is_file():
                raise ArenaError(f"There are no results in {folder}. To use {near}, pass --results {near.parent}")
        raise ArenaError(
            f"There are no results in {folder}. Play some with `arena run tournaments.yaml`, or pass --results DIR."
        )
    return folder / FILE_NAME


def _connect(file: Path, option: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{file.absolute().as_uri()}?{option}", uri=True, timeout=_BUSY_S)


def _connect_for_reading(file: Path) -> sqlite3.Connection:
    connection = _connect(file, "mode=rw")
    try:
        schema.version_of(connection)
    except sqlite3.OperationalError as error:
        # SQLite writes a helper file even to read, which a full disk or a read-only folder does not allow.
        # It can do without one, provided that no game is waiting in the write-ahead log.
        connection.close()
        log = Path(f"{file}-wal")
        if error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY or (log.exists() and log.stat().st_size):
            raise
        return _connect(file, "immutable=1")
    return connection


def is_on_network(folder: Path, mounts: Path = Path("/proc/self/mounts")) -> bool:
    """Whether a folder is on a network file system, where SQLite's write-ahead log is not safe."""
    lines = mounts.read_text(errors="replace").splitlines() if mounts.exists() else []
    kinds = {Path(place.replace("\\040", " ")): kind for _, place, kind, *_ in map(str.split, lines)}
    place = folder.resolve()
    return next((kinds[each] for each in (place, *place.parents) if each in kinds), "") in _NETWORK_FILE_SYSTEMS


def _checked_version(connection: sqlite3.Connection, file: Path) -> int:
    version = schema.version_of(connection)
    owner = connection.execute("PRAGMA application_id").fetchone()[0]
    if owner != schema.APPLICATION_ID and connection.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
        raise ArenaError(f"{file} is another program's database. Choose another folder with --results.")
    if version > len(schema.MIGRATIONS):
        raise ArenaError(
            f"{file} was written by a newer UNO Arena, in format {version}. This is {__version__}, which reads up to "
            f"format {len(schema.MIGRATIONS)}. Upgrade it; the results have not been touched."
        )
    return version


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    busy = BusyError(
        f"Another arena command is writing to {folder}. Wait for it to end, or pass --results DIR. "
        "`arena leaderboard` works meanwhile. If it is `arena serve`, use the organiser's pages, or stop it first."
    )
    # This comes first, since closing the lock file anywhere in a process releases that process's lock.
    if _locked_here.setdefault(folder.resolve(), busy) is not busy:
        raise busy
    with ExitStack() as stack:
        stack.callback(_locked_here.pop, folder.resolve())
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)  # the seed is in it
            lock = stack.enter_context(open(folder / "lock", "a"))
        except OSError as error:
            raise HostError(
                f"Cannot write to {folder}: {error.strerror}. Check its permissions and --results."
            ) from None
        try:
            fcntl.lockf(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)  # unlike flock, it is not inherited by the workers
        except (BlockingIOError, PermissionError):
            raise busy from None
        yield


@contextmanager
def explaining_errors(file: Path) -> Iterator[None]:
    """Turn SQLite's errors, and damaged data, into a HostError that names the cause and the fix."""
    try:
        yield
    except (sqlite3.Error, DamagedDataError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR):
            advice = "The disk may be full. The games stored so far are safe: free some space, and run again to go on."
        elif code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_PERM):
            advice = "Check that you may read and write it and its folder."
        elif code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
            advice = "Close the other program that has it open, and try again."
        else:
            advice = (
                "It is damaged, and has been left as it is. If `arena verify` names damaged games, `arena rejudge "
                "--damaged` plays them again. Otherwise restore a backup, try `sqlite3 arena.db .recover`, "
                "or move the folder aside to play the games again."
            )
        raise HostError(f"Cannot use {file}: {error}. {advice}") from None
