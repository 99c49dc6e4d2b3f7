"""One running program, seen from the worker."""

import contextlib
import os
import select
import signal
import socket

from arena.errors import HostError
from arena.model.sandbox_level import SandboxLevel
from arena.sandbox import disk, memory
from arena.sandbox.launcher.requests import LaunchRequest
from arena.sandbox.meter import Meter
from arena.text import readable

_TAIL_BYTES = 8192
_KEEPER_PATIENCE_S = 60
_JAVA_NOTICE = "Picked up JAVA_TOOL_OPTIONS:"


class Process:
    """A confined program and all that it starts. `stdin`, `stdout` and `stderr` are non-blocking descriptors."""

    def __init__(self, level: SandboxLevel, request: LaunchRequest, control: socket.socket, streams: list[int]) -> None:
        self.stdin, self.stdout, self.stderr = streams
        self.paused = False
        self.peak_memory = 0
        self._level = level
        self._order = request
        self._control = control
        self._reports: dict[str, str] = {}
        self._unparsed = b""
        self._tail = b""
        self._open = list(streams)
        self.pid = 0
        try:
            if not self._await("pid", _KEEPER_PATIENCE_S):
                raise HostError(f"the sandbox did not start: {self._reports.get('error', 'its keeper died')}")
        except BaseException:
            self.close()
            raise
        self.pid = int(self._reports["pid"])
        self.meter = Meter(self.pid)

    def pause(self) -> None:
        """Take the processor away from all of it."""
        if not self.paused:
            self.paused = True
            self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        """Let it run again."""
        if self.paused:
            self.paused = False
            self._signal(signal.SIGCONT)

    def exit_status(self, wait_s: float = 0) -> int | None:
        """Its exit status, negative for a signal, or None if it still runs. Raises HostError if its keeper died."""
        if self._await("status", wait_s):
            return int(self._reports["status"])
        if "closed" in self._reports:
            raise HostError("a sandbox's keeper died")
        return None

    def drain_stderr(self) -> bytes | None:
        """Read what is waiting on stderr and keep the end of it. None once the pipe has closed."""
        try:
            data = os.read(self.stderr, 1 << 16)
        except BlockingIOError:
            return b""
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        return data or None

    def stderr_tail(self) -> str:
        """The end of its stderr, safe to show."""
        self.drain_stderr()
        return "\n".join(line for line in readable(self._tail).splitlines() if not line.startswith(_JAVA_NOTICE))

    def take_stderr(self) -> str:
        """The same, which is then forgotten."""
        text, self._tail = self.stderr_tail(), b""
        return text

    def excess(self) -> str | None:
        """The quota that it has passed, as the end of a sentence that begins "It", or None."""
        request, meter = self._order, self.meter
        meter.refresh()
        held = memory.held_by(meter.processes, request["memory"])
        self.peak_memory = max(self.peak_memory, held)
        if self._level == "none":
            return None
        if held > request["memory"]:
            return f"used more than its {request['memory'] >> 20} MB of memory"
        if meter.tasks() > request["tasks"]:
            return f"had more than its {request['tasks']} processes and threads"
        watched = [self._reports["scratch"]] if "scratch" in self._reports else []
        watched += [request["folder"]] if request["writable"] else []
        if watched and disk.holds_too_much(watched, meter.processes, request["disk"], request["files"]):
            return f"wrote more than its {request['disk'] >> 20} MB or {request['files']:,} files"
        return None

    def close_stdin(self) -> None:
        """Signal the end of input."""
        if self.stdin in self._open:
            self._open.remove(self.stdin)
            os.close(self.stdin)

    def close(self) -> None:
        """Kill whatever is left of it, and wait until that is gone."""
        if self._control.fileno() < 0:
            return
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        if not self._await("gone", _KEEPER_PATIENCE_S):
            self._signal(signal.SIGKILL)
        self._control.close()
        while self._open:
            os.close(self._open.pop())

    def _signal(self, number: int) -> None:
        if self.pid and "status" not in self._reports:  # once it has exited, its id may be given to another
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def _await(self, report: str, seconds: float) -> bool:
        """Read the keeper's reports until this one is among them, or no more come in time."""
        poller = select.poll()
        poller.register(self._control, select.POLLIN)
        while report not in self._reports and "closed" not in self._reports and poller.poll(seconds * 1000):
            try:
                data = self._control.recv(4096)
            except ConnectionError:
                data = b""
            *lines, self._unparsed = (self._unparsed + (data or b"closed\n")).split(b"\n")
            for line in lines:
                name, _, value = os.fsdecode(line).partition(" ")
                self._reports.setdefault(name, value)
        return report in self._reports


def describe_exit(status: int) -> str:
    """How a program ended, as the end of a sentence that begins "It"."""
    if status >= 0:
        return f"exited with status {status}"
    with contextlib.suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
    return f"was killed by signal {-status}"
