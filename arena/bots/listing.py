"""Listing the files of an untrusted bot, and reading them within the limits on size.

`list_path` lists a folder without following links or opening pipes, as `archives.list_archive` does for an archive.
`read_files` turns either listing into the files' bytes.
"""

import errno
import os
import re
import stat
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import TypeAlias

from arena.bots.names import decoded, is_cache, is_document, is_junk
from arena.errors import BotError, HostError
from arena.system import PLAIN_READ
from arena.text import clip, one_line

MAX_BYTES = 256 * 2**20
MAX_FILES = 10_000
MAX_DEPTH = 32
MAX_PATH_BYTES = 700  # leaves room for the snapshot store's own path within macOS's 1,024
MAX_NAME_BYTES = 255

# An archive may also hold caches and version history, which are listed but not kept.
MAX_LISTED_BYTES = 4 * MAX_BYTES
MAX_LISTED = 5 * MAX_FILES

_MAX_STEPS = 200  # path components followed for one link, through any other links
_MAX_BROKEN_LINKS = 20
_MAX_SEARCHED = 2**20  # of each file, for the name of a broken link
_BOT_ERRNOS = {errno.EACCES, errno.EPERM, errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG}

Parts = tuple[str, ...]
Files = dict[str, bytes]
"""A bot's files, by relative path."""


@dataclass(frozen=True, slots=True)
class File:
    """A plain file that has not been read yet. Reading in order of `position` never rewinds an archive."""

    size: int
    read: Callable[[], bytes]
    position: int = 0


@dataclass(frozen=True, slots=True)
class SymbolicLink:
    """A symbolic link. Its target is relative to the link's own folder."""

    target: str
    has_target: bool = False  # on this machine, which is never asked about a link in an archive


Entry = File | SymbolicLink | None
"""None stands for a device, a pipe or a socket."""
_Tree: TypeAlias = dict[str, "Entry | _Tree"]


def quoted_path(parts: Parts) -> str:
    """Quote a path within a bot for a message."""
    return f"'{one_line(clip('/'.join(parts), 120))}'"


def too_big() -> BotError:
    """Return the error for a bot that is over the size limit."""
    return BotError(f"It is over the limit of {MAX_BYTES >> 20} MiB unpacked. Leave out what it does not need to play.")


def too_many() -> BotError:
    """Return the error for a bot that is over the limit on files."""
    return BotError(f"It has over {MAX_FILES:,} files and folders. Leave out what it does not need to play.")


def check_path(parts: Parts) -> None:
    """Refuse a path that is too deep or too long to be written everywhere."""
    if len(parts) > MAX_DEPTH:
        raise BotError(f"{quoted_path(parts)} is over {MAX_DEPTH} folders deep. Move it up.")
    lengths = [len(part.encode()) for part in parts]
    if max(lengths, default=0) > MAX_NAME_BYTES or sum(lengths) + len(lengths) > MAX_PATH_BYTES:
        raise BotError(f"The path {quoted_path(parts)} is too long. Shorten it.")


def list_path(path: Path, skip: Collection[Path]) -> Iterator[tuple[Parts, Entry]]:
    """List one file, or everything in a folder except junk and the paths in `skip`."""
    root = Path(os.path.realpath(path))
    name = (decoded(os.fsencode(path.name)),)
    if os.path.isdir(root):
        yield from _list_folder(root, root, (), {Path(os.path.realpath(skipped)) for skipped in skip}, count(1))
    else:
        yield name, _entry(root, root, name)


def _list_folder(
    root: Path, folder: Path, parts: Parts, skip: set[Path], seen: Iterator[int]
) -> Iterator[tuple[Parts, Entry]]:
    check_path(parts)
    with _reading(parts):
        names = sorted(os.listdir(folder))
    if parts and is_cache(names):
        return
    for name in names:
        if next(seen) > MAX_LISTED:
            raise too_many()
        path = folder / name
        here = (*parts, decoded(os.fsencode(name)))
        if is_junk(name) or path in skip or (os.path.islink(path) and Path(os.path.realpath(path)) in skip):
            continue
        if os.path.isdir(path) and not os.path.islink(path):
            yield from _list_folder(root, path, here, skip, seen)
        else:
            yield here, _entry(root, path, here)


def _entry(root: Path, path: Path, parts: Parts) -> Entry:
    with _reading(parts):
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            target = os.readlink(path)
            if os.path.isabs(target) and (real := Path(os.path.realpath(target))).is_relative_to(root):
                target = os.path.relpath(real, path.parent)
            return SymbolicLink(decoded(os.fsencode(target)), os.path.exists(path))
    return File(status.st_size, partial(_read, path, parts, status)) if stat.S_ISREG(status.st_mode) else None


def _read(path: Path, parts: Parts, listed: os.stat_result) -> bytes:
    # Since it was listed, the file may have been swapped for a link or a pipe.
    with _reading(parts), open(os.open(path, PLAIN_READ), "rb") as file:
        status = os.fstat(file.fileno())
        same = os.path.samestat(status, listed) and stat.S_ISREG(status.st_mode)
        if not same or len(data := file.read(listed.st_size + 1)) != listed.st_size:
            raise BotError(f"{quoted_path(parts)} changed while it was being read. Try again.")
    return data


