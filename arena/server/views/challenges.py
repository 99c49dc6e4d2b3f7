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
from arena.server.views.files import costly, folder_of
from arena.server.views.play import contest_play
from arena.server.views.reviews import review_progress_page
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
    review_progress: str = ""  # how far the review is, or why it is not being made
    is_review_coming: bool = False

    @property
    def is_busy(self) -> bool:
        """Whether the page has more to come: games, or the review."""
        return self.challenge.is_waiting or self.is_review_coming


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Show the form that makes a challenge, and the entrant's latest challenges."""
    is_member = account_of(request).entrant == entrant.name
    with server().reading() as store:
        all_versions = store.hand_ins.versions(entrant.name)
    versions = [version for version in all_versions if version.may_play and version.bot.hash]
    rivals = challenges.rivals_of(entrant.name)
    posted = (request.POST, request.FILES) if request.method == "POST" else (None, None)
    form = ChallengeForm(*posted, versions=versions[::-1], rivals=rivals, initial=request.GET.dict())
    if form.is_bound and not is_member:
        raise RefusalError("Only a member can challenge with this bot.", 403)
    if form.is_valid():
        try:
            added = _add_challenge(request, entrant, form)
            return redirect("challenge", entrant.number, added.pk)
        except RefusalError as error:
            form.add_error(None, str(error))
    latest = Challenge.objects.filter(entrant=entrant.name).order_by("-pk")[: challenges.MOST_KEPT]
    values = {
        "entrant": entrant,
        "is_member": is_member,
        "form": form,
        "listed": [ShownChallenge(challenge, challenges.progress_of(challenge)) for challenge in latest],
    }
    status = 400 if form.errors else 200
    return render(request, "server/challenges.html", values | quota_values(entrant), status=status)


def quota_values(entrant: Entrant) -> dict[str, Any]:
    """Return the template values that say how many minutes of challenges an entrant is allowed, and has left."""
    minutes = server().contest.server.challenge_minutes
    return {"minutes": minutes, "minutes_left": challenges.seconds_left(entrant.name) / 60}


def _add_challenge(request: HttpRequest, entrant: Entrant, form: ChallengeForm) -> Challenge:
    """Queue the challenge of a valid form. Its bot is the uploaded files, or else the chosen version."""
    rival = form.cleaned_data["rival"]
    games = form.cleaned_data["games"]
    if files := request.FILES.getlist("file"):
        return challenges.add(entrant.name, files, files[0].name or "", rival, games)
    version = form.version()
    if not version:
        raise RefusalError("Choose a version, or some files.")
    with server().reading() as store:
        folder = folder_of(store, version, unpacked=True)
    return challenges.add(entrant.name, folder, f"version {version.number}", rival, games)


@require_safe
def result(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Show a challenge's progress, or its result."""
    challenge = _challenge_or_404(entrant, number)
    values = {"entrant": entrant, "shown": with_games_and_review(request, challenge)}
    return render(request, "server/challenge.html", values)


def with_games_and_review(request: HttpRequest, challenge: Challenge) -> ShownChallenge:
    """Return a challenge with its first games and its review. If it has ended and has no review, ask for one."""
    shown = ShownChallenge(challenge, challenges.progress_of(challenge))
    with challenges.games_of(challenge) as store:
        if not store:
            return shown
        tournament = store.tournament(NAME)
        if not tournament:
            return shown
        [match] = tournament.schedule
        numbers = sorted(store.games.numbers(match.id, range(_LISTED_GAMES)))
        games = (store.games.find(game_id(match.id, number)) for number in numbers)
        shown.games = [ListedGame(game, versions=[0, 0], played_at=None, counts=True) for game in games]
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
    challenge = _challenge_or_404(entrant, number)
    challenges.stop(challenge)
    return redirect(_address_of(request, entrant, challenge))


@require_safe
@costly
def replay(request: HttpRequest, entrant: Entrant, number: int, game: int) -> HttpResponse:
    """Show one game of a challenge. With `?review`, wait until its mistakes have been marked."""
    challenge = _challenge_or_404(entrant, number)
    with challenges.games_of(challenge) as store:
        if not store:
            raise Http404
        stored_game = _replayable_game(store, game)
        review = game_review(store.folder, stored_game)
    if "review" in request.GET and not review:
        return review_progress_page(request, partial(_ask_for_review, request, challenge, game_job(stored_game)))
    labels = {challenge.own_name: entrant.label, challenge.rival_name: challenge.rival_title}
    shown_game = replace(as_seen_by(stored_game, challenge.own_name), tournament=f"challenge {number}")
    values = replay_values(shown_game, labels, review)
    values["back"] = _address_of(request, entrant, challenge)
    values["is_from_editor"] = _is_from_own_editor(request, challenge)
    return render(request, "server/challenge_game.html", values)


def _is_from_own_editor(request: HttpRequest, challenge: Challenge) -> bool:
    """Whether the signed-in person made this challenge by trying their draft in the editor."""
    return challenge.author == account_of(request)


def _address_of(request: HttpRequest, entrant: Entrant, challenge: Challenge) -> str:
    """Return the address of the page on which the signed-in person follows a challenge."""
    if _is_from_own_editor(request, challenge):
        return reverse("editor", args=[entrant.number]) + "#try"
    return reverse("challenge", args=[entrant.number, challenge.pk])


def _challenge_or_404(entrant: Entrant, number: int) -> Challenge:
    return get_object_or_404(Challenge, entrant=entrant.name, pk=number)


def _replayable_game(store: Store, number: int) -> StoredGame:
    """Return a game from a challenge's store. Answer 404 if there is no such game, or if it is too long for a page."""
    tournament = store.tournament(NAME)
    if not tournament:
        raise Http404
    try:
        game = store.games.find(game_id(tournament.schedule[0].id, number))
    except UsageError:
        raise Http404 from None
    if not fits_a_page(game):
        raise RefusalError("This game is too long for a replay. `arena pull` fetches it.", 404)
    return game


def _ask_for_review(request: HttpRequest, challenge: Challenge, job: Job) -> str:
    """Queue a review, to be cached in the challenge's folder, and return a sentence on how far it is."""
    folder = server().options.results / challenge.folder

    def keep(review: bytes) -> bool:
        cache_review(folder, job.key, review)
        return cached_review(folder, job.key) == review

    owner = contest_play.visitor(request).owner
    return contest_play.review_queue.ask(job, owner, keep)
