"""How one tournament is played and ranked."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from arena.model.limits import Limits
from arena.uno.rules import Rules

Format = Literal["round-robin", "swiss", "gauntlet"]
RankBy = Literal["rating", "points"]


class Qualifiers(BaseModel):
    """A field made of the `top` bots of an earlier tournament."""

    model_config = ConfigDict(frozen=True)

    source: str
    top: int


class Settings(BaseModel):
    """A tournament's settings, with the defaults filled in. They are stored and published, so the seed is not here."""

    model_config = ConfigDict(frozen=True)

    name: str
    format: Format = "round-robin"
    bots: tuple[str, ...] | Qualifiers = ()  # in a gauntlet, the candidates
    against: tuple[str, ...] = ()
    seats: int = 2
    games: int = 100  # per match, a multiple of `seats`
    swiss_rounds: int | None = None  # None: enough for the size of the field
    rank_by: RankBy = "rating"
    rules: Rules = Rules()
    limits: Limits = Limits()
