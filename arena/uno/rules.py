"""The options of a game."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

MIN_SEATS = 2
MAX_SEATS = 10


class Rules(BaseModel):
    """The options of a game. The defaults are classic UNO to 500 points."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True)

    target: int = Field(default=500, ge=1, le=100_000)
    """Points that end the game."""
    rounds: int | None = Field(default=None, ge=1, le=10_000)
    """Play exactly this many rounds instead of playing to `target`."""
    wild_draw_four: Literal["challenge", "honest", "free"] = "challenge"
    """`challenge`: a bluff may be played and challenged. `honest`: it cannot be played. `free`: nothing is a bluff."""
    stacking: bool = False
    """The victim of a Draw Two may answer with another, passing on the summed penalty."""
    stacking_draw_four: bool = False
    """The victim of a W+4 may answer with another, passing on the summed penalty."""
    draw_until_playable: bool = False
    """A draw goes on until a card is playable or none is left."""
    must_play: bool = False
    """No draw while a card is playable."""
    uno_penalty: int = Field(default=2, ge=0, le=108)
    """Cards for being caught without a UNO call. With 0, nobody is asked to catch."""
    max_turns: int = Field(default=1000, ge=1, le=100_000)
    """Turns before a round is stalled."""
    opening_action: bool = True
    """A Skip, Reverse or Draw Two that is turned up takes effect. If false, the seat after the dealer always starts."""
