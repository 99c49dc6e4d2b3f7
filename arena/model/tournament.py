"""A tournament as it is stored: its settings, its field, and its schedule so far."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.bot import Bot
from arena.model.sandbox_level import SandboxLevel
from arena.model.settings import Settings


@dataclass(frozen=True, slots=True)
class Participant:
    """A version of a bot that is entered in one tournament. If its files were refused, its hash is empty."""

    bot: Bot
    label: str
    submissions: int = 1  # how many versions of it have been handed in
    excluded: str | None = None  # why it cannot play
    author: str = ""
    description: str = ""


class ScheduledMatch(NamedTuple):
    """A match in a tournament's schedule."""

    id: str
    bots: tuple[Bot, ...]
    games: int
    meeting: int = 0  # how often these bots have met before
    swiss_round: int | None = None

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(bot.name for bot in self.bots)


@dataclass(slots=True)
class Tournament:
    """A tournament's settings, seed, field and schedule. It has no participants while it waits for a qualifier."""

    settings: Settings
    seed: str = field(repr=False)
    level: SandboxLevel
    participants: tuple[Participant, ...] = ()
    schedule: list[ScheduledMatch] = field(default_factory=list)
    byes: list[tuple[str, ...]] = field(default_factory=list)  # for each Swiss round paired so far
    planned_matches: int = 0

    @property
    def name(self) -> str:
        return self.settings.name

    @property
    def planned_games(self) -> int:
        return self.planned_matches * self.settings.games

    @property
    def bots(self) -> dict[str, Bot]:
        """The bots that play, in order of name."""
        return dict(sorted((each.bot.name, each.bot) for each in self.participants if not each.excluded))
