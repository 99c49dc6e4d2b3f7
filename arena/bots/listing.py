"""A listing of a folder or an archive, and the limits on it."""

from collections.abc import Callable
from dataclasses import dataclass

from arena.errors import BotError
from arena.text import clip, one_line

MAX_BYTES = 256 * 2**20
MAX_FILES = 10_000
MAX_DEPTH = 32
MAX_PATH_BYTES = 700  # leaves room for the shelf's own path within macOS's 1,024
MAX_NAME_BYTES = 255

# An archive may also hold caches and version history, which are listed but not kept.
MAX_LISTED_BYTES = 4 * MAX_BYTES
MAX_LISTED = 5 * MAX_FILES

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
class Link:
    """A link to a path, which is taken from the link's own folder."""

    target: str


Entry = File | Link | None
"""None stands for a device, a pipe or a socket."""


def shown(parts: Parts) -> str:
    """A path within a bot, fit to stand in a message."""
    return f"'{one_line(clip('/'.join(parts), 120))}'"


def too_big() -> BotError:
    """The refusal of a bot that is over the size limit."""
    return BotError(f"It is over the limit of {MAX_BYTES >> 20} MiB unpacked. Leave out what it does not need to play.")


def too_many() -> BotError:
    """The refusal of a bot that is over the limit on files."""
    return BotError(f"It has over {MAX_FILES:,} files and folders. Leave out what it does not need to play.")


def check_path(parts: Parts) -> None:
    """Refuse a path that is too deep or too long to be written everywhere."""
    if len(parts) > MAX_DEPTH:
        raise BotError(f"{shown(parts)} is over {MAX_DEPTH} folders deep. Move it up.")
    lengths = [len(part.encode()) for part in parts]
    if max(lengths, default=0) > MAX_NAME_BYTES or sum(lengths) + len(lengths) > MAX_PATH_BYTES:
        raise BotError(f"The path {shown(parts)} is too long. Shorten it.")
