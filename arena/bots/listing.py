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
_MAX_SEARCHED_BYTES = 2**20  # how much of each file is searched for the name of a broken link
# The failures to read a file that are blamed on the bot. Any other is blamed on the host.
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
    target_exists: bool = False  # on this machine; always False for a link in an archive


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
    path_length = sum(lengths) + len(parts)  # with a slash for each part
    if max(lengths, default=0) > MAX_NAME_BYTES or path_length > MAX_PATH_BYTES:
        raise BotError(f"The path {quoted_path(parts)} is too long. Shorten it.")


def list_path(path: Path, skip: Collection[Path]) -> Iterator[tuple[Parts, Entry]]:
    """List one file, or everything in a folder except junk and the paths in `skip`."""
    root = Path(os.path.realpath(path))
    if os.path.isdir(root):
        real_skip = {Path(os.path.realpath(skipped)) for skipped in skip}
        yield from _list_folder(root, root, (), real_skip, count(1))
    else:
        parts = (decoded(os.fsencode(path.name)),)
        yield parts, _entry_at(root, root, parts)


def _list_folder(
    root: Path, folder: Path, parts: Parts, skip: set[Path], name_counter: Iterator[int]
) -> Iterator[tuple[Parts, Entry]]:
    """List a folder and its subfolders. `parts` is its path within `root`. All calls share one `name_counter`."""
    check_path(parts)
    with _reporting_unreadable(parts):
        names = sorted(os.listdir(folder))
    if parts and is_cache(names):
        return
    for name in names:
        if next(name_counter) > MAX_LISTED:
            raise too_many()
        path = folder / name
        if is_junk(name) or path in skip:
            continue
        if os.path.islink(path) and Path(os.path.realpath(path)) in skip:
            continue
        child_parts = (*parts, decoded(os.fsencode(name)))
        if os.path.isdir(path) and not os.path.islink(path):
            yield from _list_folder(root, path, child_parts, skip, name_counter)
        else:
            yield child_parts, _entry_at(root, path, child_parts)


def _entry_at(root: Path, path: Path, parts: Parts) -> Entry:
    """Describe what is at a path, without opening it. An absolute link to a place within `root` is made relative."""
    with _reporting_unreadable(parts):
        status = path.lstat()
        if stat.S_ISLNK(status.st_mode):
            target = os.readlink(path)
            if os.path.isabs(target):
                real_target = Path(os.path.realpath(target))
                if real_target.is_relative_to(root):
                    target = os.path.relpath(real_target, path.parent)
            return SymbolicLink(decoded(os.fsencode(target)), os.path.exists(path))
    if stat.S_ISREG(status.st_mode):
        return File(status.st_size, partial(_read_unchanged, path, parts, status))
    return None


def _read_unchanged(path: Path, parts: Parts, listed: os.stat_result) -> bytes:
    """Read a file. Raises BotError unless it is still the file that was `listed`, with the same size."""
    # Since it was listed, the file may have been swapped for a link or a pipe.
    with _reporting_unreadable(parts), open(os.open(path, PLAIN_READ), "rb") as file:
        status = os.fstat(file.fileno())
        if os.path.samestat(status, listed) and stat.S_ISREG(status.st_mode):
            data = file.read(listed.st_size + 1)
            if len(data) == listed.st_size:
                return data
    raise BotError(f"{quoted_path(parts)} changed while it was being read. Try again.")


@contextmanager
def _reporting_unreadable(parts: Parts) -> Iterator[None]:
    """Turn an OSError in reading a path into a BotError or a HostError, according to its cause."""
    try:
        yield
    except OSError as error:
        error_class = BotError if error.errno in _BOT_ERRNOS else HostError
        subject = quoted_path(parts) if parts else "Its folder"
        raise error_class(f"{subject} cannot be read: {error.strerror}. Check that it is there and readable.") from None


def read_files(listing: Iterable[tuple[Parts, Entry]]) -> Files:
    """Check a listing against the limits, then read its files, without junk and with links as copies.

    A broken link is left out, unless the bot's code may use it. Raises BotError or HostError.
    """
    unread, broken_links = _files_and_broken_links(_build_tree(listing))
    distinct = {file for _, file in unread}  # several links may lead to one file
    data = {file: file.read() for file in sorted(distinct, key=lambda file: file.position)}
    files = {"/".join(parts): data[file] for parts, file in unread}
    for link in broken_links:
        if not files or _code_mentions(link, files):
            raise _points_outside(link)
    return files


