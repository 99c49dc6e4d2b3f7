"""The bots that a visitor may play against, at a table or in a challenge."""

from dataclasses import replace

from arena.live.plan import Opponent
from arena.model.tournament import Participant
from arena.server.play.service import house_bots
from arena.server.state import server
from arena.site import Site
from arena.tournament.field import RETIRED


def opponents_on(site: Site | None) -> dict[str, dict[str, Opponent]]:
    """The bots that a viewer of this site may play against, by the heading of their group and then by label.

    They are the house bots, and the latest version of each entrant that the site shows.
    """
    contest = server().contest
    house: dict[str, Opponent] = dict(house_bots())
    example_names = {example.name for example in house.values()}
    entrants: dict[str, Opponent] = {}
    entered_names = {site.bot_name(name) for name in contest.bots} if site else set()
    for participant in _latest_versions(site):
        bot = participant.bot.as_handed_in
        if bot.name not in entered_names or bot.name in example_names:
            continue
        if bot.name not in contest.bots:  # the site masks its name
            bot = replace(bot, name=participant.label)
        group = house if participant.house else entrants
        group[participant.label] = bot
    groups = {"House bots": house}
    if entrants:
        groups["Entrants"] = entrants
    return groups


def _latest_versions(site: Site | None) -> list[Participant]:
    """For each bot that is not retired, its latest version that has played a rated game, and so is known to work."""
    if not site:
        return []
    latest: dict[str, Participant] = {}
    retired = set()
    for content in site.contents:
        retired |= {name for name, participant in content.participants.items() if participant.excluded == RETIRED}
        for row in content.standings.rows:
            if not row.games:
                continue
            if row.bot not in latest or row.version > latest[row.bot].version:
                latest[row.bot] = content.participants[row.bot]
    return [participant for name, participant in latest.items() if name not in retired]
