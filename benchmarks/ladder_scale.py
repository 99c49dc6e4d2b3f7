"""What a new version costs in a small ladder and in a very large one: `python -m benchmarks.ladder_scale`.

The stored games are copies of 200 real ones. Only the new version's games are played, by a Python bot.
"""

import tempfile
import time
from pathlib import Path

from benchmarks.long_season import fill, hand_in, ladder_with
from benchmarks.runs import start
from tests.harness import Folder, wait_until


def main():
    for bots, versions in (50, 50), (500, 10_000):
        with tempfile.TemporaryDirectory() as scratch:
            fill(folder := Folder(Path(scratch)), bots, versions, ladder_with(200))
            last = lambda: folder.sql("SELECT max(rowid) FROM games")[0][0]  # noqa: E731
            before = last()
            hand_in(folder, "bot7", 2)
            began, run = time.perf_counter(), start(folder.path)
            wait_until(lambda: last() > before)  # noqa: B023
            first = time.perf_counter() - began
            assert run.wait() == 0, run.stderr.read()
            print(
                f"{versions:,} versions, {before:,} games: a new one's first game was stored after {first:.1f} s. "
                f"It cost {last() - before:,} games, and the run took {time.perf_counter() - began:.0f} s."
            )


if __name__ == "__main__":
    main()
