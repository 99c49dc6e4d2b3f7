"""Pairing one Swiss round, at the least cost in rematches and unequal points."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import permutations
from operator import add, sub

from arena.tournament.formats.swiss_points import PARTS, Pairing, SwissRound, total_parts

_LOT_BITS = 48
_SWAP_REACH = 24  # how far down the standings a bot looks for a swap that only narrows gaps in points
_MOST_RESTARTS = 60
_RESTART_BUDGET = 200_000  # divided by the square of the field, which is what one restart costs


class Costs:
    """What each choice would cost in the next Swiss round. Bots are numbered by their standing, 0 being the leader.

    Each of these outweighs any amount of those below it:

    1. a bye to a bot that has had more byes than another;
    2. a rematch, which is a whole table that has played before;
    3. a second meeting of two bots;
    4. a bye to a bot that has more points than another;
    5. gaps in points at a table.
    """

    def __init__(self, bots: Iterable[str], seats: int, history: Sequence[SwissRound], salt: str) -> None:
        self._salt = f"{salt}\0{len(history)}"
        total = total_parts(bots, history)
        self.names = sorted(total, key=lambda name: (-total[name], self.lot(name), name))
        # In the smallest steps that points take at this size of table.
        self._points = [total[name] * 2 * (seats - 1) // PARTS for name in self.names]

        number_of = {name: bot for bot, name in enumerate(self.names)}
        past_tables = []
        past_byes = Counter[str]()
        for swiss_round in history:
            past_byes.update(swiss_round.pairing.byes)
            for table in swiss_round.pairing.tables:
                past_tables.append([number_of[name] for name in table if name in number_of])
        self._meetings = Counter(two_bots for table in past_tables for two_bots in permutations(table, 2))

        # Each weight is more than all the costs of the lesser kinds can add up to.
        most_pairs = len(self.names) * seats
        most_points = max(self._points, default=0)
        bye_per_point = most_pairs * most_points**2 + 1
        self.second_meeting = bye_per_point * (seats * most_points + 1)
        rematch = self.second_meeting * (most_pairs * len(history) ** 2 + 1)
        extra_bye = rematch * (len(self.names) * len(history) + 1)

        fewest_byes = min((past_byes[name] for name in self.names), default=0)
        self.byes = [
            (past_byes[name] - fewest_byes) * extra_bye + points * bye_per_point
            for name, points in zip(self.names, self._points, strict=True)
        ]
        """The cost of a bye to each bot."""

        times_played = Counter(_as_bits(table) for table in past_tables)
        self.rematches = {bits: times * rematch for bits, times in times_played.items()}
        """The cost of each table that has played before, by its bots as bits."""

    def meeting(self, first: int, second: int) -> int:
        """Return the cost of two bots sharing a table. Squaring spreads evenly whatever cannot be avoided."""
        gap = self._points[first] - self._points[second]
        meetings = self._meetings.get((first, second), 0)
        return meetings**2 * self.second_meeting + gap * gap

    def lot(self, purpose: str) -> int:
        """Return a number of `_LOT_BITS` bits, drawn for this purpose in this Swiss round of this tournament."""
        text = f"{self._salt}\0{purpose}".encode(errors="surrogatepass")
        return int.from_bytes(hashlib.sha256(text).digest()[: _LOT_BITS // 8])


def _as_bits(table: Iterable[int]) -> int:
    """Return a number in which the bit of each bot at a table is set."""
    return sum(1 << bot for bot in table)


def pair(bots: Iterable[str], seats: int, history: Sequence[SwissRound], salt: str) -> Pairing:
    """Pair the next Swiss round: bots with like points meet, with no rematch or second bye while those can be avoided.

    `salt` draws the lots among bots on equal points, and so the whole first Swiss round. The leaders' table comes
    first. Each table, and the byes, are sorted by name.
    """
    costs = Costs(bots, seats, history, salt)
    numbered_tables = _best_matching(costs, len(history)) if seats == 2 else _cheap_tables(costs, seats)
    tables = []
    for table in sorted(numbered_tables, key=min):
        tables.append(tuple(sorted(costs.names[bot] for bot in table)))
    byes = set(costs.names).difference(*tables)
    return Pairing(tuple(tables), tuple(sorted(byes)))


def _best_matching(costs: Costs, rounds_played: int) -> list[list[int]]:
    """Return the cheapest tables of two."""
    import rustworkx  # Slow to import, and it brings numpy.

    bots = len(costs.names)
    # Looking only this far down the standings keeps a large field quick, and forces no rematch: any run of
    # 2 * rounds_played + 2 bots can be paired afresh among themselves (Dirac's theorem).
    reach = 4 * rounds_played + 32
    edges = []
    for first in range(bots):
        for second in range(first + 1, min(first + reach, bots)):
            edges.append((first, second, costs.meeting(first, second)))

    nodes = bots
    bye_node = bots  # in an odd field, the bot that is matched with this node has the bye
    if bots % 2:
        nodes += 1
        # Only bots with the fewest byes are offered one. The others' costs could overflow the library's 128 bits.
        edges += [(bot, bye_node, cost) for bot, cost in enumerate(costs.byes) if cost < costs.second_meeting]

    # The library seeks the greatest weight, so each cost is taken from a ceiling. Each weight also has a lot, too
    # small to outweigh any cost, which leaves one best matching and so no tie for the library to break.
    ceiling = max((cost for _, _, cost in edges), default=0) + 1
    above_all_lots = bots << _LOT_BITS
    weighted_edges = [
        (first, second, (ceiling - cost) * above_all_lots + costs.lot(f"{first} {second}"))
        for first, second, cost in edges
    ]
    graph: rustworkx.PyGraph[None, int] = rustworkx.PyGraph()
    graph.add_nodes_from([None] * nodes)
    graph.add_edges_from(weighted_edges)
    matching = rustworkx.max_weight_matching(graph, max_cardinality=True, weight_fn=int)
    return [list(matched) for matched in matching if bye_node not in matched]


def _cheap_tables(costs: Costs, seats: int) -> list[list[int]]:
    """Return cheap tables of three or more seats, though not always the cheapest.

    Cut the standings into tables, and swap bots while that helps. Then restart several times from a few random swaps.
    """
    bots = len(costs.names)
    if bots < seats:
        return []
    seating = _Seating(costs, seats)
    seating.improve()
    best_tables = seating.tables()
    least_cost = seating.cost
    for restart in range(min(_MOST_RESTARTS, _RESTART_BUDGET // bots**2)):
        for swap in range(seats):
            drawn_pair = costs.lot(f"shake {restart} {swap}") % bots**2
            first, second = divmod(drawn_pair, bots)
            seating.swap(first, second)
        seating.improve()
        if seating.cost < least_cost:
            best_tables = seating.tables()
            least_cost = seating.cost
    return best_tables


class _Seating:
    """Bots at tables, with the sums that price a swap in constant time. The byes count as one more table.

    A swap's price is what it would add to the cost, so a swap that helps has a negative price.
    """

    def __init__(self, costs: Costs, seats: int) -> None:
        bots = range(len(costs.names))
        self._bots = bots
        self._byes_table = len(bots) // seats  # the number after the last real table
        self._rematches = costs.rematches
        self._second_meeting = costs.second_meeting
        self._meeting_costs = [[costs.meeting(first, second) for second in bots] for first in bots]

        # At first the cheapest byes are given, and the other bots sit in the order of the standings.
        cheapest_bye_first = sorted(bots, key=lambda bot: (costs.byes[bot], -bot))
        byes = cheapest_bye_first[: len(bots) % seats]
        seated = [bot for bot in bots if bot not in byes]
        self._table_of = [self._byes_table] * len(bots)
        for place, bot in enumerate(seated):
            self._table_of[bot] = place // seats

        tables = self.tables()
        self._table_bits = [_as_bits(table) for table in tables]
        # By table and then by bot: what the bot would cost beside those who are now at the table.
        self._joining_costs: list[list[int]] = []
        for table in tables:
            rows = [self._meeting_costs[member] for member in table]
            self._joining_costs.append([sum(column) for column in zip(*rows, strict=True)])
        self._joining_costs.append(costs.byes)
        self.cost = 0  # relative to this first arrangement

    def tables(self) -> list[list[int]]:
        """Return the bots at each real table."""
        return [[bot for bot in self._bots if self._table_of[bot] == table] for table in range(self._byes_table)]

    def improve(self) -> None:
        """Give each bot in turn its best swap, until no swap helps."""
        cost_before = None
        while cost_before != self.cost:
            cost_before = self.cost
            for bot in self._bots:
                swaps = [
                    (price + self._rematch_price(bot, other), other) for price, other in self._promising_swaps(bot)
                ]
                if not swaps:
                    continue
                best_price, partner = min(swaps)
                if best_price < 0:
                    self.swap(bot, partner)

    def swap(self, first: int, second: int) -> None:
        """Make two bots change places, and bring the cost and the sums up to date."""
        first_table = self._table_of[first]
        second_table = self._table_of[second]
        if first_table == second_table:
            return
        [(price, _)] = self._priced_swaps(first, [second])
        self.cost += price + self._rematch_price(first, second)

        both_bits = (1 << first) | (1 << second)
        # How each bot's cost of joining a table changes when `second` takes the place of `first` there.
        change = list(map(sub, self._meeting_costs[second], self._meeting_costs[first]))
        if first_table != self._byes_table:
            self._table_bits[first_table] ^= both_bits
            self._joining_costs[first_table] = list(map(add, self._joining_costs[first_table], change))
        if second_table != self._byes_table:
            self._table_bits[second_table] ^= both_bits
            self._joining_costs[second_table] = list(map(sub, self._joining_costs[second_table], change))
        self._table_of[first] = second_table
        self._table_of[second] = first_table

    def _promising_swaps(self, bot: int) -> list[tuple[int, int]]:
        """Return those of a bot's `_priced_swaps` that may help.

        A bot that has a bye or a second meeting may swap with anyone. Any other looks only just below itself.
        """
        table = self._table_of[bot]
        has_bye = table == self._byes_table
        has_second_meeting = self._joining_costs[table][bot] >= self._second_meeting
        others = self._bots if has_bye or has_second_meeting else self._bots[bot : bot + _SWAP_REACH]
        # A swap that breaks up a rematch saves this much, so it may help even at a price.
        rematch_cost = 0 if has_bye else self._rematches.get(self._table_bits[table], 0)
        return [(price, other) for price, other in self._priced_swaps(bot, others) if price < rematch_cost]

    def _priced_swaps(self, bot: int, others: Iterable[int]) -> list[tuple[int, int]]:
        """Return `(price, other)` for a swap with each of `others` that is at another table. Rematches are left out."""
        # This is the innermost loop of the search, so the attributes are looked up before it.
        table_of = self._table_of
        joining_costs = self._joining_costs
        meeting_costs = self._meeting_costs[bot]
        byes_table = self._byes_table
        table = table_of[bot]
        here = joining_costs[table]
        swaps = []
        for other in others:
            other_table = table_of[other]
            if other_table == table:
                continue
            there = joining_costs[other_table]
            price = here[other] - here[bot] + there[bot] - there[other]
            # The joining costs count the two bots as meeting at each real table, but they pass each other.
            real_tables = 1 if byes_table in (table, other_table) else 2
            swaps.append((price - real_tables * meeting_costs[other], other))
        return swaps

    def _rematch_price(self, first: int, second: int) -> int:
        """Return what swapping two bots would add to the cost of rematches."""
        both_bits = (1 << first) | (1 << second)
        price = 0
        for table in (self._table_of[first], self._table_of[second]):
            if table != self._byes_table:
                before = self._table_bits[table]
                after = before ^ both_bits
                price += self._rematches.get(after, 0) - self._rematches.get(before, 0)
        return price
