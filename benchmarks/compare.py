"""The games and seconds that `arena compare` needs for a verdict, and its error rate: `python -m benchmarks.compare`.

With `--beside DIR`, the checkout in that folder takes turns with this one.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path
from statistics import fmean, stdev

import numpy as np

from arena.paths import example_sources
from arena.rating import SequentialTest
from arena.uno import Rules
from benchmarks.luck import margin, play_deals
from benchmarks.runs import ARENA, BOTS

SIMULATED = 1000
REAL_DEALS = 300


def write_careless(folder):
    """A bot's folder for `careless`, with the copy of `greedy` that it imports."""
    bot = Path(folder, "careless")
    bot.mkdir()
    shutil.copy(BOTS / "careless.py", bot / "bot.py")
    shutil.copy(example_sources()["greedy"] / "bot.py", bot / "greedy.py")
    return bot


def compare(checkout, rival, flags, seed):
    command = [*ARENA, "compare", "greedy", rival, "--json", "--seed", str(seed), *flags]
    began = time.perf_counter()
    done = subprocess.run(command, cwd=checkout, env=os.environ | {"PYTHONPATH": ""}, capture_output=True, check=True)
    seconds = time.perf_counter() - began
    result = json.loads(done.stdout)
    return result["verdict"], result["games"], seconds


def speed(rival, ways, seeds):
    """Each way is a checkout and some flags."""
    by_seed = [[compare(checkout, rival, flags, seed) for checkout, flags in ways] for seed in range(seeds)]
    for (checkout, flags), results in zip(ways, zip(*by_seed, strict=True), strict=True):
        verdicts, games, seconds = zip(*results, strict=True)
        print(
            f"{Path(rival).stem}, {checkout}, {' '.join(flags) or 'by default'}: {fmean(games):.0f} games (standard "
            f"error {stdev(games) / seeds**0.5:.0f}) in {fmean(seconds):.2f} s; {dict(Counter(verdicts))}",
            flush=True,
        )


def error_rates():
    """Equal bots are simulated by real deals, each of which goes to either bot by the toss of a coin."""
    won, scores, win_luck, point_luck, *_ = np.moveaxis(
        play_deals(("greedy", "careless"), Rules(), range(REAL_DEALS)), -1, 0
    )
    deals = np.column_stack([(won - win_luck)[..., 0].mean(axis=1) - 0.5, margin(scores - point_luck).mean(axis=1)])
    rng = np.random.default_rng(0)
    for split in (0, 0.9, 0.99):
        verdicts = Counter()
        for _ in range(SIMULATED):
            test = SequentialTest(0.03, 0.05, 0.5, margin_bound=200)
            while not test.verdict:
                sign = 0 if rng.random() < split else 2 * rng.integers(2) - 1
                test.add(*(sign * deals[rng.integers(REAL_DEALS)]).tolist())
            verdicts[test.verdict] += 1
        print(f"{SIMULATED:,} comparisons of equal bots that split {split:.0%} of deals exactly: {dict(verdicts)}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--beside", metavar="DIR")
    options = parser.parse_args()
    others = [(options.beside, [])] if options.beside else [(".", ["--no-luck"]), (".", ["--by", "points"])]
    with tempfile.TemporaryDirectory() as folder:
        for rival in (write_careless(folder), "counter"):
            speed(rival, [(".", []), *others], options.seeds)
    error_rates()


if __name__ == "__main__":
    main()
