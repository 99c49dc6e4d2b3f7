"""Judging one move by what its seat could know.

The unseen cards are dealt anew for every playout. Each such deal is called a world.
"""

import math
import statistics
from collections import Counter
from collections.abc import Collection, Container, Sequence
from dataclasses import dataclass
from functools import partial
from random import Random
from typing import NamedTuple

import numpy as np

from arena.errors import UsageError
from arena.model.record import StoredGame
from arena.rating.model import Z95
from arena.review.departures import Departure, choices, departure_at, departures, entry_in
from arena.review.kinds import KINDS, card_of
from arena.review.playouts import margins_after
from arena.uno import Position
from arena.uno.cards import COLORS
from arena.uno.moves import UNO, Entry, Move
from arena.uno.tracker import Tracker

MOST_WORLDS = 192

_CHECKPOINTS = (16, 32, 64, 96, 128, 160, MOST_WORLDS)  # the numbers of worlds at which the evidence is weighed
_CLEAR_ERRORS = 2.6  # A cost is clear once it is this many standard errors above zero.
_HOPE_ERRORS = 0.7  # A move is given up if its cost could not become clear even with this many standard errors added.
_LEAST_GAP = 5  # of merit. Closer moves cost a point or two, which would take thousands of playouts to show.
_LEAST_SPREAD = 15  # points. A few playouts can agree by chance.
_MOST_JUDGED_PER_ROUND = 12  # of one seat's moves. A move that declines to go out is judged even beyond this.
_WORLDS_FOR_OPTIONS = 500


@dataclass(frozen=True, slots=True)
class Situation:
    """What a seat saw when it chose. The fields are those of a `turn` message."""

    hand: list[str]
    top: str
    color: str
    phase: str
    next_cards: int  # how many the next seat holds
    next_lacks: str  # the colour on which it last had to draw, or "" if that says nothing any more

    @classmethod
    def of(cls, position: Position) -> "Situation":
        assert position.seat is not None
        next_seat = (position.seat + position.direction) % len(position.hands)
        next_cards = len(position.hands[next_seat])
        rarest = min(COLORS, key=partial(position.may_hold, next_seat))
        next_lacks = rarest if position.may_hold(next_seat, rarest) < next_cards else ""
        hand = position.hands[position.seat]
        return cls(hand, position.top, position.color, position.phase, next_cards, next_lacks)


@dataclass(frozen=True, slots=True)
class Mark:
    """A mistake, with the better move and about what it cost, in points of margin."""

    move: int
    round: int
    seat: int
    kind: str
    cost: float
    played: Entry
    better: Entry
    situation: Situation

    @classmethod
    def of(cls, departure: Departure, cost: float) -> "Mark":
        position = departure.position
        assert position.seat is not None
        return cls(
            move=departure.number,
            round=position.round,
            seat=position.seat,
            kind=departure.kinds[-1],
            cost=cost,
            played=entry_in(position, departure.moves[0]),
            better=entry_in(position, departure.moves[-1]),
            situation=Situation.of(position),
        )


def marks_of(game: StoredGame, seat: int, rounds: Container[int] | None = None) -> list[Mark]:
    """A seat's clear mistakes in some rounds, or in all. Declining to go out always counts as a clear mistake."""
    tracker = tracker_for(game)
    judged_in_round = Counter[int]()
    marks = []
    for whole_departure in departures(game, seat, rounds, tracker):
        departure = whole_departure.to_main_step()
        round_number = departure.position.round
        has_room = judged_in_round[round_number] < _MOST_JUDGED_PER_ROUND
        if _declines_to_go_out(departure) or (has_room and _may_be_clear(departure)):
            judged_in_round[round_number] += 1
            cost, is_clear = _judge(departure, tracker, _CHECKPOINTS)
            if is_clear:
                marks.append(Mark.of(departure, cost))
    return marks


def judge_moves(game: StoredGame, seat: int, numbers: Collection[int], in_full: bool) -> list[tuple[Mark, bool]]:
    """Judge a seat's departures with these move numbers. Return a mark for each, and whether it is a clear mistake.

    With `in_full`, each is played out in as many worlds as `options_at` uses, and never given up early.
    """
    checkpoints = (_WORLDS_FOR_OPTIONS,) if in_full else _CHECKPOINTS
    tracker = tracker_for(game)
    judged = []
    for number, position, move in choices(game, seat, tracker=tracker):
        if number in numbers and (whole_departure := departure_at(number, position, move)):
            departure = whole_departure.to_main_step()
            cost, is_clear = _judge(departure, tracker, checkpoints)
            judged.append((Mark.of(departure, cost), is_clear))
            if len(judged) == len(numbers):
                break
    return judged


