"""Fit the values of cards that luck is measured with, and write arena/luck/values.npz: `python -m benchmarks.fit_luck`.

The games are between rule-of-thumb players with random weights, defined here, so no real bot is used in the fit. The
network learns to make each round's result, less the luck of all its cards, as steady as it can. Afterwards, raise
VERSION in arena/luck/game.py.
"""

import argparse
import random
from collections import Counter
from itertools import pairwise

import numpy as np

from arena.luck.draws import LoggedEngine
from arena.luck.features import features_of
from arena.luck.values import EFFECTS, FILE, POINTS_UNIT, ROLES, Network, network_name
from arena.uno import Rules
from arena.uno.cards import COLORS, POINTS, WILDS
from arena.uno.deal import Deal
from arena.uno.moves import PLAYS, UNO, move_of
from arena.uno.round import NOBODY

HIDDEN, ROUNDS_IN_A_GAME, ROUNDS_IN_A_STEP = (48, 24), 20, 256
PLAY = {play: move for move, play in enumerate(PLAYS)}
OTHER = {name: move_of({"action": name}) for name in ("draw", "pass", "accept", "challenge", "catch")}


def random_player(rng):
    keep_wilds, own_color, points = rng.uniform(1, 8), rng.uniform(0, 1), rng.uniform(-0.01, 0.06)
    hold_actions, attack, noise = rng.uniform(-1, 2), rng.uniform(0, 6), rng.choice([0.1, 0.1, 0.5, 3])
    bluffs, challenges = rng.random() < 0.15, rng.choice([0, 0, 0, 0.2])

    def choose(table):
        hand, legal = table.hands[table.seat], table.legal
        colors = Counter(card[0] for card in hand)
        best_color = max(COLORS, key=colors.__getitem__)
        if table.phase == "color":
            return move_of({"action": "color", "color": best_color})
        is_urgent = len(table.hands[(table.seat + table.direction) % table.seats]) <= 2

        def merit(card):
            if card in WILDS:
                is_bluff = "bluff" in legal[card] and not bluffs
                return -keep_wilds - 100 * is_bluff + (attack if is_urgent and card != "W" else 0)
            action = (attack if is_urgent else -hold_actions) if POINTS[card] == 20 else points * POINTS[card]
            return own_color * colors[card[0]] + action + noise * rng.random()

        if cards := [card for card in legal if card in POINTS]:
            card = max(cards, key=merit)
            return PLAY[card, best_color if card in WILDS else card[0]] | UNO
        return OTHER["challenge" if "challenge" in legal and rng.random() < challenges else next(iter(legal))]

    return choose


def play(seats, rng):
    """One game's features, with each card's round, and each round's results as [round, effect, seat]."""
    options = {name: rng.random() < 0.1 for name in ("stacking", "draw_until_playable")}
    rules = Rules(
        rounds=ROUNDS_IN_A_GAME, max_turns=300, wild_draw_four=rng.choice(["challenge"] * 9 + ["free"]), **options
    )
    engine, players = LoggedEngine(seats, rules, Deal(rng.randbytes(16))), [random_player(rng) for _ in range(seats)]
    while engine.seat != NOBODY:
        engine.apply(players[engine.seat](engine.round))
    points = np.diff([*engine.log.scores, engine.scores], axis=0) / POINTS_UNIT
    return features_of(engine.log, seats, rules), np.stack([points > 0, points], axis=1)


