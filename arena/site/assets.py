"""The style sheets and scripts of every page, whether it is published, served or stands alone."""

import base64
import hashlib
from functools import cache
from importlib import resources
from typing import NamedTuple
from urllib.parse import quote

from arena.languages import LANGUAGES


def _files(package: str, *names: str) -> tuple[str, ...]:
    """The paths of some files in the `static` folder of one of Arena's packages."""
    return tuple(f"arena/{package}/static/{name}" for name in names)


def _ace(*names: str) -> tuple[str, ...]:
    """The paths of parts of the Ace editor, which the package django-ace supplies."""
    return tuple(f"django_ace/static/django_ace/ace/{name}.js" for name in names)


# Each asset, and the files that it is joined from. Each path starts with its package.
PUBLISHED = {
    "site.css": _files("site", "base.css", "standings.css", "bracket.css"),
    "site.js": _files("site", "theme.js", "standings.js", "refresh.js", "countdown.js"),
    "replay.css": _files("site", "base.css", "table.css", "replay.css"),
    "replay.js": _files(
        "site", "theme.js", "cards.js", "commentary.js", "table.js", "chart.js", "luck.js", "choices.js", "viewer.js"
    ),
}
SERVED = PUBLISHED | {
    "server.css": _files("server", "server.css"),
    "server.js": _files("server", "server.js"),
    "editor.js": _ace("ace", "ext-searchbox", "theme-github_light_default", "theme-github_dark")
    + _ace(*(f"mode-{language.editor_mode}" for language in LANGUAGES.values() if language.editor_mode))
    + _files("server", "editor.js"),
    "lobby.css": _files("server/play", "lobby.css"),
    "play.css": _files("site", "table.css") + _files("server/play", "lobby.css", "game.css"),
    "play.js": _files("site", "cards.js", "commentary.js", "table.js")
    + _files("server/play", "lobby.js", "connection.js", "hand.js", "controls.js", "scores.js", "game.js"),
}


class Asset(NamedTuple):
    """A style sheet or a script. `digest` is its SHA-256 in base 64, as a content security policy names it."""

    name: str
    text: str
    digest: str

    @property
    def address(self) -> str:
        """The address from the top of the site. It changes with the text, so no new page gets an old script."""
        return f"assets/{self.name}?{quote(self.digest[:8])}"


@cache
def asset(name: str) -> Asset:
    """Join the files of an asset. `name` is a key of `SERVED`."""
    paths = (file.split("/", 1) for file in SERVED[name])
    text = "\n".join(resources.files(package).joinpath(path).read_text("utf-8") for package, path in paths)
    digest = hashlib.sha256(text.encode()).digest()
    return Asset(name, text, base64.b64encode(digest).decode())
