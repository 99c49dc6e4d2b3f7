"""Games between policies, played by the engine, as they would be stored."""

from random import Random

from arena.model.record import Record, StoredGame
from arena.model.settings import Limits
from arena.referee.game import seat_stats
from arena.uno import Rules
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.resume import position_of
from arena.uno.round import NOBODY


def played(policies, key, **rules):
    """Each policy is given a position, and returns a move."""
    rules = Rules(**rules)
    key = Random(key).randbytes(16) if isinstance(key, int) else key
    seats = range(len(policies))
    engine = Engine(len(policies), rules, Deal(key))
    while engine.seat != NOBODY:
        engine.apply(policies[engine.seat](position_of(engine)))
    stats = tuple(seat_stats(engine, seat, 0) for seat in seats)
    record = Record(0, key, tuple(seats), (), bytes(engine.moves), (), engine.rounds, 0, stats, (), "none")
    names = tuple(f"seat {seat}" for seat in seats)
    return StoredGame("test", key.hex()[:16], names, names, rules, Limits(), record)


def first(position):
    return position.moves()[0]


def erratic(seed):
    rng = Random(seed)
    return lambda position: rng.choice(position.moves()[: 1 if rng.random() < 0.7 else None])
