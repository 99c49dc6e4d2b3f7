"""A lock on a folder, which many readers can hold at once."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from arena.system import locked_folder


@contextmanager
def locked(folder: Path | None, writing: bool = False) -> Iterator[None]:
    """Keep a reader from seeing half of a hand-in, such as its files in place without its verdict."""
    with ExitStack() as stack:
        if folder and writing:
            folder.mkdir(parents=True, exist_ok=True)
        with suppress(OSError):  # a network file system may not lock a folder, and a reader may find none
            if folder:
                stack.enter_context(locked_folder(folder, is_shared=not writing))
        yield
