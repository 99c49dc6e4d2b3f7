"""The search simulator of `arena.uno`, copied here because a contest's Python need not have that package."""

from pathlib import Path

from .moves import IllegalMoveError, entry_of
from .policy import Policy
from .position import Position
from .tracker import Tracker as Knowledge

__all__ = ["IllegalMoveError", "Knowledge", "Position", "entry_of", "reference"]

reference = Policy(Path(__file__).with_name("weights.h"))
