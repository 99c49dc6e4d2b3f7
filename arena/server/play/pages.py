"""The templates, style sheets and scripts of the pages, which build on those of the site."""

import hashlib
from functools import cache
from importlib import resources
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.csrf import get_token
from django.urls import reverse
from jinja2 import ChoiceLoader, DictLoader, Environment, PackageLoader
from markupsafe import Markup

from arena.server.play import forms
from arena.server.play.app import Page, current_app
from arena.site import pages as site
from arena.site.options import Hosting
from arena.uno.rules import MAX_SEATS

_SITE, _PLAY = "arena.site", "arena.server.play"
_SCRIPTS = ("lobby.js", "connection.js", "hand.js", "controls.js", "scores.js", "game.js")


@cache
def assets() -> dict[str, str]:
    """The style sheets and scripts by name, with the site's, which a frame with no site behind it needs."""
    return site.assets() | {
        "play.css": _joined(_SITE, "table.css") + _joined(_PLAY, "lobby.css", "game.css"),
        "play.js": _joined(_SITE, "cards.js", "commentary.js", "table.js") + _joined(_PLAY, *_SCRIPTS),
        "viewer.css": site.assets()["replay.css"] + _joined(_PLAY, "lobby.css"),
        "viewer.js": site.assets()["replay.js"].replace(_joined(_SITE, "theme.js"), ""),  # the frame has that part
    }


def _joined(package: str, *files: str) -> str:
    return "\n".join((resources.files(package) / "static" / file).read_text("utf-8") for file in files)


def respond(
    request: HttpRequest, template: str, title: str, values: dict[str, Any], status: int = 200, bundle: str = "play"
) -> HttpResponse:
    """A template in the app's frame."""
    csrf = Markup('<input type="hidden" name="csrfmiddlewaretoken" value="{}">').format(get_token(request))
    main = _environment().get_template(template).render(values, csrf=csrf)
    links = Markup('<link rel="stylesheet" href="{}">\n<script src="{}"></script>')
    page = Page(title, links.format(_asset_url(f"{bundle}.css"), _asset_url(f"{bundle}.js")), Markup(main))
    return HttpResponse(current_app().frame(request, page), status=status)


def plain_frame(request: HttpRequest, page: Page) -> str:
    """The site's header and footer round a page, for an app that has no other pages."""
    templates = resources.files(_PLAY) / "templates"
    frame = site.environment().from_string((templates / "frame.html").read_text("utf-8"))
    return frame.render(
        page=page,
        root=_url("lobby"),
        address="",
        site_title="UNO Arena",
        site_pages={},
        current=[],
        hosting=Hosting(refresh_seconds=0),
    )


def _url(route: str, *arguments: object) -> str:
    return reverse(f"play:{route}", args=arguments)


def _asset_url(name: str) -> str:
    """The query changes with the file, so that a browser never pairs a new page with an old script."""
    return f"{_url('asset', name)}?{hashlib.sha256(assets()[name].encode()).hexdigest()[:8]}"


@cache
def _environment() -> Environment:
    """These templates and the site's. The site's pages lose their own frame, since the app gives one."""
    no_frame = DictLoader({"base.html": "{% block main %}{% endblock %}"})
    templates = site.environment().overlay(
        loader=ChoiceLoader([no_frame, PackageLoader(_PLAY), PackageLoader(_SITE)]), cache_size=50
    )
    templates.globals = {**templates.globals, "url": _url, "forms": forms, "max_seats": MAX_SEATS}
    return templates
