"""The publisher: it rates the results once for each change, and hands the site to the web process."""

import os
import time
from typing import NamedTuple

from arena.errors import ArenaError
from arena.server.background.messages import NICENESS, Activity, Body, Health, Parent, Publication
from arena.site import Choices
from arena.site.routes import Site
from arena.store import Store, open_for_reading
from arena.store.match_cache import MatchCache

LEADERBOARD = "standings.json"

_CHOSEN_REPLAYS = 12  # any other game can be watched too
_POLL_SECONDS = 0.25
_SETTLE_SECONDS = 1.0  # a run saves its field first, and its first games a moment later
_RETRY_SECONDS = 10


class _Published(NamedTuple):
    """What was last published."""

    revision: object
    fields: object
    rest_until: float


def run(parent: Parent) -> None:
    """Publish until the process is stopped. While games keep coming, it rests as long as it works."""
    os.nice(NICENESS)
    cache = MatchCache()
    published: _Published | None = None
    while True:
        try:
            if published:
                _wait_for_change(parent, published)
                time.sleep(_SETTLE_SECONDS)
            began = time.monotonic()
            parent.report(Health(Activity.PUBLISHING))
            while parent.receive(0):  # whatever has been told so far is in what is read next
                pass
            with open_for_reading(parent.options.results, missing_ok=True) as store:
                parent.send(_publication(store, parent.contest(store).server.title, cache))
                rest_until = 2 * time.monotonic() - began - _SETTLE_SECONDS
                published = _Published(store.revision(), _fields(store), rest_until)
            parent.report(Health(Activity.IDLE))
        except ArenaError as error:
            parent.report(Health(Activity.RETRYING, problem=str(error)))
            published = None
            time.sleep(_RETRY_SECONDS)


def _fields(store: Store) -> object:
    return [each.participants for each in store.outlines()]


def _wait_for_change(parent: Parent, published: _Published) -> None:
    """Wait until the results change, or a message says that the title may have or that luck is known.

    Only a new version ends the rest early, since its author is waiting.
    """
    has_message = False
    while True:
        has_message = bool(parent.receive(_POLL_SECONDS)) or has_message
        with open_for_reading(parent.options.results, missing_ok=True) as store:
            has_changed = has_message or store.revision() != published.revision
            if has_changed and (time.monotonic() > published.rest_until or _fields(store) != published.fields):
                return


def _publication(store: Store, title: str, cache: MatchCache) -> Publication:
    store.games.use_cache(cache)
    site = Site(store, Choices(title, _CHOSEN_REPLAYS), for_organiser=True)
    page = site.page(LEADERBOARD)
    return Publication(site, {LEADERBOARD: Body.of(page)} if page else {})
