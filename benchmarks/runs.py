"""Running the real command as a whole process, and weighing what it did."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

from arena.store import open_for_reading

ARENA = (sys.executable, "-m", "arena")
BOTS = Path(__file__).parent / "bots"
CORES = sorted(os.sched_getaffinity(0), reverse=True)


class Run(NamedTuple):
    seconds: float
    own_seconds: float  # the processor time of its first process, which is the one writer
    peak_mib: float  # of the largest of its processes
    games: int
    decisions: int

    @property
    def microseconds(self):
        return self.seconds / self.decisions * 1e6


def write_contest(folder, bots, **tournament):
    folder.mkdir(parents=True, exist_ok=True)
    tournament = {"name": "bench", "seed": "the same cards for every benchmark", **tournament}
    (folder / "tournaments.yaml").write_text(json.dumps({"bots": bots, "tournaments": [tournament]}))
    return folder


def copies(language, how_many):
    return {f"bot{number}": str(BOTS / language) for number in range(how_many)}


def json_output(*arguments):
    return json.loads(subprocess.run([*ARENA, *map(str, arguments)], capture_output=True, check=True).stdout)


def start(folder, *flags, cores=None):
    """`arena run`, kept to so many cores with all that it starts."""
    return subprocess.Popen(
        [*ARENA, "run", *map(str, flags)],
        cwd=folder,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: os.sched_setaffinity(0, CORES[:cores]),
    )


def timed_run(folder, *flags, cores=None):
    """From the launch of the command to its exit: the build, the auditions and the leaderboard all count."""
    began = time.perf_counter()
    process = start(folder, *flags, cores=cores)
    complaints = process.stderr.read()
    os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    seconds, own_seconds = time.perf_counter() - began, processor_seconds(process.pid)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, complaints.decode()
    decisions = [sum(seat.decisions for seat in record.stats) for record in records(folder)]
    return Run(seconds, own_seconds, usage.ru_maxrss / 1024, len(decisions), sum(decisions))


def processor_seconds(pid):
    """Those of one process, without its children."""
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def records(folder):
    with open_for_reading(folder / "results") as store:
        for _, game in store.games.scheduled(store.tournament("bench")):
            yield game.record
