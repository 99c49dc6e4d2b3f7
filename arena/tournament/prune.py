"""`arena prune`: deleting the games, snapshots and uploads that no longer count."""

from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from arena.bots.build import Builder
from arena.bots.shared_files import delete_unshared
from arena.bots.snapshots import discard
from arena.bots.submissions import locked
from arena.errors import ArenaError
from arena.model.entrant import HandIn
from arena.model.status import Status
from arena.model.tournament import Tournament
from arena.store import Store, open_for_reading, open_for_writing, superseded
from arena.store.locks import BusyError, is_served, scheduler_lock
from arena.text import count
from arena.tournament.versions import candidates, note_disk_use


class Pruned(NamedTuple):
    """What pruning deletes, and the tournaments that it leaves although they are no longer in their file."""

    games: dict[str, int]  # by tournament
    bots: int
    uploads: int
    set_aside: list[str]


def prune(results: Path, only: str | None, dry_run: bool, all_uploads: bool = False) -> Pruned:
    """Delete the superseded games of open tournaments, and the snapshots and builds that nothing needs.

    Of the uploads before each entrant's latest, it deletes those that were refused, or `all_uploads`.
    """
    with open_for_reading(results) if dry_run else open_for_writing(results, create=False) as store:
        store.tournaments(only)  # refuses a name that is not there
        tournaments = [tournament for name in store.files() if (tournament := store.tournament(name))]
        _require_no_damage(store, tournaments, results)
        games = superseded.prunable(store, only)
        set_aside: list[str] = []
        uploads: list[HandIn] = []
        if not only:  # files belong to no single tournament, so with `only` just games are deleted
            set_aside = [stored.name for stored in tournaments if not stored.in_file and not stored.is_fixed]
            uploads = _old_uploads(store, all_uploads)
        if dry_run:
            bots = 0 if only else len(_unwanted_hashes(store, tournaments))
            return Pruned(games, bots, len(uploads), set_aside)
        with ExitStack() as stack:
            is_alone = _keep_schedulers_away(results, stack)
            superseded.prune(store, only)
            if is_alone:
                superseded.shrink(store)
            bots = 0 if only else _delete_files(store, uploads, is_alone)
            return Pruned(games, bots, len(uploads), set_aside)


def _require_no_damage(store: Store, tournaments: list[Tournament], results: Path) -> None:
    damaged = store.games.count_damaged(tournaments)
    if damaged or store.damage():
        damage = count(damaged, "damaged game") if damaged else "damage"
        raise ArenaError(
            f"Nothing was deleted, since {results} has {damage}, and what looks superseded may be needed. "
            "`arena verify` says more, and `arena rejudge --damaged` plays damaged games again."
        )


def _keep_schedulers_away(results: Path, stack: ExitStack) -> bool:
    """Take the scheduler's lock if it is free. Returns whether nothing else is using the results."""
    if is_served(results):
        return False
    try:
        stack.enter_context(scheduler_lock(results))
    except BusyError:
        return False
    return True


def _old_uploads(store: Store, all_uploads: bool) -> list[HandIn]:
    """The uploads whose files can go. Each entrant's latest stays, as does any that a waiting hand-in goes back to."""
    uploads = [hand_in for hand_in in store.hand_ins.after(0) if hand_in.via == "uploaded"]
    latest_folders = {upload.name: upload.folder for upload in uploads}
    waiting_folders = [hand_in.folder for hand_in in store.hand_ins.waiting()]
    needed = {*latest_folders.values(), *waiting_folders}
    old = [upload for upload in uploads if upload.folder not in needed]
    if not all_uploads:
        old = [upload for upload in old if upload.verdict == "refused"]
    return [upload for upload in old if upload.folder and (store.folder / upload.folder).exists()]


def _delete_files(store: Store, uploads: Sequence[HandIn], is_alone: bool) -> int:
    """Delete some uploads, and the snapshots and builds that nothing needs. Returns how many snapshots went."""
    builder = Builder(store.folder)
    with locked(store.folder, writing=True):  # a hand-in's snapshot and its row are made under this lock
        for upload in uploads:
            discard(store.folder / upload.folder)
        tournaments = store.outlines()
        unwanted = _unwanted_hashes(store, tournaments)
        builder.delete(unwanted, drafts=is_alone and not store.hand_ins.waiting())
        # An earlier version in a ladder keeps its snapshot, from which it is built again if it is rejudged.
        builder.delete_builds(keep=_hashes_that_may_play(store, tournaments))
        delete_unshared(store.folder)
    for hand_in in store.hand_ins.after(0):
        if hand_in.disk_bytes:
            note_disk_use(store, hand_in)
    return len(unwanted)


def _unwanted_hashes(store: Store, tournaments: Sequence[Tournament]) -> set[str]:
    """The hashes of the snapshots that can go: their bots are in no field or remaining game, and cannot enter one."""
    stored = set(Builder(store.folder).snapshots.hashes())
    return stored - superseded.hashes_in_use(store) - _hashes_that_may_play(store, tournaments)


def _hashes_that_may_play(store: Store, tournaments: Sequence[Tournament]) -> set[str]:
    """The hashes of the bots that are in a field, or may yet enter one."""
    wanted: set[str] = set()
    for tournament in tournaments:
        wanted.update(participant.bot.hash for participant in tournament.participants)
        if tournament.frozen:
            wanted.update(participant.bot.hash for participant in tournament.frozen.field)
    undecided = [tournament for tournament in tournaments if tournament.status is not Status.FINAL]
    for name in store.entrants.all():
        hand_ins = store.hand_ins.of(name)
        wanted.update(hand_in.bot.hash for hand_in in hand_ins if hand_in.is_waiting)
        cutoffs = {tournament.cutoff_for(name) for tournament in undecided}
        for cutoff in {None, *cutoffs}:  # None keeps the very latest versions too
            # A run would try the latest version, and fall back on the latest that is known to work.
            versions = candidates(hand_ins, cutoff)
            working = [version for version in versions if version.verdict == "accepted"]
            wanted.update(version.bot.hash for version in versions[:1] + working[:1])
    return wanted
