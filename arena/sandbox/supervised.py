"""A program on Linux, which a supervisor has started and confined."""

import contextlib
import fcntl
import io
import os
import re
import select
import signal
import socket
import sys
import termios
import time

from arena.errors import HostError
from arena.sandbox import gaps, usage
from arena.sandbox.launcher.identity import able_to_inspect
from arena.sandbox.launcher.requests import LaunchRequest
from arena.sandbox.meter import Meter
from arena.sandbox.policy import SandboxPolicy
from arena.sandbox.process import OUTPUT_BYTES, BarePipes, Finished, Process, describe_exit, shown

_SUPERVISOR_TIMEOUT_SECONDS = 60
_CHECK_SECONDS = 0.05
_READ_BYTES = 1 << 16
_CANNOT_MOVE = re.compile(r"cross-device link", re.I)


class SupervisedProcess(Process):
    """A confined program and all that it starts. `stdin`, `stdout` and `stderr` are non-blocking descriptors."""

    meter: Meter

    def __init__(
        self, policy: SandboxPolicy, request: LaunchRequest, control: socket.socket, streams: list[int]
    ) -> None:
        self.stdin, self.stdout, self.stderr = streams
        self.policy = policy
        self._request = request
        self._control = control
        self._reports: dict[str, str] = {}
        self._unparsed = b""
        self._open = list(streams)
        self.pid = 0
        try:
            if not self._await("pid", _SUPERVISOR_TIMEOUT_SECONDS):
                raise HostError(f"the sandbox did not start: {self._reports.get('error', 'its supervisor died')}")
        except BaseException:
            self.close()
            raise
        self.pid = int(self._reports["pid"])
        self.meter = Meter(self.pid)
        self._uid = int(self._reports["user"]) if "user" in self._reports else None
        self.poller = select.poll()
        self.poller.register(self.stdout, select.POLLIN)
        self.poller.register(self.stderr, select.POLLIN)
        read = io.FileIO(self.stdout, closefd=False).read  # os.read would raise when there is nothing
        self.bare_pipes = BarePipes(self.stdin, read, self.poller.poll, [(self.stdout, select.POLLIN)])

    def write(self, data: bytes) -> int:
        try:
            return os.write(self.stdin, data)
        except (BlockingIOError, BrokenPipeError):
            return 0

    def read(self, milliseconds: float, is_writing: bool) -> bytes | None:
        if is_writing:
            self.poller.register(self.stdin, select.POLLOUT)
        ready = self.poller.poll(milliseconds)
        if is_writing:
            self.poller.unregister(self.stdin)
            if ready and all(stream == self.stdin and flags != select.POLLOUT for stream, flags in ready):
                ready = self.poller.poll(milliseconds)  # it closed its stdin, which would wake us for ever
        output = None
        for stream, _ in ready:
            if stream == self.stdout:
                with contextlib.suppress(BlockingIOError):  # a program can read its own output back out of the pipe
                    output = os.read(stream, _READ_BYTES)
                if output == b"":
                    self.poller.unregister(stream)
            elif stream == self.stderr and self.drain_stderr() is None:
                self.poller.unregister(stream)
        return output

    def unread(self) -> int:
        try:
            return int.from_bytes(fcntl.ioctl(self.stdin, termios.FIONREAD, bytes(4)), sys.byteorder)
        except OSError:
            return 0

    def pause(self) -> None:
        if not self.paused:
            self.paused = True
            self._signal(signal.SIGSTOP)

    def resume(self) -> None:
        if self.paused:
            self.paused = False
            self._signal(signal.SIGCONT)

    def exit_status(self, wait_s: float = 0) -> int | None:
        if self._await("status", wait_s):
            return int(self._reports["status"])
        if "closed" in self._reports:
            raise HostError("a sandbox's supervisor died")
        return None

    def drain_stderr(self) -> bytes | None:
        try:
            data = os.read(self.stderr, _READ_BYTES)
        except BlockingIOError:
            return b""
        self._keep_tail(data)
        return data or None

    def excess(self) -> str | None:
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
        request = self._request
        meter = self.meter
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
        if (
            self.policy.level == "none"
            or "status" not in self._reports
            or not self._await("left", _SUPERVISOR_TIMEOUT_SECONDS)
        ):
            return None
        return self._too_many_tasks() if 1 + int(self._reports["left"]) > self._request["tasks"] else None

    def close_stdin(self) -> None:
        if self.stdin in self._open:
            self._open.remove(self.stdin)
            os.close(self.stdin)

    def close(self) -> None:
        if self._control.fileno() < 0:
            return
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        if not self._await("gone", _SUPERVISOR_TIMEOUT_SECONDS):
            self._signal(signal.SIGKILL)
        self._control.close()
        while self._open:
            os.close(self._open.pop())

    def await_end(self, seconds: int) -> Finished:
        poller = select.poll()
        streams = {self.stdout, self.stderr}
        output = b""
        for stream in streams:
            poller.register(stream, select.POLLIN)
        failure = None
        checks = 0
        next_check = time.monotonic() + _CHECK_SECONDS
        while not failure:
            ready = poller.poll(_CHECK_SECONDS * 1000) if streams else []
            for stream, _ in ready:
                try:
                    data = os.read(stream, _READ_BYTES)
                except BlockingIOError:  # the program can empty its own pipe after the poll
                    continue
                output += data[: OUTPUT_BYTES - len(output)]
                if not data:
                    poller.unregister(stream)
                    streams.remove(stream)
            if not ready and (status := self.exit_status(0 if streams else _CHECK_SECONDS)) is not None:
                failure = (self.excess_at_exit() or describe_exit(status)) if status else None
                break
            if time.monotonic() >= next_check:
                # Counting checks, not reading the clock, keeps a suspended host from using up the time.
                checks = checks + 1
                next_check = time.monotonic() + _CHECK_SECONDS
                failure = f"took more than {seconds} s" if checks * _CHECK_SECONDS > seconds else self.excess()
        if failure and gaps.RENAMING in self.policy.gaps and _CANNOT_MOVE.search(shown(output)):
            failure += f", and this machine is the likely cause. {gaps.RENAMING.removesuffix('.')}"
        return Finished(failure, shown(output))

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
