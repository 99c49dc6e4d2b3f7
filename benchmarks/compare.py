"""The games and seconds that `arena compare` needs for a verdict on two pairs: `python -m benchmarks.compare`."""

import argparse
import shutil
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

from arena.paths import example_sources
from benchmarks.runs import BOTS, json_output


def write_careless(folder):
    """A bot's folder for `careless`, with the copy of `greedy` that it imports."""
    bot = Path(folder, "careless")
    bot.mkdir()
    shutil.copy(BOTS / "careless.py", bot / "bot.py")
    shutil.copy(example_sources()["greedy"] / "bot.py", bot / "greedy.py")
    return bot


def compare(rival, flags, seed):
    began = time.perf_counter()
    result = json_output("compare", "greedy", rival, "--json", "--seed", seed, *flags)
    return result["verdict"], result["games"], time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=20)
    seeds = parser.parse_args().seeds
    with tempfile.TemporaryDirectory() as folder:
        for rival, flags in product(("counter", write_careless(folder)), (["--no-luck"], [], ["--by", "points"])):
            verdicts, games, seconds = zip(*(compare(rival, flags, seed) for seed in range(seeds)), strict=True)
            print(
                f"{Path(rival).stem}, {' '.join(flags) or 'by default'}: {fmean(games):.0f} games (standard error "
                f"{stdev(games) / seeds**0.5:.0f}) in {fmean(seconds):.1f} s; {dict(Counter(verdicts))}",
                flush=True,
            )


if __name__ == "__main__":
    main()
