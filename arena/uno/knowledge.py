"""`Knowledge`: building games from what one seat has seen, for a bot that looks ahead."""

from random import Random

from arena.uno.engine import Engine
from arena.uno.game import Game
from arena.uno.tracker import Tracker


class Knowledge(Tracker):
    """What one seat has seen. Give it the `hello` message, and then every later message, in order, through `see`.

    With `hints`, a sample usually deals a seat that drew no card that it could have played instead. That is only usual,
    because a seat may draw by choice. Without `hints`, the unseen cards fall evenly wherever they can be.
    """

    def sample(self, rng: Random) -> Game:
        """A game that stands at the last turn's question, with the unseen cards dealt at random."""
        engine = Engine.at_position(self.position(rng), self._history)
        return Game._of_engine(engine)
