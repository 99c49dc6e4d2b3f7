"""What depends on who is looking: extensions and, in a class, the rows of a gauntlet, which are grades."""

from dataclasses import replace
from typing import NamedTuple

from arena.model.tournament import Tournament
from arena.site.content import TournamentContent
from arena.tournament.standings import Standings


class Viewer(NamedTuple):
    """Who is looking at the site. By default, someone who is neither an entrant nor an organiser."""

    entrant: str | None = None
    is_organiser: bool = False


def seen_by(content: TournamentContent, own: str | None) -> TournamentContent:
    """A tournament as someone other than the organiser sees it. `own` is the published name of their bot."""
    standings, exported = (
        replace(each, tournament=_with_own_extension(each.tournament, own))
        for each in (content.standings, content.exported)
    )
    if not content.is_graded:
        return replace(content, standings=standings, exported=exported)
    known = {own, *standings.tournament.settings.against}
    standings = _with_own_row(standings, own)
    return replace(
        content,
        standings=standings,
        exported=_with_own_row(exported, own),
        chosen=[each for each in content.chosen if own in each.game.bots],
        replays={game_id: game for game_id, game in content.replays.items() if own in game.bots},
        labels={name: label for name, label in content.labels.items() if name in known},
        participants={name: each for name, each in content.participants.items() if name == own},
        rows={row.bot: row for row in standings.rows},
        bot_pages={name: page for name, page in content.bot_pages.items() if name == own},
        matches={name: matches for name, matches in content.matches.items() if name == own},
        has_own_row_only=True,
    )


def _with_own_extension(tournament: Tournament, own: str | None) -> Tournament:
    extensions = {name: end for name, end in tournament.settings.extensions.items() if name == own}
    return replace(tournament, settings=tournament.settings.model_copy(update={"extensions": extensions}))


def _with_own_row(standings: Standings, own: str | None) -> Standings:
    tournament = standings.tournament
    tournament = replace(
        tournament,
        participants=tuple(each for each in tournament.participants if each.bot.name == own),
        schedule=[match for match in tournament.schedule if own in match.names],
        disqualified={name: reason for name, reason in tournament.disqualified.items() if name == own},
    )
    return replace(
        standings,
        tournament=tournament,
        rows=[row for row in standings.rows if row.bot == own],
        close_calls=[],
        groups=[],
        ratings={bot: rating for bot, rating in standings.ratings.items() if bot.name == own},
        winner=None,
    )
