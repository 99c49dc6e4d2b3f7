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
    """The boxes of each round. Lines are drawn only if the bracket is a tree, in which each match feeds one other."""
    # For each round but the last, the places of its matches, grouped by the match of the next round that they feed.
    feeders = []
    for earlier, later in pairwise(rounds):
        feeders.append([_feeders(match, earlier) for match in later.matches])
    is_tree = all(
        sum(map(len, groups)) == len(knockout_round.matches)
        for groups, knockout_round in zip(feeders, rounds, strict=False)
    )
    boxes_by_round = []
    heights = [1] * len(rounds[0].matches)
    for knockout_round, groups in zip(rounds, [*feeders, []], strict=True):
        joins = _joins(groups) if is_tree else {}
        boxes_by_round.append(
            [Box(match, heights[place], joins.get(place, "")) for place, match in enumerate(knockout_round.matches)]
        )
        # In a tree, a match of the next round is as tall as its feeders together.
        heights = [sum(heights[place] for place in group) if is_tree else 1 for group in groups]
    return boxes_by_round


def for_a_screen(rounds: Sequence[KnockoutRound]) -> Sequence[KnockoutRound]:
    """The rounds to show on a projector. A first round with too many matches is dropped once the next is decided."""
    while len(rounds[0].matches) > _MOST_ON_A_SCREEN and all(match.going_through for match in rounds[1].matches):
        rounds = rounds[1:]
    return rounds


def _feeders(match: KnockoutMatch, earlier: KnockoutRound) -> list[int]:
    """The indexes of the earlier round's matches that send a bot to this match."""
    places = set(match.table.places)
    return [index for index, other in enumerate(earlier.matches) if not places.isdisjoint(other.table.places)]


def _joins(groups: Sequence[Sequence[int]]) -> dict[int, Join]:
    """Where each match stands in its group of feeders, by its place in the round."""
    joins: dict[int, Join] = {}
    for group in groups:
        for place in group:
            if len(group) == 1:
                joins[place] = "only"
            elif place == group[0]:
                joins[place] = "first"
            elif place == group[-1]:
                joins[place] = "last"
            else:
                joins[place] = "middle"
    return joins
