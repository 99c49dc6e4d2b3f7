"""Finding the processes that a test has started, orphans included."""

import contextlib
import os
import signal
from pathlib import Path

from arena.sandbox.launcher import linux


def descendants(ancestor):
    """The command line of each live process below one, by id."""
    children = {}
    for entry in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            state, parent = (entry / "stat").read_text().rpartition(")")[2].split()[:2]
            if state != "Z":
                command = (entry / "cmdline").read_bytes().decode(errors="replace").replace("\0", " ")
                children.setdefault(int(parent), {})[int(entry.name)] = command
    found, unvisited = {}, [ancestor]
    while unvisited:
        below = children.get(unvisited.pop(), {})
        found |= below
        unvisited += below
    return found


def workers_of(run):
    """A run's workers are forked, so they have its command line."""
    return [pid for pid, command in descendants(run.pid).items() if "-m arena run" in command]


def bots_of(process):
    """The ids of the test bots that run below a process."""
    return [pid for pid, command in descendants(process.pid).items() if "actor.py" in command or "dice.py" in command]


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
