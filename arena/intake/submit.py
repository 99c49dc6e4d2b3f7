"""Taking in bots: check each one, and put it in the submissions folder if it passes."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Literal

from arena import times
from arena.bots import SnapshotStore, name_of
from arena.bots.history import HISTORY, INCOMING, Receipt, replaced_files, write_receipt
from arena.bots.names import is_junk
from arena.bots.snapshots import discard, hash_of
from arena.bots.submissions import submissions_in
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


def take_in(
    name: str, path: Path, setup: PracticeSetup, submissions: Path, warn: Callable[[str], object], received: datetime
) -> Verdict:
    """Check the folder, file or archive at `path`, and if it passes, put it in `submissions` under `name`.

    Whatever is wrong with the bot gives a refusal, which leaves its earlier version in place. A host failure raises.
    """
    [verdict] = take_in_all([BotSource(name, path)], setup, submissions, 1, warn, received)
    return verdict


def take_in_all(
    sources: Sequence[BotSource],
    setup: PracticeSetup,
    submissions: Path,
    workers: int | None,
    warn: Callable[[str], object],
    received: datetime | None = None,
) -> Iterator[Verdict]:
    """Do `take_in` for several bots in parallel, and yield each verdict as its check ends.

    Each gets a receipt with the time that it was `received`, by default now.
    """
    time, checks = received or times.now(), {}

    def with_receipt(outcome: Outcome, result: CheckResult) -> Verdict:
        # The same files again are no new version, unless the organiser says when they were received.
        if outcome != "unchanged" or received:
            verdict: Literal["accepted", "refused"] = "accepted" if result.passed else "refused"
            detail = result.refusal or (f"{result.fault.kind}: {result.fault.detail}" if result.fault else "")
            receipt = Receipt(received=time, hash=result.bot.hash, verdict=verdict, detail=detail)
            write_receipt(submissions, result.bot.name, receipt)
        return Verdict(outcome, result)

    for source in sources:
        try:
            check_name(source.name)
        except BotError as error:
            yield Verdict("refused", CheckResult(Bot(source.name, ""), refusal=str(error)))
            continue
        try:
            # Only its files go into the submissions folder, so it must work without the organiser's commands.
            bot = setup.snapshot(BotSource(source.name, source.path))
            checks[bot] = partial(check, bot, setup.tournaments)
        except BotError as error:
            yield with_receipt("refused", CheckResult(Bot(source.name, ""), refusal=str(error)))
    with setup.dispatcher(workers, warn) as dispatcher:
        for bot, result in dispatcher.run_calls(checks):
            with uninterrupted():
                verdict = with_receipt(
                    _store(bot, setup.builder.snapshots, submissions) if result.passed else "refused", result
                )
            yield verdict


def check_name(name: str) -> None:
    """Raise BotError unless a folder with this name would play under the same name."""
    hidden = name.startswith(".") or is_junk(name)
    if hidden or "/" in name or name != name_of(Path(name + ".zip")) or len(os.fsencode(name)) > _LONGEST_FILE_NAME:
        raise BotError("Its name cannot be a folder's: it is hidden, too long or has odd characters. Pass --name NAME.")


def _store(bot: Bot, snapshots: SnapshotStore, submissions: Path) -> Outcome:
    """Put a snapshot in the submissions folder. What it replaces is moved to the history, never deleted.

    Killed at any step, it leaves the old version or the new one in play.
    """
    incoming, place = submissions / INCOMING / bot.name, submissions / bot.name
    submissions.mkdir(parents=True, exist_ok=True)
    old = [path for path in submissions_in(submissions).values() if name_of(path).casefold() == bot.name.casefold()]
    if old == [incoming]:
        old = [incoming.rename(place)]
    if len(old) == 1 and name_of(old[0]) == bot.name and _has_hash(old[0], bot.hash):
        return "unchanged"
    incoming.parent.mkdir(exist_ok=True)
    discard(incoming)
    with tempfile.TemporaryDirectory(prefix=".draft-", dir=submissions) as scratch:
        shutil.copytree(snapshots.folder(bot.hash), Path(scratch, "bot")).rename(incoming)
    for path in old:
        number = len(replaced_files(place, bot.name)) + 1
        kept = submissions / HISTORY / bot.name / f"{number} replaced {times.now():%Y-%m-%d %H.%M.%S}"
        kept.mkdir(parents=True, exist_ok=True)
        path.rename(kept / path.name)
    incoming.rename(place)
    with suppress(OSError):  # another bot may be on its way in
        incoming.parent.rmdir()
    return "replaced" if old else "accepted"


def _has_hash(path: Path, digest: str) -> bool:
    with suppress(BotError):
        return hash_of(path) == digest
    return False
