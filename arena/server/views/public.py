"""The pages of the live site, the downloads, and the server's health check."""

import json
import tempfile
from pathlib import Path

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.cache import get_conditional_response
from django.views.decorators.http import require_safe

from arena import scaffold
from arena.languages import LANGUAGES
from arena.paths import example_bots
from arena.server.layout import hosting_for, public_url
from arena.server.models import Account
from arena.server.own_wheel import own_wheel
from arena.server.publication import Body
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.files import attachment, costly, zipped
from arena.site import Viewer
from arena.site.game_lists import GameListFilter
from arena.site.routes import GAME_LIST


def site_response(request: HttpRequest, body: Body) -> HttpResponseBase:
    """Answer with a page of the site: compressed if the client accepts gzip, or a 304 if it has the page already."""
    headers = {"ETag": body.tag, "Cache-Control": "private, no-cache", "Vary": "Accept-Encoding, Authorization"}
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        response = HttpResponse(body.compressed, body.content_type, headers=headers | {"Content-Encoding": "gzip"})
    else:
        response = HttpResponse(body.plain, body.content_type, headers=headers)
    return get_conditional_response(request, body.tag, response=response) or response


@require_safe
def site(request: HttpRequest, viewer: Viewer, address: str = "") -> HttpResponseBase:
    """Serve a page of the site, the replay of any game that may be public, or a list of a bot's games."""
    if GAME_LIST.fullmatch(address):
        address += f"?{GameListFilter.of(request.GET).query}"
    body = server().page(request, address, hosting_for(request), viewer)
    if not body:
        raise Http404
    return site_response(request, body)


@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Answer 200 while pages are served and bots are checked and played, and otherwise 503.

    The cause of a problem is not given, since that is for the organiser alone.
    """
    state = server()
    Account.objects.exists()  # raises if the accounts cannot be read
    failing = [process.name for process in state.processes if not process.health.is_good]
    if failing or not state.site:
        name = failing[0] if failing else "publisher"
        detail = f"The {name} is starting, or has a problem that the organiser's page names."
        return JsonResponse({"status": "unhealthy", "detail": detail}, status=503)
    return JsonResponse({"status": "ok"})


@require_safe
def downloads(request: HttpRequest) -> HttpResponse:
    """Show the page with the starters, the rules and the limits."""
    wheel_name = own_wheel().name.removesuffix(".whl")
    wheel_url = public_url(request) + reverse("wheel", args=[wheel_name])
    starters = {language: LANGUAGES[language].title for language in _starter_languages()}
    return render(request, "server/downloads.html", {"starters": starters, "wheel": wheel_url})


@require_safe
def wheel(request: HttpRequest, name: str) -> HttpResponse:
    """Serve this server's own copy of UNO Arena, for pip to install."""
    if f"{name}.whl" != own_wheel().name:
        raise RefusalError("The server has been upgraded since. Its page of starters has the new command.", 404)
    return attachment(own_wheel().data, own_wheel().name)


@require_safe
@costly
def starter(request: HttpRequest, language: str) -> HttpResponseBase:
    """Serve a starter bot, or with `?search` a bot that looks ahead, as a zip that can be uploaded as it is."""
    if language not in _starter_languages():
        raise Http404
    with tempfile.TemporaryDirectory() as scratch:
        scaffold.new(Path(scratch), language, "search" if "search" in request.GET else "starter")
        return zipped(Path(scratch), f"{language}-bot")


def _starter_languages() -> list[str]:
    return sorted(path.name for path in (example_bots() / "starters").iterdir())


@require_safe
def rules_file(request: HttpRequest) -> HttpResponse:
    """Serve a tournament file with only the rules and limits, for `arena check --contest`."""
    public_keys = {"name", "seats", "rules", "limits"}
    tournaments = [settings.model_dump(include=public_keys) for settings in server().contest.tournaments]
    return attachment(json.dumps({"tournaments": tournaments}, indent=2) + "\n", "contest.yaml")


@require_safe
def guide(request: HttpRequest, name: str) -> HttpResponse:
    """Show the protocol or the rules of the game, or a file that they link to."""
    folder = example_bots().parent / "protocol"
    if name not in {file.name for file in folder.iterdir()}:
        raise Http404
    text = (folder / name).read_text("utf-8")
    if not name.endswith(".md"):
        return HttpResponse(text, content_type="text/plain; charset=utf-8")
    title, _, rest = text.partition("\n")
    return render(request, "server/guide.html", {"title": title.lstrip("# "), "text": rest})
