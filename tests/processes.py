"""Finding the processes that a test has started, orphans included."""

import contextlib
import os
import signal
from pathlib import Path

from arena.sandbox.launcher import linux


def descendants(ancestor):
    """The command line of each live process below one, by id."""
    children = {}
    for name in filter(str.isdigit, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb", buffering=0) as stat:
            state, parent = stat.read().rpartition(b")")[2].split()[:2]
            if state != b"Z":
                children.setdefault(int(parent), []).append(int(name))
    found = {}
    unvisited = list(children.get(ancestor, []))
    while unvisited:
        pid = unvisited.pop()
        unvisited += children.get(pid, [])
        with contextlib.suppress(OSError):
            found[pid] = Path(f"/proc/{pid}/cmdline").read_bytes().decode(errors="replace").replace("\0", " ")
    return found


def workers_of(run):
    """The workers of a run that was started cold. They are forked, so they have its command line."""
    return [pid for pid, command in descendants(run.pid).items() if "-m arena run" in command]


def bots_of(process):
    """The ids of the test bots that run below a process."""
    return [pid for pid, command in descendants(process.pid).items() if "actor.py" in command or "dice.pl" in command]


@contextlib.contextmanager
def adopting_orphans():
    """Yields a function that lists the live processes started in the block. Any left at its end are killed."""
    before = set(descendants(os.getpid()))
    linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 1)

    def started():
        return {pid: command for pid, command in descendants(os.getpid()).items() if pid not in before}

    try:
        yield started
    finally:
        for pid in started():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        linux.prctl(linux.PR_SET_CHILD_SUBREAPER, 0)


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False
