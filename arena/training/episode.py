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
    mask = spaces.Box(0, 1, (len(Encoder.ACTIONS),), np.int8)
    return spaces.Dict({"observation": spaces.Box(0, greatest_values(), dtype=np.uint8), "action_mask": mask})


def action_space() -> "spaces.Discrete[np.int64]":
    """The space of actions, which is the same at every move."""
    return spaces.Discrete(len(Encoder.ACTIONS))


def checked_terms(seats: SupportsIndex, rules: Rules | Mapping[str, Any] | None) -> tuple[int, Rules]:
    """An environment's seats and rules. Raises ValueError for bad ones, before any game is dealt."""
    if not MIN_SEATS <= (number := operator.index(seats)) <= MAX_SEATS:
        raise ValueError(f"a table has {MIN_SEATS} to {MAX_SEATS} seats, not {number}")
    return number, Rules.model_validate({} if rules is None else rules)


class Episode:
    """A game in which `seat` must choose, until that is NOBODY. `others` plays any seats that are not learners."""

    def __init__(self, seats: int, rules: Rules, seed: int, others: Callable[[Engine], object] | None = None) -> None:
        self.engine = Engine(seats, rules, Deal(str(seed).encode()))
        self.seat = NOBODY
        self.offender = NOBODY  # the seat whose illegal action ended the episode
        self._observer = Observer(self.engine)
        self._others = others
        self._advance()

    def observe(self, seat: int) -> Observation:
        """What a seat knows now, whether or not it must choose. Looking changes nothing."""
        return as_observation(self._row if seat == self.seat else self._observer.waiting(seat, seat == self.offender))

    def act(self, action: SupportsIndex) -> None:
        """Take the action of the seat that must choose. One that the mask rules out ends the episode."""
        if (move := MOVE_OF.get(operator.index(action))) is None:
            raise ValueError(f"an action is a number from 0 to {len(Encoder.ACTIONS) - 1}, not {action}")
        try:
            self.engine.apply(move | UNO if move < UNO else move)  # a needless call does no harm
        except IllegalMoveError:
            self.offender = self.seat
            self.seat = NOBODY
        else:
            self._advance()

    def _advance(self) -> None:
        if self._others:
            self.seat = NOBODY  # and so it stays, if an opponent fails
            self._others(self.engine)
        self.seat = self.engine.seat
        if self.seat != NOBODY:
            self._row = self._observer.asked()

    def rewards(self) -> list[float]:
        """Each seat's reward for a finished episode: 1 for a win, and the losers share -1. Tied winners split a win."""
        seats = self.engine.seats
        if self.offender != NOBODY:
            return [-1.0 if seat == self.offender else 0.0 for seat in range(seats)]
        winners = self.engine.ranks.count(1)
        return [((rank == 1) * seats / winners - 1) / (seats - 1) for rank in self.engine.ranks]

    def outcome(self, seat: int) -> dict[str, Any]:
        """The `info` of a seat for a finished episode."""
        return {"seat": seat, "scores": tuple(self.engine.scores), "illegal": seat == self.offender}
