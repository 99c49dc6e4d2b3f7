"""A tournament as it is stored: its settings, its field, and its schedule so far."""

from dataclasses import dataclass, field
from typing import NamedTuple

from arena.model.bot import Bot
from arena.model.sandbox_level import SandboxLevel
from arena.model.settings import Settings


@dataclass(frozen=True, slots=True)
class Participant:
    """A bot in the field, or `excluded` from it for the reason given. One whose files were refused has no hash."""

    bot: Bot
    label: str
    submissions: int = 1  # how many versions of it have been seen
    excluded: str | None = None
    author: str = ""
    description: str = ""


class ScheduledMatch(NamedTuple):
    """A match in the schedule."""

    match_id: str
    table: tuple[str, ...]
    meeting: int = 0  # how often this table has met before
    swiss_round: int | None = None


@dataclass(slots=True)
class Tournament:
    """One that waits for the leaders of another has no entrants yet."""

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
        return dict(
            sorted(
                (participant.bot.name, participant.bot) for participant in self.participants if not participant.excluded
            )
        )
