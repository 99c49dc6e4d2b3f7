"""The knockout: the top half of each table goes through, until one table is left."""

import hashlib
from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.model.tournament import ScheduledMatch
from arena.text import count
from arena.tournament.formats.base import Format, MatchResults, Progress
from arena.tournament.formats.bracket import BracketTable, bracket
from arena.tournament.formats.knockout_results import KnockoutMatch, KnockoutRound, match_result


class Knockout(Format):
    """A knockout round is scheduled once the one before it is decided."""

    title = "Knockout"
    is_adaptive = True
    eliminates = True
    length_key = None

    def extend(self, results: Progress) -> None:
        while wanted := self._next_matches(results):
            for number, match in wanted:
                is_tie_break = match.parts > 0
                games = self.settings.seats if is_tie_break else None
                self._add([match.names], number, extra=is_tie_break, games=games)
        self.tournament.planned_matches = self.count_matches() + sum(match.extra for match in self.tournament.schedule)

    def count_matches(self) -> int:
        return sum(not table.is_bye for tables in self._bracket() for table in tables)

    def count_rounds(self) -> int:
        return len(self._bracket())

    def describe(self) -> str:
        rounds = count(self.count_rounds(), "knockout round")
        matches = count(self.count_matches(), "match", "matches")
        return f"knockout, {self._field_size()}, {rounds}, {matches} of {self.settings.games:,} games"

    def merits(self, results: MatchResults) -> Mapping[str, tuple[float, ...]]:
        """The round that a bot has reached and then, in the final, its place."""
        rounds = self.knockout_rounds(results)
        reached = {name: (each.number, 0) for each in rounds for match in each.matches for name in match.names}
        for final in rounds[-1:]:
            reached |= {seat.bot: (final.number, -seat.place) for seat in final.matches[0].seats if seat and seat.place}
        return reached

    def seeding(self) -> list[str]:
        """The bots by their qualifier's order, or else by lot."""
        places = {each.bot.name: each.qualified for each in self.tournament.participants}

        def lot(name: str) -> bytes:
            return hashlib.sha256(f"{self.factory.salt}{self.tournament.deal_set}{name}".encode()).digest()

        return sorted(self.tournament.bots, key=lambda name: (places[name], lot(name)))

    def knockout_rounds(self, results: MatchResults) -> list[KnockoutRound]:
        seeding = self.seeding()
        seeds = {name: number for number, name in enumerate(seeding, start=1)}
        played: defaultdict[tuple[int | None, tuple[str | None, ...]], list[ScheduledMatch]] = defaultdict(list)
        for match in sorted(self.tournament.schedule, key=lambda match: match.meeting):
            played[match.pairing_round, match.names].append(match)
        holders = dict(enumerate(seeding))
        shape = self._bracket()
        rounds = []
        for number, tables in enumerate(shape, start=1):
            matches = []
            for table in tables:
                names = tuple(holders.pop(place, None) for place in table.places)
                matches.append(match_result(names, seeds, table, played[number, names], results))
                holders |= dict(zip(table.places, matches[-1].going_through, strict=False))
            rounds.append(KnockoutRound(number, _round_name(number, shape), matches))
        return rounds

    def _bracket(self) -> list[list[BracketTable]]:
        return [] if self.shortfall() else bracket(len(self.tournament.bots), self.settings.seats)

    def _next_matches(self, results: MatchResults) -> list[tuple[int, KnockoutMatch]]:
        """The matches of the first undecided round that are to begin or to play on, each with the round's number."""
        for each in self.knockout_rounds(results):
            if undecided := [match for match in each.matches if not match.going_through]:
                return [(each.number, match) for match in undecided if not match.parts or match.is_tied]
        return []


def _round_name(number: int, shape: Sequence[Sequence[BracketTable]]) -> str:
    before_final = len(shape) - number
    if not before_final:
        return "Final"
    names = {(1, 2): "Semi-finals", (2, 4): "Quarter-finals"}
    return names.get((before_final, len(shape[number - 1])), f"Round {number}")
