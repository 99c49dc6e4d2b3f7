"""An entrant's first page, and what can be done there with hand-ins: uploading, withdrawing and going back."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from arena.bots.submissions import failing_input_file
from arena.model.entrant import Entrant, HandIn
from arena.server import uploads
from arena.server.arrivals import received_at
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.access import account_of
from arena.server.views.entrant import contents_with, published_name
from arena.server.views.files import as_uploaded, attachment, costly, files_of, zipped
from arena.store import Store
from arena.tournament.history import ratings_of
from arena.tournament.placement import Place, Placements
from arena.tournament.standings import VersionRating

_LATEST_HAND_INS = 10


class ShownHandIn(NamedTuple):
    """A hand-in, with all that its entrant's page says of it."""

    hand_in: HandIn
    progress: str
    where: str
    report: str
    ratings: dict[str, VersionRating]
    has_input: bool


@require_safe
def overview(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Where the bot stands, the upload form, and every hand-in with its verdict and its ratings."""
    contest = server().contest
    contents = contents_with(entrant, request)
    bot = published_name(entrant)
    leaderboards = [content.standings for content in contents]
    with server().reading() as store:
        placements = Placements(store, contest)
        places = placements.places(entrant.name)
        hand_ins = store.hand_ins.of(entrant.name)[::-1]
        latest = hand_ins if "all" in request.GET else hand_ins[:_LATEST_HAND_INS]
        shown = [
            ShownHandIn(
                each,
                uploads.progress_of(store, each),
                placements.answer(each) if each is not latest[0] and _is_of_note(each, places) else "",
                store.hand_ins.report(each) or each.detail,
                ratings_of(replace(each, bot=replace(each.bot, name=bot)), leaderboards),
                bool(_failing_input(each)),
            )
            for each in latest
        ]
        values = {
            "entrant": entrant,
            "bot": bot,
            "public_label": site.labels.get(bot, entrant.label) if (site := server().site) else entrant.label,
            "is_member": account_of(request).entrant == entrant.name,
            "contest": contest,
            "uploads_left": uploads.uploads_left(store, contest, entrant.name),
            "places": places,
            "hand_ins": shown,
            "hand_ins_in_all": len(hand_ins),
            "newest": next((each for each in hand_ins if each.may_play and each.verdict != "failed"), None),
            "plays": next(filter(None, map(placements.answer, hand_ins)), ""),
            "contents": contents,
        }
    return render(request, "server/entrant.html", values)


@require_POST
def upload(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Take an upload from the page."""
    files = request.FILES.getlist("file")
    with server().writing() as store:
        hand_in = uploads.add_upload(store, server().contest, entrant.name, files, received_at(request))
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"id": hand_in.upload_id}, status=202)
    return redirect("entrant", entrant.number)


@require_POST
def withdraw(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Take an upload out of the queue."""
    with server().writing() as store:
        uploads.withdraw(store, _upload(store, entrant, number))
    return redirect("entrant", entrant.number)


@require_safe
@costly
def upload_source(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponseBase:
    """The files of an upload, as they came."""
    with server().reading() as store:
        return as_uploaded(store.folder / files_of(store, _upload(store, entrant, number)), entrant.name)


@require_safe
def upload_input(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """The lines that a refused upload was sent in the game that it failed."""
    with server().reading() as store:
        file = _failing_input(_upload(store, entrant, number))
    if not file:
        raise RefusalError("This upload did not fail in a game, so there is no input to repeat.", 404)
    return attachment(file.read_bytes(), "input.jsonl")


@require_safe
@costly
def version_source(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponseBase:
    """A version's files."""
    with server().reading() as store:
        folder = files_of(store, _version(store, entrant, number), unpacked=True)
        return zipped(store.folder / folder, f"{entrant.name}-{number}")


@require_POST
def go_back(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Hand an earlier version's files in again."""
    with server().writing() as store:
        version = _version(store, entrant, number)
        uploads.go_back(store, server().contest, version, files_of(store, version, unpacked=True), received_at(request))
    return redirect("entrant", entrant.number)


def _is_of_note(earlier: HandIn, places: Sequence[Place]) -> bool:
    """Whether there is more to say of an earlier hand-in than that a later one has replaced it."""
    return earlier.may_play and any(
        each.version == earlier.number or not earlier.came_by(each.cutoff) for each in places
    )


def _upload(store: Store, entrant: Entrant, number: int) -> HandIn:
    if not (found := next((each for each in store.hand_ins.of(entrant.name) if each.upload_id == number), None)):
        raise Http404
    return found


def _version(store: Store, entrant: Entrant, number: int) -> HandIn:
    found = next((each for each in store.hand_ins.versions(entrant.name) if each.number == number), None)
    if not found or not found.bot.hash:
        raise Http404
    return found


def _failing_input(hand_in: HandIn) -> Path | None:
    folder = server().contest.submissions
    file = failing_input_file(folder, hand_in.name, hand_in.bot.hash) if folder else None
    return file if file and hand_in.upload_id and hand_in.verdict == "refused" and file.is_file() else None
