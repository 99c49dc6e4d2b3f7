"""Time `arena publish` on 100 bots and over 100,000 games, and weigh the site: `python -m benchmarks.publish`.

Only 1,000 games are really played, to 500 points. They are stored again and again to make up the number. It also times
what a server does: building a `Site`, and making one page. For a large contest, try `--bots 500 --games 8 --server`.
"""

import argparse
import math
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arena.site import Choices, Hosting, Site
from arena.store import open_for_reading
from tests.site.contests import add_tournament


def time_publishing(results, site):
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "arena", "publish", "--results", results, "--site", site], check=True)
    seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
    print(
        f"publish: {seconds:.1f} s ({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {len(sizes)} files, "
        f"{sum(sizes) / 1e6:.1f} MB, {usage.ru_maxrss / 1024:.0f} MiB of memory at the peak"
    )


def time_serving(results):
    with open_for_reading(results) as store:
        start = time.perf_counter()
        site = Site(store, Choices("Benchmark", 100))
        built = time.perf_counter()
        site.page("index.html", store, Hosting())
    print(f"a server: {built - start:.1f} s to build a Site, {time.perf_counter() - built:.2f} s for its first page")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=100)
    parser.add_argument("--games", type=int, default=22, help="in each match of the round robin")
    parser.add_argument("--server", action="store_true", help="time only what a server does")
    options = parser.parse_args()
    games = math.comb(options.bots, 2) * options.games
    with tempfile.TemporaryDirectory() as folder:
        results, bots = Path(folder, "results"), [f"entrant-{bot}" for bot in range(options.bots)]
        add_tournament(results, "league", bots, games=options.games, stock=min(games, 1000))
        print(f"{options.bots} bots, {games:,} games")
        if not options.server:
            time_publishing(results, Path(folder, "site"))
        time_serving(results)


if __name__ == "__main__":
    main()
