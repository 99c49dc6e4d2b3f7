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
from arena.model.bot import BotSource
from arena.model.entrant import HandIn, Verdict
from arena.model.record import StoredGame
from arena.practice.check import CheckResult, Note, check
from arena.practice.setup import PracticeSetup
from arena.protocol.lines import with_unknown_parts
from arena.referee.executor import BotExecutor
from arena.referee.replay import wire
from arena.render.check import full_report, headline
from arena.store import Store
from arena.store.locks import open_claims
from arena.tournament.entries import record_files
from arena.tournament.file import Contest, Known
from arena.tournament.versions import candidates
from arena.workers.dispatch import uninterrupted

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
    once the other hand-ins have their verdicts, and that hand-in then still waits.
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
        errors: list[Exception] = []
        for hand_in in hand_ins:
            try:
                hand_in = self._with_snapshot(hand_in)
            except BotError as error:
                yield self.give_verdict(hand_in, CheckResult(hand_in.bot, refusal=str(error)))
                continue
            except (HostError, OSError) as error:
                errors.append(error)
                continue
            # An upload of the same files uses no quota, so it must use no check either.
            if hand_in.upload_id and (same := self._same_version(hand_in)) and same.verdict == "accepted":
                yield self.give_verdict(hand_in, CheckResult(hand_in.bot))
            else:
                checks[hand_in] = partial(check, hand_in.bot, self.setup.tournaments, note=note)
        if checks:
            with self.setup.dispatcher(workers, self.warn) as dispatcher:
                for hand_in, result in dispatcher.run_calls(checks, bot_of=attrgetter("name")):
                    yield self.give_verdict(hand_in, result)
        if errors:
            raise errors[0]

    def _with_snapshot(self, hand_in: HandIn) -> HandIn:
        """Only its files go into the submissions folder, so it must work without the organiser's commands."""
        if hand_in.bot.hash and self.setup.builder.snapshots.is_intact(hand_in.bot.hash):
            return hand_in
        folder = self.store.folder / hand_in.folder
        damaged = HostError(
            f"The files that {hand_in.name} handed in were damaged or lost on this machine. "
            f"Restore {folder} from a backup, or withdraw that hand-in and ask for it again."
        )
        if not folder.exists() or (hand_in.upload_hash and hand_in.upload_hash != hash_as_it_came(folder)):
            raise damaged
        with locked(self.store.folder):  # so that pruning sees the snapshot and its hash together
            if not hand_in.bot.hash:
                return self.store.hand_ins.update(hand_in, bot=self.setup.snapshot(BotSource(hand_in.name, folder)))
            with suppress(BotError):
                if self.setup.builder.snapshots.restore(hand_in.bot.hash, folder):
                    return hand_in
        raise damaged

    def give_verdict(self, hand_in: HandIn, result: CheckResult) -> Checked:
        """Store a check's result, and put a bot that passed in place."""
        if result.passed and self.setup.contest:  # files that no run has seen are about to be replaced
            record_files(self.store, self.setup.contest, self.setup.builder.snapshots, only=[hand_in.name])
        with uninterrupted(), locked(self.submissions, writing=True):
            outcome = self._put_in_place(hand_in) if result.passed else self._keep_failing_input(result)
            with self.store.transaction():
                hand_in = self.store_verdict(hand_in, result)
        return Checked(outcome, result, hand_in)

    def _put_in_place(self, hand_in: HandIn) -> Outcome:
        snapshots = self.setup.builder.snapshots
        if self._is_overtaken(hand_in):
            put_in_history(hand_in.bot, snapshots, self.submissions)
            return "accepted"
        contest = self.setup.contest
        other_names = [contest.folders[hand_in.name]] if contest and hand_in.name in contest.folders else []
        return put_in_place(hand_in.bot, snapshots, self.submissions, other_names)

    def _is_overtaken(self, hand_in: HandIn) -> bool:
        """Whether a version that came while this one waited is in place already."""
        stored_later = [each for each in self.store.hand_ins.versions(hand_in.name) if each.id > hand_in.id]
        return any(each.may_play and not each.came_by(hand_in.received) for each in stored_later)

    def _keep_failing_input(self, result: CheckResult) -> Outcome:
        if lines := _failing_input(result):
            file = failing_input_file(self.submissions, result.bot.name, result.bot.hash)
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(lines)
        return "refused"

    def store_verdict(self, hand_in: HandIn, result: CheckResult) -> HandIn:
        """Give a hand-in its verdict and, unless it is no news, its version number. Call it in a transaction."""
        hand_ins = self.store.hand_ins
        if any(each.id > hand_in.id for each in hand_ins.versions(hand_in.name)) and not self._is_overtaken(hand_in):
            hand_in = hand_ins.move_to_end(hand_in)  # those were there before it, and have only just been noticed
        verdict: Verdict = "accepted" if result.passed else "refused"
        checked = replace(hand_in, verdict=verdict, detail=_detail(result))
        summary = " ".join(["It passed.", *result.warnings()]) if result.passed else headline(result)
        same = self._same_version(checked)
        if same and result.passed:
            summary = f"These are the files of version {same.number}, so nothing changes."
            hand_ins.update(same, verdict="accepted", detail=same.detail if same.verdict == "accepted" else "")
        if result.findings or result.refusal:
            hand_ins.save_report(hand_in, "\n".join(text.plain for text in full_report(result, is_local=False)))
        if result.passed:
            self.store.entrants.note_folder(hand_in.name)
        self.store.facts.requests.add_one()
        number = 0 if same else hand_ins.next_number(hand_in.name)
        return hand_ins.update(
            hand_in, verdict=verdict, number=number, detail=checked.detail, summary=summary, retry_at=None
        )

    def _same_version(self, hand_in: HandIn) -> HandIn | None:
        """The version that makes a hand-in no news: it would play in its place whatever the cutoff."""
        earlier = [each for each in self.store.hand_ins.versions(hand_in.name) if each.id < hand_in.id]
        if hand_in.verdict == "refused":  # as when one download is submitted twice, with one `--received`
            key = hand_in.bot, hand_in.received, hand_in.detail
            return next((each for each in earlier if (each.bot, each.received, each.detail) == key), None)
        latest = candidates(earlier, None)[:1]
        if latest and latest == candidates(earlier, hand_in.received)[:1] and latest[0].bot.hash == hand_in.bot.hash:
            return latest[0]
        return None


