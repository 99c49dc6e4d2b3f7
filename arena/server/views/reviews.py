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
    """Queue the review of the page at `address`, and redirect to that page once the review is done."""
    state = server()
    site = state.published(viewer)
    with state.costly_pages.making(request), state.reading() as store:
        job = site.review_job(address, store)
    if not job:
        if not state.page(request, address, hosting_for(request), viewer):
            raise Http404
        anchor = "" if address.startswith("games/") else "#review"
        return redirect("/" + quote(address.lstrip("/")) + anchor)
    owner = contest_play.visitor(request).owner
    keep = partial(state.keep_review, job.key)
    return review_progress_page(request, partial(contest_play.review_queue.ask, job, owner, keep))


def review_progress_page(request: HttpRequest, ask: Callable[[], str]) -> HttpResponse:
    """Call `ask`, which queues a review and returns its progress. Show that progress on a page that reloads itself."""
    try:
        progress = ask()
    except ReviewError as error:
        raise RefusalError(str(error), error.status) from None
    response = render(request, "server/notice.html", {"title": "Reviewing", "detail": progress}, status=202)
    response.headers["Refresh"] = str(REFRESH_SECONDS)
    return response
