"""A series: the games that one set of players plays in a row, in changing seats."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Self

from arena.model.match import Fixture
from arena.model.record import FAULTS_BEFORE_ABSENT, Record, streaks_after
from arena.model.settings import SandboxLevel
from arena.referee import faults
from arena.referee.faults import FaultError, OverdueError
from arena.referee.game import Referee
from arena.referee.player import Player
from arena.referee.process_player import ProcessPlayer
from arena.uno.rules import Rules

_ATTEMPTS = 3
_EXIT_SECONDS = 1.0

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
        self.not_exited: list[ProcessPlayer] = []  # those that did not exit in time at the end, and were killed
        self._players = players
        self._rules = rules
        self._level = level
        self._emit = emit
        self._streaks = tuple(streaks) if streaks else (0,) * len(players)  # each player's forfeits in a row
        self._last_record: Record | None = None
        # For each player, the numbers of the games that its current process has played.
        self._games_of_process: list[list[int]] = [[] for _ in players]
        self._processes = [player for player in players if isinstance(player, ProcessPlayer)]
        for player in self._processes:
            player.opponents = [other for other in self._processes if other is not player]

    def play(self, fixture: Fixture) -> None:
        """Play one game between bots, again if a busy host spoils it. Raises HostError if the sandbox fails."""
        for attempts_left in reversed(range(_ATTEMPTS)):
            try:
                referee = self.begin(fixture, last_chance=attempts_left == 0)
                referee.play()
                self.finish(referee)
                return
            except OverdueError:
                log.warning("game %d is played again: a reply was overdue on a busy host", fixture.number)
                self._stop()  # no process may play a deal twice

    def begin(self, fixture: Fixture, last_chance: bool = True) -> Referee:
        """Start any process that is not running, and deal a game. Give its referee to `finish` once it is over."""
        absent = []
        reused = {}
        for seat, bot in enumerate(fixture.seating):
            try:
                if self._streaks[bot] >= FAULTS_BEFORE_ABSENT:
                    self._games_of_process[bot].clear()
                    raise faults.absent()
                player = self._players[bot]
                if isinstance(player, ProcessPlayer):
                    player.last_chance = last_chance
                    if player.running:
                        reused[seat] = player
                    else:
                        self._games_of_process[bot].clear()
                        player.start()
            except FaultError as fault:
                absent.append(fault.at(seat))
        seated = [self._players[bot] for bot in fixture.seating]
        return Referee(fixture, self._rules, seated, absent, reused)

    def finish(self, referee: Referee) -> None:
        """Record a game that is over, and emit the previous game's record with any faults that came after it."""
        record = referee.finish(self._level)
        for seat, error in referee.earlier_faults.items():
            bot = record.seating[seat]
            self._add_to_last_record(bot, error)
            self._games_of_process[bot] = []  # the referee has started a fresh process
        if record.faults:
            record = self._with_earlier_games(record)
        for games in self._games_of_process:
            games.append(record.number)
        self._streaks = streaks_after(self._streaks, [record])
        self._emit_last_record()
        self._last_record = record

    def _add_to_last_record(self, bot: int, error: FaultError) -> None:
        """Add to the previous game's record a fault that a bot made after its last question in that game."""
        record = self._last_record
        assert record
        fault = error.at(record.seating.index(bot), forfeit=False)
        fault = replace(fault, earlier_games=self._games_of_process[bot][:-1])
        self._last_record = replace(record, faults=(*record.faults, fault))

    def _with_earlier_games(self, record: Record) -> Record:
        """The record, with each fault listing the games that the faulty process had played before."""
        completed = []
        for fault in record.faults:
            bot = record.seating[fault.seat]
            completed.append(replace(fault, earlier_games=self._games_of_process[bot]))
        return replace(record, faults=tuple(completed))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        try:
            self._emit_last_record()
            if error is None:
                self._let_exit()
        finally:
            self._stop()

    def _emit_last_record(self) -> None:
        record = self._last_record
        self._last_record = None
        if record:
            self._emit(record)

    def _let_exit(self) -> None:
        """Give the processes a short time to exit by themselves, and list in `not_exited` those that do not."""
        self.not_exited = [player for player in self._processes if player.running]
        deadline = time.monotonic() + _EXIT_SECONDS
        while self.not_exited and time.monotonic() < deadline:
            self.not_exited = [player for player in self.not_exited if not player.connection.await_exit(5)]

    def _stop(self) -> None:
        for player in self._processes:
            player.stop()
            player.deferred_fault = None
