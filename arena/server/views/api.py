"""The JSON API."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from arena.model.entrant import HandIn
from arena.model.pulled import Listing, PulledGames
from arena.server import challenges, pulling, uploads
from arena.server.arrivals import received_at
from arena.server.background.publisher import LEADERBOARD
from arena.server.layout import public_url
from arena.server.models import Challenge
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.files import as_uploaded, costly, files_of
from arena.server.views.public import send
from arena.site import Viewer
from arena.site.addresses import tournament_address
from arena.site.options import Hosting
from arena.store import Store
from arena.text import one_line, suggestion
from arena.times import iso_time
from arena.tournament.placement import Placements


@require_safe
def leaderboard(request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
    """The standings of every tournament, or with `?tournament=NAME` of one."""
    state = server()
    only = request.GET.get("tournament")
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
        answer = _as_json(request, store, hand_in, "It is in the queue.")
    return JsonResponse(answer, status=202, headers={"Location": reverse("api_submission", args=[hand_in.upload_id])})


@require_safe
def submission(request: HttpRequest, entrant: str, number: str) -> HttpResponse:
    """How far an upload is, or its verdict."""
    with server().reading() as store:
        hand_in = _own(store, entrant, number)
        return JsonResponse(_as_json(request, store, hand_in, uploads.progress_of(store, hand_in)))


@require_safe
@costly
def source(request: HttpRequest, entrant: str, number: str) -> HttpResponseBase:
    """The files of an upload."""
    with server().reading() as store:
        return as_uploaded(store.folder / files_of(store, _own(store, entrant, number)), entrant)


def _own(store: Store, entrant: str, number: str) -> HandIn:
    if not (_is_a_number(number) and (found := store.hand_ins.upload(entrant, int(number)))):
        raise RefusalError("You have no submission with this id. Use the `id` that the upload was answered with.", 404)
    return found


def _as_json(request: HttpRequest, store: Store, hand_in: HandIn, progress: str) -> dict[str, object]:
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
        "page": _page(request, store, "entrant", hand_in.name),
        "uploads_left": uploads.uploads_left(store, server().contest, hand_in.name),
    }


@require_POST
def challenge(request: HttpRequest, entrant: str) -> HttpResponse:
    """Take a challenge."""
    files = request.FILES.getlist("file")
    typed_games = request.POST.get("games", str(challenges.DEFAULT_GAMES))
    games = int(typed_games) if _is_a_number(typed_games) else 0
    title = one_line(files[0].name or "") if files else ""
    added = challenges.add(entrant, files, title, request.POST.get("rival", ""), games)
    headers = {"Location": reverse("api_challenge", args=[added.pk])}
    return JsonResponse(_challenge_json(request, added), status=202, headers=headers)


@require_safe
def challenge_result(request: HttpRequest, entrant: str, number: str) -> HttpResponse:
    """How far a challenge is, or its result."""
    if not (_is_a_number(number) and (found := Challenge.objects.filter(entrant=entrant, pk=int(number)).first())):
        raise RefusalError("You have no challenge with this id. Only the latest are kept.", 404)
    return JsonResponse(_challenge_json(request, found))


def _challenge_json(request: HttpRequest, found: Challenge) -> dict[str, object]:
    with server().reading() as store:
        page = _page(request, store, "challenge", found.entrant, found.pk)
    return {
        "id": found.pk,
        "status": found.status,
        "detail": challenges.progress_of(found),
        "rival": found.rival_name,
        "games": found.games,
        "played": found.played,
        "result": None if found.is_waiting else found.result,
        "report": found.report,
        "stderr": found.stderr,
        "page": page,
        "seconds_left": int(challenges.seconds_left(found.entrant)),
    }


@require_safe
@costly
def matches(request: HttpRequest, entrant: str) -> HttpResponse:
    """The matches whose games the caller may fetch."""
    return _model_response(Listing(tournaments=pulling.listing(entrant, request.GET.getlist("bot"))))


@require_safe
@costly
def games(request: HttpRequest, entrant: str) -> HttpResponse:
    """Some games of those matches."""
    found = pulling.games(entrant, request.GET.get("tournament", ""), request.GET.get("matches", ""))
    return _model_response(PulledGames.model_construct(games=found))


def _model_response(model: BaseModel) -> HttpResponse:
    return HttpResponse(model.model_dump_json(), content_type="application/json")


def _is_a_number(text: str) -> bool:
    """SQLite takes no number that is much longer."""
    return text.isdecimal() and len(text) < 19


def _page(request: HttpRequest, store: Store, name: str, entrant: str, *values: int) -> str:
    """The whole address of one of an entrant's pages."""
    found = store.entrants.named(entrant)
    address = reverse(name, args=[found.number, *values]) if found and found.number else reverse("home")
    return public_url(request) + address
