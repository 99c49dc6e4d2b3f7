"""Finding how a bot starts, by trial: each possible start is built and sent `hello`, and the choice is cached."""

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

_CACHED_CHOICE = TypeAdapter(tuple[Recipe, tuple[str, ...]])  # a program's recipe and notes


@dataclass(frozen=True)
class StartFailure:
    """Why a program did not answer `hello`. `over_limit` is true if it ran out of time or memory."""

    stderr: str
    over_limit: bool


Greet = Callable[[Program], StartFailure | None]
"""Starts a program and sends it `hello`. Returns None if it answers."""


@dataclass(frozen=True)
class _Attempt:
    """The result of trying one start.

    `outcome` is the program that was built, or the build's error. `failure` is set if that program did not answer.
    """

    start: Start
    outcome: Program | BotError
    failure: StartFailure | None = None

    @property
    def answered(self) -> bool:
        return isinstance(self.outcome, Program) and not self.failure

    @property
    def is_the_bot(self) -> bool:
        """Whether a failed start looks like the bot itself with a fault, and not like a helper that never plays."""
        entry = self.start.entry
        if not entry:  # a command or a project file named this start
            return True
        if self.failure and self.failure.over_limit:
            return True
        if not self.failure and entry.kind in COMPILED:  # it did not compile
            return True
        if self.start.is_imported:
            return False
        has_crashed = bool(self.failure and self.failure.stderr)
        return entry.is_like_a_bot or (has_crashed and "legal" in entry.text)

    @property
    def may_be_the_bot(self) -> bool:
        """Whether the author may have meant a failed start to play. This is a weaker test than `is_the_bot`."""
        if self.is_the_bot:
            return True
        entry = self.start.entry
        is_helper_script = entry and entry.kind == "shell" and entry.path.stem not in START_NAMES
        failed_silently = self.failure and not self.failure.stderr
        return not is_helper_script and not failed_silently

    @property
    def name(self) -> str:
        """The start's name in a message."""
        return quoted_path(self.start.entry.path.parts) if self.start.entry else "its project's start"


def find_program(bot: Bot, builder: Builder, sandbox: Sandbox, greet: Greet) -> Program:
    """Build the bot, and return its program with the values of its parameters.

    If no start answers `hello`, the likeliest program is returned, so that its fault can be shown.
    Raises BotError if the bot does not build, or if two files are equally likely and both answer.
    """
    values = {parameter.name: parameter.value for parameter in parameters_of(builder.source(bot))}

    def greet_with_values(program: Program) -> StartFailure | None:
        return greet(replace(program, parameters=values))

    program = _choose_program(bot, builder, sandbox, greet_with_values)
    return replace(program, parameters=values)


def _choose_program(bot: Bot, builder: Builder, sandbox: Sandbox, greet: Greet) -> Program:
    """Return the bot's only possible program, or else the cached choice, or else the result of a search."""
    starts = possible_starts(builder.source(bot), bot.run, bot.build)
    first_recipe = starts[0].recipes[0]
    has_one_recipe = len(starts) == 1 and len(starts[0].recipes) == 1
    if has_one_recipe and first_recipe.run:
        return builder.programs(bot, first_recipe, sandbox)[0]

    cache_key = ([start.recipes for start in starts], sandbox.policy.python)
    cache_file = builder.cache_path(bot, cache_key, sandbox, ".start")
    with suppress(OSError, ValueError):
        recipe, notes = _CACHED_CHOICE.validate_json(cache_file.read_bytes())
        program = builder.programs(bot, recipe, sandbox)[0]
        return replace(program, notes=notes)

    chosen = _Search(bot, builder, sandbox, greet).choose(starts)
    if isinstance(chosen.outcome, BotError):
        raise chosen.outcome
    if chosen.answered:
        _cache_choice(cache_file, chosen.outcome)
    return chosen.outcome


def _cache_choice(file: Path, program: Program) -> None:
    try:
        file.parent.mkdir(exist_ok=True)
        file.write_text(json.dumps([asdict(program.recipe), program.notes]))  # a partly written file is ignored
    except OSError as error:
        raise HostError(f"Cannot write in {file.parent}: {error.strerror}. Check the disk's space.") from None


