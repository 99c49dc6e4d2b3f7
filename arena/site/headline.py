"""Where a contest stands: the tournament that the home page's sentence is about."""

from collections.abc import Sequence

from arena.model.settings import Qualifiers
from arena.model.status import Status
from arena.site.content import TournamentContent


def headline_tournament(contents: Sequence[TournamentContent]) -> TournamentContent | None:
    """The tournament that the home page's sentence is about. None if the contest has no end in view.

    That is a tournament under way, or else one that waits for an extension to end, or else the last to be final.
    """
    under_way = [content for content in contents if _is_under_way(content)]
    if under_way and under_way[0].status is Status.PROVISIONAL:
        provisional = [content for content in contents if content.status is Status.PROVISIONAL]
        return min(provisional, key=_closing_time)
    if under_way:
        return under_way[0]
    for content in contents:
        if content.status is Status.DECIDING:  # all its games are played, so it waits for an extension
            return content
    finished = [
        content for content in contents if content.status is Status.FINAL and not is_qualifier(content, contents)
    ]
    return max(reversed(finished), key=_ending_order, default=None)


def _is_under_way(content: TournamentContent) -> bool:
    if content.status is Status.DECIDING:
        return not content.standings.complete
    if content.status is Status.OPEN:
        return content.is_cut
    return content.status is Status.PROVISIONAL


def is_qualifier(content: TournamentContent, contents: Sequence[TournamentContent]) -> bool:
    """Whether a tournament sends its leaders on to another."""
    fields = (other.standings.tournament.settings.bots for other in contents)
    return any(isinstance(field, Qualifiers) and field.source == content.name for field in fields)


def has_medals(content: TournamentContent, contents: Sequence[TournamentContent]) -> bool:
    """Whether a tournament's first places are shown as won. Practice and qualifying win nothing."""
    if content.has_own_row_only:
        return False
    if content.standings.knockout_rounds and not content.standings.complete:
        return False
    if content.status is Status.FINAL:
        return not is_qualifier(content, contents)
    return content.status is Status.OPEN


def _closing_time(content: TournamentContent) -> float:
    closes_at = content.standings.tournament.closes_at
    return closes_at.timestamp() if closes_at else 0


def _ending_order(content: TournamentContent) -> tuple[bool, float]:
    """A sort key that puts a tournament of qualifiers after all others, and otherwise goes by closing time."""
    follows_a_qualifier = isinstance(content.standings.tournament.settings.bots, Qualifiers)
    return follows_a_qualifier, _closing_time(content)
