"""The review of a bot: what its choices cost over many games, by kind of mistake."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from arena.model.record import StoredGame
from arena.rating.model import Floats
from arena.rating.shares import mean_interval
from arena.referee.replay import Replay
from arena.review.costs import Cost, costs_of
from arena.review.departures import MOST_ROUNDS
from arena.review.marks import Mark, judged
from arena.uno.moves import FORFEIT
from arena.workers.computing import Computer

EXAMPLES = 3

_KINDS_WITH_EXAMPLES = 6
_CANDIDATES = 8  # of one kind, that are judged to find its examples
_POINTS_FOR_MERIT = 3  # in choosing those
_MOST_MERIT = 15


class ReviewedGame(NamedTuple):
    """A game, and the seat of the bot that is reviewed."""

    game: StoredGame
    seat: int


@dataclass(frozen=True, slots=True)
class Example:
    """A move of a stored game. Unless it `is_clear`, it may cost too little to be sure of by itself."""

    game: str
    mark: Mark
    is_clear: bool


@dataclass(frozen=True, slots=True)
class KindReview:
    """One kind of mistake: how often it is made in a round, and the points of margin that it costs in a round."""

    kind: str
    per_round: float
    cost: float
    interval: tuple[float, float] | None  # None with too few rounds
    examples: list[Example]


@dataclass(frozen=True, slots=True)
class BotReview:
    """The points of margin that a bot gives up in a round. Its kinds, costliest first, add up to that."""

    games: int
    rounds: int
    cost: float
    interval: tuple[float, float] | None
    kinds: list[KindReview]
    matches: list[str]  # the ids of those that the games are from


def review_bot(played: Sequence[ReviewedGame], computer: Computer) -> BotReview:
    """Review a bot's seat in each of some games. Raises DamagedDataError."""
    costs = computer.run([partial(costs_of, game, seat) for game, seat in played], "pricing moves")
    # Each rotation of a deal has the same cards in its rounds, so those are not independent.
    rounds = [(place, number) for place, each in enumerate(played) for number in range(1, rounds_played(each) + 1)]
    row_of = {each: row for row, each in enumerate(rounds)}
    deals = [f"{played[place].game.record.key.hex()} {number}" for place, number in rounds]
    points: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(rounds)))
    made: defaultdict[str, list[tuple[int, Cost]]] = defaultdict(list)
    for place, own in enumerate(costs):
        for cost in own:
            points[cost.kind][row_of[place, cost.round]] += cost.weight * cost.points
            made[cost.kind].append((place, cost))

    order = sorted(points, key=lambda kind: -points[kind].sum())
    examples = _examples(played, {kind: made[kind] for kind in order[:_KINDS_WITH_EXAMPLES]}, computer)
    kinds = [
        KindReview(
            kind,
            sum(cost.weight for _, cost in made[kind]) / len(rounds),
            *_estimate(points[kind], deals),
            examples.get(kind, []),
        )
        for kind in order
    ]
    total = sum(points.values(), np.zeros(len(rounds)))
    matches = sorted({game.match_id for game, _ in played})
    return BotReview(len(played), len(rounds), *_estimate(total, deals), kinds, matches)


def rounds_played(played: ReviewedGame) -> int:
    """How many rounds of a game are reviewed. After a forfeit, they end with the seat's last real move."""
    game, seat = played
    rounds = game.record.rounds
    if game.record.stats[seat].forfeited:
        replay = Replay(game)
        rounds = max((replay.engine.rounds for _, move in replay.turns([seat]) if move != FORFEIT), default=0)
    return min(rounds, MOST_ROUNDS)


def _estimate(by_round: Floats, deals: Sequence[str]) -> tuple[float, tuple[float, float] | None]:
    if not len(by_round):
        return 0.0, None
    low, high = mean_interval(by_round, deals)
    return float(by_round.mean()), (low, high) if math.isfinite(high) else None


def _examples(
    played: Sequence[ReviewedGame], made: dict[str, list[tuple[int, Cost]]], computer: Computer
) -> dict[str, list[Example]]:
    """Each kind's worst mistakes, clear ones first. They are judged again, by what the seat could know."""
    candidates = []
    for costs in made.values():
        likeliest = sorted(costs, key=lambda each: -each[1].points - _POINTS_FOR_MERIT * min(each[1].gap, _MOST_MERIT))
        candidates += [(place, cost.number) for place, cost in likeliest[:_CANDIDATES]]
    worst = _ranked(played, candidates, computer, in_full=False)
    # A move that seems the worst of many is overrated, so those that are shown are priced again.
    chosen = [(place, example.mark.move) for own in worst.values() for place, example in own[:EXAMPLES]]
    priced = _ranked(played, chosen, computer, in_full=True)
    return {kind: [example for _, example in own] for kind, own in priced.items()}


def _ranked(
    played: Sequence[ReviewedGame], moves: list[tuple[int, int]], computer: Computer, in_full: bool
) -> dict[str, list[tuple[int, Example]]]:
    """Judge some moves, each given by its game's place and its number, and rank those of each kind."""
    wanted: defaultdict[int, set[int]] = defaultdict(set)
    for place, number in moves:
        wanted[place].add(number)
    calls = [partial(judged, *played[place], numbers, in_full) for place, numbers in wanted.items()]
    found = computer.run(calls, "pricing examples" if in_full else "choosing examples")
    examples = [
        (place, Example(played[place].game.id, mark, is_clear))
        for place, marks in zip(wanted, found, strict=True)
        for mark, is_clear in marks
        if is_clear or mark.cost > 0
    ]
    by_kind: dict[str, list[tuple[int, Example]]] = {}
    for place, example in sorted(examples, key=lambda each: (each[1].is_clear, each[1].mark.cost), reverse=True):
        by_kind.setdefault(example.mark.kind, []).append((place, example))
    return by_kind
