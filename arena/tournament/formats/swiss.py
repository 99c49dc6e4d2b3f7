"""The Swiss: in each Swiss round, bots with similar match points meet."""

from collections.abc import Mapping, Sequence
from math import comb

from arena.text import count
from arena.tournament.formats.base import Format, MatchResults, Progress
from arena.tournament.formats.swiss_pairing import pair
from arena.tournament.formats.swiss_points import Pairing, SwissRound, Tiebreak, match_points, tiebreaks


class Swiss(Format):
    """A Swiss. Each Swiss round is paired once the round before is finished."""

    title = "Swiss"
    exclusive_keys = ("swiss_rounds", "rank_by")
    is_adaptive = True
    length_key = "swiss_rounds"

    def extend(self, results: Progress) -> None:
        tournament = self.tournament
        seats = self.settings.seats
        tournament.planned_matches = self.count_matches()
        rounds_paired = len(tournament.byes)
        # Pairings that were made stand, so they go by the results from before any game was rejudged.
        history = [self._swiss_round(number, results, before_rejudging=True) for number in range(1, rounds_paired + 1)]
        while len(history) < self.count_rounds():
            if history and history[-1].is_being_played:
                return
            pairing = pair(tournament.bots, seats, history, self.factory.salt)
            tournament.byes.append(pairing.byes)
            number = len(tournament.byes)
            self._add_matches(pairing.tables, number)
            history.append(self._swiss_round(number, results, before_rejudging=True))

    def count_matches(self) -> int:
        return self.count_rounds() * (len(self.tournament.bots) // self.settings.seats)

    def describe(self) -> str:
        rounds = count(self.count_rounds(), "Swiss round")
        return f"Swiss, {self._describe_field()}, {rounds}, {self._describe_length()}"

    def merits(self, results: MatchResults) -> Mapping[str, tuple[float, ...]]:
        if self.settings.rank_by != "points":
            return {}
        scores = self.tiebreaks(self.swiss_rounds(results))
        return {bot: (score.points, score.buchholz, score.sonneborn_berger) for bot, score in scores.items()}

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
            rank_sums = results.rank_sums(match, before_rejudging)
            if rank_sums is not None:
                points |= match_points(match.names, rank_sums)
        tables = tuple(match.names for match in matches)
        return SwissRound(Pairing(tables, self.tournament.byes[number - 1]), points)


def default_swiss_rounds(bots: int, seats: int) -> int:
    """Return two rounds more than a knockout would take, or fewer if that could force a small field into a rematch."""
    knockout_rounds = (bots - 1).bit_length()  # the logarithm to base 2, rounded up
    enough = knockout_rounds + 2
    if seats > 2:
        return max(1, min(enough, comb(bots, seats)))
    half = (bots + 1) // 2
    if bots <= 4:  # so few can always finish a round robin, which takes this many rounds
        return max(1, 2 * half - 1)
    return min(enough, half)  # more bots can always be paired afresh `half` times (Dirac's theorem)
