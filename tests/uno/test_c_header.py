"""The C simulator, held to the engine. Its knowledge and sampling are tested beside Python's, in test_knowledge.py."""

import ctypes
from collections import Counter
from random import Random

import pytest

from arena.model.settings import Limits
from arena.protocol.lines import hello
from arena.uno import Rules
from arena.uno.cards import DECK, WILD_DRAW_FOUR
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import legal_moves
from arena.uno.round import NOBODY, Round
from tests.uno.games import NUMBER_OF, c_places, c_question, erratic_move, varied

pytestmark = pytest.mark.slow


class Shuffled(Deal):
    """A deck that turns up no W+4, and reshuffles that turn the discards over, as simulator.c's do."""

    def __init__(self, seats, rng):
        super().__init__(b"")
        self.cards = sorted(DECK, key=lambda _: rng.random())
        while self.cards[-1 - 7 * seats] == WILD_DRAW_FOUR:
            rng.shuffle(self.cards)

    def deck(self, round_number):
        return self.cards[:]

    def reshuffle(self, discards, round_number, nth):
        return discards[::-1]


class AtRound(Engine):
    """A game of one round, which is dealt as if it had this number."""

    def __init__(self, number, *arguments):
        self.number = number
        super().__init__(*arguments)

    def _deal_round(self):
        return Round(self.number, self.rules, self.deal, self.inboxes, self.tallies)


def test_the_header_and_the_engine_agree_on_every_move_of_10000_games(simulator):
    seen = Counter()
    for number in range(10_000):
        # Most games stall early, to keep this quick. One in seven has the time to end, and to reshuffle.
        seats, options = varied(number, max_turns=12 if number % 7 else 200)
        rules, rng = Rules(**options), Random(number)
        deal, round_number = Shuffled(seats, rng), rng.randint(1, 11)
        engine, expected = AtRound(round_number, seats, rules, deal), []
        current = engine.round
        while engine.seat != NOBODY:
            moves = legal_moves(current.legal)
            expected.append(c_question(current, moves))
            seen[current.phase] += 1
            engine.apply(erratic_move(moves, rng))
        winner = [tally.rounds_won for tally in engine.tallies].index(1)
        expected += [c_places(current), b"-1 %d %d" % (winner, engine.scores[winner])]
        played = bytes(map(NUMBER_OF.get, deal.cards)), bytes(engine.moves), len(engine.moves)
        found = simulator.output("replay", hello(rules, Limits()), seats, round_number, *played)
        assert found == b"".join(expected), (number, seats, options)
        seen.update({seats: 1, "went out": not engine.stalled_rounds, "reshuffled": current._reshuffles > 0})
    assert len(seen) == 5 + 9 + 2 and min(seen.values()) > 100, seen


def test_quick_moves_are_legal(simulator):
    for number in range(1000):
        seats, options = varied(number)
        line = hello(Rules(**options), Limits())
        assert simulator.library.illegal_quick_moves(line, seats, ctypes.c_uint64(number)) == 0
