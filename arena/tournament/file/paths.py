"""Finding the files that the paths in a tournament file refer to."""

import os
import unicodedata
from contextlib import suppress
from pathlib import Path

from arena.bots.names import on_disk
from arena.text import suggestion
from arena.yamlfile import quoted


def absolute(path: Path) -> Path:
    """Make a path absolute without resolving links, since a virtual environment's interpreter is a link."""
    if ".." not in path.parts:
        return path.absolute()
    split = len(path.parts) - path.parts[::-1].index("..")  # only the file system knows where `link/..` leads
    return Path(os.path.realpath(Path(*path.parts[:split])), *path.parts[split:])


def locate(base: Path, typed: str) -> Path:
    """Resolve a typed path, which may start with `~`, use backslashes, or compose accents either way, or not exist."""
    slashed = typed.replace("\\", "/")
    spellings = dict.fromkeys([typed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)])
    paths = [absolute(base / os.path.expanduser(on_disk(spelling))) for spelling in [*spellings, slashed]]
    return next(filter(os.path.exists, paths), paths[-1])


def missing(path: Path) -> str:
    """Say that a path does not exist, and what may have been meant."""
    absent = path
    while not os.path.exists(absent.parent):
        absent = absent.parent
    if "\t" in absent.name:
        return f"there is no {quoted(absent.name)}: in double quotes, \\t is a tab. Write paths with '/'."
    advice = ""
    with suppress(OSError):
        advice = suggestion(absent.name, sorted(name for name in os.listdir(absent.parent) if name[0] != "."))
    return f"there is no {quoted(absent.name)} in {absent.parent}. {advice or 'Create it, or correct the path.'}"
