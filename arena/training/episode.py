"""One game as a learner meets it: observations, actions and rewards. Both environments are built on it."""

import operator
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

import numpy as np
from gymnasium import spaces

from arena.training.encoder import Encoder, Observation, as_observation, greatest_values
from arena.training.observer import MOVE_OF, Observer
from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.moves import UNO
from arena.uno.round import NOBODY
from arena.uno.rules import MAX_SEATS, MIN_SEATS, Rules


def observation_space() -> "spaces.Space[Any]":
    """The space of what `Encoder.observe` returns."""
    observation = spaces.Box(0, greatest_values(), dtype=np.uint8)
    mask = spaces.Box(0, 1, (len(Encoder.ACTIONS),), np.int8)
    return spaces.Dict({"observation": observation, "action_mask": mask})


def action_space() -> "spaces.Discrete[np.int64]":
    """The space of actions, which is the same at every move."""
    return spaces.Discrete(len(Encoder.ACTIONS))


def checked_seats_and_rules(seats: SupportsIndex, rules: Rules | Mapping[str, Any] | None) -> tuple[int, Rules]:
    """An environment's seats and rules. Raises ValueError for bad ones, before any game is dealt."""
    number = operator.index(seats)
    if not MIN_SEATS <= number <= MAX_SEATS:
        raise ValueError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {number}")
    return number, Rules.model_validate({} if rules is None else rules)


class Episode:
    """A game for learners, in which `seat` must choose. Once the episode is over, `seat` is NOBODY.

    `play_opponents` makes the moves of the seats that are not learners, if there are any.
    """

    def __init__(
        self, seats: int, rules: Rules, seed: int, play_opponents: Callable[[Engine], object] | None = None
    ) -> None:
        self.engine = Engine(seats, rules, Deal(str(seed).encode()))
        self.seat = NOBODY
        self.offender = NOBODY  # the seat whose illegal action ended the episode
        self._observer = Observer(self.engine)
        self._play_opponents = play_opponents
        self._advance()

    def observe(self, seat: int) -> Observation:
        """What a seat knows now, whether or not it must choose. Looking changes nothing."""
        if seat == self.seat:
            return as_observation(self._row)
        return as_observation(self._observer.waiting(seat, was_asked=seat == self.offender))

    def act(self, action: SupportsIndex) -> None:
        """Take the action of the seat that must choose. An action that the mask rules out ends the episode."""
        move = MOVE_OF.get(operator.index(action))
        if move is None:
            raise ValueError(f"an action is a number from 0 to {len(Encoder.ACTIONS) - 1}, not {action}")
        if move < UNO:  # every play gets the UNO call, since a needless call does no harm
            move |= UNO
        try:
            self.engine.apply(move)
        except IllegalMoveError:
            self.offender = self.seat
            self.seat = NOBODY
        else:
            self._advance()

    def _advance(self) -> None:
        """Let the opponents move, and then prepare the row of the learner that must choose next."""
        if self._play_opponents:
            self.seat = NOBODY  # if an opponent fails, this leaves the episode ended
            self._play_opponents(self.engine)
        self.seat = self.engine.seat
        if self.seat != NOBODY:
            self._row = self._observer.asked()

    def rewards(self) -> list[float]:
        """Each seat's reward for a finished episode: 1 for a win, and the losers share -1. Tied winners split a win."""
        seats = self.engine.seats
        if self.offender != NOBODY:
            return [-1.0 if seat == self.offender else 0.0 for seat in range(seats)]
        winners = self.engine.ranks.count(1)
        winner_reward = (seats / winners - 1) / (seats - 1)
        loser_reward = -1 / (seats - 1)
        return [winner_reward if rank == 1 else loser_reward for rank in self.engine.ranks]

    def outcome(self, seat: int) -> dict[str, Any]:
        """The `info` of a seat for a finished episode."""
        return {"seat": seat, "scores": tuple(self.engine.scores), "illegal": seat == self.offender}