class _Search:
    """Tries one bot's starts in order, with at most MAX_TRIES builds and greetings, begun within SEARCH_SECONDS."""

    def __init__(self, bot: Bot, builder: Builder, sandbox: Sandbox, greet: Greet) -> None:
        self._build = partial(builder.programs, bot, sandbox=sandbox)
        self._greet = greet
        self._tries = 0
        self._deadline = time.monotonic() + SEARCH_SECONDS
        self._failed_builds: dict[object, BotError] = {}

    def choose(self, starts: list[Start]) -> _Attempt:
        """Return the attempt at the likeliest start that answers, unless a likelier start is the bot and is broken.

        Starts of equal rank are tried together. If no start answers, return the failure that is most worth showing.
        """
        failed: list[_Attempt] = []
        for _, tied_starts in groupby(starts, lambda start: start.rank):
            attempts = [self._try_start(start) for start in tied_starts if self._may_try_another()]
            if any(attempt.answered for attempt in attempts):
                return _choose_answer(attempts, failed)
            failed += attempts
        return _choose_failure(failed)

    def _may_try_another(self) -> bool:
        return self._tries < MAX_TRIES and not self._is_late()

    def _is_late(self) -> bool:
        """Whether the search's time is up. The first try is always allowed."""
        return self._tries > 0 and time.monotonic() > self._deadline

    def _try_start(self, start: Start) -> _Attempt:
        """Try a start's recipes in order. Return the first attempt that answers, or else the most telling failure."""
        failed: list[_Attempt] = []
        for recipe in start.recipes:
            if failed and self._is_late():
                break
            try:
                programs = self._build_programs(recipe)
            except BotError as error:
                self._tries += 1
                failed.append(_Attempt(start, error))
                continue
            tries_left = max(1, MAX_TRIES - self._tries)
            for program in programs[:tries_left]:
                self._tries += 1
                attempt = _Attempt(start, program, self._greet(program))
                if not attempt.answered:
                    failed.append(attempt)
                elif not recipe.run and len(programs) > 1:
                    return _with_note(
                        attempt, f"Its build makes several programs, and `{_shown_command(attempt)}` plays."
                    )
                else:
                    return attempt
        built = [attempt for attempt in failed if attempt.failure]
        if built:
            return min(built, key=_reasons_to_discount)
        # If nothing builds, the last recipe's error is the one to show: it is that of the project's own build.
        return failed[-1]

    def _build_programs(self, recipe: Recipe) -> list[Program]:
        """Build a recipe. If the same build commands have already failed, raise their BotError again instead."""
        if recipe.build in self._failed_builds:
            raise self._failed_builds[recipe.build]
        try:
            return self._build(recipe)
        except BotError as error:
            if recipe.build:
                self._failed_builds[recipe.build] = error
            raise


def _choose_answer(attempts: list[_Attempt], likelier_failures: list[_Attempt]) -> _Attempt:
    """Choose among attempts of equal rank, of which at least one answered, and note any doubt for the author.

    If a likelier start failed and looks like the bot itself, that failure is chosen instead.
    """
    answered = [attempt for attempt in attempts if attempt.answered]
    chosen = answered[0]
    for failed in likelier_failures:
        if failed.is_the_bot:
            note = f"`{_shown_command(chosen)}` answers `hello`. If that is the bot, give it as `run` in bot.yaml."
            return _with_note(failed, note)
    _refuse_if_several(answered)
    unanswered = [attempt for attempt in likelier_failures + attempts if not attempt.answered]
    passed_over = join_words(attempt.name for attempt in unanswered if attempt.may_be_the_bot)
    if not passed_over:
        return chosen
    note = f"It starts from {chosen.name}, because {passed_over} did not answer `hello`."
    return _with_note(chosen, f"{note} To choose for yourself, give `run` in bot.yaml.")


def _choose_failure(failed: list[_Attempt]) -> _Attempt:
    """Choose the attempt to show when no start answered: the first that may be the bot, or else the first of all."""
    chosen = next((attempt for attempt in failed if attempt.may_be_the_bot), failed[0])
    if chosen.is_the_bot or len(failed) == 1:
        return chosen
    names = join_words(attempt.name for attempt in failed)
    return _with_note(chosen, f"None of {names} answers `hello`. To name the start, give `run` in bot.yaml.")


def _reasons_to_discount(attempt: _Attempt) -> tuple[bool, bool]:
    """Return a sort key that puts first the failure that says most about the bot's own fault.

    An import error may only mean that the recipe was wrong, and a program that never mentions `legal` is probably
    another product of the same build.
    """
    program = attempt.outcome
    assert attempt.failure and isinstance(program, Program)
    file = program.folder / program.recipe.run[0]
    is_bots_file = os.path.isfile(file) and file.resolve().is_relative_to(program.folder.resolve())
    is_other_program = is_bots_file and "legal" not in Source(file.parent, PurePosixPath(file.name)).text
    is_import_error = explaining_line(attempt.failure.stderr).startswith(("ImportError", "ModuleNotFoundError"))
    return is_import_error, is_other_program


def _refuse_if_several(answered: list[_Attempt]) -> None:
    """Raise BotError if several starts answered, unless their files are copies of each other."""
    entries = [attempt.start.entry for attempt in answered]
    contents = {entry.data if entry else None for entry in entries}
    if len(contents) > 1:
        names = join_words((attempt.name for attempt in answered), "or", most=5)
        raise BotError(
            f"It could start from {names}: each answers `hello`. "
            "Keep only one, or add a file named bot.yaml with the command that starts the bot after 'run: ', "
            "and any command that compiles it after 'build: '."
        )


def _shown_command(attempt: _Attempt) -> str:
    return clip(shlex.join(attempt.outcome.recipe.run), 200) if isinstance(attempt.outcome, Program) else ""


def _with_note(attempt: _Attempt, note: str) -> _Attempt:
    """Return the attempt with a note for the author: among its program's notes, or on its error's first line."""
    outcome = attempt.outcome
    if isinstance(outcome, Program):
        noted_program = replace(outcome, notes=(*outcome.notes, note))
        return replace(attempt, outcome=noted_program)
    summary, _, build_output = str(outcome).partition("\n")
    noted_error = BotError(f"{summary} {note}\n{build_output}".strip())
    return replace(attempt, outcome=noted_error)
