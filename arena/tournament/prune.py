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
        tournaments = [found for name in store.files() if (found := store.tournament(name))]
        damaged = store.games.count_damaged(tournaments)
        if damaged or store.damage():
            what = f"{count(damaged, 'damaged game')}" if damaged else "damage"
            raise ArenaError(
                f"Nothing was deleted, since {results} has {what}, and what looks superseded may be needed. "
                "`arena verify` says more, and `arena rejudge --damaged` plays damaged games again."
            )
        set_aside = [each.name for each in tournaments if not (each.in_file or each.is_fixed or only)]
        games = superseded.prunable(store, only)
        uploads = [] if only else _old_uploads(store, all_uploads)
        if dry_run:
            return Pruned(games, 0 if only else len(_unwanted_hashes(store, tournaments)), len(uploads), set_aside)
        with ExitStack() as stack:
            is_alone = _keep_schedulers_away(results, stack)
            superseded.prune(store, only)
            if is_alone:
                superseded.shrink(store)
            return Pruned(games, 0 if only else _delete_files(store, uploads, is_alone), len(uploads), set_aside)


def _keep_schedulers_away(results: Path, stack: ExitStack) -> bool:
    """Take the scheduler's lock if it is free. Says whether nothing else is using the results."""
    if is_served(results):
        return False
    try:
        stack.enter_context(scheduler_lock(results))
    except BusyError:
        return False
    return True


def _old_uploads(store: Store, all_uploads: bool) -> list[HandIn]:
    """The uploads whose files can go. A hand-in that waits may be going back to one of them."""
    uploads = [each for each in store.hand_ins.after(0) if each.via == "uploaded"]
    latest = {each.name: each.folder for each in uploads}
    needed = {*latest.values(), *(each.folder for each in store.hand_ins.waiting())}
    old = (each for each in uploads if each.folder not in needed and (all_uploads or each.verdict == "refused"))
    return [each for each in old if each.folder and (store.folder / each.folder).exists()]


def _delete_files(store: Store, uploads: Sequence[HandIn], is_alone: bool) -> int:
    """Delete some uploads, and the snapshots and builds that nothing needs. Says how many bots that was."""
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
    """The snapshots of all but the bots in a field or a remaining game, and those that may yet enter one."""
    stored = set(Builder(store.folder).snapshots.hashes())
    return stored - superseded.hashes_in_use(store) - _hashes_that_may_play(store, tournaments)


def _hashes_that_may_play(store: Store, tournaments: Sequence[Tournament]) -> set[str]:
    """The bots that are in a field, or may yet enter one."""
    wanted: set[str] = set()
    for tournament in tournaments:
        fields = (*tournament.participants, *(tournament.frozen.field if tournament.frozen else ()))
        wanted |= {each.bot.hash for each in fields}
    undecided = [each for each in tournaments if each.status is not Status.FINAL]
    for name in store.entrants.all():
        hand_ins = store.hand_ins.of(name)
        wanted |= {each.bot.hash for each in hand_ins if each.is_waiting}
        for cutoff in {None, *(each.cutoff_for(name) for each in undecided)}:
            versions = candidates(hand_ins, cutoff)
            working = [version for version in versions if version.verdict == "accepted"]
            wanted |= {version.bot.hash for version in (*versions[:1], *working[:1])}
    return wanted
