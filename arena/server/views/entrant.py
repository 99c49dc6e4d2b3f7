"""An entrant's own pages: uploads, verdicts, versions, games and tokens."""

from contextlib import AbstractContextManager
from dataclasses import replace
from itertools import islice
from pathlib import Path

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.bots.build import Builder
from arena.bots.history import failing_input_file
from arena.errors import UsageError
from arena.model.bot import Bot
from arena.model.record import Fault, StoredGame
from arena.model.version import Version
from arena.referee.replay import wire
from arena.server import accounts, submissions
from arena.server.forms import TokenForm
from arena.server.layout import public_url
from arena.server.models import Entrant, Link, Submission
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.views.access import account_of
from arena.server.views.files import as_uploaded, attachment, zipped
from arena.site.content import TournamentContent
from arena.site.privacy import PLAIN_FAULTS
from arena.store import Store, open_for_reading
from arena.tournament.entrants import unstored_versions
from arena.tournament.history import history_of

_LATEST_SUBMISSIONS = 5
_GAMES_PER_PAGE = 50
_MOST_OPEN_INVITATIONS = 10


def _store() -> AbstractContextManager[Store]:
    return open_for_reading(server().options.results, missing_ok=True)


def _contents(entrant: Entrant) -> list[TournamentContent]:
    site = server().site
    return [each for each in (site.contents if site else ()) if entrant.name in each.labels]


def _versions(entrant: Entrant) -> list[Version]:
    folder = server().contest.submissions
    with _store() as store:
        stored: list[Version] = store.entrants.versions(entrant.name)
    return stored + (unstored_versions(folder / entrant.name, Bot(entrant.name, ""), stored) if folder else [])