class Rounds:
    """Many rounds' cards. `weights` says how much of each role's effect goes to each of ten seats."""

    def __init__(self, sizes, rounds, rng):
        positions, surprises, roles, lengths, results = [], [], [], [], []
        self.roles = 2 if sizes == [2] else ROLES
        for _ in range(rounds // ROUNDS_IN_A_GAME):
            features, result = play(seats := rng.choice(sizes), rng)
            positions.append(features.position.astype(np.float16))
            surprises.append(features.surprise.astype(np.float16))
            roles.append(
                np.column_stack([features.draw.seat, features.draw.next_seat, np.full(len(positions[-1]), seats)])
            )
            lengths += np.bincount(features.draw.round).tolist()
            scale = np.array([1, 1 / (seats - 1) ** 0.5])[:, None]  # so that large tables do not outweigh small ones
            padded = np.zeros((2, len(result), EFFECTS, max(sizes)), np.float32)
            padded[0, :, :, :seats], padded[1, :, :, :seats] = result - result.mean(axis=(0, 2), keepdims=True), scale
            results.append(padded)
        self.position, self.surprise, self.seats = map(np.concatenate, (positions, surprises, roles))
        self.results, self.scales = np.concatenate(results, axis=1)
        self.starts = np.cumsum([0, *lengths])

    def loss_and_gradient(self, network, first):
        last = min(first + ROUNDS_IN_A_STEP, len(self.results))
        cards, starts = slice(self.starts[first], self.starts[last]), self.starts[first : last + 1] - self.starts[first]
        position, surprise = self.position[cards].astype(np.float32), self.surprise[cards].astype(np.float32)
        seat, next_seat, seats = self.seats[cards].T[:, :, None]
        each = np.arange(self.results.shape[2])
        others = ((each != seat) & (each != next_seat) & (each < seats)) / np.maximum(seats - 2, 1)
        weights = np.stack([each == seat, each == next_seat, others][: self.roles], axis=1).astype(np.float32)
        lower, upper = network.hidden(position)
        luck = np.add.reduceat(network.effects(upper, surprise) @ weights, starts[:-1])
        results, scales = self.results[first:last], self.scales[first:last]
        error = (luck - results) * scales
        by_role = np.repeat(error * scales, np.diff(starts), axis=0) @ weights.transpose(0, 2, 1)
        worth = (by_role.reshape(len(position), -1, 1) * surprise[:, None, :]).reshape(len(position), -1)
        up = (worth @ network.worth.T) * (upper > 0)
        low = (up @ network.second.T) * (lower > 0)
        gradient = position.T @ low, low.sum(axis=0), lower.T @ up, up.sum(axis=0), upper.T @ worth
        return np.array([(error**2).sum(axis=(0, 2)), ((results * scales) ** 2).sum(axis=(0, 2))]), gradient


def fit(data, passes, rng):
    """Adam, with weight decay and a falling rate. The first tenth of the rounds is held out."""
    sizes = data.position.shape[1], *HIDDEN, EFFECTS * data.roles * data.surprise.shape[1]
    first, second, worth = (rng.normal(0, (2 / a) ** 0.5, (a, b)).astype(np.float32) for a, b in pairwise(sizes))
    network = Network(first, np.zeros(HIDDEN[0], np.float32), second, np.full(HIDDEN[1], 0.1, np.float32), worth / 100)
    starts = np.arange(0, len(data.results), ROUNDS_IN_A_STEP)
    held_out, training = np.split(starts, [len(starts) // 10 + 1])
    moments, step = [np.zeros((2, *array.shape), np.float32) for array in network], 0
    for number in range(passes):
        for start in rng.permutation(training):
            step += 1
            rate = 0.004 * (1 - step / (passes * len(training))) * min(1, step / 100)
            for array, (mean, square), gradient in zip(
                network, moments, data.loss_and_gradient(network, start)[1], strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += max(0.01, 1 / step) * (gradient**2 - square)
                array -= rate * (mean / (np.sqrt(square) + 1e-8) + 0.1 * array)
        left, total = sum(data.loss_and_gradient(network, start)[0] for start in held_out)
        wins, points = 1 - left / total
        print(f"pass {number + 1}: luck explains {wins:.1%} of who wins a round, {points:.1%} of points", flush=True)
    return network


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=400_000, help="at two seats; larger tables get a third as many")
    parser.add_argument("--passes", type=int, default=8)
    options, arrays = parser.parse_args(), {}
    for sizes, rounds in ([2], options.rounds), ([3, 3, 4, 4, 4, 4, 5, 6, 8, 10], options.rounds // 3):
        network = fit(Rounds(sizes, rounds, random.Random(1)), options.passes, np.random.default_rng(1))
        arrays |= {
            f"{network_name(sizes[0])} {field}": array.astype(np.float16) for field, array in network._asdict().items()
        }
    np.savez_compressed(FILE, **arrays)


if __name__ == "__main__":
    main()
