"""How a knockout's matches stand, and who goes through."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from arena.model.tournament import ScheduledMatch
from arena.tournament.formats.bracket import BracketTable

if TYPE_CHECKING:
    from arena.tournament.formats.base import MatchResults

MOST_TIE_BREAKS = 10
"""Copies of one bot tie on every deal, so after this many more deals the better seed goes through."""


class KnockoutSeat(NamedTuple):
    """One bot in a match. A game scores it 1 for each opponent that it does not finish below."""

    bot: str
    seed: int
    score: int | None = None  # once the match's own games are played
    tie_break: int | None = None  # its score in the games that were added, if any were
    place: int | None = None  # once the match is decided


class KnockoutMatch(NamedTuple):
    """A table, or a bye if it has one seat. A seat is None until it is known who takes it."""

    seats: tuple[KnockoutSeat | None, ...]
    table: BracketTable
    parts: int = 0  # the scheduled matches that it has so far: its own, and one for each tie-break
    is_tied: bool = False  # all its parts are played, and it needs another tie-break
    went_by_seed: bool = False  # it was still tied after the last tie-break

    @property
    def names(self) -> tuple[str, ...]:
        """The bots that are known so far."""
        return tuple(seat.bot for seat in self.seats if seat)

    @property
    def going_through(self) -> list[str]:
        """The bots that go through, best first. It is empty until the match is decided."""
        placed = sorted((seat.place, seat.seed, seat.bot) for seat in self.seats if seat and seat.place)
        return [bot for _, _, bot in placed[: self.table.through]]


class KnockoutRound(NamedTuple):
    """A round of the bracket, counted from 1."""

    number: int
    name: str
    matches: list[KnockoutMatch]


def match_result(
    names: Sequence[str | None],
    seeds: Mapping[str, int],
    table: BracketTable,
    parts: Sequence[ScheduledMatch],
    results: "MatchResults",
) -> KnockoutMatch:
    """Return how the match of these bots stands. A name is None until an earlier match decides it.

    `parts` are the match itself and then its tie-breaks, which only separate bots that have equal scores.
    """
    seats = [KnockoutSeat(name, seeds[name]) for name in names if name]
    if len(names) == 1 and seats:  # a bye
        return KnockoutMatch((seats[0]._replace(place=1),), table)

    scores_by_part = _scores_of_finished(parts, len(names), results)
    if not scores_by_part:
        unplayed = tuple(KnockoutSeat(name, seeds[name]) if name else None for name in names)
        return KnockoutMatch(unplayed, table, len(parts))
    merits = list(zip(*scores_by_part, strict=True))  # for each seat: its score, and then that of each tie-break
    seats = [_with_scores(seat, scores) for seat, scores in zip(seats, merits, strict=True)]
    if len(scores_by_part) < len(parts):  # a tie-break is being played
        return KnockoutMatch(tuple(seats), table, len(parts))

    best_first = sorted(merits, reverse=True)
    last_through = best_first[table.through - 1]
    first_out = best_first[table.through]
    is_tied = last_through == first_out
    if is_tied and len(parts) <= MOST_TIE_BREAKS:
        return KnockoutMatch(tuple(seats), table, len(parts), is_tied=True)
    if is_tied:
        merits = [(*merit, -seat.seed) for merit, seat in zip(merits, seats, strict=True)]

    placed = []
    for seat, merit in zip(seats, merits, strict=True):
        ahead = sum(1 for other in merits if other > merit)
        placed.append(seat._replace(place=ahead + 1))
    return KnockoutMatch(tuple(placed), table, len(parts), went_by_seed=is_tied)


def _scores_of_finished(parts: Sequence[ScheduledMatch], seats: int, results: "MatchResults") -> list[list[int]]:
    """Return the seats' scores in each part that is finished. A game scores the number of seats less the rank."""
    scores = []
    for part in parts:
        if rank_sums := results.rank_sums(part):
            scores.append([part.games * seats - rank_sum for rank_sum in rank_sums])
    return scores


def _with_scores(seat: KnockoutSeat, scores_by_part: Sequence[int]) -> KnockoutSeat:
    score, *tie_breaks = scores_by_part
    return seat._replace(score=score, tie_break=sum(tie_breaks) if tie_breaks else None)
