"""The bots that a visitor may play against, at a table or in a challenge."""

from dataclasses import replace

from arena.live.plan import Opponent
from arena.model.tournament import Participant
from arena.server.play.service import house_bots
from arena.server.state import server
from arena.site import Site
from arena.tournament.field import RETIRED


def opponents_on(site: Site | None) -> dict[str, dict[str, Opponent]]:
    """The house bots, and the latest version of each entrant that a viewer's site shows. Both go by label."""
    contest = server().contest
    house: dict[str, Opponent] = dict(house_bots())
    examples = {each.name for each in house.values()}
    entrants: dict[str, Opponent] = {}
    entered = {site.bot_name(name) for name in contest.bots} if site else set()
    for each in _latest_versions(site):
        bot = each.bot.as_handed_in
        if bot.name in entered and bot.name not in examples:
            group = house if each.house else entrants
            group[each.label] = bot if bot.name in contest.bots else replace(bot, name=each.label)
    return {"House bots": house} | ({"Entrants": entrants} if entrants else {})


def _latest_versions(site: Site | None) -> list[Participant]:
    """Only a version that has played a rated game is known to work."""
    latest: dict[str, Participant] = {}
    retired = set()
    for content in site.contents if site else ():
        retired |= {name for name, each in content.participants.items() if each.excluded == RETIRED}
        for row in content.standings.rows:
            if row.games and (row.bot not in latest or row.version > latest[row.bot].version):
                latest[row.bot] = content.participants[row.bot]
    return [each for name, each in latest.items() if name not in retired]
