"""How one tournament is played and ranked."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from arena.uno.rules import Rules

SandboxLevel = Literal["full", "confined", "none"]

SANDBOX_LEVELS: tuple[SandboxLevel, ...] = ("full", "confined", "none")  # strongest first


FormatName = Literal["round-robin", "swiss", "gauntlet", "ladder", "knockout"]
RankBy = Literal["rating", "points"]


_HOUR_MS = 3_600_000


class Limits(BaseModel):
    """The time, memory and processes that each bot may use."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    move_ms: int = Field(default=10, ge=1, le=_HOUR_MS)
    """Free time for each reply."""
    bank_ms: int = Field(default=5000, ge=0, le=_HOUR_MS)
    """Spare time for each game. Time over `move_ms` comes out of it."""
    startup_ms: int = Field(default=10_000, ge=1, le=_HOUR_MS)
    """Time from launch to the `ready` reply."""
    memory_mb: int = Field(default=512, ge=1, le=1_048_576)
    """Resident memory, for all of the bot's processes together."""
    processes: int = Field(default=64, ge=1, le=4096)
    """Processes and threads."""


class Qualifiers(BaseModel):
    """A field made of the `top` bots of an earlier tournament."""

    model_config = ConfigDict(frozen=True)

    source: str
    top: int


class Settings(BaseModel):
    """A tournament's settings, with the defaults filled in. They are stored and published, so the seed is not here."""

    model_config = ConfigDict(frozen=True)

    name: str
    format: FormatName = "round-robin"
    bots: tuple[str, ...] | Qualifiers = ()  # in a gauntlet, the candidates
    against: tuple[str, ...] = ()
    seats: int = 2
    games: int = 100  # per match, a multiple of `seats`
    swiss_rounds: int | None = None  # None: enough for the size of the field
    games_per_bot: int | None = None  # in a ladder, the games that each new version is owed
    deadline: datetime | None = None
    extensions: dict[str, datetime] = {}  # later deadlines, by entrant
    rank_by: RankBy = "rating"
    rules: Rules = Rules()
    limits: Limits = Limits()

    @property
    def shares_deals(self) -> bool:
        """Whether every candidate gets the same cards, as it does when all play the same opponents."""
        return bool(self.against)

    def keys_unlike(self, other: "Settings", ignoring: Collection[str] = ()) -> list[str]:
        """The keys of the tournament file in which two settings differ."""
        keys = [key for key in Settings.model_fields if key not in ignoring]
        return [key for key in keys if getattr(self, key) != getattr(other, key)]
