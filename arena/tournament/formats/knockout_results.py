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
    is_tied: bool = False  # all those are played, and it needs another
    went_by_seed: bool = False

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
    """How the match of these bots stands. Added games only part those who are tied."""
    seats = [KnockoutSeat(name, seeds[name]) for name in names if name]
    if len(names) == 1 and seats:
        return KnockoutMatch((seats[0]._replace(place=1),), table)
    scores = [
        [part.games * len(names) - total for total in sums] for part in parts if (sums := results.rank_sums(part))
    ]
    if not scores:
        known = tuple(KnockoutSeat(name, seeds[name]) if name else None for name in names)
        return KnockoutMatch(known, table, len(parts))
    merits = list(zip(*scores, strict=True))
    seats = [
        seat._replace(score=own, tie_break=sum(added) if added else None)
        for seat, (own, *added) in zip(seats, merits, strict=True)
    ]
    last_in, first_out = sorted(merits, reverse=True)[table.through - 1 : table.through + 1]
    if len(scores) < len(parts):
        return KnockoutMatch(tuple(seats), table, len(parts))
    if last_in == first_out and len(parts) <= MOST_TIE_BREAKS:
        return KnockoutMatch(tuple(seats), table, len(parts), is_tied=True)
    went_by_seed = last_in == first_out
    if went_by_seed:
        merits = [(*merit, -seat.seed) for merit, seat in zip(merits, seats, strict=True)]
    placed = (
        seat._replace(place=1 + sum(other > own for other in merits)) for seat, own in zip(seats, merits, strict=True)
    )
    return KnockoutMatch(tuple(placed), table, len(parts), went_by_seed=went_by_seed)