@require_safe
def overview(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The upload form, the latest verdicts, the bot's standings and its versions."""
    contest, contents, versions = server().contest, _contents(entrant), _versions(entrant)
    latest = entrant.submissions.order_by("-pk")[: None if "all" in request.GET else _LATEST_SUBMISSIONS]
    values = {
        "entrant": entrant,
        "is_member": account_of(request).entrant_id == entrant.pk,
        "contest": contest,
        "uploads_left": submissions.times_left(entrant, Submission.Kind.UPLOAD, contest),
        "submissions": [(each, submissions.progress_of(each)) for each in latest],
        "with_input": [each.pk for each in latest if _failing_input(entrant, each)],
        "submissions_in_all": entrant.submissions.count(),
        "contents": contents,
        "history": history_of(versions, [each.standings for each in contents])[::-1],
        "newest": next((each for each in reversed(versions) if each.verdict in ("accepted", "unchecked")), None),
    }
    return render(request, "server/entrant.html", values)


@require_POST
def upload(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Take an upload from the page."""
    state = server()
    submission = submissions.add_upload(entrant, request.FILES.getlist("file"), state.contest, state.options.results)
    if request.headers.get("Accept") == "application/json":
        return JsonResponse({"id": submission.pk}, status=202)
    return redirect("entrant", entrant.pk)


@require_POST
def withdraw(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Take a submission out of the queue."""
    submissions.withdraw(get_object_or_404(entrant.submissions, pk=number))
    return redirect("entrant", entrant.pk)


@require_safe
def submission_source(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponseBase:
    """The files of a submission, as they were uploaded."""
    submission = get_object_or_404(entrant.submissions, pk=number)
    return as_uploaded(server().options.results / submission.folder, entrant.name)


@require_safe
def submission_input(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """The lines that a refused submission was sent in the game that it failed."""
    if not (file := _failing_input(entrant, get_object_or_404(entrant.submissions, pk=number))):
        raise RefusalError("This submission did not fail in a game, so there is no input to repeat.", 404)
    return attachment(file.read_bytes(), "input.jsonl")


def _failing_input(entrant: Entrant, submission: Submission) -> Path | None:
    folder = server().contest.submissions
    file = failing_input_file(folder, entrant.name, submission.hash) if folder else None
    return file if file and submission.status == Submission.Status.REFUSED and file.is_file() else None


def _folder_of(entrant: Entrant, number: int) -> Path:
    """Where a version's files are, from the results folder: its snapshot or, once that is pruned, its upload."""
    version, results = (
        next((each for each in _versions(entrant) if each.number == number), None),
        server().options.results,
    )
    if not version or not version.bot.hash:
        raise Http404
    snapshot = Builder(results).snapshots.folder(version.bot.hash).relative_to(results)
    uploads = entrant.submissions.filter(hash=version.bot.hash).values_list("folder", flat=True)
    if not (folder := next((each for each in (snapshot, *map(Path, uploads)) if (results / each).is_dir()), None)):
        raise RefusalError(f"The files of version {number} are no longer on the server. Upload them again.", 404)
    return folder


@require_safe
def version_source(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponseBase:
    """A version's files."""
    return zipped(server().options.results / _folder_of(entrant, number), f"{entrant.name}-{number}")


@require_POST
def use_version(request: HttpRequest, entrant: Entrant, number: int, kind: Submission.Kind) -> HttpResponse:
    """Go back to a version, or play practice games with it."""
    submissions.add(entrant, kind, _folder_of(entrant, number), f"version {number}", server().contest)
    return redirect("entrant", entrant.pk)


@require_safe
def games(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The entrant's games in one tournament, the latest match first. With `?faults`, only those with its faults."""
    contents, typed_page = _contents(entrant), request.GET.get("page", "")
    page = int(typed_page) if typed_page.isdecimal() and len(typed_page) < 7 else 0
    chosen = next((each for each in contents if request.GET.get("tournament", each.name) == each.name), None)
    only_faults, found = "faults" in request.GET, []
    if chosen:
        tournament = chosen.standings.tournament
        with _store() as store:
            backwards = replace(tournament, schedule=tournament.schedule[::-1])
            every = (game for _, game in store.games.scheduled(backwards, only_faults, entrant.name))
            wanted = (game for game in every if not only_faults or _own_faults(game, entrant))
            found = list(islice(wanted, page * _GAMES_PER_PAGE, (page + 1) * _GAMES_PER_PAGE + 1))
    values = {
        "entrant": entrant,
        "contents": contents,
        "chosen": chosen,
        "only_faults": only_faults,
        "games": [(game, _own_faults(game, entrant)) for game in found[:_GAMES_PER_PAGE]],
        "may_quote": not (chosen and _is_secret(chosen, request)),
        "plain_faults": PLAIN_FAULTS,
        "page": page,
        "has_more": len(found) > _GAMES_PER_PAGE,
    }
    return render(request, "server/games.html", values)


def _is_secret(content: TournamentContent, request: HttpRequest) -> bool:
    """Whether all that a bot read and printed is withheld, since it would tell its author the cards to come."""
    return content.standings.tournament.may_deal_again and not account_of(request).is_organiser


def _own_faults(game: StoredGame, entrant: Entrant) -> list[Fault]:
    return [fault for fault in game.record.faults if game.bots[fault.seat] == entrant.name]


def _own_game(store: Store, entrant: Entrant, game_id: str, request: HttpRequest) -> StoredGame:
    try:
        game = store.games.find(game_id)
    except UsageError:
        raise Http404 from None
    content = next((each for each in _contents(entrant) if each.name == game.tournament), None)
    if not content or entrant.name not in game.bots:
        raise Http404
    if _is_secret(content, request):
        raise RefusalError("Your next version would get the same cards, so this waits until the deadline.", 403)
    return game


@require_safe
def game_input(request: HttpRequest, entrant: Entrant, game: str) -> HttpResponse:
    """The lines that the entrant's bot was sent in one of its games."""
    with _store() as store:
        found = _own_game(store, entrant, game, request)
    seat = next((fault.seat for fault in _own_faults(found, entrant)), found.bots.index(entrant.name))
    return attachment(b"".join(wire(found, seat)), "input.jsonl")


@require_http_methods(["GET", "HEAD", "POST"])
def team(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The members and the tokens. A new token is shown here, once."""
    account, form = account_of(request), TokenForm(request.POST if request.method == "POST" else None)
    is_member = account.entrant_id == entrant.pk
    if form.is_bound and not is_member:
        raise RefusalError("Only a member makes tokens here. The organiser can run `arena token`.", 403)
    token = accounts.make_token(entrant, account, form.cleaned_data["label"]) if form.is_valid() else None
    values = {
        "entrant": entrant,
        "is_member": is_member,
        "form": form,
        "token": token,
        "server_url": public_url(request),
    }
    return render(request, "server/team.html", values)


@require_POST
def revoke(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Revoke a token."""
    get_object_or_404(entrant.tokens, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("team", entrant.pk)


@require_POST
def invite_teammate(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Make a link with which one more person joins the entrant."""
    if server().contest.server.signup != "open":
        raise RefusalError("In this contest the organiser invites everyone. Ask them.", 403)
    own = Link.objects.filter(kind=Link.Kind.INVITATION, made_by=account_of(request)).order_by("-pk")
    Link.objects.filter(pk__in=list(own.values_list("pk", flat=True)[_MOST_OPEN_INVITATIONS:])).delete()
    link = accounts.make_link(Link.Kind.INVITATION, public_url(request), entrant=entrant, made_by=account_of(request))
    return show_link(request, f"An invitation to join {entrant.name}", link, Link.Kind.INVITATION)


def show_link(request: HttpRequest, title: str, link: str, kind: Link.Kind) -> HttpResponse:
    """The page that shows a new link, once."""
    return render(request, "server/link.html", {"title": title, "link": link, "days": accounts.LIFETIMES[kind].days})
