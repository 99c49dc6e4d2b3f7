"""Building, starting and playing bots in a sandbox: all that a worker needs to do its jobs."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from arena.bots.blame import blaming_the_files
from arena.bots.build import BUILD_QUOTA, Builder, Program
from arena.bots.explanations import advice_for
from arena.bots.requirements import unmet_requirements
from arena.bots.starts import StartFailure, find_program
from arena.errors import BotError, HostError
from arena.model.bot import Bot
from arena.model.match import Batch, game_id
from arena.model.record import Record
from arena.model.settings import Limits
from arena.protocol.lines import hello
from arena.referee.faults import FaultError, OverdueError
from arena.referee.process_player import ProcessPlayer
from arena.referee.series import Series
from arena.sandbox.launcher.requests import BOT_FOLDER
from arena.sandbox.policy import Quota
from arena.sandbox.process import Process
from arena.sandbox.sandbox import Sandbox
from arena.text import clip
from arena.uno.rules import Rules

_EVIDENCE_CHARS = 1000
# A batch that may stop early does so once its bots have thought for longer than both of these: a fixed time, and a
# multiple of the time that they took to start.
_LONG_BATCH_NS = 4 * 10**9
_LONG_BATCH_STARTUPS = 5
# The limits while the way to start a bot is searched for. They are the same for every tournament, so that a bot has one
# program. They are generous, because a contest's own limits may be.
_SEARCH_LIMITS = Limits(memory_mb=BUILD_QUOTA.memory_mb, processes=BUILD_QUOTA.processes)

log = logging.getLogger(__name__)


class StartupReport(NamedTuple):
    """The result of building a bot and seeing it answer `hello`."""

    failure: str | None  # why it cannot take part, or None if it can
    warnings: tuple[str, ...] = ()  # what the organiser should know either way
    seconds: float = 0  # its time to start


class BotExecutor:
    """Runs bots in one sandbox, and builds each of them once."""

    def __init__(self, sandbox: Sandbox, builder: Builder) -> None:
        self.sandbox = sandbox
        self.builder = builder
        self._programs: dict[Bot, Program] = {}

    def program(self, bot: Bot) -> Program:
        """The bot's built program. Raises BotError if it does not build."""
        as_built = bot.without_arguments
        if as_built not in self._programs:
            with blaming_the_files():
                self._programs[as_built] = find_program(as_built, self.builder, self.sandbox, self._greet)
        return replace(self._programs[as_built], arguments=bot.arguments)

    def unmet_requirements(self, bot: Bot) -> list[str]:
        """A sentence for each thing that the bot's project files ask for and the contest lacks."""
        with (
            suppress(BotError),
            blaming_the_files(),
        ):  # the sentences are only advice, so failing to get them is no error
            return unmet_requirements(self.builder.source(bot), Path(self.sandbox.policy.python))
        return []

    def launcher(self, bot: Bot, limits: Limits) -> Callable[[], Process]:
        """A function that starts a fresh process of the bot. Raises BotError if it does not build."""
        return self._launcher(self.program(bot), limits)

    def player(self, bot: Bot, rules: Rules, limits: Limits) -> ProcessPlayer:
        """A player for the bot, not yet started. Raises BotError if the bot does not build."""
        return ProcessPlayer(self.launcher(bot, limits), hello(rules, limits), limits)

    def startup_check(self, bot: Bot, rules: Rules, limits: Limits) -> str | None:
        """Build the bot and see it answer `hello`. Return why it cannot take part, or None if it can."""
        return self.startup_report(bot, rules, limits).failure

    def startup_report(self, bot: Bot, rules: Rules, limits: Limits) -> StartupReport:
        """Build the bot and see it answer `hello`."""
        unmet = tuple(self.unmet_requirements(bot))
        try:
            program = self.program(bot)
        except BotError as error:
            return StartupReport(str(error), unmet)
        player = ProcessPlayer(self._launcher(program, limits), hello(rules, limits), limits)
        error_at_hello = _hello_fault(player)
        if error_at_hello:
            return StartupReport(_explain_failed_hello(error_at_hello, program), unmet)
        return StartupReport(None, (*unmet, *program.notes), player.startup_ns / 1e9)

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
            played = 0
            for fixture in batch.fixtures:
                series.play(fixture)
                played += 1
                if batch.may_stop_early and _have_played_long(players):
                    break
        names = ", ".join(bot.name for bot in batch.bots)
        log.info("played %d games of match %s (%s)", played, batch.match_id, names)

    def _launcher(self, program: Program, limits: Limits) -> Callable[[], Process]:
        return partial(self.sandbox.start, program.command, program.folder, Quota(limits.memory_mb, limits.processes))

    def _greet(self, program: Program) -> StartFailure | None:
        """Try whether a program answers `hello`. Returns how it failed, or None if it answered."""
        player = ProcessPlayer(self._launcher(program, _SEARCH_LIMITS), hello(Rules(), _SEARCH_LIMITS), _SEARCH_LIMITS)
        fault = _hello_fault(player)
        return StartFailure(fault.stderr, fault.over_limit) if fault else None


def _explain_failed_hello(error: FaultError, program: Program) -> str:
    """Why a bot did not answer `hello`, with advice, and then a line for its stdout and one for its stderr."""
    fault = error.at(0)
    stderr = fault.stderr.replace(str(program.folder.resolve()), BOT_FOLDER)
    sentences = ["It did not answer `hello`.", fault.detail, *program.notes]
    if not advice_for(stderr):  # otherwise `fault.detail` has advice that is more exact
        sentences.extend(program.advice_on_arguments)
    lines = [" ".join(sentences)]
    for stream, text in (("stdout", fault.reply), ("stderr", stderr)):
        if text:
            lines.append(f"Its {stream}: {clip(text, _EVIDENCE_CHARS)}")
    return "\n".join(lines)


def _have_played_long(players: Sequence[ProcessPlayer]) -> bool:
    thinking = sum(player.total_ns for player in players)
    starting = sum(player.startup_ns for player in players)
    return thinking > max(_LONG_BATCH_NS, _LONG_BATCH_STARTUPS * starting)


def _hello_fault(player: ProcessPlayer) -> FaultError | None:
    """Start the player and stop it again, and return any fault. A start that the host spoils is tried once more."""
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
