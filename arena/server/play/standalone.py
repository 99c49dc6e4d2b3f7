"""`arena play --web`: the pages alone, with no contest, database or accounts."""

import contextlib
import ipaddress
import logging
import secrets
import socket
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import psutil
from django.http import HttpRequest, HttpResponse
from django.urls import URLPattern, URLResolver, include, path
from django.views.generic import RedirectView

from arena import DEFAULT_TITLE
from arena.bots.names import unused
from arena.live.plan import BotSetup
from arena.live.tables import MAX_WATCHERS
from arena.model.bot import BotSource
from arena.model.match import MatchFactory
from arena.model.settings import Settings
from arena.paths import DEFAULT_RESULTS, example_sources
from arena.practice.one_game import Cards
from arena.practice.setup import PracticeSetup
from arena.sandbox.policy import SandboxConfig
from arena.sandbox.probe import choose_policy
from arena.server.framework import configure
from arena.server.play.service import Offer, PlayService, Visitor, guest, house_bots
from arena.server.request_limits import SizeLimit
from arena.server.views.assets import asset
from arena.server.web_server import listen, serve_forever
from arena.site.options import Hosting
from arena.tournament.run_setup import sandbox_config

_OTHER_THREADS = 8
_SIZE_LIMIT = SizeLimit(1 << 16, "The request is larger than any form on these pages.")
_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "[::1]")

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "OPTIONS": {
            "environment": "arena.server.framework.environment",
            "context_processors": ["arena.server.play.standalone.layout_values"],
        },
    }
]

# `serve` adds the Play pages.
urlpatterns: list[URLPattern | URLResolver] = [
    path("index.html", RedirectView.as_view(pattern_name="play:lobby")),  # where the header's logo leads
    path("assets/<str:name>", asset),
]


class LocalPlay(PlayService):
    """Play with a fixed offer. Visitors from `own_addresses` may open any number of tables."""

    def __init__(self, offer: Offer, own_addresses: set[str]) -> None:
        super().__init__()
        self._offer = offer
        self._own_addresses = own_addresses

    def offer(self, request: HttpRequest) -> Offer:
        return self._offer

    def visitor(self, request: HttpRequest) -> Visitor:
        if request.META["REMOTE_ADDR"] in self._own_addresses:
            return Visitor(name="", owner=None)
        return guest(request)


def layout_values(request: HttpRequest) -> dict[str, Any]:
    """Return the values that base.html needs, for a site with no other pages."""
    return {
        "root": "/",
        "address": request.path,
        "site_title": DEFAULT_TITLE,
        "site_pages": {},
        "current": [],
        "hosting": Hosting(refresh_seconds=0),
    }


def handler400(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Answer a request that Django refuses, which is nearly always because its host name is not allowed."""
    text = "This request was refused. Use the address that `arena play --web` printed.\n"
    return HttpResponse(text, status=400, content_type="text/plain")


def offer_of(
    setup: PracticeSetup, settings: Settings, sources: Sequence[BotSource], cards: Cards | None, sandboxed: bool
) -> Offer:
    """Offer the bots in `sources`, the contest's bots and the house bots.

    Each game takes the bots' files as they are when it starts.
    """
    contest = setup.contest
    entrants = {bot.name: bot for bot in contest.bots.values() if bot.path.exists()} if contest else {}
    examples = [BotSource(name, folder) for name, folder in example_sources().items()]
    renamed = _new_bots_with_unique_names(sources, already_offered=[*examples, *entrants.values()])

    private = (setup.folder, *(source.path for source in renamed))
    if contest:
        sandbox = sandbox_config(contest, contest.file.parent / DEFAULT_RESULTS, *private)
    else:
        sandbox = SandboxConfig(private=private)
    choose_policy(sandbox, sandboxed)  # so that a machine with no sandbox is told now, and not at each table
    first_deal = deal_key(cards) if cards else None
    bot_setup = BotSetup(setup.folder, sandbox, sandboxed, settings.limits, first_deal, prints_faults=True)

    yours = {bot.name: bot for bot in renamed.values()}
    offer = Offer({"Your bots": yours, "Entrants": entrants, "House bots": house_bots()}, bot_setup, settings.rules)
    if not sources:
        return offer
    suggested = tuple(renamed.get(source, source).name for source in sources)
    return replace(offer, suggested=suggested)


def _new_bots_with_unique_names(
    sources: Sequence[BotSource], already_offered: Sequence[BotSource]
) -> dict[BotSource, BotSource]:
    """Map each source that is not yet on offer to the same source under a name that no other bot on offer has."""
    renamed: dict[BotSource, BotSource] = {}
    for source in sources:
        if source not in already_offered and source not in renamed:
            taken = {bot.name.casefold() for bot in (*already_offered, *renamed.values())}
            renamed[source] = replace(source, name=unused(source.name, taken))
    return renamed


def deal_key(cards: Cards) -> bytes:
    """Return the key of a stored deal or, if `cards` is a seed, of the deal which that seed gives in the terminal."""
    if isinstance(cards, str):
        match = MatchFactory(Settings(name="watch"), cards).match(())
        return match.deal_key(0)
    return cards.key


def serve(offer: Offer, host: str, port: int) -> None:
    """Serve the pages until the process is interrupted."""
    listener = listen(host, port)
    address, port = listener.getsockname()[:2]
    names = host_names_of(host, address)
    origin = f"http://{names[0]}:{port}"
    is_shared = not ipaddress.ip_address(address).is_loopback
    service = LocalPlay(offer, own_addresses={address, "127.0.0.1", "::1", *names})
    configure(
        ARENA_PUBLIC_URL=origin if is_shared else "",
        TEMPLATES=TEMPLATES,
        ROOT_URLCONF=__name__,
        SECRET_KEY=secrets.token_urlsafe(50),
        # Refusing every other name stops a web page from reaching this port through a name that it controls.
        ALLOWED_HOSTS=[*names, *_LOOPBACK_NAMES],
        CSRF_COOKIE_NAME="arena_play_csrf",  # cookies ignore ports, so keep clear of other servers on this machine
    )
    urlpatterns.append(path("", include("arena.server.play.urls"), {"service": service}))
    logging.getLogger("django.request").setLevel(logging.ERROR)
    logging.getLogger("django.security").setLevel(logging.CRITICAL)
    print(f"Play at {origin}/")
    if is_shared:
        print("Anyone on your network can open that address, and play these bots.")
    else:
        print("Only this machine can open it. For friends on your network, add --host 0.0.0.0.")
    print("Press Ctrl-C to stop.", flush=True)
    with contextlib.closing(service.tables):
        serve_forever(listener, MAX_WATCHERS + _OTHER_THREADS, lambda: _SIZE_LIMIT)


def host_names_of(host: str, address: str) -> list[str]:
    """Return the names by which browsers may ask for a server, best first.

    `host` is what the server was told to listen on, and `address` is what its socket is bound to.
    """
    if not ipaddress.ip_address(address).is_unspecified:
        return [f"[{name}]" if ":" in name else name for name in (host, address)]  # a URL has IPv6 in brackets
    machine = socket.gethostname().lower().removesuffix(".local")
    network_addresses = _network_addresses() if address == "0.0.0.0" else []
    return [*network_addresses, f"{machine}.local", machine]


def _network_addresses() -> list[str]:
    """Return this machine's IPv4 addresses on its networks, in the order of its interfaces."""
    addresses = []
    for interface in psutil.net_if_addrs().values():
        for entry in interface:
            if entry.family == socket.AF_INET and not ipaddress.ip_address(entry.address).is_loopback:
                addresses.append(entry.address)
    return addresses
