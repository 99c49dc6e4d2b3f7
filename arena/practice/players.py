"""Players for an author's games: a bot under observation, and seats that are played in this process."""

from collections.abc import Callable
from random import Random
from typing import Any

import orjson

from arena.model.settings import Limits
from arena.protocol.unknown import with_unknown_parts
from arena.referee.faults import FaultError
from arena.referee.player import Player
from arena.sandbox.process import Process
from arena.uno.moves import Move, move_of

Message = dict[str, Any]


class ObservedPlayer(Player):
    """A real bot, whose questions and use of resources are noted. With `logs`, so is its stderr at each move."""

    def __init__(self, launch: Callable[[], Process], hello: bytes, limits: Limits, future: bool = False) -> None:
        self._dressed = with_unknown_parts if future else bytes
        super().__init__(launch, self._dressed(hello), limits)
        self.phases: set[str] = set()
        self.most_cards = self.peak_memory = 0
        self.logs: list[str] | None = None

    def ask(self, request: bytes) -> Move:
        message, request = orjson.loads(request), self._dressed(request)
        self.phases.add(message["phase"])
        self.most_cards = max(self.most_cards, len(message["hand"]))
        move = super().ask(request)
        if self.running:
            self.peak_memory = max(self.peak_memory, self.conversation.process.peak_memory)
        if self.logs is not None:
            self.logs.append(self.conversation.process.take_stderr() if self.running else "")
        return move

    def reject(self, request: bytes) -> FaultError:
        return super().reject(self._dressed(request))

    def tell(self, line: bytes) -> None:
        super().tell(self._dressed(line))


class LocalPlayer(Player):
    """A seat with no process and no clock. `choose` is given every message, and answers those that have `legal`."""

    def __init__(self, choose: Callable[[Message], Message | None]) -> None:
        super().__init__(_no_process, b"", Limits())
        self._choose = choose

    def start(self) -> None:
        pass

    def ask(self, request: bytes) -> Move:
        move = move_of(self._choose(orjson.loads(request)) or {})
        assert move is not None
        self.replies += 1
        return move

    def tell(self, line: bytes) -> None:
        self._choose(orjson.loads(line))


def sparring_partner(seed: int) -> LocalPlayer:
    """An opponent that brings on every phase: it bluffs, challenges, catches, and never calls UNO."""
    chance = Random(seed)

    def choose(message: Message) -> Message | None:
        legal = message.get("legal", [])
        choices = [entry for entry in legal if entry["action"] in ("play", "catch")] or legal
        return choices[int(chance.random() * len(choices))] | {"uno": False} if legal else None

    return LocalPlayer(choose)


def _no_process() -> Process:
    raise AssertionError("a local player is never started")
