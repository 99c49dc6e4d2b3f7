"""The Play page: the contest's bots as opponents."""

from django.http import HttpRequest

from arena.live.plan import BotSetup, Opponent
from arena.live.tables import Owner
from arena.server.layout import signed_in
from arena.server.play.service import Offer, PlayService, Visitor, guest, house_bots
from arena.server.state import server
from arena.tournament.start import sandbox_config


class ContestPlay(PlayService):
    """Play on a server, where tables count against an account if the visitor has one."""

    def offer(self) -> Offer:
        return _offer()

    def visitor(self, request: HttpRequest) -> Visitor:
        if not (account := signed_in(request)):
            return guest(request)
        name = server().contest.labels.get(account.entrant, account.entrant)
        return Visitor(name, Owner(account.username, is_guest=False))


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


contest_play = ContestPlay()
