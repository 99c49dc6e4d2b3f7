"""The JSON API."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from arena.model.entrant import HandIn
from arena.server import uploads
from arena.server.arrivals import received_at
from arena.server.background.publisher import LEADERBOARD
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.files import as_uploaded, costly, files_of
from arena.server.views.public import send
from arena.site import Viewer
from arena.site.addresses import tournament_address
from arena.site.options import Hosting
from arena.store import Store
from arena.text import suggestion
from arena.times import iso_time
from arena.tournament.placement import Placements


@require_safe
def leaderboard(request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
    """The standings of every tournament, or with `?tournament=NAME` of one."""
    state, only = server(), request.GET.get("tournament")
    address = tournament_address(only, LEADERBOARD) if only else LEADERBOARD
    if not (body := state.page(request, address, Hosting(), viewer)):
        advice = suggestion(only or "", (each.name for each in state.published(viewer).contents))
        raise RefusalError(f"No tournament named '{only}' has begun. {advice}".strip(), 404)
    return send(request, body)


@require_POST
def upload(request: HttpRequest, entrant: str) -> HttpResponse:
    """Take an upload."""
    state = server()
    with state.writing() as store:
        hand_in = uploads.add_upload(store, state.contest, entrant, request.FILES.getlist("file"), received_at(request))
        answer = _as_json(store, hand_in, "It is in the queue.")
    return JsonResponse(answer, status=202, headers={"Location": reverse("api_submission", args=[hand_in.upload_id])})


@require_safe
def submission(request: HttpRequest, entrant: str, number: str) -> HttpResponse:
    """How far an upload is, or its verdict."""
    with server().reading() as store:
        hand_in = _own(store, entrant, number)
        return JsonResponse(_as_json(store, hand_in, uploads.progress_of(store, hand_in)))


@require_safe
@costly
def source(request: HttpRequest, entrant: str, number: str) -> HttpResponseBase:
    """The files of an upload."""
    with server().reading() as store:
        return as_uploaded(store.folder / files_of(store, _own(store, entrant, number)), entrant)


def _own(store: Store, entrant: str, number: str) -> HandIn:
    if not (number.isdecimal() and len(number) < 19 and (found := store.hand_ins.upload(entrant, int(number)))):
        raise RefusalError("You have no submission with this id. Use the `id` that the upload was answered with.", 404)
    return found


def _as_json(store: Store, hand_in: HandIn, progress: str) -> dict[str, object]:
    where = "" if hand_in.is_waiting else Placements(store, server().contest).answer(hand_in)
    return {
        "id": hand_in.upload_id,
        "status": hand_in.verdict,
        "detail": f"{progress} {where}".strip(),
        "plays": where,
        "bot": hand_in.name,
        "version": hand_in.number or None,
        "received": iso_time(hand_in.received),
        "hash": hand_in.bot.hash or None,
        "report": store.hand_ins.report(hand_in),
    }
