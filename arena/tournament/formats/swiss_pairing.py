"""Pairing one Swiss round, at the least cost in rematches and unequal points."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations
from operator import add, sub

from arena.tournament.formats.swiss_points import PARTS, Pairing, SwissRound, total_parts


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


def pair(bots: Iterable[str], seats: int, history: Sequence[SwissRound], salt: str) -> Pairing:
    """The next Swiss round: bots with like points meet, with no rematch and no second bye while they can be avoided.

    `salt` draws the lots among bots on equal points, and so the whole first Swiss round. The leaders' table comes
    first. Each table, and the byes, are sorted by name.
    """
    costs = Costs(bots, seats, history, salt)
    found = _best_matching(costs, len(history)) if seats == 2 else cheap_tables(costs, seats)
    tables = tuple(tuple(sorted(costs.names[bot] for bot in table)) for table in sorted(found, key=min))
    return Pairing(tables, tuple(sorted(set(costs.names).difference(*tables))))


def _best_matching(costs: Costs, played: int) -> list[list[int]]:
    """The cheapest tables of two."""
    import rustworkx  # Slow to import, and it brings numpy.

    bots = len(costs.names)
    # Looking only this far down the standings keeps a large field quick, and forces no rematch: any run of
    # 2 * played + 2 bots can be paired afresh among themselves (Dirac's theorem).
    reach = 4 * played + 32
    edges = [(a, b, costs.meeting(a, b)) for a in range(bots) for b in range(a + 1, min(a + reach, bots))]
    if bots % 2:
        # Only bots with the fewest byes are offered one. The others' costs could overflow the library's 128 bits.
        edges += [(bot, bots, cost) for bot, cost in enumerate(costs.byes) if cost < costs.second_meeting]
    # Lots too small to outweigh any cost leave one best matching, so the library has no tie to break.
    graph: rustworkx.PyGraph[None, int] = rustworkx.PyGraph()
    graph.add_nodes_from([None] * (bots + bots % 2))
    ceiling = max((cost for _, _, cost in edges), default=0) + 1
    graph.add_edges_from([(a, b, ((ceiling - cost) * bots << 48) + costs.lot(f"{a} {b}")) for a, b, cost in edges])
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return [list(two) for two in matching if bots not in two]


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
