"""`arena submit`: storing each bot as a hand-in at once, and then checking them."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime

from arena import times
from arena.bots.submissions import locked
from arena.errors import BotError
from arena.intake.checking import Checked, Checker
from arena.intake.course_sites import Entry
from arena.intake.folder import check_name
from arena.model.bot import Bot, BotSource
from arena.model.entrant import HandIn
from arena.practice.check import CheckResult
from arena.store.locks import Claims, open_claims
from arena.tournament.clock_jumps import clock_jump
from arena.tournament.entries import record_files, register
from arena.tournament.file import Known
from arena.tournament.receipts import import_receipts


def submit(find_entries: Callable[[], Sequence[Entry]], checker: Checker, workers: int | None) -> Iterator[Checked]:
    """Take in the bots that `find_entries` gives, and yield each verdict as its check ends."""
    store = checker.store
    with open_claims(store.folder) as claims:
        with locked(store.folder, writing=True):  # no deadline passes between this moment and the storing
            start = times.now()
            _register(checker)
            entries = _under_entrants_names(find_entries(), checker)
            if contest := checker.setup.contest:  # what was put in place earlier is an earlier version
                names = {entry.name for entry in entries}
                record_files(store, contest, checker.setup.builder.snapshots, only=names)
            received = [_receive(entry, start, checker, claims) for entry in entries]
        refused = [result for result in received if isinstance(result, Checked)]
        waiting = [result for result in received if isinstance(result, HandIn)]
        yield from refused
        yield from checker.check_all(waiting, workers)


def _register(checker: Checker) -> None:
    """Record the contest's entrants in the store, and import the receipts in the submissions folder."""
    contest = checker.setup.contest
    if contest:
        contest.require_submissions(Known.of(checker.store))
        register(checker.store, contest)
    import_receipts(checker.store, checker.submissions, contest)


def _under_entrants_names(entries: Sequence[Entry], checker: Checker) -> list[Entry]:
    """Return the entries, with each that belongs to an entrant renamed to that entrant's name."""
    contest = checker.setup.contest
    known = Known.of(checker.store)
    listed = [bot for bot in contest.bots.values() if bot.name in contest.listed] if contest else []
    # A bot in the submissions folder that is listed as well, to give it commands, is still its entrant's.
    taken = {bot.name.casefold() for bot in listed if bot.path.parent != checker.submissions.absolute()}
    return [replace(entry, name=known.owner_of(entry.name, taken)) if entry.is_owned else entry for entry in entries]


def _receive(entry: Entry, start: datetime, checker: Checker, claims: Claims) -> HandIn | Checked:
    """Store a bot as a hand-in that waits for its check, unless it can be refused without one."""
    store = checker.store
    bot = Bot(entry.name, "")
    refusal = entry.refusal
    try:
        check_name(entry.name)
    except BotError as error:
        return Checked("refused", CheckResult(bot, refusal=refusal or str(error)), hand_in=None)
    if not entry.is_owned:
        return Checked("refused", CheckResult(bot, refusal=refusal), hand_in=None)
    if not refusal:
        try:
            bot = checker.setup.snapshot(BotSource(entry.name, entry.path))
        except BotError as error:
            refusal = str(error)
    snapshot_folder = checker.setup.builder.snapshots.folder(bot.hash).relative_to(store.folder) if bot.hash else ""
    waiting = HandIn(
        bot,
        received=entry.received or start,
        verdict="checking",
        via="submitted",
        summary="`arena submit` is checking it.",
        late=entry.late,
        doubt=None if entry.received else clock_jump(store),
        folder=str(snapshot_folder),
        started=start,
    )
    with store.transaction():
        store.entrants.add(entry.name)
        hand_in = store.hand_ins.add(waiting)
        claims.take(hand_in.id)
        if refusal:  # in the same transaction, since there are no files for another checker to look at
            result = CheckResult(bot, refusal=refusal)
            return Checked("refused", result, checker.store_verdict(hand_in, result))
    return hand_in
