"""The Play page: the contest's bots as opponents."""

from django.http import HttpRequest

from arena.live.plan import BotSetup
from arena.live.table import Owner
from arena.server.budgets import memory_for_tables_mb
from arena.server.opponents import opponents_on
from arena.server.play.service import Offer, PlayService, Visitor, guest
from arena.server.refusals import RefusalError
from arena.server.state import server
from arena.server.viewers import signed_in, site_for
from arena.site import Site
from arena.tournament.run_setup import sandbox_config


class ContestPlay(PlayService):
    """Play on a server, where tables count against an account if the visitor has one."""

    def offer(self, request: HttpRequest) -> Offer:
        if not server().contest.server.play:
            raise RefusalError("The organiser has turned Play off. `arena play` works on your own machine.", 404)
        return _offer(site_for(request))

    def visitor(self, request: HttpRequest) -> Visitor:
        account = signed_in(request)
        if not account:
            return guest(request)
        site = server().site
        name = site.labels.get(site.bot_name(account.entrant), "") if site else ""
        return Visitor(name, Owner(account.username, is_guest=False))


def _offer(site: Site | None) -> Offer:
    """Offer a site's bots as opponents, for one round under the first tournament's rules and limits."""
    state = server()
    contest = state.contest
    options = state.options
    first = contest.tournaments[0]
    sandbox = sandbox_config(contest, options.results)
    bot_setup = BotSetup(options.results, sandbox, options.sandboxed, first.limits)
    rules = first.rules.model_copy(update={"rounds": 1})
    return Offer(opponents_on(site), bot_setup, rules)


contest_play = ContestPlay(memory_for_tables_mb())
