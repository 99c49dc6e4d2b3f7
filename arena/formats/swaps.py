"""Swiss tables of three or more. Finding the cheapest is NP-hard, so this is a local search with a fixed budget."""

from arena.formats.costs import Costs, members

_MOST_SHAKES = 60
_SHAKE_BUDGET = 200_000  # divided by the square of the field, which is what settling after a shake costs


def cheap_tables(costs: Costs, seats: int) -> list[list[int]]:
    """Cut the standings into tables and swap bots while that helps. Then shake the tables, and settle them again."""
    bots = len(costs.names)
    if bots < seats:
        return []
    room = _Room(costs, seats)
    room.settle()
    best, least = room.tables(), room.cost
    for shake in range(min(_MOST_SHAKES, _SHAKE_BUDGET // bots**2)):
        for nth in range(seats):
            room.swap(*divmod(costs.lot(f"shake {shake} {nth}") % bots**2, bots))
        room.settle()
        if room.cost < least:
            best, least = room.tables(), room.cost
    return best


class _Room:
    """Bots at tables, with the sums that price a swap in constant time. The byes are one more table, the bench."""

    def __init__(self, costs: Costs, seats: int) -> None:
        self._bots = bots = range(len(costs.names))
        self._bench = len(bots) // seats
        self._rematches = costs.rematches
        self._meeting = [[costs.meeting(a, b) for b in bots] for a in bots]
        byes = sorted(bots, key=lambda bot: (costs.byes[bot], -bot))[: len(bots) % seats]
        self._table_of = [self._bench] * len(bots)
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
        return [[bot for bot in self._bots if self._table_of[bot] == table] for table in range(self._bench)]

    def settle(self) -> None:
        """Swap until no swap helps."""
        before = None
        while before != self.cost:
            before = self.cost
            for a in self._bots:
                for b in self._bots[a + 1 :]:
                    if self._price(a, b) < 0:
                        self.swap(a, b)

    def swap(self, a: int, b: int) -> None:
        if self._table_of[a] == self._table_of[b]:
            return
        self.cost += self._price(a, b)
        for leaves, joins in (a, b), (b, a):
            table = self._table_of[leaves]
            if table != self._bench:
                self._members[table] ^= 1 << a | 1 << b
                columns = zip(self._joining[table], self._meeting[leaves], self._meeting[joins], strict=True)
                self._joining[table] = [total - less + more for total, less, more in columns]
        self._table_of[a], self._table_of[b] = self._table_of[b], self._table_of[a]

    def _price(self, a: int, b: int) -> int:
        if self._table_of[a] == self._table_of[b]:
            return 0
        return self._replacing(a, b) + self._replacing(b, a)

    def _replacing(self, leaves: int, joins: int) -> int:
        table = self._table_of[leaves]
        change = self._joining[table][joins] - self._joining[table][leaves]
        if table == self._bench:
            return change
        now = self._members[table]
        rematch = self._rematches.get(now ^ (1 << leaves | 1 << joins), 0) - self._rematches.get(now, 0)
        return change - self._meeting[leaves][joins] + rematch
