"""`arena submit`: finding the bots in what was handed in, and filing those that pass."""

import os
import shutil
import tempfile
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from arena.bundles import Shelf, name_of, submissions_in
from arena.bundles.archives import list_archive
from arena.bundles.contents import contents
from arena.bundles.folders import list_path
from arena.bundles.history import HISTORY, earlier_versions
from arena.bundles.names import is_archive, is_litter, is_paperwork
from arena.errors import BotError, UsageError
from arena.model.bot import Bot, Submission
from arena.workers.dispatch import uninterrupted

_LONGEST_FILE_NAME = 255

Filing = Literal["accepted", "replaced", "unchanged"]


def bots_in(path: Path, each: bool, scratch: Path, warn: Callable[[str], object]) -> list[Submission] | None:
    """The bots in a class's download, a folder or an archive; None if the path is one bot.

    Without `each`, it counts as a class only if it holds several things, each an archive or a folder with one.
    """
    folder = path
    if not path.is_dir():
        try:
            folder = _unpacked(path, Path(tempfile.mkdtemp(dir=scratch)))
        except BotError as error:
            if each:
                raise UsageError(f"{path} cannot be opened as a class's download. {error}") from None
            return None
    found = submissions_in(folder, warn if each else lambda _: None)
    while folder != path and len(found) == 1 and (only := next(iter(found.values()))).is_dir():
        found = submissions_in(only)  # the archive's wrapping folder
    if each or (len(found) > 1 and all(map(_is_handed_in, found.values()))):
        return [Submission(name, member) for name, member in found.items()]
    return None


def check_name(name: str) -> None:
    """Raise BotError unless a folder of this name would play under it."""
    hidden = name.startswith(".") or is_litter(name)
    if hidden or "/" in name or name != name_of(Path(name + ".zip")) or len(os.fsencode(name)) > _LONGEST_FILE_NAME:
        raise BotError("Its name cannot be a folder's: it is hidden, too long or has odd characters. Pass --name NAME.")


def file_bot(bot: Bot, shelf: Shelf, submissions: Path) -> Filing:
    """Put a snapshot in the submissions folder. What it replaces is moved to the history, never deleted."""
    submissions.mkdir(parents=True, exist_ok=True)
    name = bot.name.casefold()
    old = [path for path in submissions_in(submissions).values() if name_of(path).casefold() == name]
    if len(old) == 1 and name_of(old[0]) == bot.name and _hash_of(old[0], shelf) == bot.hash:
        return "unchanged"
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=submissions))
    try:
        shutil.copytree(shelf.folder(bot.hash), draft, dirs_exist_ok=True)
        with uninterrupted():
            for path in old:
                number = len(earlier_versions(submissions, bot.name)) + 1
                kept = submissions / HISTORY / bot.name / f"{number} replaced {datetime.now(UTC):%Y-%m-%d %H.%M.%S}"
                kept.mkdir(parents=True)
                path.rename(kept / path.name)
            draft.rename(submissions / bot.name)
    finally:
        shutil.rmtree(draft, ignore_errors=True)
    return "replaced" if old else "accepted"


def _unpacked(archive: Path, folder: Path) -> Path:
    [data] = contents(list_path(archive, ())).values()
    for name, member in contents(list_archive(data)).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(member)
    return folder


def _is_handed_in(path: Path) -> bool:
    names = [name for name in os.listdir(path) if not is_paperwork(name)] if path.is_dir() else [path.name]
    return bool(names) and all(map(is_archive, names))


def _hash_of(path: Path, shelf: Shelf) -> str | None:
    try:
        return shelf.add(path)
    except BotError:
        return None
