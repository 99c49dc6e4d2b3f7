"""Storing who has entered, and a hand-in for each bot whose files were listed or put in place since the last look."""

import itertools
import os
from collections.abc import Collection, Iterator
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
from arena.tournament.receipts import import_from_usual_results, import_receipts

_LONG_AGO = datetime.fromtimestamp(0, UTC)


def register(store: Store, contest: Contest) -> None:
    """Store the contest's entrants with their labels, who on the roster belongs to each, and the embargoes."""
    with store.transaction():
        for entrant in contest.entrants:
            store.entrants.save(entrant)
        if people := contest.roster.people if contest.roster else ():
            present = [Membership(key, person.bot) for person in people for key in person.keys]
            # A name is no longer a key once its owner has an id, or a later namesake would be taken for them.
            names = {key for person in people for key in person.all_keys} - {each.key for each in present}
            store.entrants.set_memberships(present, outdated_keys=names)
            store.entrants.freeze_members()
        note_embargoes(store, contest.embargoed)
    if contest.submissions:
        import_receipts(store, contest.submissions, contest)
        import_from_usual_results(store, contest)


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

    `received` says when those files came, and also dates any earlier ones whose time is in doubt.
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
    """One look through the bots' files."""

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
        self._oldest_changes: dict[bool, datetime] = {}

    def record(self, source: BotSource) -> None:
        """Store a bot's files as a version, unless they are its latest already."""
        if not os.path.lexists(source.path):
            return  # a hand-in has just taken its place, or a server goes on with a listed bot's snapshot
        digest, failure = self._read(source)
        bot = source.with_hash(digest)
        with self._store.transaction():
            hand_ins = self._store.hand_ins.of(source.name)
            latest = next((each for each in reversed(hand_ins) if each.may_play), None)
            if self._received:
                self._date_doubtful(hand_ins, self._received)
            if latest and latest.bot == bot and (not failure or failure == latest.detail):
                return
            if digest and any(each.is_waiting and each.bot.hash == digest for each in hand_ins):
                return  # its checker was killed after putting it here
            version = HandIn(
                bot,
                self._received or self._arrival(source.path, digest, latest),
                "failed" if failure else "unchecked",
                "listed" if source.name in self._contest.listed else "placed",
                self._store.hand_ins.next_number(source.name),
                detail=failure,
                doubt=None if self._received else self._jump or self._doubt(source),
            )
            self._store.entrants.add(source.name)
            self._store.hand_ins.add(version)

    def _read(self, source: BotSource) -> tuple[str, str]:
        """The hash of a bot's files, or else why they cannot be read."""
        skip = self._contest.file, self._store.folder
        try:
            return self._snapshots.add(source.path, skip) if self._snapshots else hash_of(source.path, skip), ""
        except BotError as error:
            return "", str(error)

    def _date_doubtful(self, hand_ins: list[HandIn], received: datetime) -> None:
        """An older version keeps its time if it is the earlier one, since a doubt can only have made it later."""
        for each in hand_ins:
            if each.doubt and each.received:
                self._store.hand_ins.update(each, received=min(each.received, received), doubt=None)

    @staticmethod
    def _arrival(path: Path, digest: str, latest: HandIn | None) -> datetime:
        """When files came. A change that leaves no later time on them, such as a new command, is received now."""
        now = times.now()
        arrived = min(max(_change_times(path), default=now), now)
        is_later = not latest or (latest.bot.hash != digest and arrived > (latest.received or _LONG_AGO))
        return arrived if is_later else now

    def _doubt(self, source: BotSource) -> Span | None:
        """Copying a folder, or changing its owner, gives every file a new time. Then none shows when it really came."""
        contest = self._contest
        is_listed = source.name in contest.listed
        if is_listed not in self._oldest_changes:
            folders = [path for path in contest.own_files if (path != contest.submissions) == is_listed]
            changes = (time for path in folders for time in _change_times(path))
            self._oldest_changes[is_listed] = min(changes, default=_LONG_AGO)
        oldest = self._oldest_changes[is_listed]
        return Span(self._last_scan, oldest) if oldest > self._last_scan else None


def _change_times(path: Path) -> Iterator[datetime]:
    """When each file at a path last changed on this machine. Unlike a modification time, this cannot be set back."""
    for each in itertools.chain([path], walk(path.resolve())):
        with suppress(OSError):
            yield datetime.fromtimestamp(each.lstat().st_ctime, UTC)
