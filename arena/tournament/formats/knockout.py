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
    """A knockout. Each of its rounds is scheduled once the round before is decided."""

    title = "Knockout"
    is_adaptive = True
    eliminates = True
    length_key = None

    def extend(self, results: Progress) -> None:
        while wanted := self._next_matches(results):
            for number, match in wanted:
                is_tie_break = match.parts > 0
                games = self.settings.seats if is_tie_break else None
                self._add_matches([match.names], number, extra=is_tie_break, games=games)
        tie_breaks = sum(1 for match in self.tournament.schedule if match.extra)
        self.tournament.planned_matches = self.count_matches() + tie_breaks

    def count_matches(self) -> int:
        return sum(1 for tables in self._bracket() for table in tables if not table.is_bye)

    def count_rounds(self) -> int:
        return len(self._bracket())

    def describe(self) -> str:
        rounds = count(self.count_rounds(), "knockout round")
        matches = count(self.count_matches(), "match", "matches")
        return f"knockout, {self._describe_field()}, {rounds}, {matches} of {self.settings.games:,} games"

    def merits(self, results: MatchResults) -> Mapping[str, tuple[float, ...]]:
        """Rank each bot by the round that it has reached and then, in the final, by its place."""
        rounds = self.knockout_rounds(results)
        merits: dict[str, tuple[float, ...]] = {}
        for knockout_round in rounds:
            for match in knockout_round.matches:
                for name in match.names:
                    merits[name] = (knockout_round.number, 0)
        if rounds:
            final = rounds[-1]
            for seat in final.matches[0].seats:
                if seat and seat.place:
                    merits[seat.bot] = (final.number, -seat.place)
        return merits

    def seeding(self) -> list[str]:
        """Return the bots in their qualifier's order, or else by lot."""
        places = {participant.bot.name: participant.qualified for participant in self.tournament.participants}

        def lot(name: str) -> bytes:
            return hashlib.sha256(f"{self.factory.salt}{self.tournament.deal_set}{name}".encode()).digest()

        return sorted(self.tournament.bots, key=lambda name: (places[name], lot(name)))

    def knockout_rounds(self, results: MatchResults) -> list[KnockoutRound]:
        seeding = self.seeding()
        seeds = {name: number for number, name in enumerate(seeding, start=1)}
        # Each table's match and then its tie-breaks, by its round and its bots.
        scheduled: defaultdict[tuple[int | None, tuple[str | None, ...]], list[ScheduledMatch]] = defaultdict(list)
        for match in sorted(self.tournament.schedule, key=lambda match: match.meeting):
            scheduled[match.pairing_round, match.names].append(match)
        holders = dict(enumerate(seeding))  # the bot in each place of the bracket, where that is decided
        shape = self._bracket()
        rounds = []
        for number, tables in enumerate(shape, start=1):
            matches = []
            for table in tables:
                names = tuple(holders.pop(place, None) for place in table.places)
                result = match_result(names, seeds, table, scheduled[number, names], results)
                matches.append(result)
                holders.update(zip(table.places, result.going_through, strict=False))
            rounds.append(KnockoutRound(number, _round_name(number, shape), matches))
        return rounds

    def _bracket(self) -> list[list[BracketTable]]:
        return [] if self.shortfall() else bracket(len(self.tournament.bots), self.settings.seats)

    def _next_matches(self, results: MatchResults) -> list[tuple[int, KnockoutMatch]]:
        """Return the first undecided round's matches that are unscheduled or tied, each after the round's number.

        Tie-breaks wait until no match is being played, or their order would depend on which match ended first.
        """
        for knockout_round in self.knockout_rounds(results):
            undecided = [match for match in knockout_round.matches if not match.going_through]
            if any(match.parts > 0 and not match.is_tied for match in undecided):
                return []
            if undecided:
                return [(knockout_round.number, match) for match in undecided]
        return []


def _round_name(number: int, shape: Sequence[Sequence[BracketTable]]) -> str:
    rounds_to_final = len(shape) - number
    tables = len(shape[number - 1])
    if rounds_to_final == 0:
        return "Final"
    if rounds_to_final == 1 and tables == 2:
        return "Semi-finals"
    if rounds_to_final == 2 and tables == 4:
        return "Quarter-finals"
    return f"Round {number}"
