"""The worker's handle on one running program, and a way to run one to its end."""

import contextlib
import os
import re
import select
import signal
import socket
import time
from dataclasses import dataclass

from arena.errors import HostError
from arena.sandbox import gaps, usage
from arena.sandbox.launcher.identity import able_to_inspect
from arena.sandbox.launcher.requests import LaunchRequest
from arena.sandbox.meter import Meter
from arena.sandbox.policy import Policy
from arena.text import readable

_TAIL_BYTES = 8192
_SUPERVISOR_TIMEOUT_S = 60
_OUTPUT_BYTES = 1 << 14
_CHECK_S = 0.05
_CANNOT_MOVE = re.compile(r"cross-device link", re.I)
_JAVA_NOTICE = "Picked up JAVA_TOOL_OPTIONS:"


class Process:
    """A confined program and all that it starts. `stdin`, `stdout` and `stderr` are non-blocking descriptors."""

    def __init__(self, policy: Policy, request: LaunchRequest, control: socket.socket, streams: list[int]) -> None:
        self.stdin, self.stdout, self.stderr = streams
        self.paused = False
        self.peak_memory = 0
        self.policy = policy
        self._request = request
        self._control = control
        self._reports: dict[str, str] = {}
        self._unparsed = b""
        self._tail = b""
        self._open = list(streams)
        self.pid = 0
        try:
            if not self._await("pid", _SUPERVISOR_TIMEOUT_S):
                raise HostError(f"the sandbox did not start: {self._reports.get('error', 'its supervisor died')}")
        except BaseException:
            self.close()
            raise
        self.pid = int(self._reports["pid"])
        self.meter = Meter(self.pid)
        self._uid = int(self._reports["user"]) if "user" in self._reports else None

    def pause(self) -> None:
        """Stop the program and all that it has started, until `resume`."""
        if not self.paused:
            self.paused = True
            self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        """Let a paused program run again."""
        if self.paused:
            self.paused = False
            self._signal(signal.SIGCONT)

    def exit_status(self, wait_s: float = 0) -> int | None:
        """Return the exit status (negative for a signal), or None if it runs. Raises HostError on a host failure."""
        if self._await("status", wait_s):
            return int(self._reports["status"])
        if "closed" in self._reports:
            raise HostError("a sandbox's supervisor died")
        return None

    def drain_stderr(self) -> bytes | None:
        """Read and return what is waiting on stderr, and buffer its end. Return None once the pipe has closed."""
        try:
            data = os.read(self.stderr, 1 << 16)
        except BlockingIOError:
            return b""
        self._tail = (self._tail + data[-_TAIL_BYTES:])[-_TAIL_BYTES:]
        return data or None

    def stderr_tail(self) -> str:
        """Return the buffered end of stderr, with control characters escaped."""
        self.drain_stderr()
        return "\n".join(line for line in readable(self._tail).splitlines() if not line.startswith(_JAVA_NOTICE))

    def take_stderr(self) -> str:
        """Return the buffered stderr and clear it."""
        text, self._tail = self.stderr_tail(), b""
        return text

    def excess(self) -> str | None:
        """Return the limit that the program has exceeded, worded to follow "It", or None."""
        self.meter.refresh()
        with able_to_inspect(self._uid):
            try:
                return self._excess(self.policy.level != "none" and gaps.DESCRIPTORS not in self.policy.gaps)
            except PermissionError:  # this host shows other programs' open files, so the cause is this program
                return "ran a program file that it may not read, which keeps its memory and disk from being measured"

    def gaps(self) -> list[str]:
        """Return what this host cannot measure of the program, which must be running. Raises HostError."""
        with able_to_inspect(self._uid):
            return list(gaps.of_a_program(self.pid))

    def _excess(self, with_open_files: bool) -> str | None:
        request, meter = self._request, self.meter
        held = usage.memory_used(meter.processes, request["memory"], with_open_files)
        self.peak_memory = max(self.peak_memory, held)
        if self.policy.level == "none":
            return None
        if held > request["memory"]:
            return f"used more than its {request['memory'] >> 20} MB of memory"
        if meter.tasks() > request["tasks"]:
            return self._too_many_tasks()
        watched = [self._reports["scratch"]] if "scratch" in self._reports else []
        watched += [request["folder"]] if request["writable"] else []
        holders = meter.processes if with_open_files else []
        if watched and usage.holds_too_much(watched, holders, request["disk"], request["files"]):
            return f"wrote more than its {request['disk'] >> 20} MB or {request['files']:,} files"
        return None

    def excess_at_exit(self) -> str | None:
        """Like `excess`, for a program that has exited. One that is refused a child may die before it is measured."""
        if (
            self.policy.level == "none"
            or "status" not in self._reports
            or not self._await("left", _SUPERVISOR_TIMEOUT_S)
        ):
            return None
        return self._too_many_tasks() if 1 + int(self._reports["left"]) > self._request["tasks"] else None

    def close_stdin(self) -> None:
        """Close the program's stdin, so that it reads the end of its input."""
        if self.stdin in self._open:
            self._open.remove(self.stdin)
            os.close(self.stdin)

    def close(self) -> None:
        """Kill the program and all that it has started, and wait until they are gone."""
        if self._control.fileno() < 0:
            return
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        if not self._await("gone", _SUPERVISOR_TIMEOUT_S):
            self._signal(signal.SIGKILL)
        self._control.close()
        while self._open:
            os.close(self._open.pop())

    def _too_many_tasks(self) -> str:
        return f"had more than its {self._request['tasks']} processes and threads"

    def _signal(self, number: int) -> None:
        if self.pid and "status" not in self._reports:  # once it has exited, its id may be given to another
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def _await(self, report: str, seconds: float) -> bool:
        """Read the supervisor's reports until this one is among them, or no more come in time."""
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
    """Describe an exit status, worded to follow "It": for example, `exited with status 1`."""
    if status >= 0:
        return f"exited with status {status}"
    with contextlib.suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
    return f"was killed by signal {-status}"


