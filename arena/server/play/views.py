"""The Play pages' views. A seat belongs to a browser's cookie, so a table's link lets one join and nothing more."""

import functools
import re
import secrets
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import csrf_protect
from django.views.decorators.http import require_GET, require_http_methods, require_POST, require_safe

from arena.live.table import OpenTable, TableError
from arena.model.record import StoredGame
from arena.review.stored import game_job, read_game_review
from arena.server.play import forms
from arena.server.play.forms import CommandForm, NameForm, TableForm, problems_of
from arena.server.play.service import PlayService
from arena.server.repeated_forms import repeatable
from arena.server.review_queue import REFRESH_SECONDS, ReviewError
from arena.site.pages import replay_page, replay_values

COOKIE = "arena_player"

_SECRET = re.compile(r"[\w-]{43}", re.ASCII)  # as `secrets.token_urlsafe(32)` makes it
_COOKIE_SECONDS = 30 * 24 * 3600
_WATCH_SECONDS = 20  # shorter than the time for which proxies keep a silent request
_GONE = "This table has closed, or its link is not complete."
_NO_SEAT = "This browser has no seat at this table."

_page_with_form = require_http_methods(["GET", "HEAD", "POST"])


def _browser_secret(request: HttpRequest) -> str:
    """Return the secret by which a browser holds its seats, or "" if it has none."""
    secret = request.COOKIES.get(COOKIE, "")
    return secret if _SECRET.fullmatch(secret) else ""


