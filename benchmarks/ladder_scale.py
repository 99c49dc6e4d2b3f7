"""What a new version costs in a small ladder and in a very large one: `python -m benchmarks.ladder_scale`.

The stored games are copies of 200 real ones. Only the new version's games are played, by a Python bot.
"""

import json
import random
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from arena.store import open_for_writing
from arena.tournament.formats import format_of
from arena.tournament.progress import StoredProgress
from benchmarks.runs import BOTS, start
from tests.harness import Folder, wait_until
from tests.site.contests import play

GAMES_PER_BOT = 1400
LADDER = {"name": "ladder", "format": "ladder", "games_per_bot": GAMES_PER_BOT, "rules": {"target": 100}}


def hand_in(folder, name, version):
    folder.write(f"submissions/{name}.py", f"{(BOTS / 'python/first.py').read_text()}# {name}, version {version}\n")


def fill(folder, bots, ladder=LADDER):
    """Enter the bots with a real run, stop it at its first game, and store all the rest."""
    for bot in range(bots):
        hand_in(folder, f"bot{bot}", 1)
    folder.write("tournaments.yaml", json.dumps({"submissions": "submissions", "tournaments": [ladder]}))
    folder.run("--max-time", "0s")
    rng = random.Random(1)
    with open_for_writing(folder / "results") as store:
        tournament = store.tournament("ladder")
        stock = [play(tournament.settings.rules, rng.randbytes(16), 2) for _ in range(200)]
        kind, progress, done = format_of(tournament), StoredProgress(store, tournament), 0
        while matches := tournament.schedule[done:]:
            for scheduled in matches:
                fixtures = map(kind.factory.match(scheduled.bots, scheduled.meeting).fixture, range(scheduled.games))
                store.games.add(scheduled.id, [replace(rng.choice(stock), **each._asdict()) for each in fixtures])
            done += len(matches)
            kind.extend(progress)
        store.save(tournament, "tournaments.yaml")


def main():
    for bots in (50, 1000):
        with tempfile.TemporaryDirectory() as scratch:
            fill(folder := Folder(Path(scratch)), bots)
            last = lambda: folder.sql("SELECT max(rowid) FROM games")[0][0]  # noqa: E731
            before = last()
            hand_in(folder, "bot7", 2)
            began, run = time.perf_counter(), start(folder.path)
            wait_until(lambda: last() > before)  # noqa: B023
            first = time.perf_counter() - began
            assert run.wait() == 0, run.stderr.read()
            print(
                f"{bots:,} bots, {before:,} stored games: the new version's first game was stored after {first:.1f} s. "
                f"It cost {last() - before:,} games, and the run took {time.perf_counter() - began:.0f} s."
            )


if __name__ == "__main__":
    main()
