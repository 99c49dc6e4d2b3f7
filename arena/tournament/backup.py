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

_ELSEWHERE = Path("outside-the-contest")
# Builds and caches are made again when they are needed, and databases are copied by SQLite.
_NOT_COPIED = {"builds", CHALLENGES, "lock", LUCK, REVIEWS}
_ENDINGS_NOT_COPIED = (".db", ".db-wal", ".db-shm", ".db-journal", ".lock")
_DATED_NAME = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z")


def backup(results: Path, contest: Contest | None, target: Path) -> dict[Path, Path]:
    """Copy the results, and the contest's own files beside them. Returns where it put those from other folders."""
    places = _places_in_backup(contest) if contest else {}
    for source in (results, *places):
        if target.resolve().is_relative_to(source.resolve()):
            raise UsageError(f"{target} is inside {source}, which is to be copied. Choose a folder outside it.")
    copier = _Copier()
    try:
        with new_folder(target) as draft:
            (draft / DEFAULT_RESULTS).mkdir(mode=0o700)
            with locked(contest.submissions if contest else None):  # so that the verdicts match the bots in place
                _copy_results(results, draft / DEFAULT_RESULTS, copier)
                if contest:
                    _record_unseen_files(contest, draft / DEFAULT_RESULTS)
                for source, place in places.items():
                    copier.copy(source, draft / place)
            _check(draft / DEFAULT_RESULTS, results)
    except OSError as error:
        raise HostError(f"No backup was made. {explain(error)}") from None
    return {source: place for source, place in places.items() if place.is_relative_to(_ELSEWHERE)}


def dated_folder(series: Path) -> Path:
    """Where the next of a series of backups goes."""
    return series / f"{times.now():%Y-%m-%dT%H%M%SZ}"


def keep_latest(series: Path, newest: Path, most: int) -> None:
    """Delete the oldest backups of a series, but never the `newest`, whatever the clock has done."""
    others = sorted(path for path in series.iterdir() if _DATED_NAME.fullmatch(path.name) and path != newest)
    for path in others[: max(0, len(others) + 1 - most)]:
        discard(path)


def _places_in_backup(contest: Contest) -> dict[Path, Path]:
    """Where each of a contest's files and folders goes. What bots may read is the contest's only if it lies within."""
    base = contest.file.parent
    wanted = [*contest.own_files, *(path for path in contest.read if path.is_relative_to(base))]
    if contest.python and contest.python.is_relative_to(base):
        wanted.append(base / contest.python.relative_to(base).parts[0])  # the whole of its virtual environment
    found = [path for path in wanted if not base.is_relative_to(path) and os.path.lexists(path)]
    outermost = [path for path in found if not any(path.is_relative_to(other) for other in found if other != path)]
    return {
        path: path.relative_to(base) if path.is_relative_to(base) else _ELSEWHERE / path.relative_to(path.anchor)
        for path in outermost
    }


class _Copier:
    """Copies files and folders with their times and modes. Files that are stored once stay so."""

    def __init__(self) -> None:
        self._copies: dict[tuple[int, int], Path] = {}

    def copy(self, source: Path, target: Path) -> None:
        """Copy all but drafts and special files. Raises OSError if any part cannot be read or written."""
        target.parent.mkdir(parents=True, exist_ok=True)
        top = source.resolve()
        for path in walk(top, leave_out=lambda path: path.name.startswith(".draft-")) if source.exists() else ():
            copy = target / path.relative_to(top)
            status = path.lstat()
            if stat.S_ISDIR(status.st_mode):
                os.scandir(path).close()  # `walk` would pass over a folder that cannot be read
                copy.mkdir(stat.S_IMODE(status.st_mode) | stat.S_IRWXU, exist_ok=True)
            elif stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode):
                self._copy_file(path, status, copy)

    def _copy_file(self, path: Path, status: os.stat_result, copy: Path) -> None:
        first = self._copies.setdefault((status.st_dev, status.st_ino), copy) if status.st_nlink > 1 else copy
        try:
            os.link(first, copy, follow_symlinks=False)
        except OSError:  # this is the first, or the disk has no links
            shutil.copy2(path, copy, follow_symlinks=False)


def _copy_results(results: Path, target: Path, copier: _Copier) -> None:
    """Each part is copied before those that it points to, so that none of those can be missing."""
    databases = sorted(results.glob("*.db"), key=lambda path: path.name == database.FILE_NAME)
    for path in databases:
        if path.name not in _NOT_COPIED:
            copy_database(path, target / path.name)
    for path in results.iterdir():
        if path.name not in _NOT_COPIED and not path.name.endswith(_ENDINGS_NOT_COPIED):
            copier.copy(path, target / path.name)


def _record_unseen_files(contest: Contest, copied_results: Path) -> None:
    """Files that no run has seen are dated by their last change, and a copy of them would be dated today."""
    with open_for_preview(copied_results) as store:
        stored = store.hand_ins.after(0)
        record_entries(store, contest, None)
        has_unseen = store.hand_ins.after(0) != stored
    if has_unseen:
        with open_for_writing(copied_results) as store:
            record_entries(store, contest, Builder(copied_results).snapshots)


def _check(copied: Path, results: Path) -> None:
    """Hold each copied game to its checksum, and each snapshot to its hash."""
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
