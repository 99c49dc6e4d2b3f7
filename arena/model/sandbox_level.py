"""The sandbox's levels, which say how well bots are isolated."""

from typing import Literal

SandboxLevel = Literal["full", "confined", "none"]

SANDBOX_LEVELS: tuple[SandboxLevel, ...] = ("full", "confined", "none")  # strongest first
