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
        self._reports: dict[str, str] = {}  # the supervisor's lines, by their first word
        self._unparsed = b""
        self._open_streams = list(streams)
        self.pid = 0
        try:
            if not self._await_report("pid", _SUPERVISOR_TIMEOUT_SECONDS):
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
                # The only event is that the program has closed its stdin. That never ends, so wait again without it.
                ready = self.poller.poll(milliseconds)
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
        if self._await_report("status", wait_s):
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
        with_open_files = self.policy.level != "none" and gaps.DESCRIPTORS not in self.policy.gaps
        with able_to_inspect(self._uid):
            try:
                return self._measure_excess(with_open_files)
            except PermissionError:  # this host shows other programs' open files, so the cause is this program
                return "ran a program file that it may not read, which keeps its memory and disk from being measured"

    def gaps(self) -> list[str]:
        """Return what this host cannot measure of the program, which must be running. Raises HostError."""
        with able_to_inspect(self._uid):
            return list(gaps.of_a_program(self.pid))

    def _measure_excess(self, with_open_files: bool) -> str | None:
        """Measure memory, processes and disk, and return the first limit exceeded. Also update `peak_memory`."""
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
        folders = []
        if "scratch" in self._reports:  # at the `full` level there is none to watch, since its mount has the limits
            folders.append(self._reports["scratch"])
        if request["writable"]:
            folders.append(request["folder"])
        processes = meter.processes if with_open_files else []
        if folders and usage.exceeds_disk_quota(folders, processes, request["disk"], request["files"]):
            return f"wrote more than its {request['disk'] >> 20} MB or {request['files']:,} files"
        return None

    def excess_at_exit(self) -> str | None:
        if self.policy.level == "none" or "status" not in self._reports:
            return None
        if not self._await_report("left", _SUPERVISOR_TIMEOUT_SECONDS):
            return None
        processes = 1 + int(self._reports["left"])  # the program itself, and those that it left behind
        return self._too_many_tasks() if processes > self._request["tasks"] else None

    def close_stdin(self) -> None:
        if self.stdin in self._open_streams:
            self._open_streams.remove(self.stdin)
            os.close(self.stdin)

    def close(self) -> None:
        if self._control.fileno() < 0:
            return
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        if not self._await_report("gone", _SUPERVISOR_TIMEOUT_SECONDS):
            self._signal(signal.SIGKILL)
        self._control.close()
        while self._open_streams:
            os.close(self._open_streams.pop())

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
            if not ready:
                # Once both streams have closed there is no poll to wait in, so the wait is here.
                status = self.exit_status(0 if streams else _CHECK_SECONDS)
                if status is not None:
                    if status != 0:
                        failure = self.excess_at_exit() or describe_exit(status)
                    break
            if time.monotonic() >= next_check:
                # Counting checks, not reading the clock, keeps a suspended host from using up the time.
                checks += 1
                next_check = time.monotonic() + _CHECK_SECONDS
                is_out_of_time = checks * _CHECK_SECONDS > seconds
                failure = f"took more than {seconds} s" if is_out_of_time else self.excess()
        if failure and gaps.RENAMING in self.policy.gaps and _CANNOT_MOVE.search(shown(output)):
            failure += f", and this machine is the likely cause. {gaps.RENAMING.removesuffix('.')}"
        return Finished(failure, shown(output))

    def _too_many_tasks(self) -> str:
        return f"had more than its {self._request['tasks']} processes and threads"

    def _signal(self, number: int) -> None:
        """Send a signal to the program's whole process group, unless the program has exited."""
        if self.pid and "status" not in self._reports:  # once it has exited, its id may be given to another
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, number)

    def _await_report(self, report: str, seconds: float) -> bool:
        """Read the supervisor's reports until `report` comes, or none comes for `seconds`. Return whether it came."""
        poller = select.poll()
        poller.register(self._control, select.POLLIN)
        while report not in self._reports and "closed" not in self._reports and poller.poll(seconds * 1000):
            try:
                data = self._control.recv(4096)
            except ConnectionError:
                data = b""
            if not data:
                data = b"closed\n"  # the end of the connection is recorded as one more report
            *lines, self._unparsed = (self._unparsed + data).split(b"\n")
            for line in lines:
                name, _, value = os.fsdecode(line).partition(" ")
                self._reports.setdefault(name, value)
        return report in self._reports
