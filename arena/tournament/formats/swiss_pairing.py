"""Pairing one Swiss round."""

from collections.abc import Iterable, Sequence

from arena.tournament.formats.swiss_costs import Costs
from arena.tournament.formats.swiss_points import Pairing, SwissRound
from arena.tournament.formats.swiss_search import cheap_tables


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
