"""`arena prune`: deleting the games and snapshots that no longer count."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from arena.bots.build import Builder
from arena.errors import ArenaError
from arena.model.tournament import Tournament
from arena.store import Store, open_for_reading, open_for_writing, superseded
from arena.text import count


class Pruned(NamedTuple):
    """What pruning deletes, and the tournaments that it leaves although they are no longer in their file."""

    games: dict[str, int]  # by tournament
    bots: int
    set_aside: list[str]


def prune(results: Path, only: str | None, dry_run: bool) -> Pruned:
    """Delete the superseded games of open tournaments, and the snapshots and builds that nothing needs."""
    with open_for_reading(results) if dry_run else open_for_writing(results, create=False) as store:
        store.tournaments(only)  # refuses a name that is not there
        tournaments = [found for name in store.files() if (found := store.tournament(name))]
        damaged = sum(
            not (record and intact)
            for tournament in tournaments
            for match in tournament.schedule
            for _, record, intact in store.games.checked(match)
        )
        if damaged or store.damage():
            what = f"{count(damaged, 'damaged game')}" if damaged else "damage"
            raise ArenaError(
                f"Nothing was deleted, since {results} has {what}, and what looks superseded may be needed. "
                "`arena verify` says more, and `arena rejudge --damaged` plays damaged games again."
            )
        builder, wanted = Builder(results), _hashes_to_keep(store, tournaments)
        unwanted = set() if only else set(builder.snapshots.hashes()) - wanted
        set_aside = [each.name for each in tournaments if not (each.in_file or each.is_fixed or only)]
        pruned = Pruned(superseded.prunable(store, only), len(unwanted), set_aside)
        if not dry_run:
            superseded.prune(store, only)
            if not only:
                builder.delete_all_but(wanted)
        return pruned


def _hashes_to_keep(store: Store, tournaments: Sequence[Tournament]) -> set[str]:
    """The bots in any field or remaining game, and each entrant's latest version and last working one."""
    wanted = superseded.hashes_in_use(store)
    for tournament in tournaments:
        fields = (*tournament.participants, *(tournament.frozen.field if tournament.frozen else ()))
        wanted |= {each.bot.hash for each in fields}
    for name in store.entrants.labels():
        versions = store.entrants.versions(name)
        working = [version for version in versions if version.verdict == "accepted"]
        wanted |= {version.bot.hash for version in (*versions[-1:], *working[-1:])}
    return wanted
