"""What taking luck out is worth, with real bots that its values were not fitted on: `python -m benchmarks.luck`.

The bots' own `choose` functions play in this process, so that there are enough games to measure a variance.
"""

import argparse
import random
import time
from functools import cache
from multiprocessing import Pool
from runpy import run_path
from statistics import NormalDist

import numpy as np
import orjson

from arena.luck import game_luck
from arena.model.match import seating
from arena.model.record import Record
from arena.paths import example_sources
from arena.rating.model import Z95
from arena.rating.shares import mean_interval
from arena.uno import Rules
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import move_of
from arena.uno.round import NOBODY
from benchmarks.bots.careless import choose as careless_choice

SAMPLE_DEALS = 25  # in each of the small samples whose intervals are checked
TABLES = [
    ("greedy", "careless"),
    ("greedy", "counter"),
    ("greedy", "bluffer"),
    ("tactician", "counter"),
    ("greedy", "counter", "bluffer", "random"),
]


def always_draws(message):
    return next((entry for entry in message["legal"] if entry["action"] == "draw"), message["legal"][0])


def always_bluffs(message):
    return next((entry for entry in message["legal"] if entry.get("bluff")), message["legal"][0])


@cache
def example(name):
    return run_path(example_sources()[name] / "bot.py")["choose"]


def careless(message):
    return careless_choice(message, example("greedy"))


TEST_PLAYERS = {player.__name__: player for player in (always_draws, always_bluffs, careless)}


def play_deals(names, rules, deals):
    """[deal, rotation, bot, figure]: whether it won, its score, their luck, the reshuffles, and luck's seconds."""
    players = [TEST_PLAYERS.get(name) or example(name) for name in names]
    seats, found = len(names), []
    for deal in deals:
        for rotation in range(seats):
            key, order = random.Random(f"{names} {deal}").randbytes(16), seating(seats, deal, rotation)
            engine, reshuffles = Engine(seats, rules, Deal(key)), 0
            while engine.seat != NOBODY:
                question = engine.question(5000)
                reshuffles += b'"reshuffle"' in question
                engine.apply(move_of(players[order[engine.seat]](orjson.loads(question))))
            record = Record(0, key, order, (), bytes(engine.moves), (), 0, 0, (), (), "none")
            start = time.process_time()
            luck = game_luck(record, rules)
            others = [reshuffles] * seats, [time.process_time() - start] * seats
            by_seat = np.column_stack(
                [np.equal(engine.ranks, 1), engine.scores, luck.wins.sum(0), luck.points.sum(0), *others]
            )
            found.append(by_seat[np.argsort(order)])
    return np.reshape(found, (len(deals), seats, seats, -1))


def play(pool, names, rules, deals):
    parts = pool.starmap(play_deals, [(names, rules, range(deals)[part::8]) for part in range(8)])
    return np.moveaxis(np.concatenate(parts), -1, 0)


def margin(scores):
    return scores[..., 0] - scores[..., 1:].mean(axis=-1)


def gain(pool, names, deals):
    won, scores, win_luck, point_luck, _, seconds = play(pool, names, Rules(), deals)
    wins, adjusted = won[..., 0].mean(axis=1), (won - win_luck)[..., 0].mean(axis=1)
    raw_points, points = margin(scores).mean(axis=1), margin(scores - point_luck).mean(axis=1)
    # One more win in a hundred is worth this many points of margin, if the margins all move together.
    share = wins.mean()
    density = np.exp(-(NormalDist().inv_cdf(share) ** 2) / 2) / np.sqrt(2 * np.pi) / margin(scores).std()
    print(
        f"{' v '.join(names)}, {deals:,} deals: won {share:.1%}, adjusted {adjusted.mean():.1%}. Variance is lower "
        f"{wins.var() / adjusted.var():.2f} times on wins and {raw_points.var() / points.var():.2f} on margins; "
        f"adjusted margins need {wins.var() / (points.var() * density**2):.2f} times fewer games than raw wins. "
        f"Luck took {seconds.mean() * 1000:.1f} ms a game."
    )
    samples = (won - win_luck)[: deals // SAMPLE_DEALS * SAMPLE_DEALS, :, 0].reshape(-1, SAMPLE_DEALS * len(names))
    intervals = [mean_interval(sample, np.arange(len(sample)) // len(names)) for sample in samples]
    return [low < adjusted.mean() < high for low, high in intervals]


def bias(pool, seats, deals):
    names = [*("always_draws", "always_bluffs", "random", "greedy") * 3][:seats]
    _, _, win_luck, point_luck, reshuffles, _ = play(pool, names, Rules(target=200, max_turns=300), deals // seats)
    figures = [
        f"{name} {by_deal.mean():+.{digits}f} ± {Z95 * by_deal.std() / len(by_deal) ** 0.5:.{digits}f} {unit}"
        for bot, name in enumerate(names[:2])
        for by_deal, digits, unit in (
            (point_luck[..., bot].mean(axis=1), 1, "points"),
            (win_luck[..., bot].mean(axis=1), 3, "wins"),
        )
    ]
    print(
        f"{seats} seats, reshuffles in {(reshuffles > 0).mean():.0%} of games. Mean luck: {'; '.join(figures)}",
        flush=True,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=2000)
    deals = parser.parse_args().deals
    with Pool() as pool:
        held = [each for names in TABLES for each in gain(pool, names, deals * 2 // len(names))]
        print(
            f"Adjusted intervals of {SAMPLE_DEALS} deals held the mean of all deals {sum(held)} times in {len(held)}."
        )
        for seats in (2, 4, 10):
            bias(pool, seats, deals)


if __name__ == "__main__":
    main()
