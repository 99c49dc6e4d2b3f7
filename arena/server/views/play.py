"""The Play page: the contest's bots as opponents, inside the server's frame."""

from django.http import HttpRequest
from django.template.loader import render_to_string

from arena.live.plan import BotSetup, Opponent
from arena.live.tables import Owner, Tables
from arena.server.layout import signed_in
from arena.server.play.app import Offer, Page, PlayApp, house_bots
from arena.server.state import server
from arena.tournament.start import sandbox_config


def play_app(url: str | None) -> PlayApp:
    """What the pages for playing need from the server."""
    return PlayApp(Tables(), _offer, _owner, _frame, _name, origin=url or "")


def _offer() -> Offer:
    state = server()
    contest, options = state.contest, state.options
    house, entrants = house_bots(), dict[str, Opponent]()
    # A bot that has played a rated game is known to work. The first tournament that has it gives its version.
    for content in state.site.contents if state.site else ():
        for row in content.standings.rows:
            bot, group = content.participants[row.bot].bot, house if row.house else entrants
            is_offered = any(other.name == bot.name for other in house.values()) or row.label in entrants
            if row.games and row.bot in contest.bots and not is_offered:
                group[row.label] = bot
    first = contest.tournaments[0]
    bot_setup = BotSetup(options.results, sandbox_config(contest, options.results), options.sandboxed, first.limits)
    groups = {"House bots": house} | ({"Entrants": entrants} if entrants else {})
    return Offer(groups, bot_setup, first.rules.model_copy(update={"rounds": 1}))


def _owner(request: HttpRequest) -> Owner:
    account = signed_in(request)
    return Owner(account.username if account else request.META["REMOTE_ADDR"], is_guest=not account)


def _name(request: HttpRequest) -> str:
    account = signed_in(request)
    return account.entrant.name if account and account.entrant else ""


def _frame(request: HttpRequest, page: Page) -> str:
    return render_to_string("server/play.html", {"page": page}, request)
