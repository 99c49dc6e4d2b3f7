"""Tunes one column of the weights in bots/tactician/bot.py, from zero, and writes it there.

    python -m benchmarks.tune_tactician two     # the weights for two seats
    python -m benchmarks.tune_tactician more    # those for three or more

The method is natural policy gradient. The learner picks each choice with a chance that grows with its score, against a
mix of the example bots and of itself; the weights then move towards the choices that did better than expected.
Its deals are not those of benchmarks/strength.py.
"""

import argparse
import math
import re
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arena.uno import Rules
from benchmarks.strength import BOTS, load, play

Array = NDArray[np.float64]

SEATS = {"two": (2,), "more": (3, 4, 4, 4, 5)}
RIVALS = {
    "two": ("random",) * 6 + ("greedy", "counter", "bluffer", "tactician"),
    "more": ("random", "greedy", "greedy", "counter", "bluffer", "tactician"),
}
ROUNDS_PER_GAME = 8  # about a game to 500, so that what it learns of a rival in one round is of use in the next
POINTS_PER_WIN = 600  # a round is worth 1 to its winner, and this many points are worth as much again
TRACE = 0.85  # how much of a later surprise is credited to the choice before
STEP = 0.02  # the first step's change in the chances, as a KL divergence; it shrinks to a tenth
DAMPING = 2e-4  # holds back the weights of rare features


class Learner:
    """Tactician with exploring choices, and a record of them."""

    def __init__(self, names: list[str], weights: Array, rng: Random) -> None:
        self.bot, self.rng = load("tactician"), rng
        self.index = {name: place for place, name in enumerate(names)}
        self.weights = dict(zip(names, weights.tolist(), strict=True))
        self.cells: tuple[list[int], list[float]] = ([], [])  # the features of every entry, as a sparse matrix
        self.chances: list[float] = []  # by entry
        self.firsts: list[int] = []  # by decision: its first entry
        self.picks: list[int] = []
        self.states: list[tuple[int, ...]] = []
        self.rewards: list[float] = []  # by decision: that of its round
        self.lasts: list[int] = []  # the decisions that were the last of a round
        self.seat = 0

    def note_results(self, message: dict[str, Any]) -> None:
        for event in message["events"]:
            if event["event"] == "round_end" and len(self.rewards) < len(self.picks):
                worth = 1 + event["points"] / POINTS_PER_WIN
                reward = worth if event["winner"] == self.seat else -worth / (len(event["hands"]) - 1)
                self.rewards += [reward] * (len(self.picks) - len(self.rewards))
                self.lasts.append(len(self.picks) - 1)

    def choose(self, message: dict[str, Any]) -> Any:
        self.note_results(message)
        options = self.bot.options(message)
        if message["phase"] == "catch":
            return message["legal"][0]
        scores = [sum([self.weights[name] * value for name, value in each.items()]) for each in options]
        best = max(scores)
        odds = [math.exp(score - best) for score in scores]
        pick, first, total = self.rng.choices(range(len(odds)), odds)[0], len(self.chances), sum(odds)
        for entry, each in enumerate(options, first):
            self.cells[0].extend([entry * len(self.index) + self.index[name] for name in each])
            self.cells[1].extend(each.values())
        self.chances += [each / total for each in odds]
        self.firsts.append(first)
        self.picks.append(first + pick)
        self.states.append(self.state(message))
        return message["legal"][pick]

    def state(self, message: dict[str, Any]) -> tuple[int, ...]:
        """What the estimate of a position's worth goes by."""
        hand, counts = message["hand"], message["counts"]
        kinds = [self.bot.KIND[card] for card in hand]
        fewest = min(counts[: self.seat] + counts[self.seat + 1 :])
        colors = len({card[0] for card in hand} - {"W"})
        special = map(kinds.count, ("skip", "reverse", "draw two", "wild", "draw four"))
        return kinds.count("number"), fewest, len(hand), len(counts), colors, message["pending"], *special

    def direction(self) -> Array:
        """The natural gradient of the reward, scaled to change the chances by a KL divergence of 1."""
        features = np.zeros((len(self.chances), len(self.index)))
        features.flat[self.cells[0]] = self.cells[1]
        chances = np.array(self.chances)[:, None]
        expected = np.add.reduceat(features * chances, self.firsts)
        features -= np.repeat(expected, np.diff([*self.firsts, len(chances)]), axis=0)
        gradient = self.advantages(expected) @ features[self.picks]
        fisher = features.T @ (features * chances) / len(self.picks) + DAMPING * np.eye(len(self.index))
        step: Array = np.linalg.solve(fisher, gradient)
        return step * math.sqrt(2 / (step @ fisher @ step))

    def advantages(self, expected: Array) -> Array:
        """How much better each choice turned out than a least-squares estimate of its position."""
        states, rewards = np.array(self.states), np.array(self.rewards)
        near, danger = 1 / (states[:, :1] + 1), 1 / states[:, 1:2]
        sizes = np.eye(10)[np.minimum(states[:, :3], 9)].reshape(len(states), -1)
        scaled = [states * scale for scale in (1, near, danger, near * danger)]
        inputs = np.hstack([sizes, *scaled, near * danger, expected])
        values = inputs @ np.linalg.solve(inputs.T @ inputs + np.eye(inputs.shape[1]), inputs.T @ rewards)
        returns, lasts = rewards.tolist(), set(self.lasts)
        for decision in reversed(range(len(returns))):
            if decision not in lasts:
                returns[decision] = TRACE * returns[decision + 1] + (1 - TRACE) * values[decision + 1]
        return np.array(returns - values)


def tune(column: str, steps: int, games: int) -> dict[str, float]:
    rng = Random(column)
    bots = {name: [load(name) for _ in range(max(SEATS[column]))] for name in RIVALS[column]}
    names = list(load("tactician").WEIGHTS)
    weights = np.zeros(len(names))
    for step in range(steps):
        learner = Learner(names, weights, rng)
        for twin in bots["tactician"]:
            twin.WEIGHTS.update({name: (weight, weight) for name, weight in learner.weights.items()})
        for number in range(games):
            players = [bots[rng.choice(RIVALS[column])][seat].choose for seat in range(rng.choice(SEATS[column]))]
            learner.seat = rng.randrange(len(players))
            players[learner.seat] = learner.choose
            game = play(players, f"tune {step} {number}", Rules(rounds=ROUNDS_PER_GAME, max_turns=200))
            learner.note_results(game.view(learner.seat))
        weights = weights + learner.direction() * math.sqrt(STEP * 0.1 ** (step / steps))
        won = np.mean(np.array(learner.rewards)[learner.lasts] > 0)
        print(f"step {step + 1} of {steps}: won {won:.1%} of its rounds", flush=True)
    return dict(zip(names, weights.tolist(), strict=True))


def write(column: str, weights: dict[str, float]) -> None:
    path = BOTS / "tactician" / "bot.py"
    lines = []
    for name, (two, more) in load("tactician").WEIGHTS.items():
        pair = {"two": two, "more": more} | {column: weights[name]}
        lines.append(f'    "{name}": ({pair["two"]:.2f}, {pair["more"]:.2f}),\n')
    path.write_text(re.sub(r"(?<=^WEIGHTS = \{\n)[^}]*", "".join(lines), path.read_text(), flags=re.MULTILINE))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("column", choices=SEATS, help="the size of table to tune for")
    parser.add_argument("--steps", type=int, default=60)
    parser.add_argument("--games", type=int, default=200, help="games for each step")
    args = parser.parse_args()
    write(args.column, tune(args.column, args.steps, args.games))


if __name__ == "__main__":
    main()
