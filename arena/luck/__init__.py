"""Luck: how much of a game's result each seat owes to the cards. docs/luck.md explains the method.

Each card that leaves the pile has a value, less the mean value of the cards that could have come in its place. That
difference averages exactly zero, whatever the values are. So taking it from a result removes noise and adds no bias.
"""

from arena.luck.game import VERSION, GameLuck, game_luck, seat_luck

__all__ = ["VERSION", "GameLuck", "game_luck", "seat_luck"]
