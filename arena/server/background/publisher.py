"""The publisher: it rates the results once for each change, and hands the site to the web process."""

import time
from pathlib import Path

from arena.errors import ArenaError
from arena.server.background.messages import IDLE, Body, Health, Publication
from arena.server.background.parent import Parent
from arena.server.contest_file import contest_from
from arena.site import Choices
from arena.site.routes import Site
from arena.store import open_for_reading
from arena.store.database import revisions
from arena.store.match_cache import MatchCache

LEADERBOARD = "standings.json"

_CHOSEN_REPLAYS = 12  # any other game can be watched too
_LOOK_S = 0.25
_SETTLE_S = 1.0  # a run saves its field first, and its first games a moment later
_RETRY_S = 10


def run(parent: Parent) -> None:
    """Publish for good. While games keep coming, it rests at least as long as it works."""
    results, published, rest_until = parent.options.results, None, 0.0
    changes, cache = revisions(results), MatchCache()
    while True:
        if (next(changes), parent.messages) == published or time.monotonic() < rest_until:
            time.sleep(_LOOK_S)
            continue
        time.sleep(_SETTLE_S if published else 0)
        state, began = (next(changes), parent.messages), time.monotonic()
        parent.report(Health("Working out the standings"))
        try:
            parent.send(_publication(results, contest_from(parent.options.file, parent.texts).server.title, cache))
        except ArenaError as error:
            parent.report(Health("Waiting to try again", str(error)))
            rest_until = time.monotonic() + _RETRY_S
            continue
        parent.report(Health(IDLE))
        published, rest_until = state, 2 * time.monotonic() - began


def _publication(results: Path, title: str, cache: MatchCache) -> Publication:
    with open_for_reading(results, missing_ok=True) as store:
        store.games.use_cache(cache)
        site = Site(store, Choices(title, _CHOSEN_REPLAYS))
    page = site.page(LEADERBOARD)
    return Publication(site, {LEADERBOARD: Body.of(page)} if page else {})