def hash_as_it_came(upload: Path) -> str:
    """The hash of the names and bytes of the files in an upload's folder."""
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
        claimed = {each.id for each in store.hand_ins.waiting() if claims.take(each.id)}
        checker = Checker(store, PracticeSetup(contest, sandboxed, folder=store.folder), contest.submissions, warn)
        checked: list[Checked] = []
        # One of each entrant at a time, so that their versions keep their order.
        while oldest := {each.name: each for each in reversed(store.hand_ins.waiting()) if each.id in claimed}:
            try:
                checked += checker.check_all(list(oldest.values()), workers)
            except HostError as error:  # everyone else's games can still be played
                warn(str(error))
                stuck = {name for name, each in oldest.items() if store.hand_ins.is_waiting(each)}
                claimed -= {each.id for each in store.hand_ins.waiting() if each.name in stuck}
    return checked


def _detail(result: CheckResult) -> str:
    """Why a bot was refused, with the evidence, and the notes on how it was started."""
    lines = [result.refusal or ""]
    if fault := result.fault:
        evidence = (("Reply", fault.reply), ("Stderr", fault.stderr))
        lines = [f"{fault.kind}: {fault.detail}", *(f"{title}: {text}" for title, text in evidence if text)]
    return "\n".join(filter(None, [*lines, *result.notes]))


def _failing_input(result: CheckResult) -> bytes:
    """The lines that a bot was sent in the game that it failed."""
    if not result.failed or not (failure := result.failed.failure):
        return b""
    trial = result.failed.trial
    names = tuple(bot.name for bot in failure.match.bots)
    game = StoredGame("", failure.match.id, names, names, trial.settings.rules, trial.settings.limits, failure.record)
    lines = wire(game, failure.fault.seat)
    return b"".join(map(with_unknown_parts, lines) if trial.unknown_parts else lines)
