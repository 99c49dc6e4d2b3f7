"""The Swiss: in each Swiss round, bots with similar match points meet."""

from collections.abc import Mapping, Sequence
from math import comb

from arena.text import count
from arena.tournament.formats.base import Format, MatchResults, Progress
from arena.tournament.formats.swiss_pairing import pair
from arena.tournament.formats.swiss_points import Pairing, SwissRound, Tiebreak, match_points, tiebreaks


class Swiss(Format):
    """A Swiss round is paired once the one before it is finished."""

    title = "Swiss"
    own_keys = ("swiss_rounds", "rank_by")
    is_adaptive = True
    length_key = "swiss_rounds"

    def extend(self, results: Progress) -> None:
        tournament = self.tournament
        seats = self.settings.seats
        tournament.planned_matches = self.count_matches()
        # Pairings that were made stand, so they go by the results from before any game was rejudged.
        history = [self._swiss_round(number + 1, results, True) for number in range(len(tournament.byes))]
        while len(history) < self.count_rounds():
            if history and len(history[-1].finished()) < len(history[-1].pairing.tables):
                return
            pairing = pair(tournament.bots, seats, history, self.factory.salt)
            tournament.byes.append(pairing.byes)
            self._add(pairing.tables, len(tournament.byes))
            history.append(self._swiss_round(len(tournament.byes), results, True))

    def count_matches(self) -> int:
        return self.count_rounds() * (len(self.tournament.bots) // self.settings.seats)

    def describe(self) -> str:
        return f"Swiss, {self._field_size()}, {count(self.count_rounds(), 'Swiss round')}, {self._length()}"

    def merits(self, results: MatchResults) -> Mapping[str, tuple[float, ...]]:
        if self.settings.rank_by != "points":
            return {}
        tiebreaks = self.tiebreaks(self.swiss_rounds(results))
        return {bot: (each.points, each.buchholz, each.sonneborn_berger) for bot, each in tiebreaks.items()}

    def swiss_rounds(self, results: MatchResults) -> list[SwissRound]:
        return [self._swiss_round(number, results) for number in range(1, len(self.tournament.byes) + 1)]

    def tiebreaks(self, swiss_rounds: Sequence[SwissRound]) -> dict[str, Tiebreak]:
        return tiebreaks(self.tournament.bots, swiss_rounds)

    def count_rounds(self) -> int:
        return self.settings.swiss_rounds or default_swiss_rounds(len(self.tournament.bots), self.settings.seats)

    def _swiss_round(self, number: int, results: MatchResults, before_rejudging: bool = False) -> SwissRound:
        matches = [match for match in self.tournament.schedule if match.pairing_round == number]
        points: dict[str, float] = {}
        for match in matches:
            if (sums := results.rank_sums(match, before_rejudging)) is not None:
                points |= match_points(match.names, sums)
        return SwissRound(Pairing(tuple(match.names for match in matches), self.tournament.byes[number - 1]), points)


def default_swiss_rounds(bots: int, seats: int) -> int:
    """Two more than a knockout would take, but few enough that a small field is never forced into a rematch."""
    enough = (bots - 1).bit_length() + 2
    if seats > 2:
        return max(1, min(enough, comb(bots, seats)))
    half = (bots + 1) // 2
    # Up to four bots can always finish a round robin. More can always be paired afresh `half` times (Dirac's theorem).
    return max(1, 2 * half - 1) if bots <= 4 else min(enough, half)
