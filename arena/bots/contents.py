"""From a listing to plain files: litter dropped, links turned into copies, and the limits held before any is read."""

from collections.abc import Iterable, Iterator
from typing import TypeAlias

from arena.bots.listing import (
    MAX_BYTES,
    MAX_FILES,
    MAX_LISTED,
    Entry,
    File,
    Files,
    Link,
    Parts,
    check_path,
    shown,
    too_big,
    too_many,
)
from arena.bots.names import is_cache, is_litter
from arena.errors import BotError

_MAX_STEPS = 200  # path components followed for one link, through any other links

_Tree: TypeAlias = dict[str, "Entry | _Tree"]


def contents(listing: Iterable[tuple[Parts, Entry]]) -> Files:
    """The files worth keeping. Raises BotError."""
    tree = _tree(listing)
    files: list[tuple[Parts, File]] = []
    size = 0
    for number, (parts, file) in enumerate(_walk(tree, tree, (), (), ()), 1):
        if number > MAX_FILES:
            raise too_many()
        if file:
            files.append((parts, file))
            size += file.size
        if size > MAX_BYTES:
            raise too_big()
    data = {file: file.read() for file in sorted({file for _, file in files}, key=lambda file: file.position)}
    return {"/".join(parts): data[file] for parts, file in files}


def _tree(listing: Iterable[tuple[Parts, Entry]]) -> _Tree:
    tree: _Tree = {}
    listed = 0
    for parts, entry in listing:
        check_path(parts)
        if any(map(is_litter, parts)):
            continue
        if isinstance(entry, File) and entry.size > MAX_BYTES:  # before the listing unpacks it to get past it
            raise too_big()
        folder: Entry | _Tree = tree
        for part in parts[:-1]:
            if isinstance(folder, dict):
                listed += part not in folder
                folder = folder.setdefault(part, {})
        if not isinstance(folder, dict) or isinstance(folder.get(parts[-1]), dict):
            raise BotError(f"{shown(parts)} uses one name for both a file and a folder. Rename one.")
        folder[parts[-1]] = entry
        listed += 1
        if listed > MAX_LISTED:
            raise too_many()
    return tree


def _walk(
    tree: _Tree, folder: _Tree, source: Parts, copy: Parts, open_folders: tuple[Parts, ...]
) -> Iterator[tuple[Parts, File | None]]:
    """Everything in the folder at `source`, as it will lie under `copy`. Only files come with a File."""
    for name, entry in folder.items():
        origin, parts = (*source, name), (*copy, name)
        check_path(parts)
        if isinstance(entry, Link):
            origin, entry = _follow(tree, origin)
        if entry is None:
            raise BotError(f"{shown(parts)} is a device, a pipe or a socket, not a file. Remove it.")
        yield parts, entry if isinstance(entry, File) else None
        if isinstance(entry, dict) and not is_cache(entry):
            if origin in (*open_folders, source):
                raise BotError(f"The link {shown(parts)} leads back to a folder that holds it. Remove it.")
            yield from _walk(tree, entry, origin, parts, (*open_folders, source))


def _follow(tree: _Tree, start: Parts) -> tuple[Parts, File | _Tree | None]:
    """Where a link ends and what is there. One that leads to nothing ends in an empty folder."""
    outside = BotError(f"The link {shown(start)} points outside the bot's folder. Put a copy of the file in its place.")
    trail: list[tuple[str, Entry | _Tree]] = [("", tree)]
    steps = list(reversed(start))
    for _ in range(_MAX_STEPS):
        _, here = trail[-1]
        if isinstance(here, Link):
            if here.target.startswith("/"):
                raise outside
            trail.pop()
            steps += reversed(here.target.split("/", _MAX_STEPS))
        elif not steps:
            return tuple(name for name, _ in trail[1:]), here
        elif (step := steps.pop()) == "..":
            trail.pop()
            if not trail:
                raise outside
        elif step not in ("", "."):
            trail.append((step, here.get(step, {}) if isinstance(here, dict) else {}))
    raise BotError(f"The link {shown(start)} goes round in a circle. Remove it.")
