"""The `arena` command in a process of its own, forked from one that has done the imports. That halves a test's time."""

import multiprocessing
import os
import signal
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

from arena.cli import main
from tests.spares import use_spares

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
    """A command that goes on running, with the part of `subprocess.Popen` that tests use.

    Its stdout is a pipe. So is its stderr, unless a file is named for that.
    """

    def __init__(self, arguments, folder, environment, process_group=None, stderr_file=None):
        self.stdout, stdout = _pipe()
        self.stderr, stderr = _pipe()
        with stdout, stderr:
            streams = [os.devnull, stdout, stderr_file or stderr]
            task = arguments, folder, environment, streams, process_group
            self._process = _SERVER.Process(target=_command, args=task)
            self._process.start()
        self.pid = self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def send_signal(self, number):
        if self._process.is_alive():
            with suppress(ProcessLookupError):
                os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)

    def kill(self):
        self.send_signal(signal.SIGKILL)

    def communicate(self, timeout=None):
        with self.stdout, self.stderr, ThreadPoolExecutor() as readers:
            outputs = [readers.submit(stream.read) for stream in (self.stdout, self.stderr)]
            self._process.join(timeout)
            if self._process.is_alive():
                self.kill()
                raise subprocess.TimeoutExpired("arena", timeout)
            return tuple(output.result() for output in outputs)


def _pipe():
    """A text file to read, and the connection that writes to it."""
    reader, writer = _SERVER.Pipe(duplex=False)
    with reader:
        return open(os.dup(reader.fileno())), writer


def _command(arguments, folder, environment, streams, process_group=None):
    if process_group is not None:
        os.setpgid(0, process_group)
    for number, (name, stream) in enumerate(zip(("stdin", "stdout", "stderr"), streams, strict=True)):
        if isinstance(stream, str | Path):
            os.dup2(os.open(stream, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o644), number)
        else:
            with stream:
                os.dup2(stream.fileno(), number)
        line_by_line = 1 if name == "stderr" else -1  # as Python itself opens them
        setattr(sys, name, open(number, "w" if number else "r", line_by_line, closefd=False))  # noqa: SIM115
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    time.tzset()
    tempfile.tempdir = None  # so that it is found anew, from TMPDIR
    if arguments[:1] == ["serve"]:
        use_spares()
    sys.argv[1:] = arguments
    main()
