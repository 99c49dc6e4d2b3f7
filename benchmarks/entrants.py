"""What an entrant waits for on a server, and what challenges cost: `python -m benchmarks.entrants [PART...]`.

Everything goes over loopback. The games that are pulled are copies of 200 real ones.
"""

import os
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.long_season import fill, ladder_with
from benchmarks.runs import ARENA
from benchmarks.server import MAKE_TOKENS
from tests.harness import Folder, wait_until
from tests.server.served import LADDER, STARTER, Served, serving, version

CHALLENGERS = 50
TRIES = 5


@contextmanager
def season_of(games):
    """A server whose two entrants have played about this many games to 500, and the token of one."""
    with tempfile.TemporaryDirectory() as scratch:
        fill(folder := Folder(scratch), 2, 4, ladder_with(games / 3) | {"rules": {"target": 500}})
        server = Served(folder).start()
        try:
            wait_until(server.healthy, 600, 0.2)
            server.wait_for(lambda found: found["complete"])
            yield server, folder.arena("token", "bot0").stdout.strip()
        finally:
            server.stop()


def start_pull(server, token, results):
    command = [*ARENA, "pull", "--server", server.url, "--results", results]
    environment = os.environ | {"ARENA_TOKEN": token}
    return subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)


def timed_pull(server, token, results):
    began = time.perf_counter()
    process = start_pull(server, token, results)
    said = process.stdout.read().strip()
    _, _, usage = os.wait4(process.pid, 0)
    print(f"  {time.perf_counter() - began:.1f} s and {usage.ru_maxrss / 1024:.0f} MiB: {said}")


def pull():
    for games in (10_000, 50_000):
        with season_of(games) as (server, token), tempfile.TemporaryDirectory() as scratch:
            print(
                f"A pull from a ladder of {server.standings()['games']:,} games, then another, then one after a kill:"
            )
            for _ in range(2):
                timed_pull(server, token, f"{scratch}/whole")
            killed = start_pull(server, token, f"{scratch}/killed")
            wait_until(lambda: sum(file.stat().st_size for file in Path(scratch).glob("killed/arena.db*")) > 4 << 20)
            killed.send_signal(signal.SIGKILL)
            killed.wait()
            timed_pull(server, token, f"{scratch}/killed")


def first_game():
    with (
        tempfile.TemporaryDirectory() as scratch,
        serving(Path(scratch), tournaments=[LADDER | {"rules": {}}], forked=False) as server,
    ):
        page = server.visitor().join(server.folder.arena("invite", "ada").stdout.strip(), "ada")
        server.wait_for(lambda found: found["complete"])
        editor = page.home + "editor"
        for number in range(TRIES):
            time.sleep(3)
            began = time.perf_counter()
            page.send_form(editor, action="try", text=version(number), rival="greedy")
            seconds = []
            for words in ('class="game-row"', "In 20 games", 'class="panel reasons mistakes"'):
                wait_until(lambda words=words: words in page.get(editor).text, pause=0.2)
                seconds.append(time.perf_counter() - began)
            print(
                "Try: the first game after {:.1f} s, the result after {:.1f} s, the review after {:.1f} s".format(
                    *seconds
                )
            )


def deciding_games(challengers):
    """The seconds from the jury's freeze to the first deciding game, and to the last."""
    week = {"name": "week", "games": 200}
    with tempfile.TemporaryDirectory() as scratch, serving(Path(scratch), tournaments=[week], forked=False) as server:
        boss = server.visitor().join(server.first_link(), "boss")
        server.wait_for(lambda found: found["complete"], "week")
        names = [f"bot{number}" for number in range(challengers)]
        tokens = subprocess.check_output([sys.executable, "-c", MAKE_TOKENS, *names], cwd=scratch, text=True).split()
        for token in tokens:
            for _ in range(3):
                assert server.visitor(token).ask_to_challenge(STARTER, "greedy", 2000).status_code == 202
        time.sleep(20 if challengers else 3)
        before = server.folder.stored()
        began = time.perf_counter()
        assert re.search("[Ff]reeze", boss.send_form("/organiser/jury", action="freeze", tournament="week").text)
        seconds = []
        for games in (1, week["games"]):
            wait_until(lambda games=games: server.folder.stored() >= before + games, pause=0.1)
            seconds.append(time.perf_counter() - began)
        return seconds


def deciding():
    found = {0: [], CHALLENGERS: []}
    for _ in range(2):
        for challengers, seconds in found.items():
            seconds.append(deciding_games(challengers))
    for challengers, seconds in found.items():
        first, last = map(statistics.fmean, zip(*seconds, strict=True))
        print(f"With {challengers} challengers: a deciding game after {first:.1f} s, all after {last:.1f} s")


def main():
    parts = {part.__name__: part for part in (pull, first_game, deciding)}
    for name in sys.argv[1:] or parts:
        parts[name]()


if __name__ == "__main__":
    main()
