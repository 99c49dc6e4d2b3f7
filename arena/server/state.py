"""All that the web process holds in memory: the contest, the latest site, and the background processes."""

import logging
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import lru_cache, partial

from django.db import DatabaseError

from arena import times
from arena.errors import ArenaError
from arena.server.arrivals import answered_until
from arena.server.background.messages import (
    Body,
    ContestChanged,
    LuckKnown,
    Publication,
    UploadsStored,
    UploadsStoredQuestion,
)
from arena.server.background.supervised import Supervised
from arena.server.contest_file import ContestFile
from arena.server.options import ServerOptions
from arena.server.refusals import RefusalError
from arena.site.options import Hosting
from arena.site.routes import Site
from arena.store import Store, open_for_reading, open_for_writing
from arena.tournament.file import Contest

_POLL_S = 0.5
_FIRST_SITE_S = 20
_CACHED_PAGES = 128

log = logging.getLogger(__name__)

_served: "ServerState | None" = None


class ServerState:
    """One contest being served."""

    def __init__(self, options: ServerOptions, file: ContestFile) -> None:
        self.options = options
        self.file = file
        self.site: Site | None = None
        self._pages: Callable[[str, Hosting], Body | None] = lambda address, hosting: None
        self._has_site = threading.Event()
        self._rendering = threading.Lock()
        self._stopping = threading.Event()
        self.runner = Supervised("runner", options, self._receive)
        self.checker = Supervised("checker", options, self._receive)
        self.publisher = Supervised("publisher", options, self._receive)
        self.processes = (self.runner, self.checker, self.publisher)

    @property
    def contest(self) -> Contest:
        """The contest in force."""
        return self.file.contest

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

    def published(self) -> Site:
        """The latest site. Just after a start, this waits for the first."""
        if not self._has_site.wait(_FIRST_SITE_S) or not self.site:
            raise RefusalError("The standings are still being worked out. Try again soon.", 503, {"Retry-After": "10"})
        return self.site

    def page(self, address: str, hosting: Hosting) -> Body | None:
        """A page of the latest site that needs no stored game. It is rendered once, however many ask at once."""
        self.published()
        with self._rendering:
            return self._pages(address, hosting)

    def _receive(self, message: object) -> None:
        match message:
            case Publication():
                self._pages = lru_cache(_CACHED_PAGES)(partial(_body, message))
                self.site = message.site
                self._has_site.set()
            case LuckKnown():
                self.publisher.send(message)
            case UploadsStoredQuestion():
                self.runner.send(UploadsStored(answered_until()))

    def _watch(self) -> None:
        known = self.contest
        while not self._stopping.wait(_POLL_S):
            try:
                self.file.refresh()
            except (ArenaError, DatabaseError, OSError) as error:
                log.info("the tournament file could not be read again: %s", error)
            if self.contest.texts != known.texts:
                self.publisher.send(ContestChanged(times.now()))
            known = self.contest
            if changed_at := self.file.submissions_changed_at():
                self.runner.send(ContestChanged(changed_at))


def _body(publication: Publication, address: str, hosting: Hosting) -> Body | None:
    if address in publication.files:
        return publication.files[address]
    page = publication.site.page(address, hosting=hosting)
    return Body.of(page) if page else None


def server() -> ServerState:
    """The state of the server that this process is."""
    assert _served
    return _served
