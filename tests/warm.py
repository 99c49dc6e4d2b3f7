"""The `arena` command in a process of its own, forked from one that has done the imports. That halves a test's time."""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

from arena.cli import main

_SERVER = multiprocessing.get_context("forkserver")
_SERVER.set_forkserver_preload(["tests.preload"])


def run(arguments, folder, environment, typed=""):
    """Run a command to its end, as `subprocess.run` would."""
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


class Process:
    """A command that goes on running, with the part of `subprocess.Popen` that is needed to look after a server."""

    def __init__(self, arguments, folder, environment, stderr_file):
        reader, writer = _SERVER.Pipe(duplex=False)
        with reader, writer:
            streams = [os.devnull, writer, stderr_file]
            self._process = _SERVER.Process(target=_command, args=(arguments, folder, environment, streams))
            self._process.start()
            self.stdout = open(os.dup(reader.fileno()))  # noqa: SIM115
        self.pid = self._process.pid

    def send_signal(self, number):
        if self._process.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def kill(self):
        self._process.kill()

    def communicate(self, timeout=None):
        self._process.join(timeout)
        if self._process.is_alive():
            raise subprocess.TimeoutExpired("arena", timeout)
        with self.stdout:
            return self.stdout.read(), None


def _command(arguments, folder, environment, streams):
    for number, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        if isinstance(stream, str | Path):
            os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o644), number)
        else:
            with stream:
                os.dup2(stream.fileno(), number)
        setattr(sys, name, open(number, "w" if number else "r", closefd=False))  # noqa: SIM115
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    sys.argv[1:] = arguments
    main()
