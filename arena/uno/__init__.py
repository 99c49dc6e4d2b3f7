"""The rules of UNO, with no input, output, clock or processes. The names exported here are the public Python API."""

from arena.uno.examples import example_bot
from arena.uno.game import Game
from arena.uno.knowledge import Knowledge
from arena.uno.moves import IllegalMoveError, entry_of
from arena.uno.position import Position
from arena.uno.reference_player import reference
from arena.uno.rules import Rules

__all__ = ["Game", "IllegalMoveError", "Knowledge", "Position", "Rules", "entry_of", "example_bot", "reference"]
