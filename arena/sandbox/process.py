"""The worker's handle on one running program, and a way to run one to its end."""

import contextlib
import signal
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from arena.sandbox.meter import Meter
from arena.text import readable

TAIL_BYTES = 8192  # how much of the end of stderr is kept
OUTPUT_BYTES = 1 << 14  # how much output is kept from a program that is run to its end

_MAX_POSIX_STATUS = 255  # a higher exit status is one of Windows' codes
_SAMPLE_SECONDS = 0.1


class BarePipes(NamedTuple):
    """A program's pipes with nothing around them, for the referee's fast path."""

    stdin: int
    read: Callable[[int], bytes | None]  # reads stdout, and returns None when nothing is waiting
    poll: Callable[[float], list[tuple[int, int]]]
    answered: list[tuple[int, int]]  # what `poll` returns when only stdout is ready


@dataclass(frozen=True)
class Finished:
    """How a program that was run to its end turned out."""

    failure: str | None  # worded to follow "It"; None if all went well
    output: str  # the start of stdout and stderr together, safe to show


class Process(ABC):
    """A program and all that it starts. It is a `SupervisedProcess` on Linux, and a `PlainProcess` elsewhere."""

    paused = False
    peak_memory = 0
    meter: Meter | None = None
    bare_pipes: BarePipes | None = None
    _tail = b""

    @abstractmethod
    def write(self, data: bytes) -> int:
        """Send as much as stdin will take at once, and return how many bytes that was."""

    @abstractmethod
    def read(self, milliseconds: float, is_writing: bool) -> bytes | None:
        """Wait for output or, if `is_writing`, for room on stdin.

        Return what came on stdout: None if nothing did, and empty bytes if stdout has closed.
        """

    @abstractmethod
    def unread(self) -> int:
        """Return how many bytes on stdin the program has not yet read, or 0 where the system cannot tell."""

    @abstractmethod
    def pause(self) -> None:
        """Stop the program and all that it has started until `resume`, where the system can."""

    @abstractmethod
    def resume(self) -> None:
        """Let a paused program run again."""

    @abstractmethod
    def exit_status(self, wait_s: float = 0) -> int | None:
        """Return the exit status (negative for a signal), or None if the program still runs after `wait_s` seconds.

        Raises HostError on a host failure.
        """

    @abstractmethod
    def drain_stderr(self) -> bytes | None:
        """Read and return what is waiting on stderr, and buffer its end. Return None once it has closed."""

    @abstractmethod
    def excess(self) -> str | None:
        """Return the limit that the program has exceeded, worded to follow "It", or None."""

    @abstractmethod
    def excess_at_exit(self) -> str | None:
        """Like `excess`, for a program that has exited. A program that is refused a child may die unmeasured."""

    @abstractmethod
    def close_stdin(self) -> None:
        """Close the program's stdin, so that it reads the end of its input."""

    @abstractmethod
    def close(self) -> None:
        """Kill the program and all that it has started, and wait until they are gone."""

    @abstractmethod
    def await_end(self, seconds: int) -> Finished:
        """Wait for the program to exit, exceed its quota or run for about `seconds`."""

    def cpu(self) -> int:
        """Return the nanoseconds of processor time that the program has used, or 0 with no `meter`."""
        return self.meter.cpu() if self.meter else 0

    def is_computing(self) -> bool:
        """Whether the program is using the processor just now. Finding out takes a tenth of a second."""
        before = self._cpu_slowly()
        time.sleep(_SAMPLE_SECONDS)
        return self._cpu_slowly() > before

    def _cpu_slowly(self) -> float:
        """Return the processor time used, in any unit. A subclass with no `meter` may find it in a slower way."""
        return self.cpu()

    def stderr_tail(self) -> str:
        """Return the buffered end of stderr, with control characters escaped."""
        self.drain_stderr()
        return shown(self._tail)

    def take_stderr(self) -> str:
        """Return the buffered stderr and clear it."""
        text = self.stderr_tail()
        self._tail = b""
        return text

    def _keep_tail(self, data: bytes) -> None:
        self._tail = (self._tail + data[-TAIL_BYTES:])[-TAIL_BYTES:]


def shown(output: bytes) -> str:
    """Return a program's output as text that is safe to show, without Java's notice of its options."""
    return "\n".join(line for line in readable(output).splitlines() if "Picked up JAVA_TOOL_OPTIONS:" not in line)


def describe_exit(status: int) -> str:
    """Describe an exit status, worded to follow "It": for example, `exited with status 1`."""
    if status > _MAX_POSIX_STATUS:
        return f"exited with status {status:#x}"
    if status >= 0:
        return f"exited with status {status}"
    with contextlib.suppress(ValueError):
        return f"was killed by {signal.Signals(-status).name} ({signal.strsignal(-status)})"
    return f"was killed by signal {-status}"


def run_to_end(process: Process, seconds: int) -> Finished:
    """Wait for a program to exit, exceed its quota or run for about `seconds`, and then close it."""
    with contextlib.closing(process):
        process.close_stdin()
        return process.await_end(seconds)
