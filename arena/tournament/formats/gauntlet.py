"""The gauntlet: every candidate plays the same fixed opponents, on the same deals."""

from collections.abc import Iterable

from arena.text import join_words
from arena.tournament.formats.base import Format, Progress, Shortfall
from arena.tournament.formats.round_robin import rotated_pattern
from arena.tournament.formats.swiss_points import Lineup


class Gauntlet(Format):
    """A gauntlet. Its candidates are the participants that are not in `against`, and they never meet each other."""

    title = "Gauntlet"
    exclusive_keys = ("against",)

    def extend(self, results: Progress) -> None:
        if not self.tournament.schedule:
            self._add_matches(self._lineups())

    def count_matches(self) -> int:
        return len(self._lineups())

    def describe(self) -> str:
        return (
            f"gauntlet against {join_words(self.settings.against)}, {self._describe_field()}, {self._describe_length()}"
        )

    def shortfall(self) -> Shortfall | None:
        if not self._opponents():
            return Shortfall("none of the bots in `against` works")
        if not self._candidates():
            return Shortfall("it has no working bot to try")
        return None

    def _candidates(self) -> list[str]:
        return [name for name in self.tournament.bots if name not in self.settings.against]

    def _opponents(self) -> list[str]:
        return [name for name in self.tournament.bots if name in self.settings.against]

    def _lineups(self) -> list[Lineup]:
        return gauntlet(self._candidates(), self._opponents(), self.settings.seats)


def gauntlet(candidates: Iterable[str], against: Iterable[str], seats: int) -> list[Lineup]:
    """Return lineups of `(candidate, *opponents)`. Every candidate meets the same opponents, each equally often.

    The bots of `against` stand in a circle, and each run of `seats - 1` neighbours fills a table. If the circle is
    shorter than that, a run goes round it again, and an opponent fills several seats.
    """
    names = sorted(against)
    runs = sorted({rotated_pattern(range(seats - 1), turn, len(names)) for turn in range(len(names))})
    lineups: list[Lineup] = []
    for candidate in sorted(candidates):
        for run in runs:
            opponents = [names[place] for place in run]
            lineups.append((candidate, *opponents))
    return lineups
