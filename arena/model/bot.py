"""A bot, as it is entered and as it is known once its files are fixed."""

from dataclasses import dataclass
from pathlib import Path

Command = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class BotSource:
    """Where a bot's files are, and the commands that the organiser gave for it, if any."""

    name: str
    path: Path
    run: Command | None = None
    build: Command | None = None


@dataclass(frozen=True, slots=True)
class Bot:
    """One version of a bot: its name, the hash of its snapshot, and the organiser's commands as typed."""

    name: str
    hash: str
    run: Command | None = None
    build: Command | None = None
