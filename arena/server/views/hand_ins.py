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
from arena.server.views.entrant import published_name, tournament_contents
from arena.server.views.files import as_uploaded, attachment, costly, folder_of, zipped
from arena.store import Store
from arena.tournament.history import ratings_of
from arena.tournament.placement import Place, Placements
from arena.tournament.standings import VersionRating

_LATEST_HAND_INS = 10


class ShownHandIn(NamedTuple):
    """A hand-in, with all that its entrant's page says of it."""

    hand_in: HandIn
    progress: str
    where: str  # where it plays, if that needs saying
    report: str
    ratings: dict[str, VersionRating]
    has_input: bool  # whether the input of the game that it failed can be downloaded


@require_safe
def overview(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Show where the bot stands, the upload form, and the latest hand-ins, or with `?all` every hand-in."""
    contest = server().contest
    contents = tournament_contents(entrant, request)
    bot = published_name(entrant)
    leaderboards = [content.standings for content in contents]
    with server().reading() as store:
        placements = Placements(store, contest)
        places = placements.places(entrant.name)
        hand_ins = store.hand_ins.of(entrant.name)[::-1]  # newest first
        listed = hand_ins if "all" in request.GET else hand_ins[:_LATEST_HAND_INS]
        shown = []
        for hand_in in listed:
            says_where = hand_in is not hand_ins[0] and _plays_or_came_late(hand_in, places)
            as_published = replace(hand_in, bot=replace(hand_in.bot, name=bot))
            shown.append(
                ShownHandIn(
                    hand_in,
                    progress=uploads.progress_of(store, hand_in),
                    where=placements.answer(hand_in) if says_where else "",
                    report=store.hand_ins.report(hand_in) or hand_in.detail,
                    ratings=ratings_of(as_published, leaderboards),
                    has_input=bool(_failing_input(hand_in)),
                )
            )
        site = server().site
        working_versions = (hand_in for hand_in in hand_ins if hand_in.may_play and hand_in.verdict != "failed")
        values = {
            "entrant": entrant,
            "bot": bot,
            "public_label": site.labels.get(bot, entrant.label) if site else entrant.label,
            "is_member": account_of(request).entrant == entrant.name,
            "contest": contest,
            "uploads_left": uploads.uploads_left(store, contest, entrant.name),
            "places": places,
            "hand_ins": shown,
            "hand_ins_in_all": len(hand_ins),
            "newest": next(working_versions, None),
            "plays": _where_newest_plays(placements, hand_ins),
            "contents": contents,
        }
    return render(request, "server/entrant.html", values)


def _where_newest_plays(placements: Placements, newest_first: Sequence[HandIn]) -> str:
    """Say where the newest hand-in plays, passing over those of which nothing can be said yet."""
    for hand_in in newest_first:
        if answer := placements.answer(hand_in):
            return answer
    return ""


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
        uploads.withdraw(store, _upload_or_404(store, entrant, number))
    return redirect("entrant", entrant.number)


@require_safe
@costly
def upload_source(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponseBase:
    """Serve the files of an upload, as they came."""
    with server().reading() as store:
        hand_in = _upload_or_404(store, entrant, number)
        return as_uploaded(store.folder / folder_of(store, hand_in), entrant.name)


@require_safe
def upload_input(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Serve the lines that a refused upload was sent in the game that it failed."""
    with server().reading() as store:
        file = _failing_input(_upload_or_404(store, entrant, number))
    if not file:
        raise RefusalError("This upload did not fail in a game, so there is no input to repeat.", 404)
    return attachment(file.read_bytes(), "input.jsonl")


@require_safe
@costly
def version_source(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponseBase:
    """Serve a version's files, as a zip."""
    with server().reading() as store:
        version = _version_or_404(store, entrant, number)
        folder = folder_of(store, version, unpacked=True)
        return zipped(store.folder / folder, f"{entrant.name}-{number}")


@require_POST
def go_back(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Hand an earlier version's files in again."""
    with server().writing() as store:
        version = _version_or_404(store, entrant, number)
        folder = folder_of(store, version, unpacked=True)
        uploads.go_back(store, server().contest, version, folder, received_at(request))
    return redirect("entrant", entrant.number)


def _plays_or_came_late(hand_in: HandIn, places: Sequence[Place]) -> bool:
    """Whether a version plays in some tournament, or missed some cutoff. Any other was simply replaced."""
    if not hand_in.may_play:
        return False
    return any(place.version == hand_in.number or not hand_in.came_by(place.cutoff) for place in places)


def _upload_or_404(store: Store, entrant: Entrant, upload_id: int) -> HandIn:
    for hand_in in store.hand_ins.of(entrant.name):
        if hand_in.upload_id == upload_id:
            return hand_in
    raise Http404


def _version_or_404(store: Store, entrant: Entrant, number: int) -> HandIn:
    version = next((hand_in for hand_in in store.hand_ins.versions(entrant.name) if hand_in.number == number), None)
    if not version or not version.bot.hash:
        raise Http404
    return version


def _failing_input(hand_in: HandIn) -> Path | None:
    """Return the file with the input of the game that a refused upload failed, if there is such a file."""
    submissions = server().contest.submissions
    if not submissions or not hand_in.upload_id or hand_in.verdict != "refused":
        return None
    file = failing_input_file(submissions, hand_in.name, hand_in.bot.hash)
    return file if file.is_file() else None
