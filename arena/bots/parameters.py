"""A bot's parameters: numbers in its bot.yaml that are added to its command, and that `arena tune` searches."""

import math
import re
from collections.abc import Mapping
from pathlib import PurePath
from typing import NamedTuple

from arena.model.bot import Command

MAX_PARAMETERS = 100

Values = Mapping[str, float]
"""A value for each parameter, by name. A whole-numbered parameter's value is an `int`."""

_SHELLS = ("sh", "bash", "dash")
_FINEST_STEPS = 1000  # a rounded value keeps enough digits to divide its range into this many steps


class Parameter(NamedTuple):
    """One parameter. Its three numbers are all `int` if it is whole-numbered, and otherwise all `float`."""

    name: str
    value: float
    min: float
    max: float

    @property
    def is_whole(self) -> bool:
        """Whether the parameter takes only whole numbers."""
        return isinstance(self.value, int)

    def share_of(self, value: float) -> float:
        """Return how far through the range a value is: 0 at `min`, and 1 at `max`."""
        return (value - self.min) / (self.max - self.min)

    def value_at(self, share: float) -> float:
        """Return the value at `share` of the way from `min` to `max`, rounded, and kept within the range."""
        exact = self.min + share * (self.max - self.min)
        digits = None if self.is_whole else math.ceil(math.log10(_FINEST_STEPS / (self.max - self.min)))
        return min(max(round(exact, digits), self.min), self.max)


def as_arguments(values: Values) -> Command:
    """Return a `--name=value` argument for each value."""
    return tuple(f"--{name}={value}" for name, value in values.items())


def unset(command: Command, values: Values) -> Command:
    """Return a `--name=value` argument for each of these values that the command does not already set."""
    return as_arguments({name: value for name, value in values.items() if not is_set_by(command, name)})


def with_arguments(command: Command, arguments: Command) -> Command:
    """Return a command with arguments added at its end.

    For `sh -c SCRIPT`, they go to the script's last command, unless the script itself uses `$@`, `$1` or the like.
    """
    match command:
        case (shell, "-c", script) if arguments and PurePath(shell).name in _SHELLS:
            uses_arguments = re.search(r"\$\{?[@*1-9]", script)
            if not uses_arguments:
                script = f'{script.rstrip()} "$@"'
            return shell, "-c", script, shell, *arguments  # the word after the script becomes $0
    return *command, *arguments


def is_set_by(command: Command, name: str) -> bool:
    """Whether a command gives a parameter a value."""
    return any(word.partition("=")[0] == f"--{name}" for word in command)
