"""Whole runs beside the floor, on one core, on two and on Dask; and the engine beside RLCard's: `make bench`."""

import argparse
import os
import platform
import statistics
import tempfile
from pathlib import Path

from benchmarks import parts
from benchmarks.runs import CORES, copies, timed_run, write_contest
from tests.dask_cluster import Cluster


def alone(function, *arguments):
    """The parts pin this process, and the runs must not inherit that."""
    try:
        return function(*arguments)
    finally:
        os.sched_setaffinity(0, CORES)


def one_core(home, games):
    """The floor drifts on a shared machine, so each run is set against the floor just before and after it."""
    runs, before = {}, alone(parts.floor, home)
    for language, seats, share in (("c", 2, 1), ("c", 4, 0.4), ("python", 2, 0.4), ("python", 4, 0.2)):
        folder = home / f"{language} {seats}"
        write_contest(folder, copies(language, seats), seats=seats, games=round(games * share))
        runs[language, seats] = run = timed_run(folder, cores=1)
        after = alone(parts.floor, home)
        floor, before = statistics.fmean([before, after]) * 1e6, after
        print(
            f"{language} bots, {seats} seats, {run.games:,} games: {run.microseconds:.1f} µs a decision, "
            f"{run.microseconds / floor:.2f} times the floor of {floor:.2f}; {run.games / run.seconds:.0f} games/s"
        )
    return runs["c", 2]


def two_cores(home, one):
    local = timed_run(write_contest(home / "local", copies("c", 2), games=one.games), cores=2)
    print(f"two workers: {local.games / local.seconds:.0f} games/s, {one.seconds / local.seconds:.2f} times one")
    os.sched_setaffinity(0, CORES[:2])
    with Cluster(home / "cluster") as cluster:
        cluster.add_workers({}, {})
        folder = write_contest(home / "dask", copies("c", 2), games=one.games)
        dask = timed_run(folder, "--scheduler", cluster.address, cores=2)
    extra = dask.seconds / local.seconds - 1
    print(f"Dask on the same two cores: {dask.games / dask.seconds:.0f} games/s, {extra:+.0%} in time")


def each_part(home):
    rounds = [(parts.engine(), parts.engine(messages=True), parts.rlcard_game()) for _ in range(3)]
    engine, with_messages, rlcard = (min(seconds) * 1e6 for seconds in zip(*rounds, strict=True))
    print(f"the engine alone: {engine:.2f} µs a decision, and {with_messages:.2f} with its messages")
    print(f"RLCard's game: {rlcard:.2f} µs a step, {rlcard / engine:.1f} times the engine alone")
    seconds, level = alone(parts.sandboxed_start, home / "bundles")
    print(f"starting and ending a C bot, sandbox {level}: {seconds * 1000:.1f} ms")
    print(f"arena --help: {parts.show_help():.2f} s")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=5000, help="two-seat games between C bots; the rest scale with it")
    games = parser.parse_args().games
    print(f"Python {platform.python_version()}, {platform.machine()}, {len(CORES)} cores")
    with tempfile.TemporaryDirectory() as folder:
        each_part(Path(folder))
        one = one_core(Path(folder), games)
        if len(CORES) > 1:
            two_cores(Path(folder), one)


if __name__ == "__main__":
    main()
