"""Taking in bots: check each one, and put it in the submissions folder if it passes."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Literal

from arena.bots import SnapshotStore, name_of
from arena.bots.names import is_junk
from arena.bots.submissions import HISTORY, earlier_versions, submissions_in
from arena.errors import BotError
from arena.model.bot import Bot, BotSource
from arena.practice.check import CheckResult, check
from arena.practice.setup import PracticeSetup
from arena.workers.dispatch import uninterrupted

_LONGEST_FILE_NAME = 255

Outcome = Literal["accepted", "replaced", "unchanged", "refused"]


@dataclass(frozen=True)
class Verdict:
    """What became of one submitted bot, and the check that decided it."""

    outcome: Outcome
    check: CheckResult


def take_in(name: str, path: Path, setup: PracticeSetup, submissions: Path, warn: Callable[[str], object]) -> Verdict:
    """Check the folder, file or archive at `path`, and if it passes, put it in `submissions` under `name`.

    Whatever is wrong with the bot or its name gives a refusal, which changes nothing. A host failure raises.
    """
    [verdict] = take_in_all([BotSource(name, path)], setup, submissions, 1, warn)
    return verdict


def take_in_all(
    sources: Sequence[BotSource],
    setup: PracticeSetup,
    submissions: Path,
    workers: int | None,
    warn: Callable[[str], object],
) -> Iterator[Verdict]:
    """Do `take_in` for several bots in parallel, and yield each verdict as its check ends."""
    checks = {}
    for source in sources:
        try:
            check_name(source.name)
            # Only its files go into the submissions folder, so it must work without the organiser's commands.
            bot = setup.snapshot(BotSource(source.name, source.path))
            checks[bot] = partial(check, bot, setup.tournaments)
        except BotError as error:
            yield Verdict("refused", CheckResult(Bot(source.name, ""), refusal=str(error)))
    with setup.dispatcher(workers, warn) as dispatcher:
        for bot, result in dispatcher.run_calls(checks):
            yield Verdict(_store(bot, setup.builder.snapshots, submissions) if result.passed else "refused", result)


def check_name(name: str) -> None:
    """Raise BotError unless a folder with this name would play under the same name."""
    hidden = name.startswith(".") or is_junk(name)
    if hidden or "/" in name or name != name_of(Path(name + ".zip")) or len(os.fsencode(name)) > _LONGEST_FILE_NAME:
        raise BotError("Its name cannot be a folder's: it is hidden, too long or has odd characters. Pass --name NAME.")


def _store(bot: Bot, snapshots: SnapshotStore, submissions: Path) -> Outcome:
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
