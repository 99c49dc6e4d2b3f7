"""How a run grows: disk, memory, the wait for its first game, and the work of the one writer and of Dask's scheduler.

python -m benchmarks.scale
"""

import tempfile
import time
from pathlib import Path

from benchmarks.runs import BOTS, copies, processor_seconds, start, timed_run, write_contest
from tests.dask_cluster import Cluster
from tests.harness import Folder, wait_until

SHORT = {"rules": {"rounds": 1}}  # a game's length matters to a worker, and hardly to the writer or the scheduler


def disk(home):
    run = timed_run(folder := write_contest(home / "disk", copies("dice", 2), games=2000))
    size = (folder / "results/arena.db").stat().st_size
    print(f"{size / run.games:,.0f} bytes stored for a two-seat game to 500, of {run.decisions // run.games} decisions")


def memory_and_writer(home):
    few, many = (
        timed_run(write_contest(home / str(games), copies("c", 2), games=games, **SHORT)) for games in (10_000, 100_000)
    )
    print(f"largest process: {few.peak_mib:.0f} MiB at {few.games:,} games, {many.peak_mib:.0f} at {many.games:,}")
    print(f"the writer, locally: {(many.own_seconds - few.own_seconds) / (many.games - few.games) * 1e6:.0f} µs a game")


def first_game(home):
    source = (BOTS / "python/first.py").read_text()
    for bots, games in (5, 1_000_000), (100, 2022):
        folder = Folder(home / f"field of {bots}")
        field = {f"bot{bot}": str(folder.write(f"{bot}.py", f"{source}# {bot}\n")) for bot in range(bots)}
        write_contest(folder.path, field, games=games, **SHORT)
        began, run = time.perf_counter(), start(folder.path)
        try:
            wait_until(folder.stored)
            seconds = time.perf_counter() - began
        finally:
            run.terminate()
            run.communicate()
        print(f"{bots} bots, {bots * (bots - 1) // 2 * games:,} games: the first is stored after {seconds:.1f} s")


def on_dask(home):
    with Cluster(home / "cluster") as cluster:
        cluster.add_workers({}, {})
        costs = []
        for games in 10_000, 50_000:
            folder = write_contest(home / f"dask {games}", copies("c", 2), games=games, **SHORT)
            before = processor_seconds(cluster.scheduler.pid)
            run = timed_run(folder, "--scheduler", cluster.address)
            costs.append((games, run.own_seconds, processor_seconds(cluster.scheduler.pid) - before))
    games, writer, scheduler = (many - few for few, many in zip(*costs, strict=True))
    print(f"on Dask: the writer {writer / games * 1e6:.0f} µs a game, and the scheduler {scheduler / games * 1e6:.0f}")


def main():
    with tempfile.TemporaryDirectory() as home:
        for measure in disk, memory_and_writer, first_game, on_dask:
            measure(Path(home))


if __name__ == "__main__":
    main()
