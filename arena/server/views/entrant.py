"""An entrant's own pages of games, members and tokens."""

from dataclasses import replace
from itertools import islice

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from arena.errors import UsageError
from arena.model.entrant import Entrant
from arena.model.record import Fault, StoredGame
from arena.referee.replay import wire
from arena.server import accounts
from arena.server.forms import TokenForm
from arena.server.layout import public_url
from arena.server.models import Account, Link, Token
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.viewers import site_for
from arena.server.views.access import account_of
from arena.server.views.files import attachment, costly
from arena.site.content import TournamentContent
from arena.site.privacy import PLAIN_FAULTS
from arena.store import Store

_GAMES_PER_PAGE = 50
_MOST_OPEN_INVITATIONS = 10


def published_name(entrant: Entrant) -> str:
    """The name that an entrant's bot has on the site."""
    site = server().site
    return site.bot_name(entrant.name) if site else entrant.name


def contents_with(entrant: Entrant, request: HttpRequest) -> list[TournamentContent]:
    """What the site shows a request of each tournament that an entrant is in."""
    site = site_for(request)
    return [each for each in (site.contents if site else ()) if published_name(entrant) in each.labels]


@require_safe
@costly
def games(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The entrant's games in one tournament, the latest match first. With `?faults`, only those with its faults."""
    contents = contents_with(entrant, request)
    bot = published_name(entrant)
    typed_page = request.GET.get("page", "")
    page = int(typed_page) if typed_page.isdecimal() and len(typed_page) < 7 else 0
    chosen = next((each for each in contents if request.GET.get("tournament", each.name) == each.name), None)
    only_faults, found = "faults" in request.GET, []
    if chosen:
        tournament = chosen.standings.tournament
        with server().reading() as store:
            backwards = replace(tournament, schedule=tournament.schedule[::-1])
            every = (game for _, game in store.games.scheduled(backwards, only_faults, bot))
            wanted = (game for game in every if not only_faults or _own_faults(game, bot))
            found = list(islice(wanted, page * _GAMES_PER_PAGE, (page + 1) * _GAMES_PER_PAGE + 1))
    values = {
        "entrant": entrant,
        "bot": bot,
        "contents": contents,
        "chosen": chosen,
        "only_faults": only_faults,
        "games": [(game, _own_faults(game, bot)) for game in found[:_GAMES_PER_PAGE]],
        "may_quote": not (chosen and _is_secret(chosen, request)),
        "plain_faults": PLAIN_FAULTS,
        "page": page,
        "has_more": len(found) > _GAMES_PER_PAGE,
    }
    return render(request, "server/games.html", values)


def _is_secret(content: TournamentContent, request: HttpRequest) -> bool:
    """Whether all that a bot read and printed is withheld, since it would tell its author the cards to come."""
    return content.standings.tournament.may_deal_again and not account_of(request).is_organiser


def _own_faults(game: StoredGame, bot: str) -> list[Fault]:
    return [fault for fault in game.record.faults if game.bots[fault.seat] == bot]


def _own_game(store: Store, entrant: Entrant, game_id: str, request: HttpRequest) -> StoredGame:
    try:
        game = store.games.find(game_id)
    except UsageError:
        raise Http404 from None
    content = next((each for each in contents_with(entrant, request) if each.name == game.tournament), None)
    if not content or entrant.name not in game.bots or not content.shows(game, [published_name(entrant)]):
        raise Http404
    if _is_secret(content, request):
        raise RefusalError(
            "Your next version would get the same cards, so this waits until the tournament is frozen.", 403
        )
    return game


@require_safe
@costly
def game_input(request: HttpRequest, entrant: Entrant, game: str) -> HttpResponse:
    """The lines that the entrant's bot was sent in one of its games."""
    with server().reading() as store:
        found = _own_game(store, entrant, game, request)
    seat = next((fault.seat for fault in _own_faults(found, entrant.name)), found.bots.index(entrant.name))
    return attachment(b"".join(wire(found, seat)), "input.jsonl")


@require_http_methods(["GET", "HEAD", "POST"])
def team(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """The members and the tokens. A new token is shown here, once."""
    account, form = account_of(request), TokenForm(request.POST if request.method == "POST" else None)
    is_member = account.entrant == entrant.name
    if form.is_bound and not is_member:
        raise RefusalError("Only a member makes tokens here. The organiser can run `arena token`.", 403)
    token = accounts.make_token(entrant.name, account, form.cleaned_data["label"]) if form.is_valid() else None
    values = {
        "entrant": entrant,
        "is_member": is_member,
        "members": Account.objects.filter(entrant=entrant.name).order_by("pk"),
        "tokens": Token.objects.filter(entrant=entrant.name).order_by("pk"),
        "form": form,
        "token": token,
    }
    return render(request, "server/team.html", values)


@require_POST
def revoke(request: HttpRequest, entrant: Entrant, number: int) -> HttpResponse:
    """Revoke a token."""
    get_object_or_404(Token, entrant=entrant.name, pk=number).delete()
    messages.success(request, "The token is revoked.")
    return redirect("team", entrant.number)


@require_POST
def invite_teammate(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """Make a link with which one more person joins the entrant."""
    if server().contest.server.signup != "open":
        raise RefusalError("In this contest the organiser invites everyone. Ask them.", 403)
    own = Link.objects.filter(kind=Link.Kind.INVITATION, made_by=account_of(request)).order_by("-pk")
    Link.objects.filter(pk__in=list(own.values_list("pk", flat=True)[_MOST_OPEN_INVITATIONS:])).delete()
    url = public_url(request)
    link = accounts.make_link(Link.Kind.INVITATION, url, entrant=entrant.name, made_by=account_of(request))
    back = reverse("team", args=[entrant.number])
    return show_link(request, f"An invitation to join {entrant.label}", link, Link.Kind.INVITATION, back)


def show_link(request: HttpRequest, title: str, link: str, kind: Link.Kind, back: str) -> HttpResponse:
    """The page that shows a new link, once, and then leads `back`."""
    values = {"title": title, "link": link, "days": accounts.LIFETIMES[kind].days, "back": back}
    return render(request, "server/link.html", values)
