"""A bot, as it is entered and as it is known once its files are fixed."""

from dataclasses import dataclass, replace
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
    deal_set: str = ""  # in a tournament: with another, the same files get other deals and count as another player

    @property
    def as_handed_in(self) -> "Bot":
        """The version apart from any tournament."""
        return replace(self, deal_set="")

    @property
    def values(self) -> tuple[object, ...]:
        """The version as it is stored, and as it goes into a match's id."""
        return self.name, self.hash, self.run, self.build, *filter(None, [self.deal_set])
