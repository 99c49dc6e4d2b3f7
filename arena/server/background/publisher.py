"""The publisher: it rates the results once for each change, and hands the site to the web process."""

import os
import time
from typing import NamedTuple

from arena.errors import ArenaError
from arena.server.background.messages import NICENESS, Activity, Health, Parent
from arena.server.publication import Publication
from arena.store import Store, open_for_reading
from arena.store.match_cache import MatchCache

_POLL_SECONDS = 0.25
_SETTLE_SECONDS = 1.0  # a run saves its field first, and its first games a moment later
_RETRY_SECONDS = 10


class _Published(NamedTuple):
    """What was last published."""

    revision: object
    participants: object  # of each tournament
    rest_until: float  # before this moment, only a change of participants is published


def run(parent: Parent) -> None:
    """Publish until the process is stopped. While games keep coming, the publisher rests as long as it works."""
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
            while parent.receive(0):  # drop the messages so far, since the next reading covers their news
                pass
            with open_for_reading(parent.options.results, missing_ok=True) as store:
                title = parent.contest(store).server.title
                store.games.use_cache(cache)
                parent.send(Publication.of(store, title))
                ended = time.monotonic()
                work_seconds = ended - began
                rest_until = ended + work_seconds - _SETTLE_SECONDS  # settling is a part of the rest
                published = _Published(store.revision(), _participants(store), rest_until)
            parent.report(Health(Activity.IDLE))
        except ArenaError as error:
            parent.report(Health(Activity.RETRYING, problem=str(error)))
            published = None
            time.sleep(_RETRY_SECONDS)


def _participants(store: Store) -> object:
    return [outline.participants for outline in store.outlines()]


def _wait_for_change(parent: Parent, published: _Published) -> None:
    """Wait until there is something new to publish, and the publisher's rest is over.

    What is new is a change in the results, or a message: the title may have changed, or luck is known.
    Only a change of participants ends the rest early, since the author of a new version is waiting.
    """
    has_message = False
    while True:
        if parent.receive(_POLL_SECONDS):
            has_message = True
        with open_for_reading(parent.options.results, missing_ok=True) as store:
            has_changed = has_message or store.revision() != published.revision
            if not has_changed:
                continue
            if time.monotonic() > published.rest_until or _participants(store) != published.participants:
                return
