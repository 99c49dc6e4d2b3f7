"""Time how soon a move shows, with every table of `arena play --web` in play: `python -m benchmarks.play`.

Each table has one person and three bots, at the normal pace. One person is Chromium, which is timed from the click
to the first frame that shows the move. The others are scripts, timed from sending a move to receiving its view.
"""

import argparse
import shutil
import statistics
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from playwright.sync_api import sync_playwright

from arena.live.tables import MAX_TABLES
from tests.processes import descendants
from tests.server.play.visitor import Visitor

GOAL_MS = 100
THINKING_SECONDS = 0.5
BOTS = [f"House bots/{name}" for name in ("greedy", "bluffer", "tactician")]
# A move has shown once the list of moves has changed and the frame that follows has been drawn.
TIME_CLICKS = """() => {
  window.delays = [];
  let clicked = null;
  addEventListener("click", (event) => (clicked = event.timeStamp), { capture: true });
  new MutationObserver(() => {
    const start = clicked;
    clicked = null;
    if (start) requestAnimationFrame(() => setTimeout(() => delays.push(performance.now() - start)));
  }).observe(document.getElementById("moves"), { childList: true });
}"""


def sit_down(lobby):
    visitor = Visitor(lobby)
    visitor.open(bots=BOTS, length="To 500")
    visitor.question()
    return visitor


def play_by_script(visitor, stop):
    delays = []
    with ThreadPoolExecutor(1) as watcher:
        while not stop.is_set():
            before = visitor.view_when(lambda seen: seen["question"])
            shown = watcher.submit(visitor.view_when, lambda seen, old=before: seen["shown"] != old["shown"])
            time.sleep(THINKING_SECONDS)
            start = time.perf_counter()
            visitor.answer(before["question"], uno=True)
            shown.result()
            if not before["between"]:
                delays.append(1000 * (time.perf_counter() - start))
    return delays


def play_in_browser(page, seconds):
    page.evaluate(TIME_CLICKS)
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        page.wait_for_selector("#game:not([data-question=''])", timeout=0)
        time.sleep(THINKING_SECONDS)
        for choice in ("#go-on:visible", "#picker button", ".playable", "#choices button"):
            if (buttons := page.locator(choice)).count():
                buttons.first.click(position={"x": 15, "y": 15})
                break
    return page.evaluate("delays")


def report(who, delays):
    slow = sum(delay > GOAL_MS for delay in delays)
    p95 = sorted(delays)[int(0.95 * len(delays))]
    print(
        f"{who}: {len(delays)} moves, median {statistics.median(delays):.0f} ms, 95th percentile {p95:.0f} ms, "
        f"slowest {max(delays):.0f} ms, {slow} over {GOAL_MS} ms"
    )


def memory_mb(pid):
    """The memory of a process and all below it, with shared pages divided among those that share them."""
    lines = (Path(f"/proc/{each}/smaps_rollup").read_text().splitlines() for each in (pid, *descendants(pid)))
    return sum(int(line.split()[1]) for rollup in lines for line in rollup if line.startswith("Pss:")) / 1024


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, default=MAX_TABLES, choices=range(2, MAX_TABLES + 1), metavar="N")
    parser.add_argument("--seconds", type=float, default=90)
    size = parser.parse_args()
    command, stop = [sys.executable, "-m", "arena", "play", "--web", "--port", "0"], threading.Event()
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server,
        ThreadPoolExecutor(size.tables) as pool,
        sync_playwright() as playwright,
    ):
        try:
            lobby = server.stdout.readline().split()[-1]
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
            page.goto(lobby)
            page.get_by_label("To 500").check()
            page.click("#open-table")
            visitors = list(pool.map(sit_down, [lobby] * (size.tables - 1)))
            page.wait_for_selector(".asked", timeout=0)
            print(f"{size.tables} tables, {memory_mb(server.pid):.0f} MiB with their bots")
            scripts = [pool.submit(play_by_script, visitor, stop) for visitor in visitors]
            report("Chromium", play_in_browser(page, size.seconds))
            stop.set()
            report("Scripts", [delay for script in scripts for delay in script.result()])
        finally:
            stop.set()
            server.terminate()


if __name__ == "__main__":
    main()
