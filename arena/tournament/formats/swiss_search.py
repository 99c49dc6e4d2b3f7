"""Pairing a Swiss round at three or more seats. The cheapest pairing is NP-hard to find, so this is a local search."""

from collections.abc import Iterable
from operator import add, sub

from arena.tournament.formats.swiss_costs import Costs, members

_REACH = 24  # how far down the standings a bot looks for a swap that only narrows gaps in points
_MOST_RESTARTS = 60
_RESTART_BUDGET = 200_000  # divided by the square of the field, which is what one restart costs


def cheap_tables(costs: Costs, seats: int) -> list[list[int]]:
    """Cut the standings into tables and swap bots while that helps. Then restart from a few random swaps."""
    bots = len(costs.names)
    if bots < seats:
        return []
    seating = _Seating(costs, seats)
    seating.improve()
    best = seating.tables()
    least = seating.cost
    for restart in range(min(_MOST_RESTARTS, _RESTART_BUDGET // bots**2)):
        for nth in range(seats):
            seating.swap(*divmod(costs.lot(f"shake {restart} {nth}") % bots**2, bots))
        seating.improve()
        if seating.cost < least:
            best = seating.tables()
            least = seating.cost
    return best


class _Seating:
    """Bots at tables, with the sums that price a swap in constant time. The byes count as one more table."""

    def __init__(self, costs: Costs, seats: int) -> None:
        self._bots = bots = range(len(costs.names))
        self._byes_table = len(bots) // seats
        self._rematches = costs.rematches
        self._second_meeting = costs.second_meeting
        self._meeting = [[costs.meeting(a, b) for b in bots] for a in bots]
        byes = sorted(bots, key=lambda bot: (costs.byes[bot], -bot))[: len(bots) % seats]
        self._table_of = [self._byes_table] * len(bots)
        for place, bot in enumerate(bot for bot in bots if bot not in byes):
            self._table_of[bot] = place // seats
        tables = self.tables()
        self._members = [members(table) for table in tables]
        # What each bot would cost beside those now at each table.
        self._joining = [
            [sum(column) for column in zip(*(self._meeting[bot] for bot in table), strict=True)] for table in tables
        ] + [costs.byes]
        self.cost = 0  # relative to this first arrangement

    def tables(self) -> list[list[int]]:
        return [[bot for bot in self._bots if self._table_of[bot] == table] for table in range(self._byes_table)]

    def improve(self) -> None:
        """Give each bot in turn its best swap, until none helps."""
        before = None
        while before != self.cost:
            before = self.cost
            for bot in self._bots:
                swaps = [(price + self._rematch_price(bot, other), other) for price, other in self._promising(bot)]
                if swaps and min(swaps)[0] < 0:
                    self.swap(bot, min(swaps)[1])

    def swap(self, a: int, b: int) -> None:
        if self._table_of[a] == self._table_of[b]:
            return
        self.cost += self._prices(a, [b])[0][0] + self._rematch_price(a, b)
        b_for_a = list(map(sub, self._meeting[b], self._meeting[a]))
        for table, apply in (self._table_of[a], add), (self._table_of[b], sub):
            if table != self._byes_table:
                self._members[table] ^= 1 << a | 1 << b
                self._joining[table] = list(map(apply, self._joining[table], b_for_a))
        self._table_of[a], self._table_of[b] = self._table_of[b], self._table_of[a]

    def _promising(self, bot: int) -> list[tuple[int, int]]:
        """The swaps that may help: with anyone, to escape a bye or a second meeting, else with those just below."""
        table = self._table_of[bot]
        is_costly = table == self._byes_table or self._joining[table][bot] >= self._second_meeting
        at_stake = self._rematches.get(self._members[table], 0) if table != self._byes_table else 0
        prices = self._prices(bot, self._bots if is_costly else self._bots[bot : bot + _REACH])
        return [swap for swap in prices if swap[0] < at_stake]

    def _prices(self, bot: int, others: Iterable[int]) -> list[tuple[int, int]]:
        """What a swap with each of those at another table would add to the cost, rematches aside, and its number."""
        table_of = self._table_of
        joining = self._joining
        meeting = self._meeting[bot]
        byes_table = self._byes_table
        table = table_of[bot]
        here = joining[table]
        # `joining` counts the two as meeting at each real table, but they pass each other.
        return [
            (here[other] - here[bot] + joining[to][bot] - joining[to][other] - meeting[other] * passes, other)
            for other in others
            if (to := table_of[other]) != table
            for passes in [1 if byes_table in (table, to) else 2]
        ]

    def _rematch_price(self, a: int, b: int) -> int:
        tables = [self._members[self._table_of[bot]] for bot in (a, b) if self._table_of[bot] != self._byes_table]
        return sum(self._rematches.get(now ^ (1 << a | 1 << b), 0) - self._rematches.get(now, 0) for now in tables)
