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
from arena.review.marks import Mark, judge_moves
from arena.uno.moves import FORFEIT
from arena.workers.computing import Computer

_EXAMPLES_PER_KIND = 3
_KINDS_WITH_EXAMPLES = 6
_CANDIDATES_PER_KIND = 8  # how many moves are judged to find a kind's examples

# In choosing the candidates, the merit that a move gave up counts beside its cost.
_POINTS_PER_MERIT = 3
_MOST_MERIT = 15


class ReviewedGame(NamedTuple):
    """A game, and the seat of the bot that is reviewed."""

    game: StoredGame
    seat: int


@dataclass(frozen=True, slots=True)
class Example:
    """A move that illustrates a kind of mistake. Unless `is_clear`, this move alone is not surely a mistake."""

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
    """A bot's review. `cost` is the points of margin that it gives up in a round, and is the sum over `kinds`."""

    games: int
    rounds: int
    cost: float
    interval: tuple[float, float] | None
    kinds: list[KindReview]  # costliest first
    matches: list[str]  # the ids of the matches that the games are from


class _CostInGame(NamedTuple):
    game_index: int  # in the list of reviewed games
    cost: Cost


class _ExampleInGame(NamedTuple):
    game_index: int  # in the list of reviewed games
    example: Example


def review_bot(played: Sequence[ReviewedGame], computer: Computer) -> BotReview:
    """Review a bot's choices in some games. Raises DamagedDataError."""
    costs_by_game = computer.run([partial(costs_of, game, seat) for game, seat in played], "pricing moves")
    rounds = _reviewed_rounds(played)
    row_of = {game_and_round: row for row, game_and_round in enumerate(rounds)}
    # Each rotation of a deal has the same cards in its rounds, so those rounds are not independent.
    deals = [f"{played[game_index].game.record.key.hex()} {number}" for game_index, number in rounds]

    points_by_kind: defaultdict[str, Floats] = defaultdict(lambda: np.zeros(len(rounds)))  # a row for each round
    costs_by_kind: defaultdict[str, list[_CostInGame]] = defaultdict(list)
    for game_index, costs in enumerate(costs_by_game):
        for cost in costs:
            row = row_of[game_index, cost.round]
            points_by_kind[cost.kind][row] += cost.weight * cost.points
            costs_by_kind[cost.kind].append(_CostInGame(game_index, cost))

    costliest_first = sorted(points_by_kind, key=lambda kind: -points_by_kind[kind].sum())
    to_illustrate = {kind: costs_by_kind[kind] for kind in costliest_first[:_KINDS_WITH_EXAMPLES]}
    examples = _choose_examples(played, to_illustrate, computer)
    kinds = []
    for kind in costliest_first:
        times_per_round = sum(cost.weight for _, cost in costs_by_kind[kind]) / len(rounds)
        kind_cost, kind_interval = _mean_and_interval(points_by_kind[kind], deals)
        kinds.append(KindReview(kind, times_per_round, kind_cost, kind_interval, examples.get(kind, [])))

    total_points = sum(points_by_kind.values(), np.zeros(len(rounds)))
    total_cost, total_interval = _mean_and_interval(total_points, deals)
    matches = sorted({game.match_id for game, _ in played})
    return BotReview(len(played), len(rounds), total_cost, total_interval, kinds, matches)


def rounds_to_review(played: ReviewedGame) -> int:
    """How many rounds of a game are reviewed. After a forfeit, they end with the seat's last real move."""
    game, seat = played
    rounds = game.record.rounds
    if game.record.stats[seat].forfeited:
        rounds = 0
        replay = Replay(game)
        for _, move in replay.turns([seat]):
            if move != FORFEIT:
                rounds = replay.engine.rounds
    return min(rounds, MOST_ROUNDS)


def _reviewed_rounds(played: Sequence[ReviewedGame]) -> list[tuple[int, int]]:
    """Every round that is reviewed, as its game's index and its own number."""
    rounds = []
    for game_index, game in enumerate(played):
        for number in range(1, rounds_to_review(game) + 1):
            rounds.append((game_index, number))
    return rounds


def _mean_and_interval(points_by_round: Floats, deals: Sequence[str]) -> tuple[float, tuple[float, float] | None]:
    """The mean points in a round, and the mean's interval. There is no interval with too few rounds."""
    if not len(points_by_round):
        return 0.0, None
    low, high = mean_interval(points_by_round, deals)
    interval = (low, high) if math.isfinite(high) else None
    return float(points_by_round.mean()), interval


def _choose_examples(
    played: Sequence[ReviewedGame], costs_by_kind: dict[str, list[_CostInGame]], computer: Computer
) -> dict[str, list[Example]]:
    """Each kind's worst mistakes, clear ones first.

    The costs came from the true hands, so the moves are judged again, by what the seat could know.
    """
    candidates = []
    for costs in costs_by_kind.values():
        likeliest = sorted(costs, key=_promise_as_example, reverse=True)[:_CANDIDATES_PER_KIND]
        candidates += [(game_index, cost.number) for game_index, cost in likeliest]
    ranked = _judge_and_rank(played, candidates, computer, in_full=False)

    # A move that seems the worst of many is overrated, so the moves that will be shown are priced again.
    chosen = []
    for examples in ranked.values():
        chosen += [(game_index, example.mark.move) for game_index, example in examples[:_EXAMPLES_PER_KIND]]
    repriced = _judge_and_rank(played, chosen, computer, in_full=True)
    return {kind: [example for _, example in examples] for kind, examples in repriced.items()}


def _promise_as_example(candidate: _CostInGame) -> float:
    """A score that is higher for a move that is likelier to prove a clear mistake."""
    cost = candidate.cost
    return cost.points + _POINTS_PER_MERIT * min(cost.gap, _MOST_MERIT)


def _judge_and_rank(
    played: Sequence[ReviewedGame], moves: list[tuple[int, int]], computer: Computer, in_full: bool
) -> dict[str, list[_ExampleInGame]]:
    """Judge some moves, and return the mistakes among them by kind: clear ones first, and then the costliest.

    Each move is given as its game's index and its own number.
    """
    numbers_by_game: defaultdict[int, set[int]] = defaultdict(set)
    for game_index, number in moves:
        numbers_by_game[game_index].add(number)
    calls = []
    for game_index, numbers in numbers_by_game.items():
        game, seat = played[game_index]
        calls.append(partial(judge_moves, game, seat, numbers, in_full))
    marks_by_game = computer.run(calls, "pricing examples" if in_full else "choosing examples")

    mistakes = []
    for game_index, marks in zip(numbers_by_game, marks_by_game, strict=True):
        for mark, is_clear in marks:
            if is_clear or mark.cost > 0:
                example = Example(played[game_index].game.id, mark, is_clear)
                mistakes.append(_ExampleInGame(game_index, example))
    mistakes.sort(key=lambda mistake: (mistake.example.is_clear, mistake.example.mark.cost), reverse=True)

    by_kind: dict[str, list[_ExampleInGame]] = {}
    for mistake in mistakes:
        by_kind.setdefault(mistake.example.mark.kind, []).append(mistake)
    return by_kind
