"""The three pipes to a bot. Nothing here blocks for longer than it is told to, or holds much of the bot's output."""

import contextlib
import fcntl
import os
import re
import select
import sys
import termios

from arena.protocol.lines import MAX_REPLY_BYTES
from arena.referee import faults
from arena.sandbox.process import Process

_BLANK = re.compile(rb"(?:\s+|\xef\xbb\xbf)*")  # with byte-order marks


class Channel:
    """Lines to and from one process."""

    def __init__(self, process: Process) -> None:
        self.process = process
        self.unsent = b""
        self.received = b""
        self.closed = False  # its stdout
        self._skipped = 0  # blank bytes since its last line
        self.poller = select.poll()
        self.poller.register(process.stdout, select.POLLIN)
        self.poller.register(process.stderr, select.POLLIN)

    def flush(self) -> bool:
        """Write as much as the pipe will take. Says whether that was anything."""
        if not self.unsent:
            return False
        try:
            sent = os.write(self.process.stdin, self.unsent)
        except (BlockingIOError, BrokenPipeError):
            return False
        self.unsent = self.unsent[sent:]
        return True

    def wait(self, milliseconds: float) -> None:
        """Sleep until the bot writes, or makes room for what is unsent, and take what it wrote."""
        process, writing = self.process, bool(self.unsent)
        if writing:
            self.poller.register(process.stdin, select.POLLOUT)
        ready = self.poller.poll(milliseconds)
        if writing:
            self.poller.unregister(process.stdin)
            if ready and all(stream == process.stdin and flags != select.POLLOUT for stream, flags in ready):
                ready = self.poller.poll(milliseconds)  # it closed its stdin, which would wake us for ever
        for stream, _ in ready:
            if stream == process.stdout:
                with contextlib.suppress(BlockingIOError):  # it can take back what it wrote
                    self.take(os.read(stream, MAX_REPLY_BYTES))
            elif stream == process.stderr and process.drain_stderr() is None:
                self.poller.unregister(stream)

    def take(self, data: bytes) -> None:
        """Add the result of a read from stdout."""
        if not data and not self.closed:
            self.closed = True
            self.poller.unregister(self.process.stdout)
        if len(self.received) <= MAX_REPLY_BYTES + 2:
            self.received += data

    def next_line(self) -> bytes | None:
        """The next whole line that is not blank, with its newline. An overlong one comes as soon as that is clear.

        Raises FaultError after as much blank output, which would otherwise keep the referee busy off the bot's clock.
        """
        rest = _BLANK.sub(b"", self.received, count=1)
        self._skipped += len(self.received) - len(rest)
        if self._skipped > MAX_REPLY_BYTES:
            raise faults.too_long(b"")
        end = rest.find(b"\n") + 1 or (len(rest) if len(rest) > MAX_REPLY_BYTES + 1 else 0)
        self.received = rest[end:]
        if end:
            self._skipped = 0
        return rest[:end] or None

    def unread(self) -> int:
        """Bytes meant for the bot that it has not read. Where the system cannot tell, those not yet written."""
        try:
            in_pipe = int.from_bytes(fcntl.ioctl(self.process.stdin, termios.FIONREAD, bytes(4)), sys.byteorder)
        except OSError:
            in_pipe = 0
        return in_pipe + len(self.unsent)
