"""Building, starting and playing bots in a sandbox: all that a worker needs to do its jobs."""

import logging
from collections.abc import Callable
from functools import partial

from arena.bots.build import Builder, Program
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
            self._programs[bot] = self.builder.program(bot, self.sandbox)
        return self._programs[bot]

    def launcher(self, bot: Bot, limits: Limits) -> Callable[[], Process]:
        """A function that starts a fresh process of the bot. Raises BotError if it does not build."""
        program = self.program(bot)
        return partial(
            self.sandbox.start, program.recipe.run, program.folder, Quota(limits.memory_mb, limits.processes)
        )

    def player(self, bot: Bot, rules: Rules, limits: Limits) -> ProcessPlayer:
        """A player for the bot, not yet started. Raises BotError if the bot does not build."""
        return ProcessPlayer(self.launcher(bot, limits), hello(rules, limits), limits)

    def startup_check(self, bot: Bot, rules: Rules, limits: Limits) -> str | None:
        """Build the bot and see it answer `hello`. Return why it cannot take part, or None if it can."""
        try:
            player = self.player(bot, rules, limits)
        except BotError as error:
            return str(error)
        try:
            try:
                player.start()
            except OverdueError:
                player.stop()
                player.last_chance = True
                player.start()
        except FaultError as error:
            fault, folder = error.at(0), str(self.program(bot).folder.resolve())
            lines = [f"It did not answer `hello`. {fault.detail}"]
            for name, text in (("stdout", fault.reply), ("stderr", fault.stderr.replace(folder, BOT_FOLDER))):
                lines += [f"Its {name}: {clip(text, _EVIDENCE_CHARS)}"] if text else []
            return "\n".join(lines)
        finally:
            player.stop()
        return None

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
