"""All that the web process holds in memory: the contest, the latest site, and the background processes."""

import logging
import threading
from collections.abc import Callable
from functools import lru_cache, partial

from django.conf import settings
from django.db import DatabaseError

from arena.server.background.messages import IDLE, Body, Health, Publication
from arena.server.background.supervised import Supervised
from arena.server.contest_file import ContestFile
from arena.server.options import ServerOptions
from arena.server.refusals import RefusalError
from arena.site.options import Hosting
from arena.site.routes import Site
from arena.tournament.file import Contest

_LOOK_S = 0.5
_FIRST_SITE_S = 20
_CACHED_PAGES = 128

log = logging.getLogger(__name__)


class ServerState:
    """One contest being served."""

    def __init__(self, options: ServerOptions) -> None:
        self.options = options
        self.file = ContestFile(options.file)
        self.site: Site | None = None
        self._pages: Callable[[str, Hosting], Body | None] = lambda address, hosting: None
        self._has_site = threading.Event()
        self._rendering = threading.Lock()
        self._stopping = threading.Event()
        self.runner = Supervised("runner", options, self.file.texts, self._from_runner)
        self.checker = Supervised("checker", options, self.file.texts, lambda _: None)
        self.publisher = Supervised("publisher", options, self.file.texts, self._from_publisher)
        self.processes = (self.runner, self.checker, self.publisher)

    @property
    def contest(self) -> Contest:
        """The last good contest."""
        return self.file.contest

    def start(self, on_reading: Callable[[Contest], object]) -> None:
        """Start the background processes, and watch the tournament file. `on_reading` gets the contest now and then."""
        for process in self.processes:
            process.start()
        threading.Thread(target=self._watch, args=(on_reading,), daemon=True).start()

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

    def _from_publisher(self, message: object) -> None:
        if isinstance(message, Publication):
            self._pages, self.site = lru_cache(_CACHED_PAGES)(partial(_body, message)), message.site
            self._has_site.set()

    def _from_runner(self, message: object) -> None:
        if isinstance(message, Health) and message.activity == IDLE:
            self.publisher.send(self.file.texts)  # the games' luck is now known

    def _watch(self, on_reading: Callable[[Contest], object]) -> None:
        while not self._stopping.wait(_LOOK_S):
            before = self.file.texts
            try:
                self.file.refresh()
            except (DatabaseError, OSError) as error:
                log.info("the tournament file could not be read again: %s", error)
            on_reading(self.contest)
            for process in self.processes if self.file.texts != before else ():
                process.send(self.file.texts)


def _body(publication: Publication, address: str, hosting: Hosting) -> Body | None:
    if address in publication.files:
        return publication.files[address]
    page = publication.site.page(address, hosting=hosting)
    return Body.of(page) if page else None


def server() -> ServerState:
    """The state of the server that this process is."""
    state: ServerState = settings.ARENA_SERVER
    return state
