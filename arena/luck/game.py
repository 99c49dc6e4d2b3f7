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
    worth = _worth(np.array(engine.log.scores, float), engine.rules).reshape(len(engine.log.scores), -1, seats)
    return GameLuck(effects[:, 1], np.matmul(effects.reshape(len(rounds), 1, -1), worth[rounds])[:, 0], rounds)


def _worth(scores: Array, rules: Rules) -> Array:
    """[round, effect, round's winner, seat]: what winning a round, and each point in it, adds to a seat's chance.

    It depends only on the scores before the round, so it cannot bias the luck that it weighs.
    """
    rounds, seats = scores.shape
    mean = _POINTS_FROM_EACH_HAND * (seats - 1)
    points = mean * (1 + _SPREAD / np.sqrt(seats - 1))
    after = scores[:, None, None, :] + points[None, :, None, None] * np.eye(seats)
    # A race with these steps is roughly Brownian, which makes each seat's chance a softmax of its standing.
    if rules.rounds:
        left = rules.rounds - 1 - np.arange(rounds)
        standing = after / mean / np.sqrt(2 * left + 1e-9)[:, None, None, None] * np.sqrt(seats / 2)
    else:
        standing = np.where(after < rules.target, -np.sqrt(np.maximum(rules.target - after, 0) / mean + 0.5), 1e3)
    standing *= _SHARPNESS * np.sqrt(2 / (1 + 1 / (seats - 1)))
    chance = np.exp(standing - standing.max(axis=-1, keepdims=True))
    chance /= chance.sum(axis=-1, keepdims=True)
    centred = points - points.mean()
    slope = np.tensordot(chance, centred / (centred @ centred), axes=(1, 0))
    base = chance.mean(axis=1) - slope * points.mean()
    # Some seat wins every round, so only the differences between winners count.
    return np.stack([base - base.mean(axis=1, keepdims=True), slope], axis=1)
