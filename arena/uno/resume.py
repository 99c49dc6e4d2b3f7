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
    engine = object.__new__(Engine)
    seats = len(position.hands)
    engine.seats = seats
    engine.seat = position.seat
    engine.rounds = position.round
    engine.rules = Rules.model_validate(position.rules)
    engine.deal = Deal(str(position.seed).encode())
    engine.scores = list(position.scores)
    engine._clock_text = ""
    engine._time_ms = -1
    engine.ranks = []
    engine.moves = bytearray()
    engine.forfeits = {}
    engine.stalled_rounds = 0
    engine.tallies = [Tally() for _ in range(seats)]
    engine.inboxes = [[] for _ in range(seats)]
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
    own = position.copy()
    current = object.__new__(Round)
    current.rules = engine.rules
    current._deal = engine.deal
    current._may_draw = not engine.rules.must_play
    current.inboxes = engine.inboxes
    current.tallies = engine.tallies
    current.seats = engine.seats
    current.number = own.round
    current.dealer = (own.round - 2) % engine.seats
    current.winner = NOBODY
    current.hands = own.hands
    current.pile = own.pile
    current.discards = own.discards
    current.received = own.received
    current.drew_at = own.drew_at
    current.counts = [NUMERALS[len(hand)] for hand in own.hands]
    current.top = own.top
    current.color = own.color
    current.previous_color = own.previous_color
    current.direction = own.direction
    current.pending = own.pending
    current._playable = own.playable
    current._reshuffles = 0
    current._turns_left = own.turns_left
    current._player = own.player
    current._shown = own.shown
    current._bluffed = (
        bool(own.pending) and own.top == WILD_DRAW_FOUR and own.would_bluff(own.shown, own.previous_color)
    )
    current.seat = engine.seat
    current.phase = own.phase
    bluff = bool(own.color) and own.would_bluff(own.hands[engine.seat], own.color)
    current.legal = legal_of(own.moves(), bluff)
    return current
