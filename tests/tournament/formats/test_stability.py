"""Stored tournaments are verified against the formats, so a change that fails here breaks users' results."""

import hashlib
import json
import subprocess
import sys

import pytest
import rustworkx

from arena.model.match import seating
from arena.tournament.formats.gauntlet import gauntlet
from arena.tournament.formats.round_robin import round_robin
from arena.tournament.formats.swiss_points import tiebreaks
from tests.tournament.formats.swiss_play import field, play


def digest(value):
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def test_seating_is_pinned():
    assert digest([seating(seats, deal, 1) for seats in range(2, 11) for deal in range(100)]) == "2b84f71ed450fab5"


def test_schedules_are_pinned():
    sizes = [(size, seats) for size in (5, 14, 60) for seats in (2, 3, 4, 10)]
    assert digest([round_robin(field(size), seats) for size, seats in sizes]) == "c4698b313fd5c97d"
    assert digest([gauntlet("xy", field(size), seats) for size, seats in sizes]) == "58002f39c526347f"


@pytest.mark.parametrize(
    ("size", "seats", "expected"),
    [
        (5, 2, "549d0a7d27b18f26"),
        (101, 2, "77cdcf814b270055"),
        (7, 4, "f4b6a4200492c51b"),
        (22, 4, "c8546ae34d34d66d"),
        (130, 3, "4d624da3784abece"),
    ],
)
def test_swiss_is_pinned(size, seats, expected):
    history = play(size, seats, 7)
    assert digest([history, tiebreaks(field(size), history)]) == expected


def test_the_matching_does_not_depend_on_the_order_in_which_the_library_looks(monkeypatch):
    expected = play(31, 2, 8)
    matching = rustworkx.max_weight_matching

    def backwards(graph, **options):
        last = len(graph) - 1
        turned = rustworkx.PyGraph()
        turned.add_nodes_from(graph.nodes())
        turned.add_edges_from([(last - a, last - b, weight) for a, b, weight in list(graph.weighted_edge_list())[::-1]])
        return {(last - a, last - b) for a, b in matching(turned, **options)}

    monkeypatch.setattr(rustworkx, "max_weight_matching", backwards)
    assert play(31, 2, 8) == expected


def test_importing_the_formats_loads_no_heavy_library():
    code = "import sys, arena.tournament.formats; print(*{'numpy', 'rustworkx'} & set(sys.modules), end='')"
    assert subprocess.check_output([sys.executable, "-c", code]) == b""
