"""Reviewing the game or the bot of one of the site's pages, on request."""

from collections.abc import Callable
from functools import partial
from urllib.parse import quote

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from arena.server.layout import hosting_for
from arena.server.refusals import RefusalError
from arena.server.review_queue import REFRESH_SECONDS, ReviewError
from arena.server.state import server
from arena.server.views.play import contest_play
from arena.site import Viewer


@never_cache
@require_safe
def review(request: HttpRequest, viewer: Viewer, address: str) -> HttpResponse:
    """Queue a page's review, and lead back to that page once it has one."""
    state = server()
    site = state.published(viewer)
    with state.costly_pages.making(request), state.reading() as store:
        job = site.review_job(address, store)
    if not job:
        if not state.page(request, address, hosting_for(request), viewer):
            raise Http404
        return redirect("/" + quote(address.lstrip("/")) + ("" if address.startswith("games/") else "#review"))
    owner = contest_play.visitor(request).owner
    return waiting_for(request, lambda: contest_play.review_queue.ask(job, owner, partial(state.keep_review, job.key)))


def waiting_for(request: HttpRequest, ask: Callable[[], str]) -> HttpResponse:
    """Ask for a review, and answer with a page that says how far it is and that reloads itself."""
    try:
        progress = ask()
    except ReviewError as error:
        raise RefusalError(str(error), error.status) from None
    response = render(request, "server/notice.html", {"title": "Reviewing", "detail": progress}, status=202)
    response.headers["Refresh"] = str(REFRESH_SECONDS)
    return response
