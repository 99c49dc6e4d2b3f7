"""`arena submit`: filing a bot that has passed, and keeping what it replaces."""

import os
import shutil
import tempfile
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from arena.bots import SnapshotStore, name_of, submissions_in
from arena.bots.history import HISTORY, earlier_versions
from arena.bots.names import is_litter
from arena.errors import BotError
from arena.model.bot import Bot
from arena.workers.dispatch import uninterrupted

_LONGEST_FILE_NAME = 255

Filing = Literal["accepted", "replaced", "unchanged"]


def check_name(name: str) -> None:
    """Raise BotError unless a folder of this name would play under it."""
    hidden = name.startswith(".") or is_litter(name)
    if hidden or "/" in name or name != name_of(Path(name + ".zip")) or len(os.fsencode(name)) > _LONGEST_FILE_NAME:
        raise BotError("Its name cannot be a folder's: it is hidden, too long or has odd characters. Pass --name NAME.")


def file_bot(bot: Bot, snapshots: SnapshotStore, submissions: Path) -> Filing:
    """Put a snapshot in the submissions folder. What it replaces is moved to the history, never deleted."""
    submissions.mkdir(parents=True, exist_ok=True)
    name = bot.name.casefold()
    old = [path for path in submissions_in(submissions).values() if name_of(path).casefold() == name]
    if len(old) == 1 and name_of(old[0]) == bot.name and _hash_of(old[0], snapshots) == bot.hash:
        return "unchanged"
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=submissions))
    try:
        shutil.copytree(snapshots.folder(bot.hash), draft, dirs_exist_ok=True)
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


def _hash_of(path: Path, snapshots: SnapshotStore) -> str | None:
    try:
        return snapshots.add(path)
    except BotError:
        return None
