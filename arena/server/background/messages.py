"""What the background processes tell the web process."""

import gzip
import hashlib
from typing import NamedTuple

from arena.site.routes import Page, Site


class Health(NamedTuple):
    """What a process is doing. With a `problem` it cannot do its job, and the server is not healthy."""

    activity: str
    problem: str = ""
    warnings: tuple[str, ...] = ()


IDLE = "Idle"


class Body(NamedTuple):
    """A public page, ready to send."""

    plain: bytes
    compressed: bytes
    content_type: str
    tag: str

    @classmethod
    def of(cls, page: Page) -> "Body":
        plain = page.text.encode(errors="replace")
        return cls(plain, gzip.compress(plain, 3), page.content_type, f'W/"{hashlib.sha256(plain).hexdigest()[:24]}"')


class Publication(NamedTuple):
    """The site as the results stood at one moment, with those of its files that are slow to write."""

    site: Site
    files: dict[str, Body]
