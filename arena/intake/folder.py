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
    is_hidden = name.startswith(".") or is_junk(name)
    if is_hidden or _has_odd_characters(name) or len(os.fsencode(name)) > _LONGEST_FILE_NAME:
        raise BotError("Its name cannot be a folder's: it is hidden, too long or has odd characters. Pass --name NAME.")


def _has_odd_characters(name: str) -> bool:
    """Whether a name has a slash, or would be changed when a bot is named after a file that has it."""
    return "/" in name or name != name_of(Path(name + ".zip"))


def put_in_place(bot: Bot, snapshots: SnapshotStore, submissions: Path, other_names: Collection[str] = ()) -> Placed:
    """Put a snapshot under its entrant's name, in place of what has that name or one of the entrant's `other_names`.

    If the process is killed at any step, either the old version or the new one is left in play.
    """
    incoming = submissions / INCOMING / bot.name
    place = submissions / bot.name
    submissions.mkdir(parents=True, exist_ok=True)
    old_paths = [
        path
        for name, path in submissions_in(submissions).items()
        if name_of(path).casefold() == bot.name.casefold() or name in other_names
    ]
    if incoming in old_paths:  # an earlier call was killed just before its last move, so make that move
        incoming.rename(place)
        old_paths[old_paths.index(incoming)] = place
    if len(old_paths) == 1 and _has_hash(old_paths[0], bot.hash):
        return "unchanged"
    incoming.parent.mkdir(exist_ok=True)
    discard(incoming)
    _copy_snapshot(bot, snapshots, submissions, incoming)
    replaced = []
    for path in old_paths:
        in_history = _new_history_folder(submissions, bot.name) / path.name
        path.rename(in_history)
        replaced.append(in_history)
    incoming.rename(place)
    sync(submissions)
    for path in replaced:
        _share_with_snapshots(path, snapshots)
    with suppress(OSError):  # another bot may be on its way in
        incoming.parent.rmdir()
    return "replaced" if old_paths else "accepted"


def put_in_history(bot: Bot, snapshots: SnapshotStore, submissions: Path) -> None:
    """Keep the files of a version that a later one has overtaken in the queue."""
    place = _new_history_folder(submissions, bot.name) / bot.name
    _copy_snapshot(bot, snapshots, submissions, place)
    _share_with_snapshots(place, snapshots)


def _copy_snapshot(bot: Bot, snapshots: SnapshotStore, submissions: Path, target: Path) -> None:
    """Copy a bot's snapshot to `target`, where it appears whole or not at all."""
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=submissions) as scratch:
        copy = shutil.copytree(snapshots.folder(bot.hash), Path(scratch, "bot"))
        sync_tree(copy)
        copy.rename(target)
    sync(target.parent)


def _share_with_snapshots(replaced: Path, snapshots: SnapshotStore) -> None:
    """Let a version in the history share its files on disk with the snapshots.

    A bot that is in place never shares them, since the organiser may edit it.
    """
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
