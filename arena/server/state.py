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
from arena.server.background.child import Supervised
from arena.server.background.messages import (
    Body,
    ContestChanged,
    LuckKnown,
    Publication,
    UploadsStored,
    UploadsStoredQuestion,
)
from arena.server.budgets import CostlyPages
from arena.server.contest_file import ContestFile
from arena.server.models import Announcement
from arena.server.options import ServerOptions
from arena.server.refusals import RefusalError
from arena.site import Hosting, Site, Viewer
from arena.store import Store, open_for_reading, open_for_writing
from arena.store.caches import cache_review, cached_review
from arena.tournament.file import Contest

_POLL_SECONDS = 0.5
_FIRST_SITE_SECONDS = 20
_CACHED_PAGES = 128

log = logging.getLogger(__name__)

_served: "ServerState | None" = None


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
        self.runner = Supervised("runner", options, self._receive)
        self.checker = Supervised("checker", options, self._receive)
        self.publisher = Supervised("publisher", options, self._receive)
        self.processes = (self.runner, self.checker, self.publisher)

    @property
    def contest(self) -> Contest:
        """The contest in force."""
        return self.file.contest

    def read_announcements(self) -> None:
        """Take note of the stored announcements. Call it after each change."""
        self.announcements = tuple(Announcement.objects.order_by("-pk").values_list("text", flat=True))

    def reading(self) -> AbstractContextManager[Store]:
        """The results as they stand now."""
        return open_for_reading(self.options.results, missing_ok=True)

    def writing(self) -> AbstractContextManager[Store]:
        """The results, to change."""
        return open_for_writing(self.options.results)

    def start(self) -> None:
        """Become the state of this process, start the background processes, and watch the tournament file."""
        global _served
        _served = self
        for process in self.processes:
            process.start()
        threading.Thread(target=self._watch, daemon=True).start()

    def stop(self) -> None:
        """End the background processes. The runner keeps every game that is finished."""
        self._stopping.set()
        for process in self.processes:
            process.stop()
        for process in self.processes:
            process.wait()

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
        """Cache a review, so that its page shows it from now on. Says whether it could be cached."""
        cache_review(self.options.results, key, review)
        if self._pages:
            self._pages.forget()
        return cached_review(self.options.results, key) == review

    def _wait_for_pages(self) -> "_Pages":
        if not self._has_site.wait(_FIRST_SITE_SECONDS) or not self._pages:
            raise RefusalError("The standings are still being worked out. Try again soon.", 503, {"Retry-After": "10"})
        return self._pages

    def _receive(self, message: object) -> None:
        match message:
            case Publication():
                self._pages = _Pages(message)
                self._has_site.set()
            case LuckKnown():
                self.publisher.send(message)
            case UploadsStoredQuestion():
                self.runner.send(UploadsStored(answered_until()))

    def _watch(self) -> None:
        known = self.contest
        while not self._stopping.wait(_POLL_SECONDS):
            try:
                self.file.refresh()
            except (ArenaError, DatabaseError, OSError) as error:
                log.info("the tournament file could not be read again: %s", error)
            if self.contest.texts != known.texts:
                self.publisher.send(ContestChanged(times.now()))
            known = self.contest
            if changed_at := self.file.submissions_changed_at():
                self.runner.send(ContestChanged(changed_at))


class _Pages:
    """One publication's pages. Viewers who see the same share them."""

    def __init__(self, publication: Publication) -> None:
        self._publication = publication
        self._sites = lru_cache(_CACHED_PAGES)(publication.site.seen_by)
        self._bodies: dict[tuple[str, Hosting, Viewer], Body] = {}

    def site(self, viewer: Viewer) -> Site:
        viewer = self._plainest(viewer)
        return self._publication.site if viewer == Viewer() else self._sites(viewer)

    def cached(self, address: str, hosting: Hosting, viewer: Viewer) -> Body | None:
        viewer = self._plainest(viewer)
        if viewer == Viewer() and address in self._publication.files:
            return self._publication.files[address]
        return self._bodies.get((address, hosting, viewer))

    def render(
        self, address: str, hosting: Hosting, viewer: Viewer, reading: Callable[[], AbstractContextManager[Store]]
    ) -> Body | None:
        """Render a page, and cache it in the place of the oldest. Only one thread may do so at a time."""
        bodies = self._bodies  # if they are forgotten meanwhile, so is this one
        with reading() as store:
            if not (page := self.site(viewer).page(address, store, hosting)):
                return None
        if len(bodies) == _CACHED_PAGES:
            del bodies[next(iter(bodies))]
        body = bodies[address, hosting, self._plainest(viewer)] = Body.of(page)
        return body

    def forget(self) -> None:
        self._bodies = {}

    def _plainest(self, viewer: Viewer) -> Viewer:
        sees_more = viewer.is_organiser or (viewer.entrant and self._publication.site.has_own_view(viewer.entrant))
        return viewer if sees_more else Viewer()


def server() -> ServerState:
    """The state of the server that this process is."""
    assert _served
    return _served
