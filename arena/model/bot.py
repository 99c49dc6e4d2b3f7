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
    arguments: Command = ()

    def with_hash(self, digest: str) -> "Bot":
        """The version that it is, once its files have a snapshot."""
        return Bot(self.name, digest, self.run, self.build, arguments=self.arguments)


@dataclass(frozen=True, slots=True)
class Bot:
    """One version of a bot: its name, the hash of its snapshot, and the organiser's commands as typed."""

    name: str
    hash: str
    run: Command | None = None
    build: Command | None = None
    deal_set: str = ""  # in a tournament: with another, the same files get other deals and count as another player
    arguments: Command = ()  # that an author adds to its command, outside a contest

    @property
    def as_handed_in(self) -> "Bot":
        """The version apart from any tournament."""
        return replace(self, deal_set="")

    @property
    def without_arguments(self) -> "Bot":
        """The version as it is built and checked, whatever it is then started with."""
        return replace(self, arguments=())

    @property
    def values(self) -> tuple[object, ...]:
        """The version as it is stored, and as it goes into a match's id."""
        rest = (self.deal_set, self.arguments) if self.arguments else (self.deal_set,) if self.deal_set else ()
        return self.name, self.hash, self.run, self.build, *rest
