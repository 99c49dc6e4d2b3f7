"""Luck averages exactly zero. With a small pile, every way that the cards could fall is played out."""

import itertools
import math
import random

import numpy as np
import orjson
import pytest

from arena.luck import game_luck
from arena.luck.draws import LoggedEngine
from arena.luck.game import logged_luck
from arena.uno import Rules
from arena.uno.cards import DECK
from arena.uno.deal import Deal
from arena.uno.moves import move_of
from arena.uno.round import NOBODY
from tests.site.contests import play


def first(legal):
    return legal[0]


def always_draws(legal):
    return next((entry for entry in legal if entry["action"] == "draw"), legal[0])


def always_bluffs(legal):
    return next((entry for entry in legal if entry.get("bluff") or entry["action"] == "challenge"), legal[0])


class UndecidedError(Exception):
    """The game has come to a chance event that has this many equally likely outcomes."""


class ScriptedDeal(Deal):
    """Deals fixed hands. Each later chance event, from the order of the small pile on, takes the next of `choices`."""

    def __init__(self, hands, pile, choices):
        super().__init__(b"")
        self._hands, self._pile, self._choices = hands, pile, iter(choices)
        self.reshuffles = 0

    def _choose(self, outcomes):
        if (choice := next(self._choices, None)) is None:
            raise UndecidedError(len(outcomes))
        return outcomes[choice]

    def deck(self, round_number):
        return [*self._choose(list(itertools.permutations(self._pile))), *self._hands[::-1]]

    def reshuffle(self, discards, round_number, nth):
        self.reshuffles += 1
        return list(self._choose(list(itertools.permutations(discards))))

    def place(self, places, round_number, nth):
        return self._choose(range(places))


def every_game(seats, rules, hands, pile, policy, choices=(), chance=1.0):
    """Each way that the first round can go, with its chance."""
    try:
        engine = LoggedEngine(seats, rules, ScriptedDeal(hands, pile, choices))
        while engine.seat != NOBODY and engine.rounds == 1:
            engine.apply(move_of(policy(orjson.loads(engine.question(1))["legal"])))
    except UndecidedError as error:
        for choice in range(outcomes := error.args[0]):
            yield from every_game(seats, rules, hands, pile, policy, (*choices, choice), chance / outcomes)
    else:
        yield chance, engine


@pytest.mark.parametrize("policy", [first, always_draws, always_bluffs])
@pytest.mark.parametrize(
    ("seats", "options"), [(2, {}), (2, {"draw_until_playable": True}), (3, {"stacking": True}), (10, {})], ids=str
)
def test_over_every_order_of_a_small_pile_luck_is_exactly_zero(seats, options, policy):
    hands = ["R+2", "W+4", "G1", "B2", "Y3", "Y4", "R7", "G+2", "B+2", "W+4", "Y8", "G9", "B9", "R1"] * 5
    rules = Rules(rounds=1, max_turns=3, **options)
    games = list(every_game(seats, rules, hands[: 7 * seats], ["R5", "W+4", "GS", "B7"], policy))
    assert math.fsum(chance for chance, _ in games) == pytest.approx(1)
    mean, size = 0, 0
    for chance, engine in games:
        luck = logged_luck(engine)
        drawn = np.array([luck.points[7 * seats :].sum(axis=0) / 100, luck.wins[7 * seats :].sum(axis=0)])
        mean, size = mean + chance * drawn, size + chance * abs(drawn).max()
    assert size > 0.003 and abs(mean).max() < 1e-6
    assert policy is always_draws or any(engine.deal.reshuffles for _, engine in games)


class FixedDeal(Deal):
    def __init__(self, deck):
        super().__init__(b"")
        self.deck = lambda _: deck[::-1]


@pytest.mark.parametrize(("seats", "place"), [(2, 0), (2, 6), (2, 13), (4, 9), (4, 27), (10, 69)])
def test_over_every_card_that_could_be_dealt_in_one_place_luck_is_exactly_zero(seats, place):
    deck, rng, lucks = list(DECK), random.Random(place), []
    rng.shuffle(deck)
    for other in range(place, len(deck)):
        rest = deck[place:other] + deck[other + 1 :]
        rng.shuffle(rest)  # so that the test fails if a card's value depends on those after it
        luck = logged_luck(LoggedEngine(seats, Rules(), FixedDeal([*deck[:place], deck[other], *rest])))
        lucks.append([luck.points[place] / 100, luck.wins[place]])
    assert np.abs(lucks).max() > 0.003 and np.abs(np.mean(lucks, axis=0)).max() < 1e-6


@pytest.mark.parametrize("seats", [2, 3, 10])
def test_every_card_of_a_game_is_counted_once_whatever_the_rules_and_forfeits(seats):
    rng = random.Random(seats)
    for _ in range(8):
        switches = {name: rng.random() < 0.5 for name, field in Rules.model_fields.items() if field.annotation is bool}
        rules = Rules(target=150, max_turns=200, **switches)
        record = play(rules, rng.randbytes(16), seats, crashes={0: rng.randrange(200)})
        luck, engine = game_luck(record, rules), LoggedEngine(seats, rules, Deal(record.key))
        events = [orjson.loads(event) for event in engine.inboxes[0]]
        for move in record.moves:
            known = len(inbox := engine.inboxes[(engine.seat + 1) % seats])
            engine.apply(move)
            events += map(orjson.loads, inbox[known:])
        drawn = sum(event["count"] for event in events if event["event"] == "draw")
        assert luck.points.shape == (drawn + record.rounds * (7 * seats + 1), seats)
        assert np.isfinite(luck.points).all() and abs(luck.wins.sum(axis=1)).max() < 1e-6


def test_a_wild_draw_four_is_a_lucky_card_and_a_game_that_never_began_has_no_luck():
    deck = ["W+4", *(card for card in DECK if card != "W+4")]
    luck = logged_luck(LoggedEngine(2, Rules(), FixedDeal(deck)))
    assert luck.wins[0, 0] > 0 > luck.wins[0, 1]
    assert not game_luck(play(Rules(), b"key", 2, absent=(0,)), Rules()).points.size
