"""The rules of UNO, with no input, output, clock or processes. The names exported here are the public Python API."""

from arena.uno.engine import IllegalMoveError
from arena.uno.game import Game
from arena.uno.rules import Rules

__all__ = ["Game", "IllegalMoveError", "Rules"]
