"""An entrant's own list of its games, and what it was sent in them."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from arena.errors import UsageError
from arena.model.entrant import Entrant
from arena.model.record import Fault, StoredGame
from arena.referee.replay import wire
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.viewers import site_for
from arena.server.views.access import account_of
from arena.server.views.files import attachment, costly
from arena.site.content import TournamentContent
from arena.site.game_lists import GameListFilter, whole_number
from arena.site.privacy import PLAIN_FAULTS
from arena.store import Store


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
    """The entrant's games in one tournament, with the evidence of its faults."""
    query = request.GET
    contents = contents_with(entrant, request)
    chosen = next((each for each in contents if query.get("tournament", each.name) == each.name), None)
    values: dict[str, Any] = {"entrant": entrant, "contents": contents, "chosen": chosen}
    if chosen and (site := site_for(request)):
        bot = published_name(entrant)
        with server().reading() as store:
            number = whole_number(query, "page") or 1
            page = site.game_lists.page(store, chosen, bot, GameListFilter.of(query), number, is_own=True)
            faulty = [store.games.find(each.game.id) for each in page.games if each.game.record.faults]
        values |= {
            "bot": bot,
            "page": page,
            "faults": {game.id: _own_faults(game, entrant.name) for game in faulty},
            "may_quote": not _is_secret(chosen, request),
            "plain_faults": PLAIN_FAULTS,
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
