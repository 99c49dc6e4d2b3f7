"""The `Player` protocol, and the players that need no process. A bot's process is in process_player.py."""

from collections.abc import Callable
from typing import Protocol

import orjson

from arena.model.settings import Limits
from arena.protocol.lines import Message, encode
from arena.referee import faults
from arena.referee.faults import FaultError
from arena.uno.events import Event
from arena.uno.moves import Move, move_of


class Player(Protocol):
    """Whoever answers for a seat. `replies` and `total_ns` cover all its games, and `worst_ns` the current one."""

    time_ms: int  # allowed for the next reply
    replies: int
    total_ns: int
    worst_ns: int

    def begin_game(self) -> None:
        """Get ready for a new game."""

    def ask(self, request: bytes) -> Move:
        """Answer a `turn` message with a move, legal or not. Raises FaultError."""

    def reject(self, request: bytes) -> FaultError:
        """Return the fault, when the move that `ask` just returned is not legal."""

    def end_game(self, message: bytes) -> FaultError | None:
        """Take the `end` message, and return any fault that came after the player's last question."""


class InProcessPlayer:
    """A `Player` with no process and no clock: a function `choose` answers each `turn` message."""

    def __init__(self, choose: Callable[[Message], Message]) -> None:
        self.time_ms = Limits().move_ms + Limits().bank_ms
        self.replies = 0
        self.total_ns = 0
        self.worst_ns = 0
        self._choose = choose

    def begin_game(self) -> None:
        self.events: list[Event] = []  # from the questions that it has answered in this game

    def ask(self, request: bytes) -> Move:
        message = orjson.loads(request)
        self.events += message["events"]
        self._reply = self._choose(message)
        self.replies += 1
        move = move_of(self._reply)
        if move is None:
            raise self.reject(request)
        return move

    def reject(self, request: bytes) -> FaultError:
        self.replies -= 1  # `ask` counted it, but an illegal reply is no decision
        return faults.illegal(request, encode(self._reply))

    def end_game(self, message: bytes) -> None:
        """Do nothing: a function cannot make a fault out of turn."""


class HumanPlayer(InProcessPlayer):
    """A `Player` that the referee waits for. Its replies arrive through `Referee.answer`."""

    def __init__(self) -> None:
        self.reply: Message = {}
        super().__init__(lambda _: self.reply)
