"""Writing the site to a folder."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, UsageError
from arena.site.earlier import Earlier, site_key
from arena.site.folder import replacing, written_last_time
from arena.site.options import Choices
from arena.site.routes import Site
from arena.store import Store
from arena.tournament.luck import QUICK_GAMES
from arena.workers.computing import Computer


class Published(NamedTuple):
    """The site that was written, and how many replays it has."""

    site: Site
    replays: int


def publish(
    store: Store, folder: Path, choices: Choices, all_luck: bool = False, computer: Computer | None = None
) -> Published:
    """Replace the site in a folder with one of the results as they stand. Its earlier replays stay, if they may.

    With `all_luck`, the luck of every game is worked out, however long that takes. With a `computer`, so is the review
    of every bot and every replay.
    """
    if store.folder.resolve().is_relative_to(os.path.realpath(folder)):
        raise UsageError(
            f"The results are private, so they cannot be inside the site, {folder}. Choose another --site."
        )
    if not store.tournaments(choices.tournament, archived=True):
        raise ArenaError(f"No tournament has begun in {store.folder} yet. Play some with `arena run`.")
    with replacing(folder) as draft:
        earlier = Earlier.read(store.folder)
        key = site_key(store.folder, folder)
        kept = sorted({*earlier.replays.get(key, ()), *written_last_time(folder)}) if choices.games else []
        site = Site(store, choices, math.inf if all_luck else QUICK_GAMES).with_replays(kept, store)
        if computer:
            for job in filter(None, (site.review_job(address, store) for address in site.addresses())):
                job.run_and_cache(store.folder, computer)
        for address in site.addresses():
            if page := site.page(address, store):
                (draft / address).parent.mkdir(parents=True, exist_ok=True)
                (draft / address).write_text(page.text, "utf-8", newline="\n")
        replays = [address for address in site.addresses() if address.startswith("games/")]
    Earlier(aliases=earlier.aliases | site.aliases, replays=earlier.replays | {key: replays}).save(store.folder)
    return Published(site, len(replays))