def tracker_for(game: StoredGame) -> Tracker:
    """A tracker for any seat of a game, which has seen nothing yet."""
    return Tracker({"rules": game.rules.model_dump()})


def _declines_to_go_out(departure: Departure) -> bool:
    return departure.kinds[-1] == "not_going_out"


def _may_be_clear(departure: Departure) -> bool:
    """Whether a departure gives up enough merit, and would be wrong against any rival."""
    depends_on_rival = any(KINDS[kind].depends_on_rival for kind in departure.kinds)
    return sum(departure.gaps) >= _LEAST_GAP and not depends_on_rival


def _judge(departure: Departure, tracker: Tracker, checkpoints: Sequence[int]) -> tuple[float, bool]:
    """Return a departure's cost, and whether it is clearly a mistake.

    The playouts stop at the first checkpoint at which the cost is clear, or has no hope of becoming clear.
    """
    moves = departure.moves[0], departure.moves[-1]
    rng = _rng_for_worlds(departure.number, departure.position)
    gains: list[float] = []
    for worlds in checkpoints:
        while len(gains) < worlds:
            played_margin, better_margin = margins_after(tracker.position(rng), moves)
            gains.append(better_margin - played_margin)
        cost = statistics.fmean(gains)
        spread = max(_LEAST_SPREAD, float(np.std(gains, ddof=1)))
        error = spread / math.sqrt(worlds)
        is_past_first_checkpoint = worlds > _CHECKPOINTS[0]
        if is_past_first_checkpoint and cost > _CLEAR_ERRORS * error:
            return cost, _declines_to_go_out(departure) or _may_be_clear(departure)
        clear_cost_at_the_end = _CLEAR_ERRORS * spread / math.sqrt(MOST_WORLDS)
        if cost + _HOPE_ERRORS * error < clear_cost_at_the_end:
            break
    return cost, _declines_to_go_out(departure)


def _rng_for_worlds(number: int, position: Position) -> Random:
    """A generator seeded only by what the seat saw, since not even the choice of worlds may depend on a hidden card."""
    return Random(f"{number} {Situation.of(position)}")


class Option(NamedTuple):
    """One of the moves that a seat could have made."""

    entry: Entry
    cost: float  # the points of margin that it gives up, beside the best move
    error: float  # half of the cost's 95% interval
    was_played: bool


def options_at(game: StoredGame, seat: int, number: int) -> tuple[Situation, list[Option]]:
    """What a seat saw at one of its moves, and all that it could have done, best first. Raises UsageError."""
    tracker = tracker_for(game)
    position, played = _choice_at(game, seat, number, tracker)
    moves = list(dict.fromkeys(position.moves()))
    played = _without_needless_call(played, moves)
    if played not in moves:  # it left out the UNO call
        moves.append(played)

    rng = _rng_for_worlds(number, position)
    # Both `margins` and `losses` are indexed by [world, move].
    margins = np.array([margins_after(tracker.position(rng), moves) for _ in range(_WORLDS_FOR_OPTIONS)])
    best_column = margins.mean(axis=0).argmax()
    losses = margins[:, [best_column]] - margins
    costs = losses.mean(axis=0)
    errors = Z95 * losses.std(axis=0, ddof=1) / math.sqrt(len(losses))
    options = [
        Option(entry_in(position, move), cost, error, was_played=move == played)
        for move, cost, error in zip(moves, costs.tolist(), errors.tolist(), strict=True)
    ]
    return Situation.of(position), sorted(options, key=lambda option: option.cost)


def _choice_at(game: StoredGame, seat: int, number: int, tracker: Tracker) -> tuple[Position, Move]:
    """The true position and the move with this number. The `tracker` is left at that question. Raises UsageError."""
    for move_number, position, move in choices(game, seat, tracker=tracker):
        if move_number == number:
            return position, move
    raise UsageError(f"Move {number} of game {game.id} was a forfeit, so there is no choice to review.")


def _without_needless_call(played: Move, legal: Container[Move]) -> Move:
    """The move that was played, less its UNO call if none was due."""
    has_call = card_of(played) and played & UNO
    if has_call and played not in legal:
        return played ^ UNO
    return played
