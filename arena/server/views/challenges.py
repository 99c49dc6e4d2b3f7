"""An entrant's challenges: making one, its result with its review, and its games."""

from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.errors import UsageError
from arena.model.entrant import Entrant
from arena.model.match import game_id
from arena.model.record import StoredGame
from arena.practice.compare import NAME
from arena.review.bot import BotReview
from arena.review.stored import BotMatches, Job, game_job, game_review
from arena.server import challenges
from arena.server.forms import ChallengeForm
from arena.server.models import Challenge
from arena.server.pulling import as_seen_by
from arena.server.refusals import RefusalError
from arena.server.review_queue import ReviewError
from arena.server.state import server
from arena.server.views.access import account_of
from arena.server.views.files import costly, files_of
from arena.server.views.play import contest_play
from arena.server.views.reviews import waiting_for
from arena.site.game_lists import ListedGame
from arena.site.pages import replay_values
from arena.site.selection import fits_a_page
from arena.store import Store
from arena.store.caches import cache_review, cached_review

_LISTED_GAMES = 20


@dataclass
class ShownChallenge:
    """A challenge, with all that a page says of it."""

    challenge: Challenge
    progress: str
    games: list[ListedGame] = field(default_factory=list)
    review: BotReview | None = None
    review_progress: str = ""  # while it is being made, or why it is not
    is_review_coming: bool = False

    @property
    def is_busy(self) -> bool:
        return self.challenge.is_waiting or self.is_review_coming


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The form that makes a challenge, and the latest challenges."""
    is_member = account_of(request).entrant == entrant.name
    with server().reading() as store:
        versions = [each for each in store.hand_ins.versions(entrant.name) if each.may_play and each.bot.hash]
    rivals = challenges.rivals_of(entrant.name)
    posted = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = ChallengeForm(*posted, versions=versions[::-1], rivals=rivals, initial=request.GET.dict())
    if form.is_bound and not is_member:
        raise RefusalError("Only a member can challenge with this bot.", 403)
    if form.is_valid():
        try:
            return redirect("challenge", entrant.number, _add(request, entrant, form).pk)
        except RefusalError as error:
            form.add_error(None, str(error))
    own = Challenge.objects.filter(entrant=entrant.name).order_by("-pk")[: challenges.MOST_KEPT]
    values = {
        "entrant": entrant,
        "is_member": is_member,
        "form": form,
        "listed": [ShownChallenge(each, challenges.progress_of(each)) for each in own],
    }
    return render(request, "server/challenges.html", values | quota_values(entrant), status=400 if form.errors else 200)


def quota_values(entrant: Entrant) -> dict[str, Any]:
    """What a page needs to say how much time an entrant's challenges have."""
    minutes = server().contest.server.challenge_minutes
    return {"minutes": minutes, "minutes_left": challenges.seconds_left(entrant.name) / 60}


def _add(request: HttpRequest, entrant: Entrant, form: ChallengeForm) -> Challenge:
    rival = form.cleaned_data["rival"]
    games = form.cleaned_data["games"]
    if files := request.FILES.getlist("file"):
        return challenges.add(entrant.name, files, files[0].name or "", rival, games)
    if not (version := form.version()):
        raise RefusalError("Choose a version, or some files.")
    with server().reading() as store:
        folder = files_of(store, version, unpacked=True)
    return challenges.add(entrant.name, folder, f"version {version.number}", rival, games)


@require_safe
def result(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """How far a challenge is, or what came of it."""
    values = {"entrant": entrant, "shown": in_full(request, _own(entrant, number))}
    return render(request, "server/challenge.html", values)


def in_full(request: HttpRequest, challenge: Challenge) -> ShownChallenge:
    """A challenge with its first games and its review. A review that it lacks is asked for."""
    shown = ShownChallenge(challenge, challenges.progress_of(challenge))
    with challenges.games_of(challenge) as store:
        if not (store and (tournament := store.tournament(NAME))):
            return shown
        [match] = tournament.schedule
        numbers = sorted(store.games.numbers(match.id, range(_LISTED_GAMES)))
        games = (store.games.find(game_id(match.id, each)) for each in numbers)
        shown.games = [ListedGame(game, [0, 0], None, counts=True) for game in games]
        if challenge.is_waiting:
            return shown
        matches = BotMatches.by_name(tournament)[challenge.own_name]
        shown.review = matches.review(store)
        job = None if shown.review else matches.job(store)
    if job:
        try:
            shown.review_progress = _ask_for_review(request, challenge, job)
            shown.is_review_coming = True
        except ReviewError as error:
            shown.review_progress = str(error)
            shown.is_review_coming = error.status < 500  # the queue will have room again
    return shown


@require_POST
def stop(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Stop a challenge."""
    challenge = _own(entrant, number)
    challenges.stop(challenge)
    return redirect(_page_of(request, entrant, challenge))


@require_safe
@costly
def replay(request: HttpRequest, entrant: Entrant, number: int, game: int) -> HttpResponse:
    """One game of a challenge. With `?review`, its mistakes are marked first."""
    challenge = _own(entrant, number)
    with challenges.games_of(challenge) as store:
        found = _game(store, game)
        review = game_review(store.folder, found) if store else None
    if "review" in request.GET and not review:
        return waiting_for(request, partial(_ask_for_review, request, challenge, game_job(found)))
    labels = {challenge.own_name: entrant.label, challenge.rival_name: challenge.rival_title}
    values = replay_values(
        replace(as_seen_by(found, challenge.own_name), tournament=f"challenge {number}"), labels, review
    )
    values |= {"back": _page_of(request, entrant, challenge), "is_from_editor": _is_own_try(request, challenge)}
    return render(request, "server/challenge_game.html", values)


def _is_own_try(request: HttpRequest, challenge: Challenge) -> bool:
    return challenge.author == account_of(request)


def _page_of(request: HttpRequest, entrant: Entrant, challenge: Challenge) -> str:
    if _is_own_try(request, challenge):
        return reverse("editor", args=[entrant.number]) + "#try"
    return reverse("challenge", args=[entrant.number, challenge.pk])


def _own(entrant: Entrant, number: int) -> Challenge:
    return get_object_or_404(Challenge, entrant=entrant.name, pk=number)


def _game(store: Store | None, number: int) -> StoredGame:
    if not (store and (tournament := store.tournament(NAME))):
        raise Http404
    try:
        game = store.games.find(game_id(tournament.schedule[0].id, number))
    except UsageError:
        raise Http404 from None
    if not fits_a_page(game):
        raise RefusalError("This game is too long for a replay. `arena pull` fetches it.", 404)
    return game


def _ask_for_review(request: HttpRequest, challenge: Challenge, job: Job) -> str:
    folder = server().options.results / challenge.folder

    def keep(review: bytes) -> bool:
        cache_review(folder, job.key, review)
        return cached_review(folder, job.key) == review

    return contest_play.review_queue.ask(job, contest_play.visitor(request).owner, keep)
