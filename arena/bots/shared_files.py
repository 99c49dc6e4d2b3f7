"""Storing each large file once, however many uploads, snapshots, builds and old versions hold it.

Each copy is a hard link to a file in one folder, which is named by its hash. Nothing may write to such a copy.
"""

import filecmp
import hashlib
import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from arena.files import walk
from arena.system import IS_LINUX, sync

FOLDER = "shared"
LARGE_BYTES = 64 << 10
MODE = 0o755  # modes are no part of a bot's hash, so any file may turn out to be the program


def share_files(top: Path, results: Path) -> None:
    """Replace each large file in a folder by a link. Where links cannot be made, the files stay as they are."""
    for path in walk(top):
        with suppress(OSError):
            if _is_large_file(path):
                _share(path, results / FOLDER)


def share_copies(top: Path, original: Path) -> None:
    """Replace each large file in a folder by a link to the file at its place in the `original`, if they are equal."""
    for path in walk(original):
        copy = top / path.relative_to(original)
        with suppress(OSError):
            is_candidate = _is_large_file(path) and _is_large_file(copy) and _have_same_time(path, copy)
            # A build can put a link to anywhere in the place of a folder.
            if is_candidate and copy.resolve().is_relative_to(top.resolve()) and filecmp.cmp(path, copy, shallow=False):
                _link_over(path, copy)


def delete_unshared(results: Path) -> None:
    """Delete the files that no folder holds any more."""
    for path in (results / FOLDER).glob("*"):
        if path.stat().st_nlink == 1:
            path.unlink()


def bytes_held(top: Path) -> int:
    """A folder's share of the disk: a file that several folders hold counts for each in part."""
    total = 0
    for path in walk(top):
        with suppress(OSError):
            status = path.lstat()
            holders = status.st_nlink - 1 if stat.S_ISREG(status.st_mode) else 1
            total += (512 * status.st_blocks if IS_LINUX else status.st_size) // max(1, holders)
    return total


def _is_large_file(path: Path) -> bool:
    status = path.lstat()
    return stat.S_ISREG(status.st_mode) and status.st_size >= LARGE_BYTES


def _have_same_time(one: Path, other: Path) -> bool:
    """A file's time tells whether a build wrote it, so a link must not change that."""
    return one.stat().st_mtime_ns == other.stat().st_mtime_ns


def _share(path: Path, folder: Path) -> None:
    with path.open("rb") as file:
        shared = folder / hashlib.file_digest(file, "sha256").hexdigest()
    folder.mkdir(exist_ok=True)
    if shared.exists() and filecmp.cmp(shared, path, shallow=False):
        shared.chmod(MODE)
        _link_over(shared, path)
    else:  # it is the first of its kind, or the shared one is damaged
        sync(path)
        _link_over(path, shared)


def _link_over(source: Path, target: Path) -> None:
    draft = target.with_name(f".draft-{secrets.token_hex(8)}")
    try:
        os.link(source, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
