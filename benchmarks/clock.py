"""The fair clock on an overloaded host that is also suspended for a while: `python -m benchmarks.clock`.

One bot, behind a shell, computes for half of `move_ms`, and the other sleeps for it. Neither has a bank.
"""

import os
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path

from benchmarks.runs import CORES, records, start, write_contest
from tests.harness import actor
from tests.processes import descendants

GAMES = 320  # of one round: over 10,000 decisions
SPIN = "import time\nend = time.time() + 900\nwhile time.time() < end: pass"


def suspend(processes, seconds):
    for number in (signal.SIGSTOP, signal.SIGCONT):
        for process in processes:
            with suppress(ProcessLookupError):
                os.kill(process, number)
        time.sleep(seconds)


def main():
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        wrapped = actor() | {"run": ["sh", "-c", "python3 -S actor.py busy 5; exit"]}
        bots = {"busy": wrapped, "sleepy": actor("sleepy", 5)}
        write_contest(folder, bots, games=GAMES, rules={"rounds": 1}, limits={"move_ms": 10, "bank_ms": 0})
        for _ in range(4 * len(CORES)):
            stack.callback(subprocess.Popen([sys.executable, "-c", SPIN]).kill)
        run = start(folder)
        time.sleep(20)
        for with_bots in (False, True):  # as Ctrl-Z does, and as closing a laptop does
            below = descendants(run.pid).items()
            suspend([run.pid, *(pid for pid, command in below if with_bots or "arena run" in command)], 5)
        assert run.poll() is None, "the run ended before it was suspended"
        run.communicate()
        played = list(records(folder))
    seats = [stats for record in played for stats in record.stats]
    decisions = sum(stats.decisions for stats in seats)
    print(
        f"{4 * len(CORES)} busy processes on {len(CORES)} cores, and two stops of 5 s: {decisions:,} decisions, "
        f"{sum(len(record.faults) for record in played)} faults. A move of 5 ms was charged "
        f"{sum(stats.total_us for stats in seats) / decisions / 1000:.1f} ms on average, "
        f"and {max(stats.worst_us for stats in seats) / 1000:.1f} at worst"
    )


if __name__ == "__main__":
    main()
