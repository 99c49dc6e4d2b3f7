"""An entrant's own list of its games, and the input that its bot was sent in them."""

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
    """Return the name that an entrant's bot has on the site."""
    site = server().site
    return site.bot_name(entrant.name) if site else entrant.name


def tournament_contents(entrant: Entrant, request: HttpRequest) -> list[TournamentContent]:
    """Return the site's content for each tournament that an entrant is in, as this request may see it."""
    site = site_for(request)
    if not site:
        return []
    return [content for content in site.contents if published_name(entrant) in content.labels]


@require_safe
@costly
def games(request: HttpRequest, entrant: Entrant) -> HttpResponse:
    """List the entrant's games, with the evidence of its faults, in the `?tournament` given or else in its first."""
    query = request.GET
    contents = tournament_contents(entrant, request)
    if "tournament" in query:
        chosen = _content_named(contents, query.get("tournament"))
    else:
        chosen = contents[0] if contents else None
    values: dict[str, Any] = {"entrant": entrant, "contents": contents, "chosen": chosen}
    if chosen and (site := site_for(request)):
        bot = published_name(entrant)
        with server().reading() as store:
            page_number = whole_number(query, "page") or 1
            page = site.game_lists.page(store, chosen, bot, GameListFilter.of(query), page_number, is_own=True)
            faulty = [store.games.find(listed.game.id) for listed in page.games if listed.game.record.faults]
        values |= {
            "bot": bot,
            "page": page,
            "faults": {game.id: _faults_of(game, entrant.name) for game in faulty},
            "may_quote": not _is_bot_io_withheld(chosen, request),
            "plain_faults": PLAIN_FAULTS,
        }
    return render(request, "server/games.html", values)


def _content_named(contents: list[TournamentContent], name: str | None) -> TournamentContent | None:
    return next((content for content in contents if content.name == name), None)


def _is_bot_io_withheld(content: TournamentContent, request: HttpRequest) -> bool:
    """Whether all that a bot read and printed is withheld, since it would tell its author the cards to come."""
    return content.standings.tournament.may_deal_again and not account_of(request).is_organiser


def _faults_of(game: StoredGame, bot: str) -> list[Fault]:
    return [fault for fault in game.record.faults if game.bots[fault.seat] == bot]


def _game_with_visible_input(store: Store, entrant: Entrant, game_id: str, request: HttpRequest) -> StoredGame:
    """Return one of the entrant's games. Answer 404 if the site hides the game, or 403 if its input is withheld."""
    try:
        game = store.games.find(game_id)
    except UsageError:
        raise Http404 from None
    content = _content_named(tournament_contents(entrant, request), game.tournament)
    if not content or entrant.name not in game.bots:
        raise Http404
    if not content.shows(game, [published_name(entrant)]):
        raise Http404
    if _is_bot_io_withheld(content, request):
        raise RefusalError(
            "Your next version would get the same cards, so this waits until the tournament is frozen.", 403
        )
    return game


@require_safe
@costly
def game_input(request: HttpRequest, entrant: Entrant, game: str) -> HttpResponse:
    """Serve the lines that the entrant's bot was sent in one of its games."""
    with server().reading() as store:
        stored_game = _game_with_visible_input(store, entrant, game, request)
    faults = _faults_of(stored_game, entrant.name)
    seat = faults[0].seat if faults else stored_game.bots.index(entrant.name)
    return attachment(b"".join(wire(stored_game, seat)), "input.jsonl")
