"""Walking folders of any depth, and writing files so that they survive a power cut."""

import os
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from arena.errors import UsageError
from arena.system import sync


def walk(top: Path, leave_out: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Yield a path and all that is below it, without following links. A folder that cannot be listed counts as empty.

    A folder is listed only after it has been yielded. Before Python 3.12, os.walk runs out of stack in deep folders.
    """
    pending = [top]
    while pending:
        path = pending.pop()
        yield path
        with suppress(OSError):
            if not path.is_symlink():
                pending.extend(child for child in path.iterdir() if not leave_out(child))


def sync_tree(top: Path) -> None:
    """Wait until a folder and all that is in it are on the disk."""
    for path in walk(top):
        if not path.is_symlink():
            sync(path)


def write_whole(file: Path, text: str, mode: int = 0o666) -> None:
    """Write a file atomically: even after a crash, it holds either all of `text` or its earlier contents."""
    draft = file.with_name(f".draft-{secrets.token_hex(8)}")
    try:
        draft.touch(mode, exist_ok=False)
        draft.write_text(text, "utf-8")
        sync(draft)
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)
    sync(file.parent)


@contextmanager
def new_folder(target: Path) -> Iterator[Path]:
    """Yield a private folder to fill, and rename it to `target` if the block raises nothing.

    Raises UsageError if `target` exists and is not an empty folder.
    """
    if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
        raise UsageError(f"{target} is in use, and has been left as it is. Name a new or empty folder.")
    target = target.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = Path(tempfile.mkdtemp(prefix=".draft-", dir=target.parent))
    try:
        yield draft
        sync_tree(draft)
        if target.exists():
            target.rmdir()  # Windows cannot rename a folder over an empty one
        draft.rename(target)
        sync(target.parent)
    finally:
        delete_tree(draft)


def delete_tree(top: Path) -> None:
    """Delete as much as can be deleted of a folder and all that is in it."""
    for path in reversed(list(walk(top))):
        with suppress(OSError):
            if path.is_dir() and not path.is_symlink():
                path.rmdir()
            else:
                path.unlink()
