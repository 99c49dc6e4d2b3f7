"""Filling in the templates. Every value is escaped, so an entrant's text stays text."""

import base64
import hashlib
import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from importlib import resources
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from arena import __version__
from arena.model.match import seed_hash
from arena.model.record import StoredGame
from arena.render import wording
from arena.site import addresses, charts
from arena.site.frames import frames_of
from arena.site.privacy import headline
from arena.text import count, escape_controls, join_words, one_line

# Each file that the pages load, and the files in static/ that it is joined from.
_ASSETS = {
    "site.css": ("base.css", "standings.css"),
    "site.js": ("theme.js", "standings.js"),
    "replay.css": ("base.css", "table.css", "replay.css"),
    "replay.js": ("theme.js", "cards.js", "commentary.js", "table.js", "chart.js", "viewer.js"),
}


@cache
def assets() -> dict[str, str]:
    """The style sheets and scripts, by name."""
    static = resources.files(__package__) / "static"
    return {name: "\n".join((static / part).read_text("utf-8") for part in parts) for name, parts in _ASSETS.items()}


def render(template: str, **values: Any) -> str:
    """A page. `root` leads from it to the top of the site, or is None for a page that stands alone."""
    return _environment().get_template(template).render(values)


def replay_values(game: StoredGame, labels: Mapping[str, str]) -> dict[str, Any]:
    """What replay.html needs to know of a game."""
    names = [one_line(labels.get(bot, bot)) for bot in game.bots]
    if len(set(names)) < len(names):
        names = [f"{name} (seat {seat})" for seat, name in enumerate(names)]
    goal = None if game.rules.rounds else game.rules.target
    return {"game": game, "names": names, "recording": {"names": names, "goal": goal, "frames": list(frames_of(game))}}


def replay_page(game: StoredGame, labels: Mapping[str, str]) -> str:
    """One game as a page that needs no other file. It holds no deal key, and no bot's output."""
    faults = tuple(replace(fault, detail=headline(fault.detail)) for fault in game.record.faults)
    values = replay_values(replace(game, record=replace(game.record, faults=faults)), labels)
    return render("replay.html", root=None, site_title="UNO Arena", **values)


def _prose(text: str) -> Markup:
    """Text whose `backticks` mark code."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(escape_controls(text)))))


def _brief(number: float) -> str:
    return f"{round(number, 2):g}"


def _shown(value: object) -> object:
    return escape_controls(value) if isinstance(value, str) and not isinstance(value, Markup) else value


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("arena.site"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_shown,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    environment.filters |= {"prose": _prose, "brief": _brief, "percent": wording.percent, "thousands": "{:,}".format}
    digests = {name: hashlib.sha256(text.encode()).digest() for name, text in assets().items()}
    environment.globals |= {
        "addresses": addresses,
        "assets": assets(),
        "digests": {name: base64.b64encode(digest).decode() for name, digest in digests.items()},
        "charts": charts,
        "count": count,
        "join_words": join_words,
        "seed_hash": seed_hash,
        "version": __version__,
        "wording": wording,
    }
    return environment