def _files_and_broken_links(tree: _Tree) -> tuple[list[tuple[Parts, File]], list[Parts]]:
    """Return a tree's files, and its links to outside paths that do not exist. Raises BotError beyond the limits."""
    files: list[tuple[Parts, File]] = []
    broken_links: list[Parts] = []
    size = 0
    for number, (parts, entry) in enumerate(_walk(tree, tree, (), (), ()), 1):
        if number > MAX_FILES:
            raise too_many()
        if isinstance(entry, SymbolicLink):
            if entry.target_exists or len(broken_links) == _MAX_BROKEN_LINKS:
                raise _points_outside(parts)
            broken_links.append(parts)
        elif entry:
            files.append((parts, entry))
            size += entry.size
        if size > MAX_BYTES:
            raise too_big()
    return files, broken_links


def _code_mentions(link: Parts, files: Files) -> bool:
    """Whether the bot's code holds a link's name, without its extension.

    Documents and shell scripts are not searched, since they often mention files that the bot does not need.
    """
    stem, _ = os.path.splitext(link[-1])
    pattern = re.compile(re.escape(stem.encode()) + rb"\b")
    for path, data in files.items():
        is_code = not is_document(os.path.basename(path)) and not path.endswith(".sh")
        if is_code and pattern.search(data, 0, _MAX_SEARCHED_BYTES):
            return True
    return False


def _points_outside(link: Parts) -> BotError:
    return BotError(
        f"The link {quoted_path(link)} points outside the bot's folder. Put a copy of the file in its place."
    )


def _build_tree(listing: Iterable[tuple[Parts, Entry]]) -> _Tree:
    """Arrange a listing as nested dictionaries, one for each folder, without junk. Raises BotError."""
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
                if part not in folder:
                    listed += 1
                folder = folder.setdefault(part, {})
        if not isinstance(folder, dict) or isinstance(folder.get(parts[-1]), dict):
            raise BotError(f"{quoted_path(parts)} uses one name for both a file and a folder. Rename one.")
        folder[parts[-1]] = entry
        listed += 1
        if listed > MAX_LISTED:
            raise too_many()
    return tree


def _walk(
    tree: _Tree, folder: _Tree, source: Parts, destination: Parts, enclosing: tuple[Parts, ...]
) -> Iterator[tuple[Parts, File | SymbolicLink | None]]:
    """Yield everything in `folder`, following links, with the path that it will have in the snapshot.

    `source` is the folder's path in `tree`, and `destination` its path in the snapshot: they differ behind a link.
    `enclosing` holds the source of each folder that the walk is already inside.
    A folder is yielded as None. A link is yielded as a link only if it points outside the bot.
    """
    for name, entry in folder.items():
        origin = (*source, name)
        parts = (*destination, name)
        check_path(parts)
        if isinstance(entry, SymbolicLink):
            end = _follow_link(tree, origin)
            if not end:
                yield parts, entry
                continue
            origin, entry = end
        if entry is None:
            raise BotError(f"{quoted_path(parts)} is a device, a pipe or a socket, not a file. Remove it.")
        if isinstance(entry, File):
            yield parts, entry
            continue
        yield parts, None
        if not is_cache(entry):
            if origin == source or origin in enclosing:
                raise BotError(f"The link {quoted_path(parts)} leads back to a folder that holds it. Remove it.")
            yield from _walk(tree, entry, origin, parts, (*enclosing, source))


def _follow_link(tree: _Tree, link: Parts) -> tuple[Parts, File | _Tree | None] | None:
    """Return the path at which a link ends and what is there, or None if the link leaves the bot.

    A path that does not exist counts as an empty folder. Raises BotError if the link goes round in a circle.
    """
    trail: list[tuple[str, Entry | _Tree]] = [("", tree)]  # the name and entry of each step from the top
    steps = list(reversed(link))  # the parts still to follow, with the next one last
    for _ in range(_MAX_STEPS):
        _, here = trail[-1]
        if isinstance(here, SymbolicLink):
            if here.target.startswith("/"):
                return None
            trail.pop()
            steps += reversed(here.target.split("/", _MAX_STEPS))
            continue
        if not steps:
            return tuple(name for name, _ in trail[1:]), here
        step = steps.pop()
        if step == "..":
            trail.pop()
            if not trail:
                return None
        elif step not in ("", "."):
            child: Entry | _Tree = here.get(step, {}) if isinstance(here, dict) else {}
            trail.append((step, child))
    raise BotError(f"The link {quoted_path(link)} goes round in a circle. Remove it.")
