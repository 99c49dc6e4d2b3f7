"""Judging one move by what its seat could know: the unseen cards are dealt anew for every playout."""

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
from arena.review.departures import Departure, choices, departure_at, departures
from arena.review.kinds import KINDS, card_of
from arena.review.playouts import margins_after
from arena.uno import Position
from arena.uno.cards import COLORS
from arena.uno.moves import UNO, Entry, Move
from arena.uno.tracker import Tracker

MOST_WORLDS = 192

_LOOKS = (16, 32, 64, 96, 128, 160, MOST_WORLDS)  # how many worlds there are each time the evidence is weighed
_CLEAR = 2.6  # standard errors
_HOPE = 0.7  # A move is dropped if it would not be clear even if it cost so many standard errors more than it seems to.
_LEAST_GAP = 5  # of merit. Closer moves cost a point or two, which would take thousands of playouts to show.
_LEAST_SPREAD = 15  # points. A few playouts can agree by chance.
_MOST_A_ROUND = 12  # of one seat's moves, apart from those that decline to go out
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
        following = (position.seat + position.direction) % len(position.hands)
        cards = len(position.hands[following])
        rarest = min(COLORS, key=partial(position.may_hold, following))
        lacks = rarest if position.may_hold(following, rarest) < cards else ""
        return cls(position.hands[position.seat], position.top, position.color, position.phase, cards, lacks)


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
        number, position, moves, *_ = departure
        assert position.seat is not None
        entries = departure.entry(moves[0]), departure.entry(moves[-1])
        return cls(number, position.round, position.seat, departure.kinds[-1], cost, *entries, Situation.of(position))


def marks_of(game: StoredGame, seat: int, rounds: Container[int] | None = None) -> list[Mark]:
    """A seat's clear mistakes in some rounds, or in all. Declining to go out is always one."""
    tracker = tracker_for(game)
    tried = Counter[int]()
    marks = []
    for departure in map(Departure.to_main_step, departures(game, seat, rounds, tracker)):
        has_room = tried[departure.position.round] < _MOST_A_ROUND
        if _declines_to_win(departure) or (has_room and _may_be_clear(departure)):
            tried[departure.position.round] += 1
            cost, is_clear = _judge(departure, tracker, _LOOKS)
            if is_clear:
                marks.append(Mark.of(departure, cost))
    return marks


def judged(game: StoredGame, seat: int, numbers: Collection[int], in_full: bool) -> list[tuple[Mark, bool]]:
    """Some of a seat's departures, each with whether it is a clear mistake. `in_full` judges as `options_at` does."""
    tracker = tracker_for(game)
    found = []
    for number, position, move in choices(game, seat, tracker=tracker):
        if number in numbers and (whole := departure_at(number, position, move)):
            departure = whole.to_main_step()
            cost, is_clear = _judge(departure, tracker, (_WORLDS_FOR_OPTIONS,) if in_full else _LOOKS)
            found.append((Mark.of(departure, cost), is_clear))
            if len(found) == len(numbers):
                break
    return found


def tracker_for(game: StoredGame) -> Tracker:
    """A tracker for any seat of a game, which has seen nothing yet."""
    return Tracker({"rules": game.rules.model_dump()})


def _declines_to_win(departure: Departure) -> bool:
    return departure.kinds[-1] == "not_going_out"


def _may_be_clear(departure: Departure) -> bool:
    return sum(departure.gaps) >= _LEAST_GAP and not any(KINDS[kind].depends_on_rival for kind in departure.kinds)


def _judge(departure: Departure, tracker: Tracker, looks: Sequence[int]) -> tuple[float, bool]:
    """A departure's cost, and whether it is clearly a mistake. Playouts go on for as long as it may become clear."""
    moves = departure.moves[0], departure.moves[-1]
    rng = _rng(departure.number, departure.position)
    gains: list[float] = []
    for worlds in looks:
        while len(gains) < worlds:
            played, better = margins_after(tracker.position(rng), moves)
            gains.append(better - played)
        cost = statistics.fmean(gains)
        spread = max(_LEAST_SPREAD, float(np.std(gains, ddof=1)))
        error = spread / math.sqrt(worlds)
        if cost > _CLEAR * error and worlds > _LOOKS[0]:
            return cost, _declines_to_win(departure) or _may_be_clear(departure)
        if cost + _HOPE * error < _CLEAR * spread / math.sqrt(MOST_WORLDS):
            break
    return cost, _declines_to_win(departure)


def _rng(number: int, position: Position) -> Random:
    """Not even the choice of worlds may depend on a hidden card."""
    return Random(f"{number} {Situation.of(position)}")


class Option(NamedTuple):
    """One of the moves that a seat could have made, and the margin that it leaves beside the best one's."""

    entry: Entry
    cost: float
    error: float  # half of the cost's 95% interval
    was_played: bool


def options_at(game: StoredGame, seat: int, number: int) -> tuple[Situation, list[Option]]:
    """What a seat saw at one of its moves, and all that it could have done, best first. Raises UsageError."""
    tracker = tracker_for(game)
    position, played = next(
        ((position, move) for each, position, move in choices(game, seat, tracker=tracker) if each == number),
        (None, 0),
    )
    if not position:
        raise UsageError(f"Move {number} of game {game.id} was a forfeit, so there is no choice to review.")
    moves = _distinct_moves(position, played)
    rng = _rng(number, position)
    margins = np.array([margins_after(tracker.position(rng), list(moves)) for _ in range(_WORLDS_FOR_OPTIONS)])
    losses = margins[:, [margins.mean(axis=0).argmax()]] - margins
    errors = Z95 * losses.std(axis=0, ddof=1) / math.sqrt(len(losses))
    entry = Departure(number, position, [], [], []).entry
    options = map(Option, map(entry, moves), losses.mean(axis=0).tolist(), errors.tolist(), moves.values())
    return Situation.of(position), sorted(options, key=lambda option: option.cost)


def _distinct_moves(position: Position, played: Move) -> dict[Move, bool]:
    """Each legal move, and the one that was played if it left out a call, with whether it was played."""
    moves = dict.fromkeys(position.moves(), False)
    has_needless_call = card_of(played) and played not in moves and played & UNO
    return moves | {played ^ UNO if has_needless_call else played: True}
