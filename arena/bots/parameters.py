"""A bot's parameters: numbers in its bot.yaml that are added to its command, and that `arena tune` searches."""

import math
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from arena.model.bot import Command

MAX_PARAMETERS = 100

Values = Mapping[str, float]
"""A value for each parameter, by name. That of a whole-numbered parameter is an `int`."""

_SHELLS = ("sh", "bash", "dash")
_FINEST_STEPS = 1000  # in a parameter's range


class Parameter(NamedTuple):
    """One parameter. Its three numbers are all `int` if it is whole-numbered, and otherwise all `float`."""

    name: str
    value: float
    min: float
    max: float

    @property
    def is_whole(self) -> bool:
        """Whether it takes only whole numbers."""
        return isinstance(self.value, int)

    def share_of(self, value: float) -> float:
        """How far through the range a value is, from 0 to 1."""
        return (value - self.min) / (self.max - self.min)

    def value_at(self, share: float) -> float:
        """The value that is so far through the range, with no more digits than matter."""
        exact = self.min + share * (self.max - self.min)
        digits = None if self.is_whole else math.ceil(math.log10(_FINEST_STEPS / (self.max - self.min)))
        return min(max(round(exact, digits), self.min), self.max)


def as_arguments(values: Values) -> Command:
    """The arguments that give a bot these values."""
    return tuple(f"--{name}={value}" for name, value in values.items())


def unset(command: Command, values: Values) -> Command:
    """The arguments for each of these values that a command does not set itself."""
    return as_arguments({name: value for name, value in values.items() if not is_set_by(command, name)})


def with_arguments(command: Command, arguments: Command) -> Command:
    """A command with arguments at its end. After `sh -c`, that is the end of the script, unless it places them."""
    match command:
        case (shell, "-c", script) if arguments and PurePath(shell).name in _SHELLS:
            passes_them = re.search(r"\$\{?[@*1-9]", script)
            return shell, "-c", script if passes_them else f'{script.rstrip()} "$@"', shell, *arguments
    return *command, *arguments


def is_set_by(command: Command, name: str) -> bool:
    """Whether a command gives a parameter a value."""
    return any(word.partition("=")[0] == f"--{name}" for word in command)
