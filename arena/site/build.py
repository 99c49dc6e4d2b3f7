"""Writing the site to a folder."""

import math
import os
from pathlib import Path
from typing import NamedTuple

from arena.errors import ArenaError, UsageError
from arena.site.earlier import PublishingHistory, site_key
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
    """Replace the site in a folder with one that shows the current results. Earlier replays stay, if still public.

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
        earlier = PublishingHistory.read(store.folder)
        key = site_key(store.folder, folder)
        earlier_addresses: list[str] = []
        if choices.games:
            earlier_addresses = sorted({*earlier.replays.get(key, ()), *written_last_time(folder)})
        most_new_luck = math.inf if all_luck else QUICK_GAMES
        site = Site(store, choices, most_new_luck).with_replays(earlier_addresses, store)
        if computer:
            _review_pages(site, store, computer)
        _write_pages(site, store, draft)
        replays = [address for address in site.addresses() if address.startswith("games/")]
    history = PublishingHistory(aliases=earlier.aliases | site.aliases, replays=earlier.replays | {key: replays})
    history.save(store.folder)
    return Published(site, len(replays))


def _review_pages(site: Site, store: Store, computer: Computer) -> None:
    """Work out and cache every review that a page of the site lacks."""
    for address in site.addresses():
        if job := site.review_job(address, store):
            job.run_and_cache(store.folder, computer)


def _write_pages(site: Site, store: Store, folder: Path) -> None:
    for address in site.addresses():
        if page := site.page(address, store):
            file = folder / address
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(page.text, "utf-8", newline="\n")
