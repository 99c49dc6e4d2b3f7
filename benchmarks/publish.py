"""Time `arena publish` on 100 bots and over 100,000 games, and weigh the site: `python -m benchmarks.publish`.

Only 1,000 games are really played, to 500 points. They are stored again and again to make up the number.
"""

import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.site.contests import add_tournament

BOTS = 100
GAMES_PER_MATCH = 22  # in 4,950 matches


def main():
    with tempfile.TemporaryDirectory() as folder:
        results, site = Path(folder, "results"), Path(folder, "site")
        add_tournament(results, "league", [f"entrant-{bot}" for bot in range(BOTS)], games=GAMES_PER_MATCH, stock=1000)
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "arena", "publish", "--results", results, "--site", site], check=True)
        seconds, usage = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
        sizes = [path.stat().st_size for path in site.rglob("*") if path.is_file()]
    print(
        f"{BOTS} bots, {BOTS * (BOTS - 1) // 2 * GAMES_PER_MATCH:,} games: {seconds:.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), {len(sizes)} files, {sum(sizes) / 1e6:.1f} MB, "
        f"{usage.ru_maxrss / 1024:.0f} MiB of memory at the peak"
    )


if __name__ == "__main__":
    main()