def _with_browser_secret(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Pass a view the browser's secret, which is made if there is none, and set it as the response's cookie.

    The cookie is set before any form is sent, so a form that is sent twice takes only one seat.
    """

    @functools.wraps(view)
    def with_cookie(request: HttpRequest, **route: Any) -> HttpResponse:
        browser = _browser_secret(request) or secrets.token_urlsafe(32)
        response = view(request, browser, **route)
        mount = reverse("play:lobby")
        response.set_cookie(
            COOKIE, browser, _COOKIE_SECONDS, path=mount, secure=request.is_secure(), httponly=True, samesite="Lax"
        )
        return response

    return never_cache(csrf_protect(with_cookie))


def _with_table_and_seat(view: Callable[[HttpRequest, OpenTable, int], HttpResponse]) -> Callable[..., HttpResponse]:
    """Pass a view the table and the browser's seat. Such a view answers a script, so every refusal is JSON."""

    @functools.wraps(view)
    def with_seat(request: HttpRequest, service: PlayService, table_id: str) -> HttpResponse:
        table = service.tables.find(table_id)
        if not table:
            return _json_refusal(404, _GONE)
        seat = table.seat_of(_browser_secret(request))
        if seat is None:
            return _json_refusal(403, _NO_SEAT)
        try:
            return view(request, table, seat)
        except TableError as error:
            return _json_refusal(409, str(error))

    return repeatable(never_cache(csrf_protect(with_seat)))


def _json_refusal(status: int, detail: str) -> HttpResponse:
    return JsonResponse({"detail": detail}, status=status)


def _notice(request: HttpRequest, status: int, title: str, text: str) -> HttpResponse:
    return render(request, "play/notice.html", {"title": title, "text": text}, status=status)


def _last_game_for(browser: str, table: OpenTable | None) -> StoredGame | None:
    """Return a table's last finished game, if the browser has a seat at that table."""
    if table and table.seat_of(browser) is not None:
        return table.last_game
    return None


@_page_with_form
@_with_browser_secret
def lobby(request: HttpRequest, browser: str, service: PlayService) -> HttpResponse:
    """Show the form that opens a table, and the tables at which the browser already has a seat."""
    visitor = service.visitor(request)
    form = TableForm(service.offer(request), request.POST if request.method == "POST" else None, visitor.name)
    problems = problems_of(form)
    status = 400 if form.errors else 200
    try:
        if form.is_valid():
            table = service.tables.open(form.plan(service.waits), visitor.owner)
            table.join(browser, form.cleaned_data["name"], visitor.owner)
            return redirect("play:table", table.id)
    except TableError as error:
        problems = [str(error)]
        status = 409
    tables = {table: table.has_left(browser) for table in service.tables.joined_by(browser)}
    values = {"form": form, "forms": forms, "problems": problems, "tables": tables, "waits": service.waits}
    return render(request, "play/lobby.html", values, status=status)


@_page_with_form
@_with_browser_secret
def table_page(request: HttpRequest, browser: str, service: PlayService, table_id: str) -> HttpResponse:
    """Show the game to a browser that has a seat. Offer any other browser a seat, if there is room."""
    table = service.tables.find(table_id)
    if not table:
        return _notice(request, 404, "No such table", _GONE)
    visitor = service.visitor(request)
    form = NameForm(request.POST if request.method == "POST" else None, initial={"name": visitor.name})
    try:
        if form.is_valid():
            table.join(browser, form.cleaned_data["name"], visitor.owner)
            return redirect("play:table", table.id)
        if table.seat_of(browser) is not None:
            link = request.build_absolute_uri(settings.ARENA_PUBLIC_URL + request.path)
            return render(request, "play/game.html", {"table": table, "forms": forms, "link": link})
        table.check_room()
    except TableError as error:
        return _notice(request, 403, "No seat is free", str(error))
    values = {"table": table, "form": form, "forms": forms, "problems": problems_of(form)}
    return render(request, "play/join.html", values, status=400 if form.errors else 200)


@require_POST
@_with_browser_secret
def leave(request: HttpRequest, browser: str, service: PlayService, table_id: str) -> HttpResponse:
    """Give the seat up."""
    if table := service.tables.find(table_id):
        service.tables.leave(table, browser)
    return redirect("play:lobby")


@require_safe
@_with_browser_secret
def replay(request: HttpRequest, browser: str, service: PlayService, table_id: str) -> HttpResponse:
    """Show the table's last finished game to its players, with all cards open. `?download` gives it as a file."""
    table = service.tables.find(table_id)
    game = _last_game_for(browser, table)
    if not table or not game:
        return _notice(request, 404, "No replay", "A replay is for a game's players, until their table closes.")
    game_review = read_game_review(table.reviews.get(game_job(game).key))
    if "download" in request.GET:
        headers = {"Content-Disposition": f'attachment; filename="uno-{game.id}.html"'}
        return HttpResponse(replay_page(game, {}, game_review), headers=headers)
    return render(request, "play/replay.html", replay_values(game, {}, game_review) | {"table": table})


@require_safe
@_with_browser_secret
def review(request: HttpRequest, browser: str, service: PlayService, table_id: str) -> HttpResponse:
    """Have the table's last finished game reviewed, and go on to its replay once that is done."""
    table = service.tables.find(table_id)
    game = _last_game_for(browser, table)
    if not table or not game:
        return _notice(request, 404, "No review", "A review is for a game's players, until their table closes.")
    job = game_job(game)
    if job.key in table.reviews:
        return redirect("play:replay", table.id)

    def keep(finished_review: bytes) -> bool:
        table.reviews = {job.key: finished_review}
        return True

    try:
        progress = service.review_queue.ask(job, service.visitor(request).owner, keep)
    except ReviewError as error:
        return _notice(request, error.status, "No review yet", str(error))
    response = _notice(request, 202, "Reviewing the game", progress)
    response.headers["Refresh"] = str(REFRESH_SECONDS)
    return response


@require_GET
@_with_table_and_seat
def view(request: HttpRequest, table: OpenTable, seat: int) -> HttpResponse:
    """Serve the seat's view, as soon as it is not the `?version` that the browser has.

    The answer is 204 if a later request for the same seat has taken over the wait.
    """
    version_text = request.GET.get("version", "")
    known_version = int(version_text) if re.fullmatch("[0-9]{1,12}", version_text) else 0
    seat_view = table.watch(seat, known_version, _WATCH_SECONDS)
    return JsonResponse(seat_view) if seat_view else HttpResponse(status=204)


@require_POST
@_with_table_and_seat
def commands(request: HttpRequest, table: OpenTable, seat: int) -> HttpResponse:
    """Carry out a command. What comes of it is in the next view."""
    form = CommandForm(request.POST)
    if not form.is_valid():
        return _json_refusal(400, " ".join(problems_of(form)))
    table.pass_on(form.command(seat))
    return JsonResponse({})
