"""Turning an engine into a `Position`, and back. This is the one place that sets an engine's fields from outside."""

from collections.abc import Iterable, Mapping
from typing import Any

from arena.uno.cards import WILD_DRAW_FOUR, points
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import legal_of
from arena.uno.position import Position
from arena.uno.round import NOBODY, NUMERALS, Round, Tally
from arena.uno.rules import Rules


def position_of(engine: Engine) -> Position:
    """The round in play. Its reshuffles are its own, and not those that the engine would make."""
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


def engine_at(position: Position, history: Iterable[Mapping[str, Any]] = ()) -> Engine:
    """A game that stands at the position, with no events waiting.

    `history` has its `round_start`, `round_end` and `forfeit` events, which decide who is asked and break ties.
    """
    if position.seat is None:
        raise ValueError("the round of this position is over")
    engine, seats = object.__new__(Engine), len(position.hands)
    engine.seats, engine.seat, engine.rounds = seats, position.seat, position.round
    engine.rules, engine.deal = Rules.model_validate(position.rules), Deal(str(position.seed).encode())
    engine.scores = list(position.scores)
    engine._clock_text = ""
    engine._time_ms = -1
    engine.ranks, engine.moves, engine.forfeits, engine.stalled_rounds = [], bytearray(), {}, 0
    engine.tallies, engine.inboxes = [Tally() for _ in range(seats)], [[] for _ in range(seats)]
    engine.round = _round_at(position, engine)
    _recall(engine, history)
    return engine


def _recall(engine: Engine, history: Iterable[Mapping[str, Any]]) -> None:
    dealt = False
    for event in history:
        if event["event"] == "round_start":
            dealt = True
        elif event["event"] == "forfeit":  # below any to come, and equal for those before the first deal
            engine.forfeits[event["seat"]] = -engine.seats + (len(engine.forfeits) + 1 if dealt else 0)
        else:
            engine.stalled_rounds += event["stalled"]
            engine.tallies[event["winner"]].rounds_won += 1
            for seat, hand in enumerate(event["hands"]):
                engine.tallies[seat].conceded += 0 if seat == event["winner"] else points(hand)


def _round_at(position: Position, engine: Engine) -> Round:
    own, current = position.copy(), object.__new__(Round)
    current.rules, current._deal, current._may_draw = engine.rules, engine.deal, not engine.rules.must_play
    current.inboxes, current.tallies, current.seats = engine.inboxes, engine.tallies, engine.seats
    current.number, current.dealer, current.winner = own.round, (own.round - 2) % engine.seats, NOBODY
    current.hands, current.pile, current.discards = own.hands, own.pile, own.discards
    current.received = own.received
    current.drew_at = own.drew_at
    current.counts = [NUMERALS[len(hand)] for hand in own.hands]
    current.top, current.color, current.previous_color = own.top, own.color, own.previous_color
    current.direction, current.pending, current._playable = own.direction, own.pending, own.playable
    current._reshuffles, current._turns_left = 0, own.turns_left
    current._player, current._shown = own.player, own.shown
    current._bluffed = (
        bool(own.pending) and own.top == WILD_DRAW_FOUR and own.would_bluff(own.shown, own.previous_color)
    )
    current.seat, current.phase = engine.seat, own.phase
    bluff = bool(own.color) and own.would_bluff(own.hands[engine.seat], own.color)
    current.legal = legal_of(own.moves(), bluff)
    return current
