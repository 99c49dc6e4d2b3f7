"""The JSON API."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe
from pydantic import BaseModel

from arena.model.entrant import HandIn
from arena.model.pulled import Listing, PulledGames
from arena.server import challenges, pulling, uploads
from arena.server.arrivals import received_at
from arena.server.layout import public_url
from arena.server.models import Challenge
from arena.server.publication import LEADERBOARD
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.files import as_uploaded, costly, folder_of
from arena.server.views.public import site_response
from arena.site import Viewer
from arena.site.addresses import tournament_address
from arena.site.options import Hosting
from arena.store import Store
from arena.text import one_line, suggestion
from arena.times import iso_time
from arena.tournament.placement import Placements


@require_safe
def leaderboard(request: HttpRequest, viewer: Viewer) -> HttpResponseBase:
    """Serve the standings of every tournament, or with `?tournament=NAME` of that one."""
    state = server()
    only = request.GET.get("tournament")
    address = tournament_address(only, LEADERBOARD) if only else LEADERBOARD
    body = state.page(request, address, Hosting(), viewer)
    if not body:
        names = (content.name for content in state.published(viewer).contents)
        advice = suggestion(only or "", names)
        raise RefusalError(f"No tournament named '{only}' has begun. {advice}".strip(), 404)
    return site_response(request, body)


@require_POST
def upload(request: HttpRequest, entrant: str) -> HttpResponse:
    """Take an upload."""
    state = server()
    with state.writing() as store:
        hand_in = uploads.add_upload(store, state.contest, entrant, request.FILES.getlist("file"), received_at(request))
        answer = _upload_json(request, store, hand_in, "It is in the queue.")
    headers = {"Location": reverse("api_submission", args=[hand_in.upload_id])}
    return JsonResponse(answer, status=202, headers=headers)


@require_safe
def submission(request: HttpRequest, entrant: str, number: str) -> HttpResponse:
    """Serve an upload's progress, or its verdict."""
    with server().reading() as store:
        hand_in = _upload_or_404(store, entrant, number)
        return JsonResponse(_upload_json(request, store, hand_in, uploads.progress_of(store, hand_in)))


@require_safe
@costly
def source(request: HttpRequest, entrant: str, number: str) -> HttpResponseBase:
    """Serve the files of an upload."""
    with server().reading() as store:
        hand_in = _upload_or_404(store, entrant, number)
        return as_uploaded(store.folder / folder_of(store, hand_in), entrant)


def _upload_or_404(store: Store, entrant: str, number: str) -> HandIn:
    hand_in = store.hand_ins.upload(entrant, int(number)) if _is_a_number(number) else None
    if not hand_in:
        raise RefusalError("You have no submission with this id. Use the `id` that the upload was answered with.", 404)
    return hand_in


def _upload_json(request: HttpRequest, store: Store, hand_in: HandIn, progress: str) -> dict[str, object]:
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
        "page": _page_url(request, store, "entrant", hand_in.name),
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
    """Serve a challenge's progress, or its result."""
    own_challenges = Challenge.objects.filter(entrant=entrant)
    requested = own_challenges.filter(pk=int(number)).first() if _is_a_number(number) else None
    if not requested:
        raise RefusalError("You have no challenge with this id. Only the latest are kept.", 404)
    return JsonResponse(_challenge_json(request, requested))


def _challenge_json(request: HttpRequest, challenge: Challenge) -> dict[str, object]:
    with server().reading() as store:
        page = _page_url(request, store, "challenge", challenge.entrant, challenge.pk)
    return {
        "id": challenge.pk,
        "status": challenge.status,
        "detail": challenges.progress_of(challenge),
        "rival": challenge.rival_name,
        "games": challenge.games,
        "played": challenge.played,
        "result": None if challenge.is_waiting else challenge.result,
        "report": challenge.report,
        "stderr": challenge.stderr,
        "page": page,
        "seconds_left": int(challenges.seconds_left(challenge.entrant)),
    }


@require_safe
@costly
def matches(request: HttpRequest, entrant: str) -> HttpResponse:
    """List the matches whose games the caller may fetch."""
    tournaments = pulling.listing(entrant, request.GET.getlist("bot"))
    return _model_response(Listing(tournaments=tournaments))


@require_safe
@costly
def games(request: HttpRequest, entrant: str) -> HttpResponse:
    """Serve some games of the `?matches` given, which are among those that `matches` lists."""
    pulled = pulling.games(entrant, request.GET.get("tournament", ""), request.GET.get("matches", ""))
    return _model_response(PulledGames.model_construct(games=pulled))


def _model_response(model: BaseModel) -> HttpResponse:
    return HttpResponse(model.model_dump_json(), content_type="application/json")


def _is_a_number(text: str) -> bool:
    """Whether a text is a whole number that is short enough for SQLite to take."""
    return text.isdecimal() and len(text) < 19


def _page_url(request: HttpRequest, store: Store, route: str, entrant_name: str, *route_values: int) -> str:
    """Return the whole address of one of an entrant's pages, or of `home` if the entrant has no pages."""
    entrant = store.entrants.named(entrant_name)
    if entrant and entrant.number:
        return public_url(request) + reverse(route, args=[entrant.number, *route_values])
    return public_url(request) + reverse("home")