@contextmanager
def _reading(parts: Parts) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        blame = BotError if error.errno in _BOT_ERRNOS else HostError
        what = quoted_path(parts) if parts else "Its folder"
        raise blame(f"{what} cannot be read: {error.strerror}. Check that it is there and readable.") from None


def read_files(listing: Iterable[tuple[Parts, Entry]]) -> Files:
    """Check a listing against the limits, then read its files, without junk and with links as copies."""
    tree = _tree(listing)
    files: list[tuple[Parts, File]] = []
    broken: list[Parts] = []
    size = 0
    for number, (parts, file) in enumerate(_walk(tree, tree, (), (), ()), 1):
        if number > MAX_FILES:
            raise too_many()
        if isinstance(file, SymbolicLink):
            if file.has_target or len(broken) == _MAX_BROKEN_LINKS:
                raise _points_outside(parts)
            broken.append(parts)
        elif file:
            files.append((parts, file))
            size += file.size
        if size > MAX_BYTES:
            raise too_big()
    data = {file: file.read() for file in sorted({file for _, file in files}, key=lambda file: file.position)}
    found = {"/".join(parts): data[file] for parts, file in files}
    for link in broken:
        if not found or _is_named_in(found, link):
            raise _points_outside(link)
    return found


def _is_named_in(files: Files, link: Parts) -> bool:
    """Whether the bot's code may use a link. Documents and shell scripts often name one that it does not need."""
    name = re.compile(re.escape(os.path.splitext(link[-1])[0].encode()) + rb"\b")
    code = (data for path, data in files.items() if not is_document(os.path.basename(path)) and path[-3:] != ".sh")
    return any(name.search(data, 0, _MAX_SEARCHED) for data in code)


def _points_outside(link: Parts) -> BotError:
    return BotError(
        f"The link {quoted_path(link)} points outside the bot's folder. Put a copy of the file in its place."
    )


def _tree(listing: Iterable[tuple[Parts, Entry]]) -> _Tree:
    tree: _Tree = {}
    listed = 0
    for parts, entry in listing:
        check_path(parts)
        if any(map(is_junk, parts)):
            continue
        if isinstance(entry, File) and entry.size > MAX_BYTES:  # refuse now: listing the next entry would unpack it
            raise too_big()
        folder: Entry | _Tree = tree
        for part in parts[:-1]:
            if isinstance(folder, dict):
                listed += part not in folder
                folder = folder.setdefault(part, {})
        if not isinstance(folder, dict) or isinstance(folder.get(parts[-1]), dict):
            raise BotError(f"{quoted_path(parts)} uses one name for both a file and a folder. Rename one.")
        folder[parts[-1]] = entry
        listed += 1
        if listed > MAX_LISTED:
            raise too_many()
    return tree


def _walk(
    tree: _Tree, folder: _Tree, source: Parts, copy: Parts, open_folders: tuple[Parts, ...]
) -> Iterator[tuple[Parts, File | SymbolicLink | None]]:
    """Yield everything in the folder at `source`, with the path it will have under `copy`.

    A folder comes as None, and a link stays one only if it points outside the bot.
    """
    for name, entry in folder.items():
        origin = (*source, name)
        parts = (*copy, name)
        check_path(parts)
        if isinstance(entry, SymbolicLink):
            if not (end := _follow(tree, origin)):
                yield parts, entry
                continue
            origin, entry = end
        if entry is None:
            raise BotError(f"{quoted_path(parts)} is a device, a pipe or a socket, not a file. Remove it.")
        yield parts, entry if isinstance(entry, File) else None
        if isinstance(entry, dict) and not is_cache(entry):
            if origin in (*open_folders, source):
                raise BotError(f"The link {quoted_path(parts)} leads back to a folder that holds it. Remove it.")
            yield from _walk(tree, entry, origin, parts, (*open_folders, source))


def _follow(tree: _Tree, start: Parts) -> tuple[Parts, File | _Tree | None] | None:
    """Return where a link ends and what is there, or None if it leaves the bot. A missing file is an empty folder."""
    trail: list[tuple[str, Entry | _Tree]] = [("", tree)]
    steps = list(reversed(start))
    for _ in range(_MAX_STEPS):
        _, here = trail[-1]
        if isinstance(here, SymbolicLink):
            if here.target.startswith("/"):
                return None
            trail.pop()
            steps += reversed(here.target.split("/", _MAX_STEPS))
        elif not steps:
            return tuple(name for name, _ in trail[1:]), here
        elif (step := steps.pop()) == "..":
            trail.pop()
            if not trail:
                return None
        elif step not in ("", "."):
            trail.append((step, here.get(step, {}) if isinstance(here, dict) else {}))
    raise BotError(f"The link {quoted_path(start)} goes round in a circle. Remove it.")
