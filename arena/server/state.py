"""All that the web process holds in memory: the contest, the latest site, and the background processes."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache

from django.db import DatabaseError
from django.http import HttpRequest

from arena import times
from arena.errors import ArenaError
from arena.server.arrivals import answered_until
from arena.server.background.child import BackgroundProcess
from arena.server.background.messages import (
    ContestChanged,
    LuckKnown,
    UploadsStored,
    UploadsStoredQuestion,
)
from arena.server.budgets import CostlyPages
from arena.server.contest_file import ContestFile
from arena.server.models import Announcement
from arena.server.options import ServerOptions
from arena.server.publication import Body, Publication
from arena.server.refusals import RefusalError
from arena.site import Hosting, Site, Viewer
from arena.store import Store, open_for_reading, open_for_writing
from arena.store.caches import cache_review, cached_review
from arena.tournament.file import Contest

_POLL_SECONDS = 0.5
_FIRST_SITE_SECONDS = 20
_CACHED_PAGES = 128

log = logging.getLogger(__name__)

_current_state: "ServerState | None" = None


class ServerState:
    """One contest being served."""

    def __init__(self, options: ServerOptions, file: ContestFile) -> None:
        self.options = options
        self.file = file
        self._pages: _Pages | None = None
        self._has_site = threading.Event()
        self.costly_pages = CostlyPages()
        self.announcements: tuple[str, ...] = ()
        self.read_announcements()
        self._stopping = threading.Event()
        self.runner = BackgroundProcess("runner", options, self._receive)
        self.checker = BackgroundProcess("checker", options, self._receive)
        self.publisher = BackgroundProcess("publisher", options, self._receive)
        self.processes = (self.runner, self.checker, self.publisher)

    @property
    def contest(self) -> Contest:
        """The contest in force."""
        return self.file.contest

    def read_announcements(self) -> None:
        """Read the stored announcements into `announcements`. Call this after each change to them."""
        self.announcements = tuple(Announcement.objects.order_by("-pk").values_list("text", flat=True))

    def reading(self) -> AbstractContextManager[Store]:
        """Open the results for reading."""
        return open_for_reading(self.options.results, missing_ok=True)

    def writing(self) -> AbstractContextManager[Store]:
        """Open the results for writing."""
        return open_for_writing(self.options.results)

    def make_current(self) -> None:
        """Make `server()` return this state."""
        global _current_state
        _current_state = self

    def start(self) -> None:
        """Start the background processes, and watch the tournament file."""
        for process in self.processes:
            process.start()
        threading.Thread(target=self._watch_files, daemon=True).start()

    def stop(self) -> None:
        """End the background processes. The runner keeps every game that is finished."""
        self._stopping.set()
        for process in self.processes:
            process.stop()
        for process in self.processes:
            process.wait()

    def publish(self, publication: Publication) -> None:
        """Serve this site from now on."""
        self._pages = _Pages(publication)
        self._has_site.set()

    @property
    def site(self) -> Site | None:
        """The latest site as anyone may see it, once there is one."""
        return self.site_for(Viewer())

    def site_for(self, viewer: Viewer) -> Site | None:
        """The latest site as one viewer may see it, once there is one."""
        return self._pages.site(viewer) if self._pages else None

    def published(self, viewer: Viewer) -> Site:
        """The latest site. Just after a start, this waits for the first."""
        return self._wait_for_pages().site(viewer)

    def page(self, request: HttpRequest, address: str, hosting: Hosting, viewer: Viewer) -> Body | None:
        """A page of the latest site, a replay, or a list of games. It is rendered once, however many ask at once."""
        pages = self._wait_for_pages()
        if body := pages.cached(address, hosting, viewer):
            return body
        with self.costly_pages.making(request):
            return pages.cached(address, hosting, viewer) or pages.render(address, hosting, viewer, self.reading)

    def keep_review(self, key: str, review: bytes) -> bool:
        """Cache a review, so that its page shows it from now on. Returns whether it could be cached."""
        cache_review(self.options.results, key, review)
        if self._pages:
            self._pages.clear_cache()
        return cached_review(self.options.results, key) == review

    def _wait_for_pages(self) -> "_Pages":
        if not self._has_site.wait(_FIRST_SITE_SECONDS) or not self._pages:
            raise RefusalError("The standings are still being worked out. Try again soon.", 503, {"Retry-After": "10"})
        return self._pages

    def _receive(self, message: object) -> None:
        """Act on a message from one of the background processes."""
        match message:
            case Publication():
                self.publish(message)
            case LuckKnown():
                self.publisher.send(message)
            case UploadsStoredQuestion():
                self.runner.send(UploadsStored(answered_until()))

    def _watch_files(self) -> None:
        """Until the server stops, tell the publisher of edits, and the runner of changes to the submissions folder."""
        previous = self.contest
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                self.file.refresh()
            except (ArenaError, DatabaseError, OSError) as error:
                log.info("the tournament file could not be read again: %s", error)
            if self.contest.texts != previous.texts:
                self.publisher.send(ContestChanged(times.now()))
            previous = self.contest
            if changed_at := self.file.submissions_changed_at():
                self.runner.send(ContestChanged(changed_at))


class _Pages:
    """One publication's pages. Viewers who may see the same things share the same cached pages."""

    def __init__(self, publication: Publication) -> None:
        self._publication = publication
        self._site_seen_by = lru_cache(_CACHED_PAGES)(publication.site.seen_by)
        self._bodies: dict[tuple[str, Hosting, Viewer], Body] = {}

    def site(self, viewer: Viewer) -> Site:
        viewer = self._cache_viewer(viewer)
        return self._publication.site if viewer == Viewer() else self._site_seen_by(viewer)

    def cached(self, address: str, hosting: Hosting, viewer: Viewer) -> Body | None:
        viewer = self._cache_viewer(viewer)
        if viewer == Viewer() and address in self._publication.files:
            return self._publication.files[address]
        return self._bodies.get((address, hosting, viewer))

    def render(
        self, address: str, hosting: Hosting, viewer: Viewer, reading: Callable[[], AbstractContextManager[Store]]
    ) -> Body | None:
        """Render a page, and cache it in the place of the oldest. Only one thread may do so at a time."""
        bodies = self._bodies  # if the cache is cleared meanwhile, this page goes into the old one, and is dropped
        with reading() as store:
            page = self.site(viewer).page(address, store, hosting)
        if not page:
            return None
        if len(bodies) == _CACHED_PAGES:
            oldest = next(iter(bodies))
            del bodies[oldest]
        body = Body.of(page)
        bodies[address, hosting, self._cache_viewer(viewer)] = body
        return body

    def clear_cache(self) -> None:
        self._bodies = {}

    def _cache_viewer(self, viewer: Viewer) -> Viewer:
        """The viewer under whom pages are cached: the public `Viewer()`, unless this viewer may see more."""
        if viewer.is_organiser:
            return viewer
        if viewer.entrant and self._publication.site.has_own_view(viewer.entrant):
            return viewer
        return Viewer()


def server() -> ServerState:
    """The state of the server that is running in this process."""
    assert _current_state
    return _current_state
