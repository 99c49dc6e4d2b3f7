"""A table of bots that plays one game after another, in changing seats."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from arena.model.batch import Fixture
from arena.model.record import FAULTS_BEFORE_ABSENT, Fault, Record, streaks_after
from arena.model.sandbox_level import SandboxLevel
from arena.referee import faults
from arena.referee.faults import FaultError, OverdueError
from arena.referee.game import Referee
from arena.referee.player import Player
from arena.uno.rules import Rules

_ATTEMPTS = 3
_EXIT_S = 1.0

log = logging.getLogger(__name__)


class Series:
    """Starts the players' processes as needed, and ends them when the `with` block does.

    Each record goes to `emit` one game late, once it is clear that no fault followed its last question.
    """

    def __init__(
        self,
        players: Sequence[Player],
        rules: Rules,
        level: SandboxLevel,
        emit: Callable[[Record], object],
        streaks: Sequence[int] = (),
    ) -> None:
        self.stragglers: list[Player] = []  # those that had to be killed at the end
        self._players = players
        self._rules = rules
        self._level = level
        self._emit = emit
        self._streaks = tuple(streaks) or (0,) * len(players)
        self._held: Record | None = None
        for player in players:
            player.rivals = [other for other in players if other is not player]

    def play(self, fixture: Fixture) -> None:
        """Play one game. Raises HostError if the sandbox fails."""
        record = None
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                record = self._attempt(fixture, last_chance=not attempts_left)
                break
            except OverdueError:
                log.warning("game %d is played again: a reply was overdue on a busy host", fixture.number)
                self._stop()  # no process may play a deal twice
        assert record
        self._streaks = streaks_after(self._streaks, [record])
        self._release()
        self._held = record

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            self._release()
            if error is None:
                self._let_exit()
        finally:
            self._stop()

    def _attempt(self, fixture: Fixture, last_chance: bool) -> Record:
        seated = [self._players[bot] for bot in fixture.seating]
        reused_seats = {seat for seat, player in enumerate(seated) if player.running}
        absent: list[Fault] = []
        for seat, (bot, player) in enumerate(zip(fixture.seating, seated, strict=True)):
            try:
                if self._streaks[bot] >= FAULTS_BEFORE_ABSENT:
                    raise faults.absent()
                player.last_chance = last_chance
                if not player.running:
                    player.start()
            except FaultError as fault:
                absent.append(fault.at(seat))
        referee = Referee(fixture, self._rules, seated, absent, reused_seats)
        record = referee.play(self._level)
        for seat, earlier in referee.earlier_faults.items():
            assert self._held
            late = earlier.at(self._held.seating.index(fixture.seating[seat]), forfeit=False)
            self._held = replace(self._held, faults=(*self._held.faults, late))
        return record

    def _release(self) -> None:
        held, self._held = self._held, None
        if held:
            self._emit(held)

    def _let_exit(self) -> None:
        self.stragglers = [player for player in self._players if player.running]
        deadline = time.monotonic() + _EXIT_S
        while self.stragglers and time.monotonic() < deadline:
            self.stragglers = [player for player in self.stragglers if not player.conversation.wind_down(5)]

    def _stop(self) -> None:
        for player in self._players:
            player.stop()
            player.pending = None
