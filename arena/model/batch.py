"""The unit of work that a worker is given."""

from dataclasses import dataclass
from typing import NamedTuple

from arena.model.bot import Bot
from arena.model.settings import Limits
from arena.uno.rules import Rules

# Fixed, because where a batch ends decides when bots are restarted, and so can change results.
DEALS_PER_BATCH = 50


class Fixture(NamedTuple):
    """A game to be played. `seating` gives, for each seat, the index of its bot in the match."""

    number: int
    key: bytes
    seating: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Batch:
    """Games of one match, in one rotation, from one block of deals: one process of each bot plays them all.

    A batch that was interrupted goes on with `streaks`: each bot's faults in a row so far.
    """

    match_id: str
    bots: tuple[Bot, ...]
    rules: Rules
    limits: Limits
    fixtures: tuple[Fixture, ...]
    streaks: tuple[int, ...]
    may_stop_early: bool = False  # if its bots are slow, so that a worker is not kept from other bots for long
    with_luck: bool = False  # has the worker work out each game's luck, which one process could not do for many
