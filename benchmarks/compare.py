"""The games and seconds that `arena compare greedy counter` needs for a verdict: `python -m benchmarks.compare`."""

import argparse
import json
import subprocess
import time
from collections import Counter
from statistics import fmean, stdev

from benchmarks.runs import ARENA


def compare(flags, seed):
    began = time.perf_counter()
    command = [*ARENA, "compare", "greedy", "counter", "--json", "--seed", str(seed), *flags]
    result = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return result["verdict"], result["games"], time.perf_counter() - began


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=30)
    seeds = parser.parse_args().seeds
    for flags in (["--no-luck"], [], ["--by", "points"]):
        verdicts, games, seconds = zip(*(compare(flags, seed) for seed in range(seeds)), strict=True)
        print(
            f"{' '.join(flags) or 'by default'}: {fmean(games):.0f} games (standard error "
            f"{stdev(games) / seeds**0.5:.0f}) in {fmean(seconds):.1f} s; {dict(Counter(verdicts))}",
            flush=True,
        )


if __name__ == "__main__":
    main()
