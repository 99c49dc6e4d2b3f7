"""Checking stored hand-ins and giving each its verdict, for `arena submit`, `arena run` and a server alike."""

import hashlib
import logging
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import attrgetter
from pathlib import Path
from typing import Literal

from arena.bots.submissions import failing_input_file, locked
from arena.errors import BotError, HostError
from arena.intake.folder import Placed, put_in_history, put_in_place
from arena.intake.upload_files import discard_files, keep_files
from arena.interrupts import uninterrupted
from arena.model.bot import BotSource
from arena.model.entrant import HandIn, Verdict
from arena.model.record import StoredGame
from arena.practice.check import CheckResult, Note, check
from arena.practice.setup import PracticeSetup
from arena.protocol.lines import with_unknown_fields
from arena.referee.executor import BotExecutor
from arena.referee.replay import wire
from arena.render.check import full_report, headline
from arena.store import Store
from arena.store.locks import open_claims
from arena.tournament.entries import record_files
from arena.tournament.file import Contest, Known
from arena.tournament.versions import candidates

log = logging.getLogger(__name__)

Outcome = Placed | Literal["refused"]


@dataclass(frozen=True)
class Checked:
    """What became of one bot, and the check that decided it. A bot that is nobody's has no stored `hand_in`."""

    outcome: Outcome
    check: CheckResult
    hand_in: HandIn | None


