"""Storing each large file once, however many uploads, snapshots, builds and old versions hold it.

The `shared` folder holds each such file under its hash, and every copy is a hard link to it. Nothing may write to one.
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
    """Replace each large file under `top` by a hard link to the shared copy, where such a link can be made."""
    for path in walk(top):
        with suppress(OSError):
            if _is_large_file(path):
                _share(path, results / FOLDER)


def share_copies(top: Path, original: Path) -> None:
    """Replace each large file under `top` by a hard link to the same path under `original`, if the two are equal."""
    for path in walk(original):
        copy = top / path.relative_to(original)
        with suppress(OSError):
            if not (_is_large_file(path) and _is_large_file(copy) and _have_same_time(path, copy)):
                continue
            # A build can put a link to anywhere in the place of a folder.
            is_inside = copy.resolve().is_relative_to(top.resolve())
            if is_inside and filecmp.cmp(path, copy, shallow=False):
                _link_over(path, copy)


def delete_unshared(results: Path) -> None:
    """Delete the files in the shared folder to which nothing else links any more."""
    for path in (results / FOLDER).glob("*"):
        if path.stat().st_nlink == 1:
            path.unlink()


def bytes_held(top: Path) -> int:
    """Return the bytes of disk that a folder uses. A shared file's size is divided among the folders that hold it."""
    total = 0
    for path in walk(top):
        with suppress(OSError):
            status = path.lstat()
            size = 512 * status.st_blocks if IS_LINUX else status.st_size
            holders = 1
            if stat.S_ISREG(status.st_mode) and status.st_nlink > 1:
                holders = status.st_nlink - 1  # one of the links is in the shared folder
            total += size // holders
    return total


def _is_large_file(path: Path) -> bool:
    status = path.lstat()
    return stat.S_ISREG(status.st_mode) and status.st_size >= LARGE_BYTES


def _have_same_time(one: Path, other: Path) -> bool:
    """Whether two files were modified at the same time. That time tells whether a build wrote a file, so it is kept."""
    return one.stat().st_mtime_ns == other.stat().st_mtime_ns


def _share(path: Path, folder: Path) -> None:
    """Make a file and its namesake by hash in the shared `folder` into hard links to the same data."""
    with path.open("rb") as file:
        shared = folder / hashlib.file_digest(file, "sha256").hexdigest()
    folder.mkdir(exist_ok=True)
    if shared.exists() and filecmp.cmp(shared, path, shallow=False):
        shared.chmod(MODE)
        _link_over(shared, path)
    else:  # there is no shared copy yet, or it is damaged
        sync(path)
        _link_over(path, shared)


def _link_over(source: Path, target: Path) -> None:
    """Atomically make `target` a hard link to `source`, replacing any file that is there."""
    draft = target.with_name(f".draft-{secrets.token_hex(8)}")
    try:
        os.link(source, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
