"""Turning an engine into a `Position`. `Engine.at_position` goes the other way."""

from arena.uno.engine import Engine
from arena.uno.position import Position


def position_of(engine: Engine) -> Position:
    """The engine's round as an independent position. Its reshuffles differ from those that the engine would make."""
    current = engine.round
    return Position.of_fields(
        rules=dict(engine.rules),
        hands=[hand[:] for hand in current.hands],
        pile=current.pile[:],
        discards=current.discards[:],
        top=current.top,
        color=current.color,
        previous_color=current.previous_color,
        seat=current.seat,
        phase=current.phase,
        direction=current.direction,
        pending=current.pending,
        scores=tuple(engine.scores),
        round=current.number,
        turns_left=current._turns_left,
        player=current._player,
        shown=current._shown,
        received=current.received[:],
        drew_at=current.drew_at.copy(),
        seed=engine.deal.bot_seed(current.seat),
    )
