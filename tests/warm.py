"""The `arena` command in a process of its own, forked from one that has done the imports. That halves a test's time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from arena.cli import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(
    [
        *("arena.cli.console", "arena.tournament.run_setup", "arena.tournament.jury", "arena.intake.submit"),
        *("arena.render.terminal", "arena.tournament.verify", "tests.warm"),
    ]
)


def run(arguments, folder, environment, typed=""):
    with tempfile.TemporaryDirectory() as scratch:
        streams = [Path(scratch, name) for name in ("stdin", "stdout", "stderr")]
        streams[0].write_text(typed)
        process = _SERVER.Process(target=_command, args=(arguments, folder, environment, streams))
        process.start()
        try:
            process.join()
        finally:
            process.kill()
        return subprocess.CompletedProcess(arguments, process.exitcode, *(file.read_text() for file in streams[1:]))


def _command(arguments, folder, environment, streams):
    for number, file in enumerate(streams):
        os.dup2(os.open(file, os.O_RDWR | os.O_CREAT), number)
        setattr(sys, file.name, open(number, "w" if number else "r", closefd=False))  # noqa: SIM115
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.argv[1:] = arguments
    main()
