"""The luck of a whole game, in points and in wins."""

from typing import NamedTuple

import numpy as np

from arena.errors import DamagedDataError
from arena.luck.draws import LoggedEngine
from arena.luck.features import Array, features_of
from arena.luck.values import round_effects
from arena.model.record import Record
from arena.uno.deal import Deal
from arena.uno.engine import IllegalMoveError
from arena.uno.rules import Rules

VERSION = 2
"""Raise it whenever the features, the values or this file would give another figure, so that cached luck is dropped."""

# The middles of five equally likely ranges of a round's score, less the mean and as shares of it, at two seats.
_SPREAD = np.array([-0.9, -0.62, -0.25, 0.3, 1.47])
_POINTS_FROM_EACH_HAND = 37
_SHARPNESS = 1.7  # the logistic curve that is nearest to the normal one
_STANDING_OF_A_WINNER = 1e3  # so high that no other seat has a chance


class GameLuck(NamedTuple):
    """[card, seat]: what each card that left the pile did for each seat, beyond what could be expected of it."""

    points: Array  # to its score
    wins: Array  # to its chance of winning the game
    rounds: Array  # [card]: the round that it was drawn in, from 0


def game_luck(record: Record, rules: Rules) -> GameLuck:
    """Work out a game's luck from its record. Raises DamagedDataError."""
    engine = LoggedEngine(len(record.seating), rules, Deal(record.key), record.absent)
    apply = engine.apply
    try:
        for move in record.moves:
            apply(move)
    except IllegalMoveError:
        raise DamagedDataError("a game's moves are not legal") from None
    return logged_luck(engine)


def seat_luck(record: Record, rules: Rules) -> tuple[tuple[float, float], ...]:
    """Each seat's luck over a whole game, in wins and in points. Raises DamagedDataError."""
    luck = game_luck(record, rules)
    return tuple(zip(luck.wins.sum(axis=0).tolist(), luck.points.sum(axis=0).tolist(), strict=True))


def logged_luck(engine: LoggedEngine) -> GameLuck:
    """The luck of all the cards that an engine has dealt so far."""
    seats = engine.seats
    if not engine.log.cards:
        return GameLuck(np.zeros((0, seats)), np.zeros((0, seats)), np.zeros(0, np.intp))
    features = features_of(engine.log, seats, engine.rules)
    effects = round_effects(features, seats)
    rounds = features.draw.round
    scores = np.array(engine.log.scores, float)
    worth = _worth_in_wins(scores, engine.rules).reshape(len(scores), -1, seats)
    # A card's luck in wins is the sum of its effects on the round, each times what that effect is worth in that round.
    wins = np.matmul(effects.reshape(len(rounds), 1, -1), worth[rounds])[:, 0]
    return GameLuck(points=effects[:, 1], wins=wins, rounds=rounds)


def _worth_in_wins(scores: Array, rules: Rules) -> Array:
    """[round, effect, round's winner, seat]: what winning a round, and each point in it, adds to a seat's chance.

    It depends only on the scores before the round, so it cannot bias the luck that it weighs.
    """
    seats = scores.shape[1]
    mean_points = _POINTS_FROM_EACH_HAND * (seats - 1)
    typical_points = mean_points * (1 + _SPREAD / np.sqrt(seats - 1))
    # [round, typical points, round's winner, seat]
    scores_after = scores[:, None, None, :] + typical_points[None, :, None, None] * np.eye(seats)
    chance = _chances_of_winning(scores_after, mean_points, rules)
    # Fit a straight line to the chance as a function of the round's points, by least squares.
    centred = typical_points - typical_points.mean()
    slope = np.tensordot(chance, centred / (centred @ centred), axes=(1, 0))
    intercept = chance.mean(axis=1) - slope * typical_points.mean()
    # Some seat wins every round, so only the differences between winners count.
    return np.stack([intercept - intercept.mean(axis=1, keepdims=True), slope], axis=1)


def _chances_of_winning(scores: Array, mean_points: int, rules: Rules) -> Array:
    """Each seat's chance of winning the game from these scores after a round. Both arrays are [round, ..., seat].

    A race in steps of about `mean_points` is roughly Brownian, which makes each chance a softmax of the standings.
    """
    rounds = len(scores)
    seats = scores.shape[-1]
    if rules.rounds:
        rounds_left = rules.rounds - 1 - np.arange(rounds)
        standing = scores / mean_points / np.sqrt(2 * rounds_left + 1e-9)[:, None, None, None] * np.sqrt(seats / 2)
    else:
        wins_needed = np.maximum(rules.target - scores, 0) / mean_points
        standing = np.where(scores < rules.target, -np.sqrt(wins_needed + 0.5), _STANDING_OF_A_WINNER)
    standing *= _SHARPNESS * np.sqrt(2 / (1 + 1 / (seats - 1)))
    chance: Array = np.exp(standing - standing.max(axis=-1, keepdims=True))
    chance /= chance.sum(axis=-1, keepdims=True)
    return chance
