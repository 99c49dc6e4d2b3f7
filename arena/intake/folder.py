"""Putting an accepted bot in the submissions folder. What it replaces is moved to the history, never deleted."""

import os
import shutil
import tempfile
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from arena import times
from arena.bots import SnapshotStore, name_of
from arena.bots.names import is_junk
from arena.bots.shared_files import share_files
from arena.bots.snapshots import discard, hash_of
from arena.bots.submissions import HISTORY, INCOMING, replaced_files, submissions_in
from arena.errors import BotError
from arena.files import sync_tree
from arena.model.bot import Bot
from arena.system import sync

_LONGEST_FILE_NAME = 255

Placed = Literal["accepted", "replaced", "unchanged"]


def check_name(name: str) -> None:
    """Raise BotError unless a folder with this name would play under the same name."""
    hidden = name.startswith(".") or is_junk(name)
    if hidden or "/" in name or name != name_of(Path(name + ".zip")) or len(os.fsencode(name)) > _LONGEST_FILE_NAME:
        raise BotError("Its name cannot be a folder's: it is hidden, too long or has odd characters. Pass --name NAME.")


def put_in_place(bot: Bot, snapshots: SnapshotStore, submissions: Path, other_names: Collection[str] = ()) -> Placed:
    """Put a snapshot under its entrant's name, in place of what has that name or one of the entrant's `other_names`.

    Killed at any step, it leaves the old version or the new one in play.
    """
    incoming = submissions / INCOMING / bot.name
    place = submissions / bot.name
    submissions.mkdir(parents=True, exist_ok=True)
    found = submissions_in(submissions)
    old = [
        path for name, path in found.items() if name_of(path).casefold() == bot.name.casefold() or name in other_names
    ]
    old = [incoming.rename(place) if path == incoming else path for path in old]
    if len(old) == 1 and _has_hash(old[0], bot.hash):
        return "unchanged"
    incoming.parent.mkdir(exist_ok=True)
    discard(incoming)
    _copy(bot, snapshots, submissions, incoming)
    replaced = []
    for path in old:
        replaced.append(path.rename(_new_history_folder(submissions, bot.name) / path.name))
    incoming.rename(place)
    sync(submissions)
    for path in replaced:
        _share(path, snapshots)
    with suppress(OSError):  # another bot may be on its way in
        incoming.parent.rmdir()
    return "replaced" if old else "accepted"


def put_in_history(bot: Bot, snapshots: SnapshotStore, submissions: Path) -> None:
    """Keep the files of a version that a later one has overtaken in the queue."""
    place = _new_history_folder(submissions, bot.name) / bot.name
    _copy(bot, snapshots, submissions, place)
    _share(place, snapshots)


def _copy(bot: Bot, snapshots: SnapshotStore, submissions: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=submissions) as scratch:
        copy = shutil.copytree(snapshots.folder(bot.hash), Path(scratch, "bot"))
        sync_tree(copy)
        copy.rename(target)
    sync(target.parent)


def _share(replaced: Path, snapshots: SnapshotStore) -> None:
    """Only the history shares its files with the snapshots. The organiser may edit a bot that is in place."""
    share_files(replaced, snapshots.root.parent)


def _new_history_folder(submissions: Path, name: str) -> Path:
    number = len(replaced_files(submissions / name, name)) + 1
    folder = submissions / HISTORY / name / f"{number} replaced {times.now():%Y-%m-%d %H.%M.%S}"
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _has_hash(path: Path, digest: str) -> bool:
    with suppress(BotError):
        return hash_of(path) == digest
    return False
