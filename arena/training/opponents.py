"""The opponents in a Gymnasium environment: functions, and bots in the sandbox."""

import os
import weakref
from collections.abc import Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING

from arena.errors import ArenaError, UsageError
from arena.model.settings import Limits
from arena.practice.setup import PracticeSetup
from arena.referee.executor import BotExecutor
from arena.referee.faults import FaultError
from arena.referee.player import InProcessPlayer, Player
from arena.referee.process_player import ProcessPlayer
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.trust import is_trusted
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.examples import example_bot, example_names
from arena.uno.round import NOBODY
from arena.uno.rules import Rules

if TYPE_CHECKING:
    from arena.training import Opponent


class Opponents:
    """Plays every seat but the learner's. A fault raises RuntimeError: a policy should not learn from forfeits."""

    def __init__(self, opponents: "Sequence[Opponent]", rules: Rules, sandboxed: bool) -> None:
        self._stack = ExitStack()
        self.close = weakref.finalize(self, self._stack.close)  # it also runs if nobody calls it
        self._names = [str(getattr(opponent, "__name__", opponent)) for opponent in opponents]
        self._seated: dict[int, int] = {}  # the index of each seat's opponent, while a game is going on
        in_process = [_in_process_player(opponent) for opponent in opponents]  # None for each that needs a process
        paths = [str(opponent) for opponent, player in zip(opponents, in_process, strict=True) if not player]
        try:
            self._processes = self._process_players(paths, rules, sandboxed) if paths else []
        except ArenaError as error:
            self.close()
            message = str(error).replace("--no-sandbox", "sandbox=False")
            if isinstance(error, UsageError):
                raise ValueError(message) from None
            raise RuntimeError(message) from None
        processes = iter(self._processes)
        self._players: list[Player] = [player or next(processes) for player in in_process]

    def begin_game(self, seats: Sequence[int]) -> None:
        """Begin a game. `seats` has the seat of each opponent, in the order in which they were given."""
        if self._processes and not self.close.alive:
            raise RuntimeError("the environment is closed")
        if self._seated:  # the last game was abandoned, and a process would never get its `end`
            for process in self._processes:
                process.stop()
        self._seated = {seat: index for index, seat in enumerate(seats)}
        for player in self._players:
            player.begin_game()

    def play(self, engine: Engine) -> None:
        """Make the opponents' moves, up to the learner's next choice or the end of the game."""
        while (index := self._seated.get(engine.seat)) is not None:
            player = self._players[index]
            request = engine.question(player.time_ms)
            try:
                if isinstance(player, ProcessPlayer) and not player.running and not player.deferred_fault:
                    player.start()
                engine.apply(player.ask(request))
            except IllegalMoveError:
                raise self._failure(index, player.reject(request)) from None
            except FaultError as fault:
                raise self._failure(index, fault) from None
        if engine.seat == NOBODY:
            for seat, index in self._seated.items():
                self._players[index].end_game(engine.end_message(seat))
            self._seated = {}

    def _failure(self, index: int, error: FaultError) -> RuntimeError:
        """The error to raise for an opponent's fault, with the evidence."""
        fault = error.at(0)
        lines = [f"The opponent {self._names[index]} made a fault: {fault.kind}. {fault.detail}"]
        if fault.reply:
            lines.append(f"Reply: {fault.reply}")
        if fault.stderr:
            lines.append(f"Stderr: {fault.stderr}")
        return RuntimeError("\n".join(lines))

    def _process_players(self, paths: list[str], rules: Rules, sandboxed: bool) -> list[ProcessPlayer]:
        """Build and check the bots at these paths, and return a player for each. They are stopped by `close`."""
        setup = PracticeSetup(None, sandboxed and not is_trusted())
        bots = setup.bots(paths)
        # Not `setup.executor()`, which would pin the whole training run to one core.
        sandbox = self._stack.enter_context(Sandbox(setup.policy()))
        executor = BotExecutor(sandbox, setup.builder)
        players = []
        for bot in bots:
            if refusal := executor.startup_check(bot, rules, Limits()):
                raise RuntimeError(f"{bot.name} cannot play. {refusal}")
            player = executor.player(bot, rules, Limits())
            players.append(player)
            player.last_chance = True
            self._stack.callback(player.stop)
        return players


def _in_process_player(opponent: "Opponent") -> InProcessPlayer | None:
    """The player for a function or for an example bot in Python. Returns None for any other opponent.

    An example bot is loaded anew each time, so that it has its own memory.
    """
    if callable(opponent):
        return InProcessPlayer(opponent)
    if isinstance(opponent, str) and opponent in example_names() and not os.path.exists(opponent):
        return InProcessPlayer(example_bot(opponent))
    return None
