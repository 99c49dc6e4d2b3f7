"""`arena reveal` and `arena prune`."""

from pathlib import Path
from typing import NamedTuple

from arena.bots.build import Builder
from arena.errors import ArenaError
from arena.model.tournament import Tournament
from arena.sandbox.launcher.folders import remove
from arena.store import open_for_reading, open_for_writing


class Pruned(NamedTuple):
    """How many games and snapshots no longer count."""

    games: int
    bots: int


def reveal(results: Path, only: str | None, force: bool) -> list[Tournament]:
    """Make seeds public. Returns every tournament that is closed by it, since one seed may serve several."""
    with open_for_writing(results, create=False) as store:
        if not (chosen := store.tournaments(only)):
            raise ArenaError(f"No tournament has begun in {results}, so there is no seed to reveal.")
        seeds = {tournament.seed for tournament in chosen}
        closed = {each.name: each for each in (*chosen, *store.tournaments()) if each.seed in seeds}.values()
        for tournament in closed:
            if not force and not store.is_revealed(tournament.seed) and not store.is_complete(tournament):
                shared = "" if tournament in chosen else " has the same seed, and"
                raise ArenaError(
                    f"{tournament.name}{shared} is unfinished. Revealing the seed would close it for good. "
                    "Finish it with `arena run`, or pass --force."
                )
        for seed in seeds:
            store.reveal(seed)
        store.commit()
        return list(closed)


def prune(results: Path, only: str | None, dry_run: bool) -> Pruned:
    """Delete the games that no longer count, and the snapshots and builds of bots that are in no field."""
    with open_for_reading(results) if dry_run else open_for_writing(results, create=False) as store:
        store.tournaments(only)  # refuses a name that is not there
        wanted = {participant.bot.hash for tournament in store.kept() for participant in tournament.participants}
        builder = Builder(results)
        pruned = Pruned(store.superseded_games(only), 0 if only else len(set(builder.snapshots.hashes()) - wanted))
        if dry_run:
            return pruned
        store.prune(only)
        for folder in () if only else (*builder.snapshots.root.glob("*"), *builder.builds.glob("*")):
            if folder.name.partition("-")[0] not in wanted:
                remove(str(folder.absolute()))
        return pruned
