"""What a bot may use."""

from pydantic import BaseModel, ConfigDict, Field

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
