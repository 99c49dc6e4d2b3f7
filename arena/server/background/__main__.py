"""Where a background process starts: `python -m arena.server.background NAME DESCRIPTOR`."""

import fcntl
import gc
import importlib
import sys
from contextlib import suppress
from multiprocessing.connection import Connection

from arena.interrupts import handling_interrupts
from arena.server.background.messages import Parent
from arena.server.logs import start_logging

_OBJECTS_BETWEEN_COLLECTIONS = 50_000  # at the default of 700, reading a long schedule is mostly collecting


def main(name: str, descriptor: str) -> None:
    """Run one background process until it is told to stop, or its connection closes."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    parent = Parent(Connection(int(descriptor)))
    results = parent.options.results
    if name == "runner":  # it alone needs the accounts, for challenges, and Django is slow to set up
        from arena.server.setup import set_up

        set_up(results)
    start_logging(results)
    with open(results / f"{name}.lock", "a") as lock:
        # Forks inherit this lock, so this waits until an earlier process of this name and all its forks have ended.
        fcntl.flock(lock, fcntl.LOCK_EX)
        importlib.import_module(f"arena.server.background.{name}").run(parent)


with suppress(KeyboardInterrupt, EOFError), handling_interrupts():
    main(*sys.argv[1:])
