"""The games and seconds that `arena compare` needs for a verdict on two pairs: `python -m benchmarks.compare`."""

import argparse
import inspect
import json
import subprocess
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path
from statistics import fmean, stdev

from arena.paths import example_sources
from benchmarks.luck import careless
from benchmarks.runs import ARENA


def write_careless(folder):
    """The luck benchmark's close rival of `greedy`, as a bot: greedy's file, with `careless` answering."""
    greedy = (example_sources()["greedy"] / "bot.py").read_text().replace("(choose(message))", "(careless(message))")
    file = Path(folder, "careless.py")
    file.write_text(f"import random\n{inspect.getsource(careless)}example = lambda name: choose\n{greedy}")
    return str(file)


def compare(rival, flags, seed):
    began = time.perf_counter()
    command = [*ARENA, "compare", "greedy", rival, "--json", "--seed", str(seed), *flags]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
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
