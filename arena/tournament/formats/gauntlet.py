"""The gauntlet: every candidate plays the same fixed opponents, on the same deals."""

from collections.abc import Iterable

from arena.text import join_words
from arena.tournament.formats.base import Format, Progress, Shortfall
from arena.tournament.formats.round_robin import rotated
from arena.tournament.formats.swiss_points import Lineup


class Gauntlet(Format):
    """The candidates are the participants that are not in `against`. They never meet each other."""

    title = "Gauntlet"
    own_keys = ("against",)

    def extend(self, results: Progress) -> None:
        if not self.tournament.schedule:
            self._add(self._lineups())

    def count_matches(self) -> int:
        return len(self._lineups())

    def describe(self) -> str:
        return f"gauntlet against {join_words(self.settings.against)}, {self._field_size()}, {self._length()}"

    def shortfall(self) -> Shortfall | None:
        names = self.tournament.bots.keys()
        if names.isdisjoint(self.settings.against):
            return Shortfall("none of the bots in `against` works")
        return None if names - self.settings.against else Shortfall("it has no working bot to try")

    def _lineups(self) -> list[Lineup]:
        names = self.tournament.bots.keys()
        return gauntlet(names - self.settings.against, names & self.settings.against, self.settings.seats)


def gauntlet(candidates: Iterable[str], against: Iterable[str], seats: int) -> list[Lineup]:
    """Lineups of `(candidate, *opponents)`, with the same opponents for every candidate and each one equally often.

    The opponents are each run of `seats - 1` around the circle of `against`. Where that circle is short, a run
    laps it, and an opponent fills several seats.
    """
    names = sorted(against)
    runs = {rotated(range(seats - 1), turn, len(names)) for turn in range(len(names))}
    return [(candidate, *(names[bot] for bot in run)) for candidate in sorted(candidates) for run in sorted(runs)]
