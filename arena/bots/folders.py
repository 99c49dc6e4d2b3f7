"""Listing a stranger's folder without following its links or opening its pipes."""

import errno
import os
import stat
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import Path

from arena.bots.listing import MAX_LISTED, Entry, File, Link, Parts, check_path, shown, too_many
from arena.bots.names import decoded, is_cache, is_litter
from arena.errors import BotError, HostError

_BOTS_OWN = {errno.EACCES, errno.EPERM, errno.ENOENT, errno.ENOTDIR, errno.ELOOP, errno.ENAMETOOLONG}


def list_path(path: Path, skip: Collection[Path]) -> Iterator[tuple[Parts, Entry]]:
    """One file, or everything in a folder but litter and `skip`."""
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
        path, here = folder / name, (*parts, decoded(os.fsencode(name)))
        if is_litter(name) or path in skip or (os.path.islink(path) and Path(os.path.realpath(path)) in skip):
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
            return Link(decoded(os.fsencode(target)))
    return File(status.st_size, partial(_read, path, parts, status)) if stat.S_ISREG(status.st_mode) else None


def _read(path: Path, parts: Parts, listed: os.stat_result) -> bytes:
    # Since it was listed, the file may have been swapped for a link or a pipe.
    with _reading(parts), open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as file:
        status = os.fstat(file.fileno())
        same = os.path.samestat(status, listed) and stat.S_ISREG(status.st_mode)
        if not same or len(data := file.read(listed.st_size + 1)) != listed.st_size:
            raise BotError(f"{shown(parts)} changed while it was being read. Try again.")
    return data


@contextmanager
def _reading(parts: Parts) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        blame = BotError if error.errno in _BOTS_OWN else HostError
        what = shown(parts) if parts else "Its folder"
        raise blame(f"{what} cannot be read: {error.strerror}. Check that it is there and readable.") from None