@dataclass(frozen=True)
class Checker:
    """Checks hand-ins that this process has claimed. The `setup` must keep its snapshots in the store's folder.

    Whatever is wrong with a bot gives a refusal, which leaves its earlier version in place. A host failure raises
    once the other hand-ins have their verdicts, and the hand-in that met it still waits.
    """

    store: Store
    setup: PracticeSetup
    submissions: Path
    warn: Callable[[str], object]

    def check_all(self, hand_ins: Sequence[HandIn], workers: int | None, note: Note = log.debug) -> Iterator[Checked]:
        """Check in parallel, and yield each verdict as its check ends. `note` is told of each step, from a worker."""
        if self.setup.contest:
            self.setup.contest.require_submissions(Known.of(self.store))
        checks: dict[HandIn, Callable[[BotExecutor], CheckResult]] = {}
        host_errors: list[Exception] = []
        for hand_in in hand_ins:
            try:
                hand_in = self._with_snapshot(hand_in)
            except BotError as error:
                yield self.give_verdict(hand_in, CheckResult(hand_in.bot, refusal=str(error)))
                continue
            except (HostError, OSError) as error:
                host_errors.append(error)
                continue
            # An upload of the same files uses no quota, so it must use no check either.
            repeated = self._repeated_version(hand_in) if hand_in.upload_id else None
            if repeated and repeated.verdict == "accepted":
                yield self.give_verdict(hand_in, CheckResult(hand_in.bot))
            else:
                checks[hand_in] = partial(check, hand_in.bot, self.setup.tournaments, note=note)
        if checks:
            with self.setup.dispatcher(workers, self.warn) as dispatcher:
                for hand_in, result in dispatcher.run_calls(checks, bot_of=attrgetter("name")):
                    yield self.give_verdict(hand_in, result)
        if host_errors:
            raise host_errors[0]

    def _with_snapshot(self, hand_in: HandIn) -> HandIn:
        """Return a hand-in with an intact snapshot, which is made or restored from its files if need be.

        The bot gets none of the organiser's commands, since only its files go into the submissions folder.
        """
        if hand_in.bot.hash and self.setup.builder.snapshots.is_intact(hand_in.bot.hash):
            return hand_in
        folder = self.store.folder / hand_in.folder
        damaged = HostError(
            f"The files that {hand_in.name} handed in were damaged or lost on this machine. "
            f"Restore {folder} from a backup, or withdraw that hand-in and ask for it again."
        )
        if not folder.exists():
            raise damaged
        if hand_in.upload_hash and hand_in.upload_hash != hash_as_it_came(folder):
            raise damaged
        with locked(self.store.folder):  # so that pruning sees the snapshot and its hash together
            if not hand_in.bot.hash:
                bot = self.setup.snapshot(BotSource(hand_in.name, folder))
                return self.store.hand_ins.update(hand_in, bot=bot)
            with suppress(BotError):
                if self.setup.builder.snapshots.restore(hand_in.bot.hash, folder):
                    return hand_in
        raise damaged

    def give_verdict(self, hand_in: HandIn, result: CheckResult) -> Checked:
        """Store a check's result, and put a bot that passed in place. An upload that repeats a version is deleted."""
        if result.passed and self.setup.contest:  # files that no run has seen are about to be replaced
            record_files(self.store, self.setup.contest, self.setup.builder.snapshots, only=[hand_in.name])
        with uninterrupted(), locked(self.submissions, writing=True):
            if result.passed:
                outcome = self._put_in_place(hand_in)
            else:
                self._keep_failing_input(result)
                outcome = "refused"
            with self.store.transaction():
                hand_in = self.store_verdict(hand_in, result)
        if hand_in.upload_id and hand_in.number:
            keep_files(self.store, hand_in)
        elif hand_in.upload_id:
            discard_files(self.store, hand_in)
        return Checked(outcome, result, hand_in)

    def _put_in_place(self, hand_in: HandIn) -> Outcome:
        """Put a bot that passed in the submissions folder, or in its history if a later version is in place."""
        snapshots = self.setup.builder.snapshots
        if self._is_overtaken(hand_in):
            put_in_history(hand_in.bot, snapshots, self.submissions)
            return "accepted"
        contest = self.setup.contest
        other_names = [contest.folders[hand_in.name]] if contest and hand_in.name in contest.folders else []
        return put_in_place(hand_in.bot, snapshots, self.submissions, other_names)

    def _is_overtaken(self, hand_in: HandIn) -> bool:
        """Whether a version that came while this hand-in waited is in place already."""
        later_versions = self._versions_stored_after(hand_in)
        return any(version.may_play and not version.came_by(hand_in.received) for version in later_versions)

    def _versions_stored_after(self, hand_in: HandIn) -> list[HandIn]:
        return [version for version in self.store.hand_ins.versions(hand_in.name) if version.id > hand_in.id]

    def _keep_failing_input(self, result: CheckResult) -> None:
        if lines := _failing_input(result):
            file = failing_input_file(self.submissions, result.bot.name, result.bot.hash)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(lines)

    def store_verdict(self, hand_in: HandIn, result: CheckResult) -> HandIn:
        """Give a hand-in its verdict and, unless it repeats a version, a version number. Call it in a transaction."""
        hand_ins = self.store.hand_ins
        if self._versions_stored_after(hand_in) and not self._is_overtaken(hand_in):
            # Those versions were there before this hand-in, and have only just been noticed.
            hand_in = hand_ins.move_to_end(hand_in)
        verdict: Verdict = "accepted" if result.passed else "refused"
        detail = _detail(result)
        summary = " ".join(["It passed.", *result.warnings()]) if result.passed else headline(result)
        repeated = self._repeated_version(replace(hand_in, verdict=verdict, detail=detail))
        if repeated and result.passed:
            summary = f"These are the files of version {repeated.number}, so nothing changes."
            kept_detail = repeated.detail if repeated.verdict == "accepted" else ""
            hand_ins.update(repeated, verdict="accepted", detail=kept_detail)
        if result.findings or result.refusal:
            report = "\n".join(text.plain for text in full_report(result, is_local=False))
            hand_ins.save_report(hand_in, report)
        if result.passed:
            self.store.entrants.note_folder(hand_in.name)
        self.store.facts.requests.add_one()
        number = 0 if repeated else hand_ins.next_number(hand_in.name)
        return hand_ins.update(hand_in, verdict=verdict, number=number, detail=detail, summary=summary, retry_at=None)

    def _repeated_version(self, hand_in: HandIn) -> HandIn | None:
        """Return the earlier version that a hand-in merely repeats, if there is one.

        A refused hand-in repeats a version with the same bot, time and detail. Any other repeats a version with the
        same files, if that version would play in its place whatever the cutoff.
        """
        earlier = [version for version in self.store.hand_ins.versions(hand_in.name) if version.id < hand_in.id]
        if hand_in.verdict == "refused":  # as when one download is submitted twice, with one `--received`
            for version in earlier:
                if (version.bot, version.received, version.detail) == (hand_in.bot, hand_in.received, hand_in.detail):
                    return version
            return None
        latest = next(iter(candidates(earlier, None)), None)
        latest_when_received = next(iter(candidates(earlier, hand_in.received)), None)
        if latest and latest == latest_when_received and latest.bot.hash == hand_in.bot.hash:
            return latest
        return None


