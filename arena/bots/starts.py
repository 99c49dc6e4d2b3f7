"""Finding how a bot starts by evidence: each possible start is built and sent `hello`, and the answer is kept."""

import json
import os
import shlex
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath

from pydantic import TypeAdapter

from arena.bots.bot_file import parameters_of
from arena.bots.build import BUILD_SECONDS, Builder, Program
from arena.bots.entry_points import START_NAMES
from arena.bots.explanations import explaining_line
from arena.bots.listing import quoted_path
from arena.bots.recipes import Start, possible_starts
from arena.errors import BotError, HostError
from arena.languages.language import Recipe
from arena.languages.sources import COMPILED, Source
from arena.model.bot import Bot
from arena.sandbox.sandbox import Sandbox
from arena.text import clip, join_words

MAX_TRIES = 12
SEARCH_SECONDS = BUILD_SECONDS
"""After this long, no other start is tried."""

_ANSWER = TypeAdapter(tuple[Recipe, tuple[str, ...]])


@dataclass(frozen=True)
class StartFailure:
    """Why a program did not answer `hello`. `over_limit` is whether more time or memory might have let it."""

    stderr: str
    over_limit: bool


Greet = Callable[[Program], StartFailure | None]
"""Starts a program and sends it `hello`. Returns None if it answers."""


@dataclass(frozen=True)
class _Attempt:
    """What came of one start: the program that answered, or else the failure that is most worth showing."""

    start: Start
    outcome: Program | BotError
    silence: StartFailure | None = None

    @property
    def answered(self) -> bool:
        return isinstance(self.outcome, Program) and not self.silence

    @property
    def is_the_bot(self) -> bool:
        """Whether this looks like the bot itself with a fault, and not like a helper that was never meant to play."""
        entry = self.start.entry
        silence = self.silence
        if not entry or (silence.over_limit if silence else entry.kind in COMPILED):
            return True
        has_crashed = bool(silence and silence.stderr)
        return not self.start.is_imported and (entry.is_like_a_bot or (has_crashed and "legal" in entry.text))

    @property
    def may_be_the_bot(self) -> bool:
        """Whether its author may have meant this to play. A shell script is a helper unless it is named as a start."""
        entry = self.start.entry
        is_helper = entry and entry.kind == "shell" and entry.path.stem not in START_NAMES
        return self.is_the_bot or not (is_helper or (self.silence and not self.silence.stderr))

    @property
    def name(self) -> str:
        return quoted_path(self.start.entry.path.parts) if self.start.entry else "its project's start"


def find_program(bot: Bot, builder: Builder, sandbox: Sandbox, greet: Greet) -> Program:
    """Build the bot and return its program. If nothing answers, that is the likeliest, whose fault can then be shown.

    Raises BotError if it does not build, or if two files are equally likely and both answer.
    """
    values = {each.name: each.value for each in parameters_of(builder.source(bot))}
    found = _find_start(bot, builder, sandbox, lambda program: greet(replace(program, parameters=values)))
    return replace(found, parameters=values)


def _find_start(bot: Bot, builder: Builder, sandbox: Sandbox, greet: Greet) -> Program:
    starts = possible_starts(builder.source(bot), bot.run, bot.build)
    if len(starts) == len(starts[0].recipes) == 1 and starts[0].recipes[0].run:
        return builder.programs(bot, starts[0].recipes[0], sandbox)[0]
    file = builder.place(bot, ([start.recipes for start in starts], sandbox.policy.python), sandbox, ".start")
    with suppress(OSError, ValueError):
        recipe, notes = _ANSWER.validate_json(file.read_bytes())
        return replace(builder.programs(bot, recipe, sandbox)[0], notes=notes)
    chosen = _Search(bot, builder, sandbox, greet).choose(starts)
    if isinstance(chosen.outcome, BotError):
        raise chosen.outcome
    if chosen.answered:
        _keep(file, chosen.outcome)
    return chosen.outcome


def _keep(file: Path, program: Program) -> None:
    try:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps([asdict(program.recipe), program.notes]))  # one that is cut short is not read
    except OSError as error:
        raise HostError(f"Cannot write in {file.parent}: {error.strerror}. Check the disk's space.") from None


