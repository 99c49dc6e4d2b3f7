"""`Game`: the engine's public Python API, for training and testing bots in one process."""

import copy
import operator
from collections.abc import Callable, Mapping
from typing import Any, SupportsIndex

import orjson

from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.moves import FORFEIT, Move, legal_moves
from arena.uno.position import Position
from arena.uno.replayed import engine_before
from arena.uno.resume import position_of
from arena.uno.round import NOBODY
from arena.uno.rules import Rules

_DEFAULT_TIME_MS = 5010


class Game:
    """A game of UNO that speaks the bot protocol, so one `choose(message)` serves in training and in a contest.

    The same seats, seed, rules and replies always give the same game.

    >>> game = Game(seats=2, seed=7, rules=Rules(target=100))
    >>> while not game.over:
    ...     game.step(game.view()["legal"][0])
    >>> sorted(game.ranks)
    [1, 2]
    """

    def __init__(
        self, seats: SupportsIndex = 2, seed: SupportsIndex | str = 0, rules: Rules | Mapping[str, Any] | None = None
    ) -> None:
        rules = Rules.model_validate({} if rules is None else rules)
        self._engine = Engine(_whole_number(seats, "seats"), rules, Deal(str(seed).encode()))

    @classmethod
    def from_position(cls, position: Position) -> "Game":
        """A game that stands at the position, with no earlier events. The position's `seed` decides the shuffles."""
        return cls._of_engine(Engine.at_position(position))

    @classmethod
    def from_replay(cls, replay: Mapping[str, Any], move: SupportsIndex = 1) -> "Game":
        """A stored game as it stood before a move, counted from 1. `replay` is from `arena replay GAME --json`."""
        return cls._of_engine(engine_before(replay, _whole_number(move, "move")))

    @classmethod
    def _of_engine(cls, engine: Engine) -> "Game":
        game = object.__new__(cls)
        game._engine = engine
        return game

    @property
    def over(self) -> bool:
        """Whether the game has ended."""
        return self._engine.seat == NOBODY

    @property
    def seat(self) -> int | None:
        """The seat that must choose now, or None once the game is over."""
        return None if self.over else self._engine.seat

    @property
    def scores(self) -> tuple[int, ...]:
        """Each seat's score so far."""
        return tuple(self._engine.scores)

    @property
    def ranks(self) -> tuple[int, ...]:
        """Each seat's rank, from 1. Empty until the game is over."""
        return tuple(self._engine.ranks)

    def view(self, seat: SupportsIndex | None = None) -> dict[str, Any]:
        """The message that a bot would be sent, as a new dict. Looking changes nothing.

        During the game that is the `turn` of the seat that must choose, with the events since it last chose and the
        default limits' `time_ms`. Afterwards it is the `end` of any `seat`. Raises ValueError for another seat.
        """
        engine = self._engine
        seat = None if seat is None else _whole_number(seat, "seat")
        if not self.over:
            if seat not in (None, engine.seat):
                raise ValueError(f"seat {seat} has no message now: seat {engine.seat} must choose")
            message = engine.question(_DEFAULT_TIME_MS)
        elif seat is not None and 0 <= seat < engine.seats:
            message = engine.end_message(seat)
        else:
            raise ValueError(f"the game is over: name the seat whose `end` you want, 0 to {engine.seats - 1}")
        view: dict[str, Any] = orjson.loads(message)
        return view

    def step(self, reply: Mapping[str, Any]) -> None:
        """Answer with an entry of `legal`, matched as the referee matches it, and run on to the next choice.

        Raises IllegalMoveError, and changes nothing, if the reply matches no entry or the game is over.
        """
        if not isinstance(reply, Mapping):
            raise IllegalMoveError(f"step() takes an entry of view()['legal'], not {reply!r}. play() takes a number")
        self._engine.apply(self._engine.legal_move(reply))

    def moves(self) -> list[Move]:
        """The number of each entry of `view()["legal"]`, in the same order. Empty once the game is over."""
        return [] if self.over else legal_moves(self._engine.round.legal)

    def play(self, move: SupportsIndex) -> None:
        """Answer with one of `moves()`, and run on to the next choice.

        Raises IllegalMoveError, and changes nothing, if the move is not legal or the game is over.
        """
        number = operator.index(move) if hasattr(move, "__index__") else None
        if number is None or not 0 <= number < FORFEIT or not self._engine.allows(number):
            raise IllegalMoveError("the game is over" if self.over else f"{move!r} is not one of {self.moves()}")
        self._engine.apply(number)

    def position(self) -> Position:
        """The round in play, with every card open, as an independent `Position`. Raises ValueError after the game."""
        if self.over:
            raise ValueError("the game is over, so it has no position")
        return position_of(self._engine)

    def playout(self, policy: Callable[[Position], int] | None = None) -> tuple[int, ...]:
        """What each seat scores in this round if a policy makes every move from here, as in `Position.playout`."""
        return self.position().playout(policy)

    def copy(self) -> "Game":
        """An independent game in the same state. It has the same hidden cards and the same shuffles to come."""
        clone = copy.copy(self)
        clone._engine = self._engine.copy()
        return clone


def _whole_number(value: SupportsIndex, name: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise ValueError(f"{name} must be a whole number, not {value!r}") from None
