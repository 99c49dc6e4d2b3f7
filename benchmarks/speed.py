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

TURNS = 3
UNPROFILED = {"DASK_DISTRIBUTED__WORKER__PROFILE__ENABLED": "False", "DASK_DISTRIBUTED__ADMIN__TICK__INTERVAL": "500ms"}


def alone(function, *arguments):
    """The parts pin this process, and the runs must not inherit that."""
    try:
        return function(*arguments)
    finally:
        os.sched_setaffinity(0, CORES)


def spread(values, digits=2):
    return f"{statistics.median(values):.{digits}f} ({min(values):.{digits}f} to {max(values):.{digits}f})"


def one_core(home, games):
    """The floor drifts on a shared machine, so each run is set against the floor just before and after it."""
    before = alone(parts.floor, home)
    for language, seats, share, turns in (
        ("c", 2, 1, TURNS),
        ("c", 4, 0.4, 1),
        ("python", 2, 0.4, 1),
        ("python", 4, 0.2, 1),
    ):
        for turn in range(turns):
            folder = home / f"{language} {seats} {turn}"
            write_contest(folder, copies(language, seats), seats=seats, games=round(games * share))
            run = timed_run(folder, cores=1)
            after = alone(parts.floor, home)
            floor, before = statistics.fmean([before, after]) * 1e6, after
            print(
                f"{language} bots, {seats} seats, {run.games:,} games: {run.microseconds:.1f} µs a decision, "
                f"{run.microseconds / floor:.2f} times the floor of {floor:.2f}; {run.games / run.seconds:.0f} games/s"
            )


def two_cores(home, games):
    """One worker, two workers and Dask take turns, so that drift falls on all three alike."""
    os.sched_setaffinity(0, CORES[:2])
    os.environ.update(UNPROFILED)  # as docs/cluster.md advises
    gains, extras = [], []
    for turn in range(TURNS):
        one, two, dask = (write_contest(home / f"{name} {turn}", copies("c", 2), games=games) for name in "12d")
        alone_s, local_s = timed_run(one, cores=1).seconds, timed_run(two, cores=2).seconds
        with Cluster(home / f"cluster {turn}") as cluster:
            cluster.add_workers({}, {})
            dask_s = timed_run(dask, "--scheduler", cluster.address, cores=2).seconds
        gains.append(alone_s / local_s)
        extras.append(100 * (dask_s / local_s - 1))
    print(f"two workers: {spread(gains)} times one")
    print(f"Dask on the same two cores: {spread(extras, 0)} per cent more time")


def each_part(home):
    rounds = [(parts.engine(), parts.engine(messages=True), parts.rlcard_game()) for _ in range(7)]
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
        one_core(Path(folder), games)
        if len(CORES) > 1:
            two_cores(Path(folder), games)


if __name__ == "__main__":
    main()
