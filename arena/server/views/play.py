"""The Play page: the contest's bots as opponents."""

from dataclasses import replace

from django.http import HttpRequest

from arena.live.plan import BotSetup, Opponent
from arena.live.tables import Owner
from arena.server.budgets import memory_for_tables_mb
from arena.server.play.service import Offer, PlayService, Visitor, guest, house_bots
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.viewers import signed_in, site_for
from arena.site import Site
from arena.tournament.start import sandbox_config


class ContestPlay(PlayService):
    """Play on a server, where tables count against an account if the visitor has one."""

    def offer(self, request: HttpRequest) -> Offer:
        if not server().contest.server.play:
            raise RefusalError("The organiser has turned Play off. `arena play` works on your own machine.", 404)
        return _offer(site_for(request))

    def visitor(self, request: HttpRequest) -> Visitor:
        if not (account := signed_in(request)):
            return guest(request)
        site = server().site
        name = site.labels.get(site.bot_name(account.entrant), "") if site else ""
        return Visitor(name, Owner(account.username, is_guest=False))


def _offer(site: Site | None) -> Offer:
    state = server()
    contest, options = state.contest, state.options
    house, entrants = house_bots(), dict[str, Opponent]()
    # A bot that has played a rated game is known to work. The first tournament that has it gives its version.
    entered = {site.bot_name(name) for name in contest.bots} if site else set()
    for content in site.contents if site else ():
        for row in content.standings.rows:
            bot = content.participants[row.bot].bot.as_handed_in
            is_offered = any(other.name == bot.name for other in house.values()) or row.label in entrants
            if row.games and row.bot in entered and not is_offered:
                group = house if row.house else entrants
                group[row.label] = bot if row.bot in contest.bots else replace(bot, name=row.label)
    first = contest.tournaments[0]
    bot_setup = BotSetup(options.results, sandbox_config(contest, options.results), options.sandboxed, first.limits)
    groups = {"House bots": house} | ({"Entrants": entrants} if entrants else {})
    return Offer(groups, bot_setup, first.rules.model_copy(update={"rounds": 1}))


contest_play = ContestPlay(memory_for_tables_mb())
