"""Seeded games over all rules and table sizes, with players who do everything that the rules allow."""

from random import Random

from arena.uno import Game
from arena.uno.cards import CARDS
from arena.uno.moves import DRAW, UNO
from tests.uno.table import MIXES

NUMBER_OF = {card: number for number, card in enumerate(CARDS)}
PHASES = ("play", "drawn", "penalty", "catch", "color")


def varied(number, **options):
    """The seats and rules of the game with this number. Any 192 in a row have every mix of options."""
    rng = Random(number)
    rules = MIXES[number // 2 % len(MIXES)] | {"opening_action": bool(number % 2), "rounds": 1} | options
    return rng.choice([2, 2, 3, 2 + number % 9]), rules | {
        "uno_penalty": rules["uno_penalty"] and rng.choice([1, 2, 5])
    }


def erratic_move(moves, rng, hoarding=0.15):
    """Mostly a play, with or without the call; otherwise a draw by choice, a challenge or the like."""
    plays, others = [move for move in moves if move < DRAW], [move for move in moves if move >= DRAW]
    move = rng.choice((others or plays) if rng.random() < hoarding else (plays or others))
    return move ^ UNO if move < DRAW and rng.random() < 0.5 else move


def questions(number, **options):
    """The same game, at each of its questions."""
    seats, rules = varied(number, **options)
    game, rng = Game(seats, number, rules), Random(number)
    hoarding = rng.choice([0.1, 0.4])
    while not game.over:
        yield game
        game.play(erratic_move(game.moves(), rng, hoarding))


def c_question(table, moves):
    """The open question of a round or a position, as simulator.c writes it."""
    color = "RYGBW".index(table.color or "W")
    fields = table.seat, PHASES.index(table.phase), NUMBER_OF[table.top], color, table.direction > 0, table.pending
    return bytes([*fields, len(table.pile), *map(len, table.hands), *sorted(moves), 255])


def c_places(table):
    """Where the cards are, as simulator.c writes it."""
    hands = (sorted(map(NUMBER_OF.get, hand)) for hand in table.hands)
    places = map(NUMBER_OF.get, table.pile), map(NUMBER_OF.get, table.discards), *hands
    return b"".join(bytes([*cards, 255]) for cards in places)
