"""The cards, and how a round starts."""

from collections import Counter

import pytest

from arena.uno import Rules
from arena.uno.cards import DECK, points
from arena.uno.table import Table
from tests.uno.table import ScriptedGame, Stacked, deck, opening


def test_the_deck_is_the_classic_108():
    expected = Counter({"W": 4, "W+4": 4})
    for color in "RYGB":
        expected[color + "0"] = 1
        expected.update({color + symbol: 2 for symbol in [*"123456789", "S", "R", "+2"]})
    assert Counter(DECK) == expected
    assert (len(DECK), points(DECK)) == (108, 1240)


@pytest.mark.parametrize(
    ("card", "worth"), [("R0", 0), ("G7", 7), ("YS", 20), ("RR", 20), ("B+2", 20), ("W", 50), ("W+4", 50)]
)
def test_what_a_card_is_worth(card, worth):
    assert points([card]) == worth


@pytest.mark.parametrize("seats", range(2, 11))
def test_each_seat_gets_seven_cards_and_seat_0_starts_on_a_number(seats):
    table = opening(*(f"R{seat}" for seat in range(seats)))
    for seat in range(seats):
        hand = [f"R{seat}"] + ["Y9"] * 6
        expected = {"event": "round_start", "round": 1, "dealer": seats - 1, "hand": hand, "top": "R5"}
        assert table.last("round_start", seat) == expected
    assert table.asked == (0, "play")
    assert (table.turn["counts"], table.turn["direction"], table.turn["color"]) == ([7] * seats, 1, "R")


@pytest.mark.parametrize(
    ("seats", "top", "story", "starter", "direction"),
    [
        (2, "RS", ["skip 0"], 1, 1),
        (3, "RS", ["skip 0"], 1, 1),
        (2, "R+2", ["draw 0 2 penalty", "skip 0"], 1, 1),
        (3, "R+2", ["draw 0 2 penalty", "skip 0"], 1, 1),
        (2, "RR", [], 1, -1),
        (4, "RR", [], 3, -1),
    ],
)
def test_an_action_card_turned_up(seats, top, story, starter, direction):
    table = opening(*["R1 G+2"] * seats, top=top, stacking=True)
    assert table.story[2:] == story
    assert table.asked == (starter, "play")
    assert (table.turn["direction"], table.turn["pending"]) == (direction, 0)


@pytest.mark.parametrize("seats", [2, 4])
@pytest.mark.parametrize("top", ["RS", "RR", "R+2"])
def test_without_opening_action_the_card_turned_up_has_no_effect(seats, top):
    table = opening(*[f"R1 G{top[1:]}"] * seats, top=top, stacking=True, opening_action=False)
    assert table.story[2:] == []
    assert (table.asked, table.legal) == ((0, "play"), ["R1", f"G{top[1:]}", "draw"])
    assert (table.turn["direction"], table.turn["pending"], table.turn["counts"]) == (1, 0, [7] * seats)
    rebuilt = Table(seats, Rules(opening_action=False))
    for event in table.turn["events"]:
        rebuilt.apply(event)
    assert (rebuilt.direction, rebuilt.pending) == (1, 0)


@pytest.mark.parametrize("opening_action", [True, False])
def test_on_a_wild_the_first_seat_names_the_colour_and_starts(opening_action):
    table = opening("R1 G2", "G1", top="W", opening_action=opening_action)
    assert table.asked == (0, "color")
    assert table.turn["color"] is None
    assert table.turn["legal"] == [{"action": "color", "color": color} for color in "RYGB"]
    assert table.do("0 color G") == ["color 0 G"]
    assert table.last("color", seat=1) == {"event": "color", "seat": 0, "color": "G"}
    assert (table.asked, table.turn["color"], table.legal) == ((0, "play"), "G", ["G2", "draw"])


def test_a_wild_draw_four_turned_up_goes_back_unheard_of():
    table = opening("G1", "G2", top="W+4", pile="W+4 G3", spare=5)
    assert (table.turn["top"], table.turn["draw_pile"], table.turn["pending"]) == ("G3", 7, 0)
    assert "W+4" not in str([table.turn, table.events(0), table.events(1)])
    assert table.cards().count("W+4") == 2


def test_each_wild_draw_four_turned_up_goes_to_a_place_of_its_own():
    class Scattering(Stacked):
        def place(self, places, round_number, nth):
            return {1: 3, 2: 1}[nth]  # cards beneath it

    stacked = Scattering(deck("G1", "G2", top="W+4", pile="W+4 G3 B1 B2 B4 B5", spare=0))
    table = ScriptedGame(2, stacked, max_turns=6, rounds=1)
    while not table.over:
        table.answer(next(entry for entry in table.turn["legal"] if entry["action"] != "play"))
    assert [hand[7:] for hand in table.last("round_end")["hands"]] == [["B1", "B2", "W+4"], ["W+4", "B4", "B5"]]


def test_the_deal_moves_up_and_every_round_starts_in_direction_1():
    table = ScriptedGame(3, Stacked(deck(*["RR " * 7] * 3)), rounds=5)
    openings = []
    while not table.over:
        turn = table.turn
        if turn["top"] == "R5":
            start = table.last("round_start")
            openings.append((start["round"], start["dealer"], turn["seat"], turn["direction"]))
        table.answer(turn["legal"][0])
    assert openings == [(1, 2, 0, 1), (2, 0, 1, 1), (3, 1, 2, 1), (4, 2, 0, 1), (5, 0, 1, 1)]
