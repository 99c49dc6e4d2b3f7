"""What slow bots cost everyone else on a server: `python -m benchmarks.slow_bots`.

A ladder has 20 Python bots. In one case, three of them compute for all of their bank in every game.
"""

import argparse
import tempfile
import time
from datetime import timedelta

from arena import times
from benchmarks.runs import BOTS
from tests.harness import Folder, wait_until
from tests.server.served import Served, write_contest

QUICK = (BOTS / "python/first.py").read_text()
SLOW = """import json, sys, time
for message in map(json.loads, sys.stdin):
    if message.get("time_ms", 0) > 4900:
        end = time.process_time() + 4.8
        while time.process_time() < end:
            pass
    if "legal" in message:
        print(json.dumps(message["legal"][0]), flush=True)
"""
ENTRANTS = 20


def games_of(folder, text):
    query = "SELECT count(*) FROM games JOIN matches ON id = match WHERE instr(bots, ?) AND tournament = 'ladder'"
    return folder.sql(query, text)[0][0]


def season(slow, games_per_bot, uploads):
    """The seconds that the first versions take, those of each later one, and those until a deciding game."""
    ladder = {"name": "ladder", "format": "ladder", "games_per_bot": games_per_bot}
    names = [f"bot{number:02}" for number in range(ENTRANTS)]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Folder(scratch)
        for number, name in enumerate(names):
            folder.write(f"submissions/{name}.py", f"{SLOW if number < slow else QUICK}# {name}\n")
        write_contest(folder, ladder, house=[])
        server = Served(folder).start()
        try:
            wait_until(folder.stored)
            began = time.monotonic()
            wait_until(lambda: all(games_of(folder, name) >= games_per_bot for name in names[3:]), 3600, 1)
            first_versions = time.monotonic() - began
            later = [new_version(server, name, games_per_bot) for name in names[-uploads:]]
            deadline = times.now() + timedelta(seconds=10)
            week = {"name": "week", "games": 2, "deadline": deadline.isoformat()}
            write_contest(folder, ladder, week, house=[])
            time.sleep((deadline - times.now()).total_seconds())
            deciding = "SELECT 1 FROM tournaments JOIN schedule ON tournament = name JOIN games USING (match)"
            wait_until(lambda: folder.sql(f"{deciding} WHERE name = 'week' AND status = 'deciding'"), 600, 0.1)
            return first_versions, later, (times.now() - deadline).total_seconds()
        finally:
            server.stop()


def new_version(server, name, games):
    digest = server.script(name).hand_in(f"{QUICK}# {name}, again\n")["hash"]
    began = time.monotonic()
    wait_until(lambda: games_of(server.folder, digest) >= games, 3600, 0.25)
    seconds = time.monotonic() - began
    time.sleep(7)  # slow batches take the workers again
    return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games-per-bot", type=int, default=1000)
    parser.add_argument("--uploads", type=int, default=3)
    size = parser.parse_args()
    found = {}
    for slow in (0, 3):
        first, later, deciding = found[slow] = season(slow, size.games_per_bot, size.uploads)
        each = ", ".join(f"{seconds:.1f}" for seconds in later)
        print(
            f"{slow} slow bots: 17 first versions had their games after {first:.0f} s, and later ones after {each} s. "
            f"The first deciding game was stored {deciding:.1f} s after its deadline.",
            flush=True,
        )
    print(f"With slow bots, first versions went {found[0][0] / found[3][0]:.0%} as fast, ", end="")
    print(f"and later ones {sum(found[0][1]) / sum(found[3][1]):.0%} as fast.")


if __name__ == "__main__":
    main()
