"""The search simulator of `arena.uno`, copied here because a contest's Python need not have that package."""

from .moves import IllegalMoveError, entry_of
from .position import Position
from .tracker import Tracker as Knowledge

__all__ = ["IllegalMoveError", "Knowledge", "Position", "entry_of"]
