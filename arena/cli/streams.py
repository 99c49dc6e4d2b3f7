"""Standard output and error that outlive their reader, as in `arena games | head`.

A command goes on without them, so that it finishes its work and its exit status is still its verdict.
"""

import errno
import io
import os
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_closed: set[int] = set()  # the descriptors that take no more output


class _Descriptor(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        if self.fileno() not in _closed:
            try:
                return super().write(data)
            except OSError as error:
                _closed.add(self.fileno())  # so any other error is raised once, and not again at the exit
                if error.errno not in (errno.EPIPE, errno.EINVAL):  # the second is Windows' word for it
                    raise
        return memoryview(data).nbytes


def reopen_streams() -> None:
    """Replace `sys.stdout` and `sys.stderr` with streams that take any text, with or without a reader."""
    sys.stdout = _reopened(sys.stdout)
    sys.stderr = _reopened(sys.stderr)


def _reopened(stream: TextIO | None) -> TextIO:
    if stream is None:  # it was closed when the command started
        return open(os.devnull, "w", errors="backslashreplace")
    if sys.platform == "win32":
        if stream.isatty():  # Windows' console takes text, and not bytes
            return stream
        stream.reconfigure(encoding="utf-8")
    by_line = bool(stream.line_buffering or getattr(stream, "write_through", False))
    buffer = io.BufferedWriter(_Descriptor(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(buffer, stream.encoding, "backslashreplace", line_buffering=by_line)


def print_while_read(lines: Iterable[str]) -> None:
    """Print a long listing, and stop making it once nobody reads it."""
    for line in lines:
        print(line)
        if 1 in _closed:
            return
