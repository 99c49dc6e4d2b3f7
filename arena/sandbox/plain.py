"""A program on Windows or macOS, where nothing confines it. Threads carry its input and output."""

import contextlib
import os
import queue
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import psutil

from arena.sandbox.launcher.folders import remove
from arena.sandbox.launcher.requests import CANNOT_EXECUTE, HOME_PREFIX, LaunchRequest
from arena.sandbox.process import OUTPUT_BYTES, TAIL_BYTES, Finished, Process, describe_exit, shown
from arena.system import ProcessTree

_READ_BYTES = 1 << 16
_MOST_READS = 4  # how many pieces of output are queued before the program has to wait
_MEMORY_CHECK_SECONDS = 1
_EXIT_CHECK_MS = 50


class PlainProcess(Process):
    """A program that nothing confines.

    Its stderr goes to a file, so that what it wrote before a reply can be read as soon as the reply has come.
    """

    def __init__(self, request: LaunchRequest) -> None:
        self._scratch = tempfile.mkdtemp(prefix=HOME_PREFIX)
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()  # in both queues, b"" marks the end
        self._output: queue.Queue[bytes] = queue.Queue(_MOST_READS)
        self._tree: ProcessTree | None = None
        self._next_memory_check = 0.0
        self._is_closed = False
        environment = {name: text.replace("{scratch}", self._scratch) for name, text in request["environment"].items()}
        log = Path(self._scratch, ".stderr")
        with log.open("ab") as stderr:
            self._stderr = log.open("rb", buffering=0)
            try:
                self._tree = ProcessTree(request["command"], request["folder"], environment, stderr)
            except OSError as error:
                stderr.write(f"cannot execute {request['command'][0]}: {error.strerror}\n".encode())
                self._output.put(b"")
                return
        for carry, stream in (self._carry_input, self._tree.root.stdin), (self._carry_output, self._tree.root.stdout):
            threading.Thread(target=carry, args=[stream], daemon=True).start()

    def write(self, data: bytes) -> int:
        self._input.put(data)
        return len(data)

    def read(self, milliseconds: float, is_writing: bool) -> bytes | None:
        try:
            return self._output.get(timeout=milliseconds / 1000)
        except queue.Empty:
            return None

    def unread(self) -> int:
        return 0

    def pause(self) -> None:
        pass

    def resume(self) -> None:
        pass

    def exit_status(self, wait_s: float = 0) -> int | None:
        try:
            return self._tree.root.wait(wait_s) if self._tree else CANNOT_EXECUTE
        except subprocess.TimeoutExpired:
            return None

    def drain_stderr(self) -> bytes | None:
        if self._is_closed:
            return None
        self._stderr.seek(max(self._stderr.tell(), os.fstat(self._stderr.fileno()).st_size - TAIL_BYTES))
        data = self._stderr.read(TAIL_BYTES)
        self._keep_tail(data)
        return data

    def excess(self) -> str | None:
        """Return None, since only time is limited here. Note the peak memory, which `arena check` reports."""
        if time.monotonic() > self._next_memory_check:
            with contextlib.suppress(psutil.Error):
                self.peak_memory = max(self.peak_memory, sum(each.memory_info().rss for each in self._processes()))
            self._next_memory_check = time.monotonic() + _MEMORY_CHECK_SECONDS
        return None

    def excess_at_exit(self) -> str | None:
        return None

    def close_stdin(self) -> None:
        self._input.put(b"")

    def close(self) -> None:
        if self._is_closed:
            return
        self.drain_stderr()
        self._is_closed = True
        if self._tree:
            self._tree.kill()
        self.close_stdin()
        while self.read(0, is_writing=False) is not None:  # so that the thread can end
            pass
        self._stderr.close()
        remove(self._scratch)

    def await_end(self, seconds: int) -> Finished:
        output = b""
        status = None
        deadline = time.monotonic() + seconds
        while status is None and time.monotonic() < deadline:
            data = self.read(_EXIT_CHECK_MS, is_writing=False)
            output = (output + (data or b""))[:OUTPUT_BYTES]
            status = None if data else self.exit_status()
        output += self._stderr.read(OUTPUT_BYTES)
        if status is None:
            return Finished(f"took more than {seconds} s", shown(output))
        return Finished(describe_exit(status) if status else None, shown(output))

    def _processes(self) -> Iterator[psutil.Process]:
        if self._tree:
            yield (root := psutil.Process(self._tree.root.pid))
            yield from root.children(recursive=True)

    def _cpu_slowly(self) -> float:
        with contextlib.suppress(psutil.Error):
            return sum(each.cpu_times().user for each in self._processes())
        return 0

    def _carry_input(self, stdin: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdin:
            while data := self._input.get():
                while data:
                    data = data[stdin.write(data) :]

    def _carry_output(self, stdout: IO[bytes]) -> None:
        with contextlib.suppress(OSError), stdout:
            while not self._is_closed and (data := stdout.read(_READ_BYTES)):
                self._output.put(data)
        self._output.put(b"")