def hash_as_it_came(upload: Path) -> str:
    """Return the hash of the names and bytes of the files in an upload's folder."""
    digest = hashlib.sha256()
    for path in sorted(upload.iterdir()):
        with path.open("rb") as file:
            digest.update(os.fsencode(path.name) + b"\0" + hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()


def check_waiting(store: Store, contest: Contest, sandboxed: bool, workers: int | None, warn: Note) -> list[Checked]:
    """Check the hand-ins that wait for a server which has stopped, or for an `arena submit` that was interrupted."""
    if not contest.submissions or not store.hand_ins.waiting():
        return []
    with open_claims(store.folder) as claims:
        claimed_ids = set()
        for hand_in in store.hand_ins.waiting():
            if claims.take(hand_in.id):
                claimed_ids.add(hand_in.id)
        checker = Checker(store, PracticeSetup(contest, sandboxed, folder=store.folder), contest.submissions, warn)
        checked: list[Checked] = []
        # One of each entrant at a time, so that their versions keep their order.
        while oldest := _oldest_waiting_of_each_entrant(store, claimed_ids):
            try:
                checked += checker.check_all(oldest, workers)
            except HostError as error:  # everyone else's games can still be played
                warn(str(error))
                stuck_entrants = {hand_in.name for hand_in in oldest if store.hand_ins.is_waiting(hand_in)}
                claimed_ids -= {hand_in.id for hand_in in store.hand_ins.waiting() if hand_in.name in stuck_entrants}
    return checked


def _oldest_waiting_of_each_entrant(store: Store, claimed_ids: set[int]) -> list[HandIn]:
    oldest = {}
    for hand_in in reversed(store.hand_ins.waiting()):  # newest first, so that an older one overwrites it
        if hand_in.id in claimed_ids:
            oldest[hand_in.name] = hand_in
    return list(oldest.values())


def _detail(result: CheckResult) -> str:
    """Return why a bot was refused, with the evidence, and then the notes on how it was started."""
    lines = []
    if fault := result.fault:
        lines.append(f"{fault.kind}: {fault.detail}")
        if fault.reply:
            lines.append(f"Reply: {fault.reply}")
        if fault.stderr:
            lines.append(f"Stderr: {fault.stderr}")
    elif result.refusal:
        lines.append(result.refusal)
    lines.extend(note for note in result.notes if note)
    return "\n".join(lines)


def _failing_input(result: CheckResult) -> bytes:
    """Return the lines that a bot was sent in the game that it failed, or nothing if it failed no game."""
    if not result.failed or not result.failed.failure:
        return b""
    failure = result.failed.failure
    trial = result.failed.trial
    names = tuple(bot.name for bot in failure.match.bots)
    game = StoredGame("", failure.match.id, names, names, trial.settings.rules, trial.settings.limits, failure.record)
    lines = wire(game, failure.fault.seat)
    return b"".join(map(with_unknown_fields, lines) if trial.sends_unknown_fields else lines)
