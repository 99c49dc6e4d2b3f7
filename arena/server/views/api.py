"""The JSON API."""

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.urls import reverse
from django.views.decorators.http import require_POST, require_safe

from arena.server import submissions
from arena.server.background.publisher import LEADERBOARD
from arena.server.models import Entrant, Submission
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.files import as_uploaded
from arena.server.views.public import send
from arena.site.addresses import tournament_address
from arena.site.options import Hosting
from arena.text import suggestion
from arena.times import iso_time


@require_safe
def leaderboard(request: HttpRequest) -> HttpResponseBase:
    """The standings of every tournament, or with `?tournament=NAME` of one."""
    state, only = server(), request.GET.get("tournament")
    if not (body := state.page(tournament_address(only, LEADERBOARD) if only else LEADERBOARD, Hosting())):
        advice = suggestion(only or "", (each.name for each in state.published().contents))
        raise RefusalError(f"No tournament named '{only}' has begun. {advice}".strip(), 404)
    return send(request, body)


@require_POST
def upload(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Take an upload."""
    state = server()
    submission = submissions.add_upload(entrant, request.FILES.getlist("file"), state.contest, state.options.results)
    location = reverse("api_submission", args=[submission.pk])
    return JsonResponse(_as_json(submission, "It is in the queue."), status=202, headers={"Location": location})


@require_safe
def submission(request: HttpRequest, entrant: Entrant, number: str) -> HttpResponse:
    """How far a submission is, or its verdict."""
    found = _own(entrant, number)
    return JsonResponse(_as_json(found, submissions.progress_of(found)))


@require_safe
def source(request: HttpRequest, entrant: Entrant, number: str) -> HttpResponseBase:
    """The files of a submission."""
    return as_uploaded(server().options.results / _own(entrant, number).folder, entrant.name)


def _own(entrant: Entrant, number: str) -> Submission:
    versions = entrant.submissions.exclude(kind=Submission.Kind.PRACTICE)
    if not (number.isdecimal() and len(number) < 19 and (found := versions.filter(pk=int(number)).first())):
        raise RefusalError("You have no submission with this id. Use the `id` that the upload was answered with.", 404)
    return found


def _as_json(submission: Submission, detail: str) -> dict[str, object]:
    return {
        "id": submission.pk,
        "status": submission.status,
        "detail": detail,
        "bot": submission.entrant.name,
        "received": iso_time(submission.received),
        "hash": submission.hash or None,
        "report": submission.report,
    }
