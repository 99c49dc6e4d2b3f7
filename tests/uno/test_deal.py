"""Shuffles are uniform, independent, and the same for ever, since stored games depend on them."""

import hashlib
from collections import Counter

import pytest

from arena.uno.cards import DECK
from arena.uno.deal import Deal
from tests.uno.table import ScriptedGame

PINNED = Deal(b"pinned")


def assert_fits(counts, expected, freedom):
    """Pearson's chi-squared lies within six standard deviations of its mean."""
    statistic = sum((counts[cell] - wanted) ** 2 / wanted for cell, wanted in expected.items())
    assert abs(statistic - freedom) < 6 * (2 * freedom) ** 0.5


def deals(how_many):
    return (Deal(str(number).encode()) for number in range(how_many))


def test_each_card_is_as_likely_in_each_place():
    copies, decks = Counter(DECK), 8100
    counts = Counter(cell for deal in deals(decks) for cell in enumerate(deal.deck(1)))
    expected = {(place, card): decks * copies[card] / 108 for place in range(108) for card in copies}
    assert_fits(counts, expected, freedom=108 * (len(copies) - 1))


def test_each_order_of_a_reshuffle_is_as_likely():
    counts = Counter(tuple(deal.reshuffle("ABCDE", 1, 1)) for deal in deals(18_000))
    assert len(counts) == 120
    assert_fits(counts, dict.fromkeys(counts, 150), freedom=119)


def test_each_place_for_a_returned_card_is_as_likely():
    assert_fits(Counter(deal.place(90, 1, 1) for deal in deals(13_500)), dict.fromkeys(range(90), 150), freedom=89)


def test_every_shuffle_differs_and_keeps_its_cards():
    shuffles = [deal.deck(number) for deal in deals(5) for number in range(1, 13)]
    shuffles += [PINNED.reshuffle(DECK, number, nth) for number in range(1, 13) for nth in range(1, 13)]
    assert len(set(map(tuple, shuffles))) == len(shuffles)
    assert all(sorted(shuffle) == sorted(DECK) for shuffle in shuffles)


def test_a_bots_seed_is_below_2_to_the_31():
    seeds = [deal.bot_seed(seat) for deal in deals(100) for seat in range(10)]
    assert min(seeds) >= 0
    assert 2**30 < max(seeds) < 2**31


def test_each_round_of_a_deal_opens_with_the_same_cards_however_it_is_played():
    eager, reluctant = (ScriptedGame(3, PINNED, rounds=3, max_turns=400) for _ in range(2))
    eager.play_out()
    while not reluctant.over:
        reluctant.answer(reluctant.turn["legal"][-1])
    assert reluctant.events(kind="reshuffle")
    for seat in range(3):
        assert eager.events(seat, "round_start") == reluctant.events(seat, "round_start")


def test_shuffles_never_change():
    assert " ".join(PINNED.deck(1)[-8:]) == "Y3 B6 B0 YR W Y+2 W B6"
    assert " ".join(PINNED.deck(2)[-8:]) == "G9 B5 R5 G5 Y0 Y+2 G8 Y6"
    assert hashlib.sha256(" ".join(PINNED.deck(1)).encode()).hexdigest()[:16] == "577c1ec05b93df27"
    assert ["".join(PINNED.reshuffle("123456", 1, nth)) for nth in (1, 2)] == ["635214", "153624"]
    assert [PINNED.place(90, 1, nth) for nth in (1, 2, 3)] == [82, 2, 44]
    assert [PINNED.bot_seed(seat) for seat in (0, 1)] == [758595871, 873282063]


@pytest.mark.parametrize("scores", [[293, 509], [214, 62, 608, 372], [0, 0, 0, 0, 572, 0, 0, 360, 0, 0]], ids=len)
def test_whole_games_never_change(scores):
    table = ScriptedGame(len(scores), PINNED)
    table.play_out()
    assert table.last("game_end")["scores"] == scores