class _Search:
    """Tries one bot's starts in order, with at most MAX_TRIES builds and greetings, begun within SEARCH_SECONDS."""

    def __init__(self, bot: Bot, builder: Builder, sandbox: Sandbox, greet: Greet) -> None:
        self._build = partial(builder.programs, bot, sandbox=sandbox)
        self._greet = greet
        self._tries = 0
        self._end = time.monotonic() + SEARCH_SECONDS
        self._failed_builds: dict[object, BotError] = {}

    def choose(self, starts: list[Start]) -> _Attempt:
        """Return the likeliest start that answers, unless a likelier one is the bot and is broken."""
        failed: list[_Attempt] = []
        for _, equals in groupby(starts, lambda start: start.rank):
            attempts = [self._try(start) for start in equals if self._tries < MAX_TRIES and not self._is_late()]
            if answered := [attempt for attempt in attempts if attempt.answered]:
                if broken := next((attempt for attempt in failed if attempt.is_the_bot), None):
                    other = f"`{_command(answered[0])}` answers `hello`."
                    return _with_note(broken, f"{other} If that is the bot, give it as `run` in bot.yaml.")
                _refuse_if_several(answered)
                passed_over = (each.name for each in failed + attempts if not each.answered and each.may_be_the_bot)
                if names := join_words(passed_over):
                    note = f"It starts from {answered[0].name}, because {names} did not answer `hello`."
                    return _with_note(answered[0], f"{note} To choose for yourself, give `run` in bot.yaml.")
                return answered[0]
            failed += attempts
        chosen = next((attempt for attempt in failed if attempt.may_be_the_bot), failed[0])
        if chosen.is_the_bot or len(failed) == 1:
            return chosen
        names = join_words(each.name for each in failed)
        return _with_note(chosen, f"None of {names} answers `hello`. To name the start, give `run` in bot.yaml.")

    def _is_late(self) -> bool:
        return bool(self._tries) and time.monotonic() > self._end

    def _try(self, start: Start) -> _Attempt:
        failures: list[_Attempt] = []
        for recipe in start.recipes:
            if failures and self._is_late():
                break
            try:
                if error := self._failed_builds.get(recipe.build):
                    raise error
                programs = self._build(recipe)
            except BotError as error:
                self._tries += 1
                if recipe.build:
                    self._failed_builds[recipe.build] = error
                failures.append(_Attempt(start, error))
                continue
            for program in programs[: max(1, MAX_TRIES - self._tries)]:
                self._tries += 1
                attempt = _Attempt(start, program, self._greet(program))
                if not attempt.answered:
                    failures.append(attempt)
                elif not recipe.run and len(programs) > 1:
                    return _with_note(attempt, f"Its build makes several programs, and `{_command(attempt)}` plays.")
                else:
                    return attempt
        # If nothing builds, the last recipe's error is the one to show: it is that of the project's own build.
        return min((each for each in failures if each.silence), key=_distance_from_the_fault, default=failures[-1])


def _distance_from_the_fault(attempt: _Attempt) -> tuple[bool, bool]:
    """Order one start's failures: a wrong way to import it, or another program of its build, says little of the bot."""
    program = attempt.outcome
    assert attempt.silence and isinstance(program, Program)
    file = program.folder / program.recipe.run[0]
    is_own_file = os.path.isfile(file) and file.resolve().is_relative_to(program.folder.resolve())
    is_other = is_own_file and "legal" not in Source(file.parent, PurePosixPath(file.name)).text
    return explaining_line(attempt.silence.stderr).startswith(("ImportError", "ModuleNotFoundError")), is_other


def _refuse_if_several(answered: list[_Attempt]) -> None:
    if len({each.start.entry and each.start.entry.data for each in answered}) > 1:
        raise BotError(
            f"It could start from {join_words((each.name for each in answered), 'or', most=5)}: each answers `hello`. "
            "Keep only one, or add a file named bot.yaml with the command that starts the bot after 'run: ', "
            "and any command that compiles it after 'build: '."
        )


def _command(attempt: _Attempt) -> str:
    return clip(shlex.join(attempt.outcome.recipe.run), 200) if isinstance(attempt.outcome, Program) else ""


def _with_note(attempt: _Attempt, note: str) -> _Attempt:
    if isinstance(program := attempt.outcome, Program):
        return replace(attempt, outcome=replace(program, notes=(*program.notes, note)))
    first, _, output = str(attempt.outcome).partition("\n")
    return replace(attempt, outcome=BotError(f"{first} {note}\n{output}".strip()))