@dataclass(frozen=True)
class Finished:
    """How a program that was run to its end turned out."""

    failure: str | None  # worded to follow "It"; None if all went well
    output: str  # the start of stdout and stderr together, safe to show


def run_to_end(process: Process, seconds: int) -> Finished:
    """Wait for a program to exit, exceed its quota or run for about `seconds`, and then close it."""
    with contextlib.closing(process):
        process.close_stdin()
        poller, streams, output = select.poll(), {process.stdout, process.stderr}, b""
        for stream in streams:
            poller.register(stream, select.POLLIN)
        failure, checks, next_check = None, 0, time.monotonic() + _CHECK_S
        while not failure:
            ready = poller.poll(_CHECK_S * 1000) if streams else []
            for stream, _ in ready:
                try:
                    data = os.read(stream, 1 << 16)
                except BlockingIOError:  # the program can empty its own pipe after the poll
                    continue
                output += data[: _OUTPUT_BYTES - len(output)]
                if not data:
                    poller.unregister(stream)
                    streams.remove(stream)
            if not ready and (status := process.exit_status(0 if streams else _CHECK_S)) is not None:
                failure = (process.excess_at_exit() or describe_exit(status)) if status else None
                break
            if time.monotonic() >= next_check:
                # Counting checks, not reading the clock, keeps a suspended host from using up the time.
                checks, next_check = checks + 1, time.monotonic() + _CHECK_S
                failure = f"took more than {seconds} s" if checks * _CHECK_S > seconds else process.excess()
        lines = readable(output).splitlines()
        if failure and gaps.RENAMING in process.policy.gaps and any(map(_CANNOT_MOVE.search, lines)):
            failure += f", and this machine is the likely cause. {gaps.RENAMING.removesuffix('.')}"
        return Finished(failure, "\n".join(line for line in lines if "JAVA_TOOL_OPTIONS" not in line))
