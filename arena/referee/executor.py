"""Building, starting and playing bots in a sandbox: all that a worker needs to do its jobs."""

import logging
from collections.abc import Callable
from functools import partial
from pathlib import Path

from arena.bots.build import BUILD_QUOTA, Builder, Program
from arena.bots.requirements import unmet_requirements
from arena.bots.starts import Silence, find_program
from arena.errors import BotError, HostError
from arena.model.batch import Batch
from arena.model.bot import Bot
from arena.model.match import game_id
from arena.model.record import Record
from arena.model.settings import Limits
from arena.protocol.lines import hello
from arena.referee.faults import FaultError, OverdueError
from arena.referee.process_player import ProcessPlayer
from arena.referee.series import Series
from arena.sandbox.launcher.mounts import BOT_FOLDER
from arena.sandbox.policy import Quota
from arena.sandbox.process import Process
from arena.sandbox.sandbox import Sandbox
from arena.text import clip
from arena.uno.rules import Rules

_EVIDENCE_CHARS = 1000
# The same for every tournament, so that a bot has one program. They are generous, as a contest's limits may be.
_SEARCH_LIMITS = Limits(memory_mb=BUILD_QUOTA.memory_mb, processes=BUILD_QUOTA.processes)

log = logging.getLogger(__name__)


class BotExecutor:
    """Runs bots in one sandbox, and builds each of them once."""

    def __init__(self, sandbox: Sandbox, builder: Builder) -> None:
        self.sandbox = sandbox
        self.builder = builder
        self._programs: dict[Bot, Program] = {}

    def program(self, bot: Bot) -> Program:
        """The bot's built program. Raises BotError if it does not build."""
        if bot not in self._programs:
            self._programs[bot] = find_program(bot, self.builder, self.sandbox, self._greet)
        return self._programs[bot]

    def unmet_requirements(self, bot: Bot) -> list[str]:
        """Sentences on what the bot's project files ask for and the contest lacks."""
        return unmet_requirements(self.builder.source(bot), Path(self.sandbox.policy.python))

    def launcher(self, bot: Bot, limits: Limits) -> Callable[[], Process]:
        """A function that starts a fresh process of the bot. Raises BotError if it does not build."""
        return self._launcher(self.program(bot), limits)

    def player(self, bot: Bot, rules: Rules, limits: Limits) -> ProcessPlayer:
        """A player for the bot, not yet started. Raises BotError if the bot does not build."""
        return ProcessPlayer(self.launcher(bot, limits), hello(rules, limits), limits)

    def startup_check(self, bot: Bot, rules: Rules, limits: Limits) -> str | None:
        """Build the bot and see it answer `hello`. Return why it cannot take part, or None if it can."""
        try:
            program = self.program(bot)
        except BotError as error:
            return str(error)
        if not (failure := self._hello_fault(program, rules, limits)):
            return None
        fault, folder = failure.at(0), str(program.folder.resolve())
        lines = [" ".join(["It did not answer `hello`.", fault.detail, *program.notes])]
        for name, text in (("stdout", fault.reply), ("stderr", fault.stderr.replace(folder, BOT_FOLDER))):
            lines += [f"Its {name}: {clip(text, _EVIDENCE_CHARS)}"] if text else []
        return "\n".join(lines)

    def startup_report(self, bot: Bot, rules: Rules, limits: Limits) -> tuple[str | None, list[str]]:
        """The result of `startup_check`, and what the organiser should be warned of whatever that result is."""
        failure = self.startup_check(bot, rules, limits)
        return failure, [*self.unmet_requirements(bot), *(() if failure else self.program(bot).notes)]

    def play(self, batch: Batch, emit: Callable[[Record], object]) -> None:
        """Play a batch, giving each record to `emit`. Raises HostError."""

        def log_and_emit(record: Record) -> None:
            for fault in record.faults:
                name = batch.bots[record.seating[fault.seat]].name
                log.info("%s: %s: %s: %s", game_id(batch.match_id, record.number), name, fault.kind, fault.detail)
            emit(record)

        try:
            players = [self.player(bot, batch.rules, batch.limits) for bot in batch.bots]
        except BotError as error:
            raise HostError(f"A bot that was built before cannot be built now. {error}") from None
        with Series(players, batch.rules, self.sandbox.policy.level, log_and_emit, batch.streaks) as series:
            for fixture in batch.fixtures:
                series.play(fixture)
        names = ", ".join(bot.name for bot in batch.bots)
        log.info("played %d games of match %s (%s)", len(batch.fixtures), batch.match_id, names)

    def _launcher(self, program: Program, limits: Limits) -> Callable[[], Process]:
        return partial(
            self.sandbox.start, program.recipe.run, program.folder, Quota(limits.memory_mb, limits.processes)
        )

    def _greet(self, program: Program) -> Silence | None:
        fault = self._hello_fault(program, Rules(), _SEARCH_LIMITS)
        return Silence(fault.stderr, fault.over_limit) if fault else None

    def _hello_fault(self, program: Program, rules: Rules, limits: Limits) -> FaultError | None:
        player = ProcessPlayer(self._launcher(program, limits), hello(rules, limits), limits)
        try:
            try:
                player.start()
            except OverdueError:
                player.stop()
                player.last_chance = True
                player.start()
        except FaultError as fault:
            return fault
        finally:
            player.stop()
        return None
