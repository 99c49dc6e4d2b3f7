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
        """The `Bot` for this source, once its files have a snapshot with this hash."""
        return Bot(self.name, digest, self.run, self.build, arguments=self.arguments)


@dataclass(frozen=True, slots=True)
class Bot:
    """One version of a bot: its name, the hash of its snapshot, and the organiser's commands as typed."""

    name: str
    hash: str
    run: Command | None = None
    build: Command | None = None
    # Set only in a tournament. Under a new deal set, the same files get new deals and count as another player.
    deal_set: str = ""
    arguments: Command = ()  # what an author adds to the bot's command, outside a contest

    @property
    def as_handed_in(self) -> "Bot":
        """This version without the deal set that a tournament may have given it."""
        return replace(self, deal_set="")

    @property
    def without_arguments(self) -> "Bot":
        """The version as it is built and checked, whatever it is then started with."""
        return replace(self, arguments=())

    @property
    def values(self) -> tuple[object, ...]:
        """The fields as they are stored, and as they go into a match's id. The last two are given only when needed."""
        always = self.name, self.hash, self.run, self.build
        if self.arguments:
            return *always, self.deal_set, self.arguments
        if self.deal_set:
            return *always, self.deal_set
        return always
