"""`arena export` and `arena backup`: copies of the results, each of which appears whole or not at all."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from arena.bots.build import Builder
from arena.bots.lock import locked
from arena.errors import ArenaError, UsageError
from arena.paths import DEFAULT_RESULTS
from arena.store import database, open_for_preview, open_for_reading, open_for_writing
from arena.store.copies import copy_database, copy_tournament
from arena.tournament.embargo import embargoed_qualifier
from arena.tournament.entries import record_entries
from arena.tournament.file import Contest

_ELSEWHERE = Path("outside-the-contest")
# Builds and luck are made again when they are needed, and databases are copied by SQLite.
_NOT_COPIED = {"builds", "lock", "luck.db"}
_ENDINGS_NOT_COPIED = (".db", ".db-wal", ".db-shm", ".db-journal", ".lock")


def export(results: Path, name: str, target: Path, with_stderr: bool = False) -> int:
    """Write a results folder that holds one revealed tournament and nothing else. Returns its number of games."""
    with open_for_reading(results) as store:
        [tournament] = store.tournaments(name)
        if embargoed := embargoed_qualifier(store, tournament) or (tournament.is_embargoed and name):
            raise ArenaError(
                f"An export of {name} would give away results that are under embargo. "
                f"Run `arena release --tournament {shlex.quote(embargoed)}` first."
            )
        if not tournament.closed:
            raise ArenaError(
                f"The seed of {name} is still secret, and an export would hold it. "
                f"When it is over, run `arena reveal --tournament {shlex.quote(name)}` first."
            )
        with _new_folder(target) as draft:
            with open_for_writing(draft) as copy, copy.transaction():
                copy_tournament(store, tournament, copy, with_stderr)
            draft.chmod(0o755)
        return sum(store.games.counts(tournament.schedule))


def backup(results: Path, contest: Contest | None, target: Path) -> dict[Path, Path]:
    """Copy the results, and the contest's own files beside them. Returns where it put those from other folders."""
    places = _places_in_backup(contest) if contest else {}
    for source in (results, *places):
        if target.resolve().is_relative_to(source.resolve()):
            raise UsageError(f"{target} is inside {source}, which is to be copied. Choose a folder outside it.")
    with _new_folder(target) as draft:
        (draft / DEFAULT_RESULTS).mkdir(mode=0o700)
        with locked(contest.submissions if contest else None):  # so that the verdicts match the bots in place
            _copy_results(results, draft / DEFAULT_RESULTS)
            if contest:
                _record_unseen_files(contest, draft / DEFAULT_RESULTS)
            for source, place in places.items():
                _copy(source, draft / place)
    return {source: place for source, place in places.items() if place.is_relative_to(_ELSEWHERE)}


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


def _copy_results(results: Path, target: Path) -> None:
    """Each part is copied before those that it points to, so that none of those can be missing."""
    databases = sorted(results.glob("*.db"), key=lambda path: path.name == database.FILE_NAME)
    for path in databases:
        if path.name not in _NOT_COPIED:
            copy_database(path, target / path.name)
    for path in results.iterdir():
        if path.name not in _NOT_COPIED and not path.name.endswith(_ENDINGS_NOT_COPIED):
            _copy(path, target / path.name)


def _record_unseen_files(contest: Contest, copied_results: Path) -> None:
    """Files that no run has seen are dated by their last change, and a copy of them would be dated today."""
    with open_for_preview(copied_results) as store:
        stored = store.hand_ins.after(0)
        record_entries(store, contest, None)
        has_unseen = store.hand_ins.after(0) != stored
    if has_unseen:
        with open_for_writing(copied_results) as store:
            record_entries(store, contest, Builder(copied_results).snapshots)


def _copy(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True, ignore=_drafts_and_special_files, dirs_exist_ok=True)
    elif source.is_file():
        shutil.copy2(source, target)


def _drafts_and_special_files(folder: str, names: list[str]) -> list[str]:
    paths = (Path(folder, name) for name in names)
    return [path.name for path in paths if path.name.startswith(".draft-") or path.is_fifo() or path.is_socket()]


@contextmanager
def _new_folder(target: Path) -> Iterator[Path]:
    """A private folder to fill, which becomes `target` if the block ends well."""
    if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} is in use, and has been left as it is. Name a new or empty folder.")
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=target.parent) as scratch:
        draft = Path(scratch, "copy")
        draft.mkdir(mode=0o700)
        yield draft
        draft.rename(target)
