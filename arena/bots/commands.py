"""The `run` and `build` commands, as they are typed in a tournament file or in bot.yaml."""

import re
import shlex
from typing import Annotated

from pydantic import AfterValidator

from arena.model.bot import Command
from arena.text import clip, escape_controls
from arena.yamlfile import TextOrList

MAX_COMMAND = 10_000

_QUOTED = re.compile(r"""'[^']*'|"(?:\\.|[^"\\])*"|\\\W""", re.DOTALL)
_NEEDS_SHELL = re.compile(r"&&|\|\||[|&;<>`\n]|\$[\w({]\w*|\*\.\w+|^cd(?= )|^\w+=")


def command(typed: str | list[str] | None) -> Command | None:
    """Split a command into words, or return None if it is empty. Raises ValueError if only a shell could run it."""
    if typed is None:
        return None
    if sum(map(len, typed)) > MAX_COMMAND:
        raise ValueError(f"it is over {MAX_COMMAND:,} characters long. Move it into a script.")
    if isinstance(typed, str):
        continued_lines_joined = typed.replace("\\\n", "")
        words = _split(continued_lines_joined.strip())
    else:
        words = typed
    if any(escape_controls(word) != word for word in words):
        raise ValueError("it holds a control character. Remove it, and write paths with '/'.")
    if words and not words[0]:
        raise ValueError("its first word is empty. Start with the program to run.")
    if isinstance(typed, list) and words and re.match(r"[\w+-]+ ", words[0]):
        raise ValueError("a list holds the words of one command. Give each word its own item, or write one string.")
    return tuple(words) or None


def _split(text: str) -> list[str]:
    """Split text into words as a shell would. Raises ValueError if the text needs any other feature of a shell."""
    try:
        words = shlex.split(text)
    except ValueError:
        raise ValueError("a quote is not closed, or it ends in a backslash. Close or remove it.") from None
    unquoted = _QUOTED.sub("''", text)
    if "\\" in unquoted:
        raise ValueError("it holds a backslash. Write paths with '/'.")
    if shell_syntax := _NEEDS_SHELL.search(unquoted):
        script = clip(shlex.quote(text.replace("\n", " && ")), 200)
        raise ValueError(f"{shell_syntax[0]!r} needs a shell, and commands run without one. Write: sh -c {script}")
    return words


def _checked(typed: str | list[str] | None) -> str | list[str] | None:
    """Return a typed command unchanged, after `command` has accepted it. Raises ValueError."""
    if isinstance(typed, list) and None in typed:  # None stands for a word whose mistake is already reported
        return None
    command(typed)
    return typed


TypedCommand = Annotated[TextOrList | None, AfterValidator(_checked)]
"""The type of a `run` or `build` key: a value that `command` accepts."""
