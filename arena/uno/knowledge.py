"""`Knowledge`: building games from what one seat has seen, for a bot that looks ahead."""

from random import Random

from arena.uno.game import Game
from arena.uno.resume import engine_at
from arena.uno.tracker import Tracker


class Knowledge(Tracker):
    """What one seat has seen. Give it the `hello` message, and then every later message, in order, through `see`.

    With `hints`, a seat that drew is usually dealt nothing that it could have played then. It may have drawn by choice,
    so that is never certain. Without them, the unseen cards fall evenly wherever they can be.
    """

    def sample(self, rng: Random) -> Game:
        """A game that stands at the last turn's question, with the unseen cards dealt at random."""
        return Game._of_engine(engine_at(self.position(rng), self._history))
