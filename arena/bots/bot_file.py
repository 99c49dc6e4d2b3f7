"""Reading a bot's bot.yaml, and saving new values of its parameters there."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from arena.bots.commands import TypedCommand
from arena.bots.parameters import MAX_PARAMETERS, Parameter, Values
from arena.errors import BotError
from arena.text import clip, one_line
from arena.yamlfile import ByName, Document, Number, Section, TextOrList, YamlError, quoted

MAX_AUTHOR = 200
MAX_DESCRIPTION = 1000


def _check_parameter_name(name: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_.-]{0,59}", name):
        raise ValueError(
            f"{quoted(name)} cannot be the name of an argument. Start with a letter, and go on with up to 59 letters "
            "from a to z, digits, '_' and '-'."
        )
    return name


class _Range(Section):
    """One parameter in bot.yaml."""

    value: Number
    """It is the value that the bot plays with."""
    min: Number
    """It is the lowest value worth trying."""
    max: Number
    """It is the highest value worth trying."""

    @model_validator(mode="before")
    @classmethod
    def _need_a_range(cls, value: object) -> object:
        if isinstance(value, str | list):
            raise ValueError("it needs a value and a range. Write it like {value: 6, min: 0, max: 30}.")
        return value

    @model_validator(mode="after")
    def _check_order(self) -> Self:
        if None in (self.value, self.min, self.max):
            return self
        if self.min >= self.max:
            raise ValueError(f"its min, {self.min}, is not below its max, {self.max}. Make min the lower one.")
        if not self.min <= self.value <= self.max:
            raise ValueError(
                f"its value, {self.value}, is outside its range, {self.min} to {self.max}. "
                "Change the value, or widen the range."
            )
        return self


class BotFile(Section):
    """The keys of bot.yaml."""

    run: TypedCommand = None
    build: TypedCommand = None
    author: TextOrList = ""
    description: str = ""
    parameters: Annotated[
        ByName[Annotated[str, AfterValidator(_check_parameter_name)], _Range], Field(max_length=MAX_PARAMETERS)
    ] = {}


def find_bot_file(folder: Path) -> Path | None:
    """Return the bot.yaml in a bot's folder, or None. A name such as Bot.yml is accepted, but the exact name wins."""
    # Notepad adds .txt unasked.
    named = [path for path in folder.iterdir() if re.fullmatch(r"bot\.ya?ml(\.txt)?", path.name, re.IGNORECASE)]
    files = [path for path in named if path.is_file()]
    return min(files, key=lambda path: (path.name != "bot.yaml", path.name), default=None)


def read_bot_file(folder: Path) -> BotFile:
    """Return the keys of a bot's bot.yaml, or the defaults if it has no such file. Raises BotError."""
    file = find_bot_file(folder)
    if not file:
        return BotFile()
    _, bot_file = _read(file)
    return bot_file


def credits_of(folder: Path) -> tuple[str, str]:
    """Return the author and the description in a snapshot's bot.yaml, each on one line, or empty."""
    try:
        bot_file = read_bot_file(folder)
    except BotError:
        return "", ""
    author = bot_file.author if isinstance(bot_file.author, str) else ", ".join(bot_file.author)
    return clip(one_line(author), MAX_AUTHOR), clip(one_line(bot_file.description), MAX_DESCRIPTION)


def parameters_of(folder: Path) -> list[Parameter]:
    """The parameters in a bot's bot.yaml. Raises BotError."""
    return _parameters_in(read_bot_file(folder))


def save_values(file: Path, tuned: Sequence[Parameter], values: Values) -> None:
    """Put new values of some parameters in a bot.yaml, and leave the rest of it as it was typed. Raises BotError."""
    document, bot_file = _read(file)
    before = _parameters_in(bot_file)
    if not set(tuned) <= set(before):
        raise BotError(f"The parameters in {file} have been edited, so nothing was saved. Type the values in.")
    wanted = [parameter._replace(value=values.get(parameter.name, parameter.value)) for parameter in before]
    file = file.resolve()
    draft = file.with_name(f".{file.name}.swp")  # snapshots leave out a file of this name, as junk
    try:
        draft.write_bytes(document.edited({("parameters", name, "value"): str(new) for name, new in values.items()}))
        if not _has_parameters(draft, wanted):
            raise BotError(f"In {file}, an alias shares a value, so nothing was saved. Type the values in.")
        draft.chmod(file.stat().st_mode)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _has_parameters(file: Path, wanted: list[Parameter]) -> bool:
    """Whether a bot.yaml is valid and has exactly these parameters."""
    try:
        _, bot_file = _read(file)
    except BotError:
        return False
    return _parameters_in(bot_file) == wanted


def _read(file: Path) -> tuple[Document, BotFile]:
    try:
        document = Document(file, file.name)
        bot_file = document.read(BotFile)
        document.finish()
    except YamlError as error:
        raise BotError(str(error)) from None
    return document, bot_file


def _parameters_in(bot_file: BotFile) -> list[Parameter]:
    """Return the file's parameters. A parameter is whole-numbered only if its value, min and max all are."""
    parameters = []
    for name, typed in bot_file.parameters.items():
        is_whole = all(isinstance(number, int) for number in (typed.value, typed.min, typed.max))
        convert = int if is_whole else float
        parameters.append(Parameter(name, convert(typed.value), convert(typed.min), convert(typed.max)))
    return parameters
