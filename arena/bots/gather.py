"""From whatever was handed in to the bot's own files, the same however they were packed."""

import codecs
import re
from collections.abc import Collection
from pathlib import Path

from arena.bots.archives import list_archive, looks_packed
from arena.bots.contents import contents
from arena.bots.folders import list_path
from arena.bots.listing import Files, shown
from arena.bots.names import as_meant, is_archive, is_paperwork, is_prose
from arena.errors import BotError
from arena.text import join_words

MAX_NESTING = 3

_CODE_FOLDERS = {"src", "source", "bin", "lib", "cmd", "com", "org", "net", "edu"}
_RUNS_PACKED = re.compile(r".*\.(jar|pyz)", re.IGNORECASE)
# A shell, make and the kernel's `#!` all take a carriage return for part of a word, and javac rejects a BOM.
_FUSSY = re.compile(r"(.*/)?([^/]*\.(sh|bash|mk|java)|(GNU)?makefile)", re.IGNORECASE)


def gather(path: Path, skip: Collection[Path] = ()) -> Files:
    """The bot at a path, out of its archives and wrapping folders. Raises BotError, or HostError."""
    files = _unwrapped(contents(list_path(path, skip)))
    opened = 0
    while archive := _lone_archive(files):
        opened += 1
        if opened > MAX_NESTING:
            raise BotError(f"It is packed in over {MAX_NESTING} archives, one inside the other. Pack it once.")
        files = _unwrapped(contents(list_archive(files[archive])))
    if not files:
        raise BotError("It holds no files. Hand in the bot's source code.")
    if len(files) == 1:
        files = {as_meant(name): data for name, data in files.items()}
    return {name: _mended(name, data) for name, data in files.items()}


def _unwrapped(files: Files) -> Files:
    """Step into a folder that has nothing but prose beside it, unless the code may count on the folder's name."""
    while True:
        tops = {name.partition("/")[:2] for name in files if "/" in name or not is_prose(name)}
        tops = {(top, slash) for top, slash in tops if not top.startswith(".")} or tops
        if len(tops) != 1:
            return files
        top, slash = tops.pop()
        if not slash or (top in _CODE_FOLDERS and f"{top}/bot.yaml" not in files) or _is_package(top, files):
            return files
        files = {name.removeprefix(f"{top}/"): data for name, data in files.items() if name.startswith(f"{top}/")}


def _is_package(folder: str, files: Files) -> bool:
    return f"{folder}/__init__.py" in files and f"{folder}/__main__.py" in files and f"{folder}/bot.yaml" not in files


def _lone_archive(files: Files) -> str | None:
    """The archive that has nothing but paperwork beside it, if there is one."""
    names = sorted(name for name in files if not is_paperwork(name.rpartition("/")[2]))
    if len(names) > 1 and all(map(is_archive, names)):
        raise BotError(f"It holds several archives: {join_words(shown((name,)) for name in names)}. Keep only one.")
    if len(names) != 1 or _RUNS_PACKED.fullmatch(names[0]):
        return None
    return names[0] if is_archive(names[0]) or looks_packed(files[names[0]]) else None


def _mended(name: str, data: bytes) -> bytes:
    """A script without the marks that Windows editors leave in it."""
    if (data.startswith((b"#!", codecs.BOM_UTF8 + b"#!")) or _FUSSY.fullmatch(name)) and b"\0" not in data:
        return data.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    return data
