"""`arena serve` with 10,000 versions of 500 entrants and two million games: `python -m benchmarks.server`.

The stored games are copies of 200 real ones. The readers and uploaders are threads of this process, so they share the
server's cores. Everything goes over loopback.
"""

import argparse
import itertools
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from http.client import HTTPConnection
from pathlib import Path

from arena import times
from benchmarks.long_season import fill, ladder_with
from tests.harness import Folder, wait_until
from tests.processes import descendants
from tests.server.served import Served, version

ENTRANTS, READERS, UPLOADS = 500, 50, 200
PAGES = ("/tournaments/ladder/index.html", "/api/v1/leaderboard")
MAKE_TOKENS = """
import pathlib, sys
from arena.server.setup import set_up
set_up(pathlib.Path("results"))
from arena.server import accounts
from arena.store import open_for_writing
from arena.tournament.lookup import contest_in
with open_for_writing(pathlib.Path("results")) as store:
    contest = contest_in(store, pathlib.Path("tournaments.yaml"), print)
    for name in sys.argv[1:]:
        print(accounts.make_token(accounts.entrant_for(store, contest, name).name, None, "benchmark"))
"""


def spread(seconds):
    ordered = sorted(1000 * each for each in seconds)
    p95 = ordered[int(0.95 * len(ordered))]
    return f"median {statistics.median(ordered):.0f} ms, 95th percentile {p95:.0f} ms, slowest {ordered[-1]:.0f} ms"


def memory_mib(server):
    """That of the web process, and that of all the server's processes, with shared pages divided among them."""

    def share(pid):
        try:
            return int(Path(f"/proc/{pid}/smaps_rollup").read_text().partition("Pss:")[2].split()[0]) / 1024
        except (OSError, IndexError):
            return 0

    return share(server.process.pid), sum(map(share, [server.process.pid, *descendants(server.process.pid)]))


def last_game(server):
    return server.folder.sql("SELECT max(rowid) FROM games")[0][0]


def newcomer(server):
    script, began = server.script("newcomer"), time.monotonic()
    assert script.hand_in(version("newcomer"))["status"] == "accepted"
    verdict = time.monotonic() - began
    wait_until(
        lambda: any(row["bot"] == "newcomer" and row["games"] for row in server.standings()["standings"]), 600, 1
    )
    print(
        f"A starter had its verdict after {verdict:.1f} s, and a first rating after {time.monotonic() - began:.1f} s."
    )


def read(server, end, pause):
    """One reader, who asks for the leaderboard as a page or as JSON, and then waits for `pause` on average."""
    connection, seconds = HTTPConnection("127.0.0.1", server.port), []
    while time.sleep(pause * random.uniform(0.5, 1.5)) or time.monotonic() < end:
        began = time.perf_counter()
        connection.request("GET", random.choice(PAGES), headers={"Accept-Encoding": "gzip"})
        answer = connection.getresponse()
        assert answer.read() and answer.status == 200
        seconds.append(time.perf_counter() - began)
    return seconds


def readers(server, pool, seconds, pause):
    end = time.monotonic() + seconds
    return [pool.submit(read, server, end, pause) for _ in range(READERS)]


def report(title, futures):
    seconds = [each for future in futures for each in future.result()]
    print(f"{title}: {len(seconds):,} requests, {spread(seconds)}.")


def upload_at(script, moment):
    time.sleep(max(0, moment - time.monotonic()))
    began = time.perf_counter()
    answer = script.upload(version(random.random()))
    assert answer.status_code == 202, answer.text
    return time.perf_counter() - began


def deadline_rush(server, pool, ladder):
    names = [f"bot{number}" for number in range(UPLOADS)]
    tokens = subprocess.check_output([sys.executable, "-c", MAKE_TOKENS, *names], cwd=server.folder.path, text=True)
    deadline = (times.now() + timedelta(seconds=65)).isoformat()
    week = {"name": "week", "format": "gauntlet", "against": ["random"], "games": 2, "deadline": deadline}
    write_contest(server.folder, ladder, week | {"rules": {"rounds": 1}})
    moments = sorted(time.monotonic() + random.uniform(3, 63) for _ in names)
    reading = readers(server, pool, 65, 1)
    seconds = list(pool.map(upload_at, map(server.visitor, tokens.split()), moments))
    print(f"{UPLOADS} uploads in the minute before a deadline: {spread(seconds)}.")
    report(f"{READERS} readers meanwhile", reading)
    began = time.monotonic()
    frozen = wait_until(lambda: (found := server.standings("week")).get("frozen") and found, 1800, 2)
    uploaded = set(server.folder.sql("SELECT entrant, number FROM hand_ins WHERE via = 'uploaded'"))
    counted = sum((row["bot"], row["version"]) in uploaded for row in frozen["standings"] if row["bot"] in names)
    print(f"It froze {time.monotonic() - began:.0f} s after the deadline, with {counted} of those uploads.")
    report(f"{READERS} readers with no pause, while games are played", readers(server, pool, 30, 0))
    return list(map(server.visitor, tokens.split()))


def write_contest(folder, *tournaments):
    text = json.dumps({"submissions": "submissions", "tournaments": tournaments})
    folder.write("draft.yaml", text).rename(folder / "tournaments.yaml")


def steady(server, pool, scripts, minutes):
    """Readers once a second, and an upload every ten seconds."""
    before = last_game(server)
    reading = readers(server, pool, 60 * minutes, 1)
    uploaders = itertools.cycle(scripts)
    for minute in range(1, minutes + 1):
        samples = []
        for script in itertools.islice(uploaders, 6):
            upload_at(script, time.monotonic() + 10)
            samples.append(memory_mib(server))
        web, whole = (statistics.median(column) for column in zip(*samples, strict=True))
        print(f"  minute {minute}: {web:.0f} MiB in the web process, {whole:.0f} MiB in all", flush=True)
    report(f"{READERS} readers, each once a second, while {last_game(server) - before:,} games were played", reading)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=2_000_000)
    parser.add_argument("--versions", type=int, default=10_000)
    parser.add_argument("--minutes", type=int, default=30, help="of steady reading")
    size = parser.parse_args()
    ladder = ladder_with(size.games / size.versions)
    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(READERS + UPLOADS) as pool:
        fill(folder := Folder(scratch), ENTRANTS, size.versions, ladder)
        began, server = time.monotonic(), Served(folder).start()
        try:
            wait_until(server.healthy, 600, 0.2)
            print(f"{last_game(server):,} stored games. The server was healthy after {time.monotonic() - began:.0f} s.")
            time.sleep(30)
            newcomer(server)
            steady(server, pool, deadline_rush(server, pool, ladder), size.minutes)
        finally:
            server.stop()
        assert "Traceback" not in server.stderr, server.stderr


if __name__ == "__main__":
    main()
