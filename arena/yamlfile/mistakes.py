"""What is wrong with a file, and where."""

from collections.abc import Iterable
from typing import NamedTuple

from arena.errors import UsageError
from arena.text import clip, escape_controls


class Mistake(NamedTuple):
    """A cause and its fix. Line 0 stands for the whole file."""

    line: int
    message: str

    def located(self, label: str) -> str:
        """`file:line: message`, the form that editors and terminals turn into a link."""
        return escape_controls(
            f"{label}:{self.line}: {self.message}" if self.line else f"{label}: {self.message}"
        ).strip()


class UnreadableError(Exception):
    """A mistake after which nothing more can be read."""

    def __init__(self, line: int, message: str) -> None:
        self.mistake = Mistake(line, message)


class YamlError(UsageError):
    """All the mistakes in one file."""

    @classmethod
    def of(cls, label: str, mistakes: Iterable[Mistake]) -> "YamlError":
        """One line for each mistake, in the file's order."""
        return cls("\n".join(mistake.located(label) for mistake in sorted(mistakes, key=lambda found: found.line)))


def quoted(text: str) -> str:
    """What was typed, made fit to stand in a message."""
    return "'" + escape_controls(clip(text, 120)).replace("\n", r"\n").replace("\t", r"\t") + "'"
