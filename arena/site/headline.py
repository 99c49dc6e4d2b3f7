"""Where a contest stands: the tournament that the home page's sentence is about."""

from collections.abc import Sequence

from arena.model.settings import Qualifiers
from arena.model.status import Status
from arena.site.content import TournamentContent


def in_the_headline(contents: Sequence[TournamentContent]) -> TournamentContent | None:
    """The first tournament that is under way, or else the one that ended the contest. None if it has no end in view."""
    first = next(filter(_is_under_way, contents), None)
    if first and first.status is Status.PROVISIONAL:
        return min((each for each in contents if each.status is Status.PROVISIONAL), key=_closing_time)
    ends = [each for each in reversed(contents) if each.status is Status.FINAL and not qualifies(each, contents)]
    extended = (each for each in contents if each.status is Status.DECIDING)
    return first or next(extended, None) or max(ends, key=_lateness, default=None)


def _is_under_way(content: TournamentContent) -> bool:
    if content.status is Status.DECIDING:
        return not content.standings.complete
    return content.status is Status.PROVISIONAL or (content.is_cut and content.status is Status.OPEN)


def qualifies(content: TournamentContent, contents: Sequence[TournamentContent]) -> bool:
    """Whether a tournament sends its leaders on to another."""
    fields = (each.standings.tournament.settings.bots for each in contents)
    return any(isinstance(field, Qualifiers) and field.source == content.name for field in fields)


def has_medals(content: TournamentContent, contents: Sequence[TournamentContent]) -> bool:
    """Whether a tournament's first places are shown as won. Practice and qualifying win nothing."""
    if content.has_own_row_only or (content.standings.knockout_rounds and not content.standings.complete):
        return False
    return content.status is Status.OPEN or (content.status is Status.FINAL and not qualifies(content, contents))


def _closing_time(content: TournamentContent) -> float:
    closes_at = content.standings.tournament.closes_at
    return closes_at.timestamp() if closes_at else 0


def _lateness(content: TournamentContent) -> tuple[bool, float]:
    """A final is a contest's end, even if another tournament closed after its qualifier did."""
    return isinstance(content.standings.tournament.settings.bots, Qualifiers), _closing_time(content)
