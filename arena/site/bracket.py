"""Laying out a knockout's bracket: a column for each round, with each match beside those that feed it."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from arena.tournament.formats.knockout_results import KnockoutMatch, KnockoutRound

_MOST_ON_A_SCREEN = 8  # matches in one column

Join = Literal["", "first", "middle", "last", "only"]


class Box(NamedTuple):
    """A match as it is drawn."""

    match: KnockoutMatch
    rows: int  # how many matches of the first column it stands beside
    join: Join  # where it is among those that feed one match; empty if no line leads on from it


def columns(rounds: Sequence[KnockoutRound]) -> list[list[Box]]:
    """The boxes of each round. Lines are drawn only if all who go through from a table meet again at one."""
    feeders = [[_feeders(match, earlier) for match in later.matches] for earlier, later in pairwise(rounds)]
    is_tree = all(sum(map(len, groups)) == len(each.matches) for groups, each in zip(feeders, rounds, strict=False))
    found = []
    heights = [1] * len(rounds[0].matches)
    for each, groups in zip(rounds, [*feeders, []], strict=True):
        joins = {place: _join(place, group) for group in groups for place in group} if is_tree else {}
        found.append([Box(match, heights[place], joins.get(place, "")) for place, match in enumerate(each.matches)])
        heights = [sum(heights[place] for place in group) if is_tree else 1 for group in groups]
    return found


def for_a_screen(rounds: Sequence[KnockoutRound]) -> Sequence[KnockoutRound]:
    """The rounds to show on a projector. A long one is left out once a later one is decided."""
    while len(rounds[0].matches) > _MOST_ON_A_SCREEN and all(match.going_through for match in rounds[1].matches):
        rounds = rounds[1:]
    return rounds


def _feeders(match: KnockoutMatch, earlier: KnockoutRound) -> list[int]:
    places = set(match.table.places)
    return [place for place, other in enumerate(earlier.matches) if not places.isdisjoint(other.table.places)]


def _join(place: int, group: Sequence[int]) -> Join:
    if len(group) == 1:
        return "only"
    return "first" if place == group[0] else "last" if place == group[-1] else "middle"
