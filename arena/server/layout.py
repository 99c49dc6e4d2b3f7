"""What surrounds every page of the server: the site's frame, the links for its reader, and announcements."""

from functools import lru_cache
from typing import Any
from urllib.parse import urlsplit

from allauth.socialaccount.adapter import get_adapter
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.urls import reverse
from jinja2 import Environment

from arena.hosts import is_loopback
from arena.server import framework
from arena.server.signup import link_in_session
from arena.server.state import server
from arena.server.viewers import signed_in, site_for, viewer_of
from arena.site.options import HeaderLink, Hosting

_REFRESH_SECONDS = 5


def environment(**_: Any) -> Environment:
    """The Jinja environment, with the global values that need accounts."""
    templates = framework.environment()
    templates.globals |= {
        "label_of": _label_of,
        "link_in_session": link_in_session,
        "remote_command": remote_command,
        "sign_in_providers": lambda request: get_adapter().list_providers(request),
    }
    return templates


def _label_of(entrant: str) -> str:
    return server().contest.labels.get(entrant, entrant)


def hosting_for(request: HttpRequest) -> Hosting:
    """What the server adds to the site's pages. Readers with the same role get the same, so they can share pages."""
    state = server()
    account = signed_in(request)
    home_title = None
    if account:
        home_title = "Organise" if account.is_organiser else "My bot"
    announcements = state.announcements if viewer_of(request) else ()
    return _hosting(home_title, state.contest.server.play, announcements)


@lru_cache  # finding the addresses would be a fifth of the cost of a cached page
def _hosting(home_title: str | None, has_play: bool, announcements: tuple[str, ...]) -> Hosting:
    """Build a `Hosting`. `home_title` is the text of the link to the reader's own page, or None if not signed in."""
    routes_by_text = {"Starters": "downloads"}
    if has_play:
        routes_by_text["Play"] = "play:lobby"
    if home_title:
        routes_by_text[home_title] = "home"
        routes_by_text["Account"] = "account"
    else:
        routes_by_text["Sign in"] = "account_login"
    return Hosting(
        links=tuple(HeaderLink(text, reverse(route)) for text, route in routes_by_text.items()),
        announcements=announcements,
        upload_url=reverse("home"),
        refresh_seconds=_REFRESH_SECONDS,
    )


def layout_values(request: HttpRequest) -> dict[str, Any]:
    """The values that the frame of one of the server's own pages needs."""
    state = server()
    hosting = hosting_for(request)
    site = site_for(request)
    frame = site.layout_values(request.path, hosting) if site else {"current": [], "site_pages": {}}
    return frame | {
        "root": "/",
        "address": request.path,
        "site_title": state.contest.server.title,
        "hosting": hosting,
        "viewer": signed_in(request),
        "messages": get_messages(request),
        "has_challenges": state.contest.server.challenge_minutes > 0,
        "signup_is_open": state.contest.server.signup == "open",
    }


def remote_command(request: HttpRequest, words: str) -> str:
    """An `arena` command that is aimed at this server."""
    url = urlsplit(public_url(request))
    command = f"arena {words} --server {url.geturl()}"
    is_unencrypted = url.scheme == "http" and not is_loopback(url.hostname or "")
    return f"{command} --insecure" if is_unencrypted else command


def public_url(request: HttpRequest) -> str:
    """The server's address, for a link that will be passed on."""
    return server().options.url or request.build_absolute_uri("/").rstrip("/")
