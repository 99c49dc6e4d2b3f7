"""Taking in bots: check each one, and put it in the submissions folder if it passes."""

import logging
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
from arena.bots.history import HISTORY, INCOMING, Receipt, receipts, replaced_files, write_receipt
from arena.bots.lock import locked
from arena.bots.names import is_junk
from arena.bots.snapshots import discard, hash_of
from arena.bots.submissions import submissions_in
from arena.errors import BotError
from arena.intake.course_sites import HandIn
from arena.model.bot import Bot, BotSource
from arena.model.record import StoredGame
from arena.practice.check import CheckResult, Note, check
from arena.practice.setup import PracticeSetup
from arena.protocol.lines import with_unknown_parts
from arena.referee.replay import wire
from arena.workers.dispatch import uninterrupted

_LONGEST_FILE_NAME = 255

log = logging.getLogger(__name__)

Outcome = Literal["accepted", "replaced", "unchanged", "refused"]


@dataclass(frozen=True)
class Verdict:
    """What became of one submitted bot, and the check that decided it."""

    outcome: Outcome
    check: CheckResult
    late: bool = False  # a course site marked it so


def take_in(
    name: str,
    path: Path,
    setup: PracticeSetup,
    submissions: Path,
    warn: Callable[[str], object],
    received: datetime,
    note: Note = log.debug,
) -> Verdict:
    """Check the folder, file or archive at `path`, and if it passes, put it in `submissions` under `name`.

    Whatever is wrong with the bot gives a refusal, which leaves its earlier version in place. A host failure raises.
    `note` is told of each step of the check, from a worker.
    """
    [verdict] = take_in_all([HandIn(name, path, received=received)], setup, submissions, 1, warn, note)
    return verdict


def take_in_all(
    hand_ins: Sequence[HandIn],
    setup: PracticeSetup,
    submissions: Path,
    workers: int | None,
    warn: Callable[[str], object],
    note: Note = log.debug,
) -> Iterator[Verdict]:
    """Do `take_in` for several bots in parallel, and yield each verdict as its check ends."""
    start, checks, by_name = times.now(), {}, {hand_in.name: hand_in for hand_in in hand_ins}

    def with_receipt(outcome: Outcome, result: CheckResult) -> Verdict:
        hand_in = by_name[result.bot.name]
        _write_receipt(submissions, hand_in, hand_in.received or start, outcome, result)
        return Verdict(outcome, result, hand_in.late)

    for hand_in in hand_ins:
        try:
            check_name(hand_in.name)
        except BotError as error:
            yield Verdict("refused", CheckResult(Bot(hand_in.name, ""), refusal=hand_in.refusal or str(error)))
            continue
        try:
            if hand_in.refusal:
                raise BotError(hand_in.refusal)
            # Only its files go into the submissions folder, so it must work without the organiser's commands.
            bot = setup.snapshot(BotSource(hand_in.name, hand_in.path))
            checks[bot] = partial(check, bot, setup.tournaments, note=note)
        except BotError as error:
            yield with_receipt("refused", CheckResult(Bot(hand_in.name, ""), refusal=str(error)))
    with setup.dispatcher(workers, warn) as dispatcher:
        for bot, result in dispatcher.run_calls(checks):
            with uninterrupted(), locked(submissions, writing=True):
                outcome = _store(bot, setup.builder.snapshots, submissions) if result.passed else "refused"
                verdict = with_receipt(outcome, result)
            yield verdict


def _write_receipt(submissions: Path, hand_in: HandIn, time: datetime, outcome: Outcome, result: CheckResult) -> None:
    detail, failing_input = result.refusal or "", b""
    if result.failed and (failure := result.failed.failure):
        fault, settings, bots = failure.fault, result.failed.trial.settings, failure.match.bots
        evidence = (f"{title}: {text}" for title, text in (("Reply", fault.reply), ("Stderr", fault.stderr)) if text)
        detail = "\n".join([f"{fault.kind}: {fault.detail}", *evidence])
        names = tuple(bot.name for bot in bots)
        lines = wire(
            StoredGame("", failure.match.id, names, names, settings.rules, settings.limits, failure.record), fault.seat
        )
        failing_input = b"".join(map(with_unknown_parts, lines) if result.failed.trial.unknown_parts else lines)
    detail = "\n".join(filter(None, [detail, *result.notes]))
    verdict: Literal["accepted", "refused"] = "accepted" if result.passed else "refused"
    receipt = Receipt(received=time, hash=result.bot.hash, verdict=verdict, detail=detail, late=hand_in.late)
    earlier = receipts(submissions / hand_in.name, hand_in.name)
    # The same files again are no new version, unless they now turn out to have been received earlier.
    is_earlier = hand_in.received and all(time < each.received for each in earlier if each.hash == receipt.hash)
    if receipt not in earlier and (outcome != "unchanged" or is_earlier):
        write_receipt(submissions, hand_in.name, receipt, failing_input)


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
