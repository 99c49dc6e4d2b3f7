"""Letting a program signal its own children, where neither a user id nor Landlock keeps its signals inside.

A seccomp filter cannot tell a child's id from a stranger's. So it holds each such call until the supervisor answers.
The target is a number in a register, which the program cannot change while it waits.
"""

import contextlib
import errno
import fcntl
import os
import select
import signal
import socket
import struct

from arena.sandbox.launcher import linux

_RECEIVE = 0xC0502100
_SEND = 0xC0182101  # SECCOMP_IOCTL_NOTIF_RECV and _SEND
_CALL = struct.Struct("QIIiIQ6Q")  # id, calling thread, flags, call's number, processor, address, arguments
_ANSWER = struct.Struct("QqiI")  # id, result, error, flags
_CONTINUE = 1


class SignalRelay:
    """Made before the program is forked. The program calls `install`, and the supervisor `accept`, then `answer`."""

    def __init__(self, program: bytes, kill_number: int) -> None:
        self._filter = program
        self._kill_number = kill_number
        self._ours, self._theirs = socket.socketpair()
        self.listeners: list[int] = []  # one, unless the program failed to start; readable when a call is waiting

    def install(self) -> None:
        """Hold this process's signals to others, and those of all that it will start."""
        socket.send_fds(self._theirs, [b"!"], [linux.load_filter(self._filter, listener=True)])

    def accept(self) -> None:
        """Wait until the program has called `install`, or has died."""
        self._theirs.close()
        self.listeners = socket.recv_fds(self._ours, 1, 1)[1]

    def answer(self, group: int) -> None:
        """Answer a waiting call, if there is one. Only processes in `group` may be signalled."""
        poller = select.poll()
        call = bytearray(_CALL.size)
        poller.register(self.listeners[0], select.POLLIN)
        if not any(events & select.POLLIN for _, events in poller.poll(0)):
            return
        with contextlib.suppress(OSError):  # the caller was interrupted, or one of the two has died
            fcntl.ioctl(self.listeners[0], _RECEIVE, call)
            ticket, caller, _, number, _, _, first, second, *_ = _CALL.unpack(call)
            target = (first + 2**31) % 2**32 - 2**31
            is_kill = number == self._kill_number
            # These ids cannot pass to another process while the caller lives.
            if target in (caller, _process_of(caller)) or (is_kill and target in (0, -group)):
                self._reply(ticket, flags=_CONTINUE)
            elif is_kill and target > 0:
                self._send_for(ticket, target, second % 2**32, group)
            else:
                self._reply(ticket, errno.EPERM)

    def _send_for(self, ticket: int, target: int, number: int, group: int) -> None:
        with contextlib.ExitStack() as stack:
            try:
                # Opened before the check, so that the signal cannot reach a process that takes over the id.
                stack.callback(os.close, handle := os.pidfd_open(target))
                error = 0 if os.getpgid(target) == group else errno.EPERM
            except OSError as failure:
                error = failure.errno or errno.EPERM
            self._reply(ticket, error)  # first, or the child's exit would interrupt the call
            if not error:
                signal.pidfd_send_signal(handle, number)

    def _reply(self, ticket: int, error: int = 0, flags: int = 0) -> None:
        fcntl.ioctl(self.listeners[0], _SEND, _ANSWER.pack(ticket, 0, -error, flags))


def _process_of(thread: int) -> int:
    with contextlib.suppress(OSError), open(f"/proc/{thread}/status", "rb") as status:
        return int(status.read().partition(b"\nTgid:")[2].split()[0])
    return thread
