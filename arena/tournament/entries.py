"""Storing who has entered, and a hand-in for each bot whose files were listed or put in place since the last scan."""

import itertools
import os
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from arena import times
from arena.bots import SnapshotStore
from arena.bots.snapshots import hash_of
from arena.bots.submissions import locked
from arena.errors import BotError
from arena.files import walk
from arena.model.bot import BotSource
from arena.model.entrant import HandIn, Membership, Span
from arena.store import Store
from arena.tournament.clock_jumps import clock_jump
from arena.tournament.embargo import note_embargoes
from arena.tournament.file import Contest
from arena.tournament.file.roster import Person
from arena.tournament.receipts import import_from_usual_results, import_receipts

_LONG_AGO = datetime.fromtimestamp(0, UTC)


def register(store: Store, contest: Contest) -> None:
    """Store the contest's entrants with their labels, who on the roster belongs to each, and the embargoes."""
    with store.transaction():
        for entrant in contest.entrants:
            store.entrants.save(entrant)
        if contest.roster and contest.roster.people:
            _store_memberships(store, contest.roster.people)
        note_embargoes(store, contest.embargoed)
    if contest.submissions:
        import_receipts(store, contest.submissions, contest)
        import_from_usual_results(store, contest)


def _store_memberships(store: Store, people: Sequence[Person]) -> None:
    memberships = [Membership(key, person.bot) for person in people for key in person.keys]
    # A name is no longer a key once its owner has an id, or a later namesake would be taken for them.
    all_keys = {key for person in people for key in person.all_keys}
    outdated_keys = all_keys - {membership.key for membership in memberships}
    store.entrants.set_memberships(memberships, outdated_keys=outdated_keys)
    store.entrants.freeze_members()


def record_entries(
    store: Store, contest: Contest, snapshots: SnapshotStore | None, received: datetime | None = None
) -> None:
    """Register the entrants, and record every bot's files."""
    register(store, contest)
    record_files(store, contest, snapshots, received=received)


def record_files(
    store: Store,
    contest: Contest,
    snapshots: SnapshotStore | None,
    only: Collection[str] | None = None,
    received: datetime | None = None,
) -> None:
    """Store each bot whose files have changed, or `only` some, as a new version.

    `received` says when those files came, and also dates any earlier ones whose time is in doubt. With no
    `snapshots`, the files are only hashed.
    """
    start = times.now()
    jump = clock_jump(store)
    scan = _Scan(store, contest, snapshots, jump, received)
    for source in contest.bots.values():
        if only is None or source.name in only:
            with locked(contest.submissions):
                scan.record(source)
    if only is None and not jump:
        store.facts.last_scan.set(start)


class _Scan:
    """One pass through the bots' files, which records those that have changed."""

    def __init__(
        self,
        store: Store,
        contest: Contest,
        snapshots: SnapshotStore | None,
        jump: Span | None,
        received: datetime | None,
    ) -> None:
        self._store = store
        self._contest = contest
        self._snapshots = snapshots
        self._jump = jump
        self._received = received
        self._last_scan = store.facts.last_scan.get() or _LONG_AGO
        self._oldest_changes: dict[bool, datetime] = {}  # for listed bots (True) and for submissions (False)

    def record(self, source: BotSource) -> None:
        """Store a bot's files as a version, unless they are its latest already."""
        if not os.path.lexists(source.path):
            return  # a hand-in has just taken its place, or a server goes on with a listed bot's snapshot
        digest, failure = self._read(source)
        bot = source.with_hash(digest)
        with self._store.transaction():
            hand_ins = self._store.hand_ins.of(source.name)
            latest = next((hand_in for hand_in in reversed(hand_ins) if hand_in.may_play), None)
            if self._received:
                self._settle_doubts(hand_ins, self._received)
            if latest and latest.bot == bot and (not failure or failure == latest.detail):
                return  # nothing has changed
            if digest and any(hand_in.is_waiting and hand_in.bot.hash == digest for hand_in in hand_ins):
                return  # these are the files of a waiting hand-in, whose checker was killed after putting them here
            received = self._received
            doubt = None
            if not received:
                received = self._arrival_time(source.path, digest, latest)
                doubt = self._jump or self._doubt_from_copying(source)
            version = HandIn(
                bot,
                received,
                verdict="failed" if failure else "unchecked",
                via="listed" if source.name in self._contest.listed else "placed",
                number=self._store.hand_ins.next_number(source.name),
                detail=failure,
                doubt=doubt,
            )
            self._store.entrants.add(source.name)
            self._store.hand_ins.add(version)

    def _read(self, source: BotSource) -> tuple[str, str]:
        """Return the hash of a bot's files, and why they cannot be read. One of the two is empty."""
        skip = self._contest.file, self._store.folder
        try:
            digest = self._snapshots.add(source.path, skip) if self._snapshots else hash_of(source.path, skip)
        except BotError as error:
            return "", str(error)
        return digest, ""

    def _settle_doubts(self, hand_ins: list[HandIn], received: datetime) -> None:
        """Date each hand-in whose time is in doubt as `received`, unless its own time is earlier.

        Whatever caused the doubt can only have made its time later.
        """
        for hand_in in hand_ins:
            if hand_in.doubt and hand_in.received:
                self._store.hand_ins.update(hand_in, received=min(hand_in.received, received), doubt=None)

    @staticmethod
    def _arrival_time(path: Path, digest: str, latest: HandIn | None) -> datetime:
        """When a bot's files came. A change that leaves no later time on them, such as a new command, came now."""
        now = times.now()
        last_change = max(_change_times(path), default=now)
        arrived = min(last_change, now)
        if not latest:
            return arrived
        has_newer_files = latest.bot.hash != digest and arrived > (latest.received or _LONG_AGO)
        return arrived if has_newer_files else now

    def _doubt_from_copying(self, source: BotSource) -> Span | None:
        """When a bot may really have come, if every file around it has changed since the last scan. Otherwise None.

        Copying a folder, or changing its owner, gives every file a new time. Then none shows when it really came.
        """
        oldest = self._oldest_change(is_listed=source.name in self._contest.listed)
        return Span(self._last_scan, oldest) if oldest > self._last_scan else None

    def _oldest_change(self, is_listed: bool) -> datetime:
        """The earliest change time in the submissions folder or, for a listed bot, in the contest's other files."""
        if is_listed not in self._oldest_changes:
            submissions = self._contest.submissions
            if is_listed:
                paths = [path for path in self._contest.own_files if path != submissions]
            else:
                paths = [path for path in self._contest.own_files if path == submissions]
            changes = (time for path in paths for time in _change_times(path))
            self._oldest_changes[is_listed] = min(changes, default=_LONG_AGO)
        return self._oldest_changes[is_listed]


def _change_times(path: Path) -> Iterator[datetime]:
    """When each file at a path last changed on this machine. Unlike a modification time, this cannot be set back."""
    for file in itertools.chain([path], walk(path.resolve())):
        with suppress(OSError):
            yield datetime.fromtimestamp(file.lstat().st_ctime, UTC)
