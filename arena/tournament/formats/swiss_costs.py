"""What a Swiss pairing tries to avoid, as whole-number costs."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations

from arena.tournament.formats.swiss_points import PARTS, SwissRound, total_parts


class Costs:
    """The field before a Swiss round. Bots are numbered by their standing, 0 being the leader.

    Each of these outweighs any amount of the next: a bye to a bot that has had more than another; a table that has
    played before; two bots that have met before; a bye to a bot with more points than another; gaps in points.
    """

    def __init__(self, bots: Iterable[str], seats: int, history: Sequence[SwissRound], salt: str) -> None:
        self._salt = f"{salt}\0{len(history)}"
        total = total_parts(bots, history)
        self.names = sorted(total, key=lambda name: (-total[name], self.lot(name), name))
        number = {name: bot for bot, name in enumerate(self.names)}
        self._points = [total[name] * 2 * (seats - 1) // PARTS for name in self.names]

        tables = [
            [number[name] for name in table if name in number]
            for swiss_round in history
            for table in swiss_round.pairing.tables
        ]
        self._met = Counter(two for table in tables for two in permutations(table, 2))
        byes = Counter(name for swiss_round in history for name in swiss_round.pairing.byes)

        places = len(self.names) * seats
        most_points = max(self._points, default=0)
        high_bye = places * most_points**2 + 1
        self.second_meeting = high_bye * (seats * most_points + 1)
        rematch = self.second_meeting * (places * len(history) ** 2 + 1)
        second_bye = rematch * (len(self.names) * len(history) + 1)

        fewest = min((byes[name] for name in self.names), default=0)
        self.byes = [
            (byes[name] - fewest) * second_bye + self._points[bot] * high_bye for bot, name in enumerate(self.names)
        ]
        self.rematches = {bits: times * rematch for bits, times in Counter(map(members, tables)).items()}
        """The cost of each table that has played before, by its `members`."""

    def meeting(self, first: int, second: int) -> int:
        """The cost of two bots sharing a table. Squares spread what cannot be avoided evenly."""
        gap = self._points[first] - self._points[second]
        return self._met.get((first, second), 0) ** 2 * self.second_meeting + gap * gap

    def lot(self, purpose: str) -> int:
        """A number below 2^48, drawn for this purpose in this Swiss round of this tournament."""
        text = f"{self._salt}\0{purpose}".encode(errors="surrogatepass")
        return int.from_bytes(hashlib.sha256(text).digest()[:6])


def members(table: Iterable[int]) -> int:
    """A table as a set of bits, one for each bot."""
    return sum(1 << bot for bot in table)
