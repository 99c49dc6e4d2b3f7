"""Running a confined program to its end: a build, or a probe."""

import contextlib
import os
import select
import time
from dataclasses import dataclass

from arena.sandbox.process import Process, describe_exit
from arena.text import readable

_KEPT_BYTES = 1 << 14
_CHECK_S = 0.05


@dataclass(frozen=True)
class Finished:
    """`failure` ends a sentence that begins "It", and is None if all went well."""

    failure: str | None
    output: str  # the start of stdout and stderr together, safe to show


def run_to_end(process: Process, seconds: int) -> Finished:
    """Wait for a program, within its quota and about `seconds` of this process's waking time, then close it."""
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
                except BlockingIOError:  # it can take back what it wrote
                    continue
                output += data[: _KEPT_BYTES - len(output)]
                if not data:
                    poller.unregister(stream)
                    streams.remove(stream)
            if not ready and (status := process.exit_status(0 if streams else _CHECK_S)) is not None:
                failure = describe_exit(status) if status else None
                break
            if time.monotonic() >= next_check:
                # Counting checks, not reading the clock, keeps a suspended host from using up the time.
                checks, next_check = checks + 1, time.monotonic() + _CHECK_S
                failure = f"took more than {seconds} s" if checks * _CHECK_S > seconds else process.excess()
        lines = readable(output).splitlines()
        return Finished(failure, "\n".join(line for line in lines if "JAVA_TOOL_OPTIONS" not in line))
