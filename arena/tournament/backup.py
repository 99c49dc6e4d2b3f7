"""`arena backup`: a copy of a whole contest, which is checked as it is made, and appears whole or not at all."""

import os
import re
import shutil
import stat
from pathlib import Path

from arena import times
from arena.bots.build import Builder
from arena.bots.snapshots import discard
from arena.bots.submissions import locked
from arena.errors import ArenaError, HostError, UsageError, explain
from arena.files import new_folder, walk
from arena.paths import CHALLENGES, DEFAULT_RESULTS
from arena.store import database, open_for_preview, open_for_reading, open_for_writing
from arena.store.caches import LUCK, REVIEWS
from arena.store.copies import copy_database
from arena.text import count
from arena.tournament.entries import record_entries
from arena.tournament.file import Contest

_ELSEWHERE = Path("outside-the-contest")  # in a backup, holds the files that were not in the contest's folder
# Builds and caches are made again when they are needed, and databases are copied by SQLite.
_NOT_COPIED = {"builds", CHALLENGES, "lock", LUCK, REVIEWS}
_ENDINGS_NOT_COPIED = (".db", ".db-wal", ".db-shm", ".db-journal", ".lock")
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z")


def backup(results: Path, contest: Contest | None, target: Path) -> dict[Path, Path]:
    """Copy the results, and the contest's own files beside them.

    Returns each path that lay outside the contest's folder, with its place in the backup.
    """
    places = _places_in_backup(contest) if contest else {}
    for source in (results, *places):
        if target.resolve().is_relative_to(source.resolve()):
            raise UsageError(f"{target} is inside {source}, which is to be copied. Choose a folder outside it.")
    copier = _Copier()
    try:
        with new_folder(target) as draft:
            copied_results = draft / DEFAULT_RESULTS
            copied_results.mkdir(mode=0o700)
            with locked(contest.submissions if contest else None):  # so that the verdicts match the bots in place
                _copy_results(results, copied_results, copier)
                if contest:
                    _record_unseen_files(contest, copied_results)
                for source, place in places.items():
                    copier.copy(source, draft / place)
            _require_intact(copied_results, results)
    except OSError as error:
        raise HostError(f"No backup was made. {explain(error)}") from None
    return {source: place for source, place in places.items() if place.is_relative_to(_ELSEWHERE)}


def dated_folder(series: Path) -> Path:
    """Where the next of a series of backups goes."""
    return series / f"{times.now():%Y-%m-%dT%H%M%SZ}"


def keep_latest(series: Path, newest: Path, most: int) -> None:
    """Delete the oldest backups of a series until `most` are left. The `newest` stays, whatever the clock has done."""
    others = sorted(path for path in series.iterdir() if _DATED_NAME.fullmatch(path.name) and path != newest)
    surplus = max(0, len(others) + 1 - most)
    for path in others[:surplus]:
        discard(path)


def _places_in_backup(contest: Contest) -> dict[Path, Path]:
    """Each file and folder of a contest, with its place in the backup.

    What bots may read, and their Python, are copied only if they lie within the contest's folder.
    """
    base = contest.file.parent
    wanted = [*contest.own_files, *(path for path in contest.read if path.is_relative_to(base))]
    if contest.python and contest.python.is_relative_to(base):
        wanted.append(base / contest.python.relative_to(base).parts[0])  # the whole of its virtual environment
    # Neither the contest's folder nor any above it is copied whole.
    sources = [path for path in wanted if not base.is_relative_to(path) and os.path.lexists(path)]
    places = {}
    for path in sources:
        is_inside_another = any(path.is_relative_to(other) for other in sources if other != path)
        if is_inside_another:
            continue
        if path.is_relative_to(base):
            places[path] = path.relative_to(base)
        else:
            places[path] = _ELSEWHERE / path.relative_to(path.anchor)
    return places


class _Copier:
    """Copies files and folders with their times and modes. Hard links to one file stay links to one copy."""

    def __init__(self) -> None:
        self._copies: dict[tuple[int, int], Path] = {}  # the first copy of each linked file, by device and inode

    def copy(self, source: Path, target: Path) -> None:
        """Copy all but drafts and special files. Raises OSError if any part cannot be read or written."""
        target.parent.mkdir(parents=True, exist_ok=True)
        top = source.resolve()
        if not source.exists():
            return
        for path in walk(top, leave_out=lambda path: path.name.startswith(".draft-")):
            copy = target / path.relative_to(top)
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                os.scandir(path).close()  # `walk` would pass over a folder that cannot be read
                copy.mkdir(stat.S_IMODE(status.st_mode) | stat.S_IRWXU, exist_ok=True)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                self._copy_file(path, status, copy)

    def _copy_file(self, path: Path, status: os.stat_result, copy: Path) -> None:
        first_copy = copy
        if status.st_nlink > 1:
            first_copy = self._copies.setdefault((status.st_dev, status.st_ino), copy)
        try:
            os.link(first_copy, copy, follow_symlinks=False)
        except OSError:  # there is no first copy yet, or the disk has no links
            shutil.copy2(path, copy, follow_symlinks=False)


def _copy_results(results: Path, target: Path, copier: _Copier) -> None:
    """Copy a results folder. Each part goes before the parts that it points to, so none of those can be missing."""
    # The main database goes last among the databases.
    databases = sorted(results.glob("*.db"), key=lambda path: path.name == database.FILE_NAME)
    for path in databases:
        if path.name not in _NOT_COPIED:
            copy_database(path, target / path.name)
    for path in results.iterdir():
        if path.name not in _NOT_COPIED and not path.name.endswith(_ENDINGS_NOT_COPIED):
            copier.copy(path, target / path.name)


def _record_unseen_files(contest: Contest, copied_results: Path) -> None:
    """Record, in the copied results, any bot's files that no run has seen.

    Such files are dated by their last change, and their copies would be dated today.
    """
    with open_for_preview(copied_results) as store:
        stored = store.hand_ins.after(0)
        record_entries(store, contest, snapshots=None)
        has_unseen = store.hand_ins.after(0) != stored
    if has_unseen:
        with open_for_writing(copied_results) as store:
            record_entries(store, contest, Builder(copied_results).snapshots)


def _require_intact(copied: Path, results: Path) -> None:
    """Raise ArenaError unless each copied game matches its checksum, and each copied snapshot its hash."""
    with open_for_reading(copied) as store:
        if damaged := store.games.count_damaged(store.tournaments(archived=True)):
            raise ArenaError(
                f"No backup was made, since {results} has {count(damaged, 'damaged game')}. "
                "`arena rejudge --damaged` plays those again."
            )
    snapshots = Builder(copied).snapshots
    for digest in snapshots.hashes():
        if not snapshots.is_intact(digest):
            raise ArenaError(
                f"No backup was made, since {Builder(results).snapshots.folder(digest)} is damaged. "
                "Restore it from an earlier backup, or delete it: a run makes it again if it is needed and can be."
            )
