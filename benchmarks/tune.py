"""How well `arena tune` does: `python -m benchmarks.tune [PART...]`.

`planted` and `idle` play real games with a C bot. `optimisers` sets SPSA beside CMA-ES, on simulated results.
"""

import shlex
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random
from statistics import fmean, median, stdev

import numpy as np
from cmaes import CMA

from arena.bots.bot_file import parameters_of
from arena.bots.parameters import as_arguments
from arena.paths import example_bots
from arena.practice.spsa import Spsa, Try
from benchmarks.runs import BOTS, json_output

SEEDS = 20
IDLE_SEEDS = 40
PARAMETERS = parameters_of(BOTS / "planted")
START = {each.name: each.value for each in PARAMETERS}
BEST = {"a": 21, "b": 0.25, "c": -40, "d": 6, "e": 0.02, "f": 650}  # these and the weights are as in bot.c
WEIGHTS = 0.2, 0.3, 0.5, 0.15, 0.1, 0.4
SIMULATED_GAP = 80  # points a game
NOISE = 100  # the spread of a deal's margin, with luck taken out
MOST_SIMULATED_GAMES = 20_000


def gap_left(values):
    """How careless the bot is with these values, as a share of how careless it starts."""

    def careless(values):
        distances = (each.share_of(values[each.name]) - each.share_of(BEST[each.name]) for each in PARAMETERS)
        return sum(weight * distance**2 for weight, distance in zip(WEIGHTS, distances, strict=True))

    return careless(values) / careless(START)


def points_behind(bot, values, games):
    arguments = (shlex.join(as_arguments(each)) for each in (BEST, values))
    sides = (f"--{side}-args={own}" for side, own in zip(("new", "old"), arguments, strict=True))
    return json_output("compare", bot, bot, *sides, "--games", games, "--json")["margin"]


def planted(bot):
    began = time.perf_counter()
    results = [json_output("tune", bot, "--json", "--seed", f"{began} {seed}") for seed in range(SEEDS)]
    seconds = (time.perf_counter() - began) / SEEDS
    left = [gap_left(each["parameters"]) for each in results]
    behind = [points_behind(bot, each["parameters"], 100) for each in results]
    print(
        f"{SEEDS} searches, of {max(each['games'] for each in results):,} games at most and {seconds:.0f} s on average"
    )
    print(f"  verdicts: {dict(Counter(each['verdict'] for each in results))}")
    print(f"  of the planted carelessness, {fmean(left):.1%} is left on average, and {max(left):.1%} at worst")
    print(f"  it started {points_behind(bot, START, 1000):.0f} points a game behind its best values")
    print(f"  it ended {fmean(behind):.1f} behind, with a standard error of {stdev(behind) / SEEDS**0.5:.1f}")
    print(f"  called of no effect: {dict(Counter(name for each in results for name in each['no_difference']))}")


def idle(bot):
    flags = "--args=--careless=0.3", "--rounds", 1, "--max-games", 1000, "--json"
    results = [json_output("tune", bot, *flags, "--seed", f"{time.time()} {seed}") for seed in range(IDLE_SEEDS)]
    named = sum(len(each["no_difference"]) for each in results)
    print(f"{IDLE_SEEDS} searches in which no parameter matters: {dict(Counter(each['verdict'] for each in results))}")
    print(f"  {named} of their {IDLE_SEEDS * len(PARAMETERS)} parameters were called of no effect")


def simulated_lead(first, second, deals, rng):
    return SIMULATED_GAP * (gap_left(second) - gap_left(first)) + rng.gauss(0, NOISE / deals**0.5)


def spsa_guesses(rng):
    """The best guess after each try, with the games so far."""
    search = Spsa(PARAMETERS)
    for games in range(8, MOST_SIMULATED_GAMES, 8):
        first, second = search.next_pair(rng)
        search.add(Try(first, second, simulated_lead(first, second, 4, rng)))
        yield games, search.best


def cma_guesses(rng, population, deals):
    """The same for CMA-ES, whose candidates play the starting values. Its means are averaged as SPSA's centres are."""

    def values(shares):
        return {each.name: each.value_at(share) for each, share in zip(PARAMETERS, shares.tolist(), strict=True)}

    start = np.array([each.share_of(each.value) for each in PARAMETERS])
    bounds = np.tile([0.0, 1.0], (len(start), 1))
    search = CMA(start, 0.25, bounds, seed=rng.getrandbits(32), population_size=population)
    means = []
    for games in range(2 * population * deals, MOST_SIMULATED_GAMES, 2 * population * deals):
        asked = [search.ask() for _ in range(population)]
        search.tell([(shares, -simulated_lead(values(shares), START, deals, rng)) for shares in asked])
        means.append(search.mean.copy())
        yield games, values(np.mean(means[len(means) // 2 :], axis=0))


def optimisers(_):
    methods = {"SPSA": spsa_guesses}
    for population, deals in (9, 4), (12, 8), (30, 2), (60, 1):
        name = f"CMA-ES with {population} candidates of {2 * deals} games"
        methods[name] = lambda rng, size=(population, deals): cma_guesses(rng, *size)
    for name, guesses in methods.items():
        needed = [
            next((games for games, values in guesses(Random(seed)) if gap_left(values) < 0.2), MOST_SIMULATED_GAMES)
            for seed in range(5 * SEEDS)
        ]
        print(f"{name}: within a fifth after {median(needed):,.0f} games (the median of {len(needed)})")


def main():
    parts = {part.__name__: part for part in (optimisers, planted, idle)}
    with tempfile.TemporaryDirectory() as folder:
        bot = shutil.copytree(BOTS / "planted", Path(folder, "planted"))
        shutil.copy(example_bots() / "starters/c/json.h", bot)
        for name in sys.argv[1:] or parts:
            parts[name](bot)


if __name__ == "__main__":
    main()
