"""The site as the publisher hands it to the web process."""

import gzip
import hashlib
from typing import NamedTuple

from arena.site import Choices
from arena.site.routes import Page, Site
from arena.store import Store

LEADERBOARD = "standings.json"

_CHOSEN_REPLAYS = 12  # any other game can be watched too


class Body(NamedTuple):
    """A public page, ready to send."""

    plain: bytes
    compressed: bytes
    content_type: str
    tag: str  # the ETag

    @classmethod
    def of(cls, page: Page) -> "Body":
        plain = page.text.encode(errors="replace")
        compressed = gzip.compress(plain, compresslevel=3)
        digest = hashlib.sha256(plain).hexdigest()[:24]
        return cls(plain, compressed, page.content_type, f'W/"{digest}"')


class Publication(NamedTuple):
    """The site as the results stood at one moment, with those of its files that are slow to write."""

    site: Site
    files: dict[str, Body]

    @classmethod
    def of(cls, store: Store, title: str) -> "Publication":
        """Rate the results as they stand."""
        site = Site(store, Choices(title, _CHOSEN_REPLAYS), for_organiser=True)
        page = site.page(LEADERBOARD)
        files = {LEADERBOARD: Body.of(page)} if page else {}
        return cls(site, files)
