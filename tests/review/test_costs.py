"""What choices cost, and the kinds that they are put down to."""

import pytest

from arena.review.bot import ReviewedGame, review_bot
from arena.review.departures import MOST_ROUNDS, departure_at, departures
from arena.review.game import review_game
from arena.review.kinds import KINDS
from arena.uno import Position, reference
from arena.uno.moves import CATCH, DRAW, PASS, UNO, move_of
from arena.workers.computing import Computer
from tests.review.games import erratic, played
from tests.shortcuts import shorten_reviews
from tests.uno.games import varied

ALONE = Computer(workers=1)


def play(card, color=None, uno=False):
    return move_of({"action": "play", "card": card, "color": color, "uno": uno})


def test_the_reference_player_gives_up_nothing():
    review = review_bot(
        [ReviewedGame(played([reference, erratic(seed)], seed, rounds=2), 0) for seed in range(5)], ALONE
    )
    assert (review.games, review.rounds, review.cost, review.interval, review.kinds) == (5, 10, 0, (0, 0), [])


@pytest.mark.parametrize(
    ("hand", "move", "kinds"),
    [
        ("R7", DRAW, ["not_going_out"]),
        ("W", play("W", "B"), None),
        ("R7 B3", play("R7"), ["no_uno_call"]),
        ("R7 B3", play("R7", uno=True), None),
        ("R7 B3 G1", play("R7", uno=True), None),
        ("R7 B3 G1", DRAW, ["needless_draw"]),
        ("W B3", play("W", "G"), ["no_uno_call", "poor_color"]),
        ("R7 R3 R1 W", play("W", "G"), ["poor_color", "wasted_wild"]),
        ("R9 R1 B3 G2", play("R1"), ["kept_high_number"]),
        ("RS R1", play("R1", uno=True), ["held_action"]),
    ],
)
def test_a_move_is_mended_one_thing_at_a_time(hand, move, kinds):
    departure = departure_at(1, Position([hand.split(), ["Y1", "Y2", "Y3", "Y4", "Y6"]], "R5"), move)
    assert (departure and departure.kinds) == kinds


def test_a_call_that_cannot_be_caught_is_no_mistake():
    position = Position([["R7", "B3"], ["Y1", "Y2"]], "R5", rules={"uno_penalty": 0})
    assert departure_at(1, position, play("R7")) is None


def test_only_the_first_rounds_of_a_very_long_game_are_reviewed():
    def lapses_late(position):
        return position.moves()[-1] if position.round > MOST_ROUNDS else reference(position)

    review = review_bot([ReviewedGame(played([lapses_late, reference], 1, rounds=MOST_ROUNDS + 1), 0)], ALONE)
    assert (review.rounds, review.kinds) == (MOST_ROUNDS, [])


def careless(number):
    """A policy that is erratic, and under some numbers never catches or never calls."""
    choose = erratic(number)

    def policy(position):
        move = choose(position)
        if move == CATCH and number % 2:
            return PASS
        return move & ~UNO if move < DRAW and number % 3 else move

    return policy


def test_every_kind_is_met_under_some_rules_and_has_its_words():
    met = set()
    for number in range(400):
        seats, rules = varied(number, max_turns=80)
        game = played([careless(number)] * seats, number, **rules | {"rounds": 1})
        met.update(kind for seat in range(seats) for each in departures(game, seat) for kind in each.kinds)
    assert met == KINDS.keys()


@pytest.mark.slow
@pytest.mark.parametrize("number", range(9))
def test_any_table_and_any_rules_can_be_reviewed(number, monkeypatch):
    shorten_reviews(monkeypatch.setattr)
    seats, rules = varied(number, max_turns=40)
    game = played([erratic(number)] * seats, number, **rules | {"rounds": 1})
    review = review_game(game, ALONE, [0, seats - 1])
    assert [each.seat for each in review.seats] == [0, seats - 1] and review.seats[0].mistakes <= len(review.marks)
    assert review_bot([ReviewedGame(game, 0)], ALONE).rounds == 1


@pytest.mark.slow
def test_the_costs_add_up_to_the_real_margin():
    def forgetful(position):
        """The reference player, but for its calls."""
        move = reference(position)
        return move & ~UNO if move < DRAW else move

    games = [played([forgetful, reference], seed, rounds=10) for seed in range(150)]
    margin = sum(game.record.stats[1].score - game.record.stats[0].score for game in games) / 1500
    review = review_bot([ReviewedGame(game, 0) for game in games[:12]], ALONE)
    [kind] = review.kinds
    assert (kind.kind, kind.cost) == ("no_uno_call", pytest.approx(review.cost))
    assert review.interval[0] < margin < review.interval[1] and review.interval[0] > margin / 2
    assert (
        [example.mark.better for example in kind.examples]
        == [example.mark.played | {"uno": True} for example in kind.examples]
        != []
    )
