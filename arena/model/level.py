"""How well bots are isolated."""

from typing import Literal

Level = Literal["full", "confined", "none"]

LEVELS: tuple[Level, ...] = ("full", "confined", "none")  # strongest first
