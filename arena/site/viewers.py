"""What depends on who is looking: extensions and, in a class, the rows of a gauntlet, which are grades."""

from dataclasses import replace
from typing import NamedTuple

from arena.site.content import TournamentContent
from arena.tournament.standings import Standings


class Viewer(NamedTuple):
    """Who is looking at the site. By default, someone who is neither an entrant nor an organiser."""

    entrant: str | None = None
    is_organiser: bool = False


def seen_by(content: TournamentContent, own_bot: str | None) -> TournamentContent:
    """A tournament as someone other than the organiser sees it. `own_bot` is their bot's published name."""
    standings = _with_own_extension(content.standings, own_bot)
    exported = _with_own_extension(content.exported, own_bot)
    if not content.is_graded:
        return replace(content, standings=standings, exported=exported)
    visible_bots = {own_bot, *standings.tournament.settings.against}
    standings = _with_own_row(standings, own_bot)
    return replace(
        content,
        standings=standings,
        exported=_with_own_row(exported, own_bot),
        chosen=[chosen for chosen in content.chosen if own_bot in chosen.game.bots],
        replays={game_id: game for game_id, game in content.replays.items() if own_bot in game.bots},
        labels={name: label for name, label in content.labels.items() if name in visible_bots},
        participants={name: participant for name, participant in content.participants.items() if name == own_bot},
        rows={row.bot: row for row in standings.rows},
        bot_pages={name: page for name, page in content.bot_pages.items() if name == own_bot},
        matches={name: matches for name, matches in content.matches.items() if name == own_bot},
        has_own_row_only=True,
    )


def _with_own_extension(standings: Standings, own_bot: str | None) -> Standings:
    """The standings without any other entrant's extension."""
    tournament = standings.tournament
    extensions = {name: end for name, end in tournament.settings.extensions.items() if name == own_bot}
    settings = tournament.settings.model_copy(update={"extensions": extensions})
    return replace(standings, tournament=replace(tournament, settings=settings))


def _with_own_row(standings: Standings, own_bot: str | None) -> Standings:
    """The standings without any other entrant's row, rating or matches."""
    tournament = standings.tournament
    tournament = replace(
        tournament,
        participants=tuple(participant for participant in tournament.participants if participant.bot.name == own_bot),
        schedule=[match for match in tournament.schedule if own_bot in match.names],
        disqualified={name: reason for name, reason in tournament.disqualified.items() if name == own_bot},
    )
    return replace(
        standings,
        tournament=tournament,
        rows=[row for row in standings.rows if row.bot == own_bot],
        close_calls=[],
        groups=[],
        ratings={bot: rating for bot, rating in standings.ratings.items() if bot.name == own_bot},
        winner=None,
    )
