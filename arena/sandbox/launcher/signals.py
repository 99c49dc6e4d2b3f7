"""Letting a program signal its own children, where neither a user id nor Landlock keeps its signals inside.

A seccomp filter cannot tell a child's id from a stranger's. So it holds each such call until the supervisor answers.
The target is a number in a register, which the program cannot change while it waits.
"""

import contextlib
import errno
import fcntl
import os
import select
import socket
import struct

from arena.sandbox.launcher import linux

_RECEIVE = 0xC0502100  # SECCOMP_IOCTL_NOTIF_RECV
_SEND = 0xC0182101  # SECCOMP_IOCTL_NOTIF_SEND
_CALL = struct.Struct("QIIiIQ6Q")  # id, calling thread, flags, call's number, processor, address, arguments
_ANSWER = struct.Struct("QqiI")  # id, result, error, flags
_CONTINUE = 1  # the flag that lets the call go ahead as it was made


class SignalRelay:
    """Lets the supervisor decide each signal that a program sends to another process.

    It is made before the program is forked. The program calls `install`. The supervisor calls `accept`, then `answer`.
    """

    def __init__(self, program: bytes, kill_number: int) -> None:
        self._filter = program
        self._kill_number = kill_number
        self._ours, self._theirs = socket.socketpair()
        self.listeners: list[int] = []  # one, unless the program failed to start; readable when a call is waiting

    def install(self) -> None:
        """In the program's process, load the filter that holds its signals, and send the supervisor the listener."""
        listener = linux.load_filter(self._filter, listener=True)
        socket.send_fds(self._theirs, [b"!"], [listener])

    def accept(self) -> None:
        """Wait until the program has called `install`, or has died."""
        self._theirs.close()
        _, self.listeners, _, _ = socket.recv_fds(self._ours, 1, 1)

    def answer(self, group: int) -> None:
        """Answer a waiting call, if there is one. Only processes in `group` may be signalled."""
        poller = select.poll()
        call = bytearray(_CALL.size)
        poller.register(self.listeners[0], select.POLLIN)
        if not any(events & select.POLLIN for _, events in poller.poll(0)):
            return
        with contextlib.suppress(OSError):  # the caller was interrupted, or one of the two has died
            fcntl.ioctl(self.listeners[0], _RECEIVE, call)
            call_id, caller, _, call_number, _, _, *arguments = _CALL.unpack(call)
            target = _as_c_int(arguments[0])
            is_kill = call_number == self._kill_number
            is_to_itself = target in (caller, _process_of(caller))
            is_to_its_group = is_kill and target in (0, -group)
            if is_to_itself or is_to_its_group:  # these ids cannot pass to another process while the caller lives
                self._reply(call_id, flags=_CONTINUE)
            elif is_kill and target > 0:
                signal_number = arguments[1] % 2**32
                self._send_if_in_group(call_id, target, signal_number, group)
            else:
                self._reply(call_id, errno.EPERM)

    def _send_if_in_group(self, call_id: int, target: int, signal_number: int, group: int) -> None:
        """Answer a call to `kill`, and send its signal on the caller's behalf if the target is in `group`."""
        with contextlib.ExitStack() as stack:
            try:
                # Opened before the check, so that the signal cannot reach a process that takes over the id.
                handle = linux.call("pidfd_open", target, 0)
                stack.callback(os.close, handle)
                error = 0 if os.getpgid(target) == group else errno.EPERM
            except OSError as failure:
                error = failure.errno or errno.EPERM
            self._reply(call_id, error)  # first, or the child's exit would interrupt the call
            if not error:
                linux.call("pidfd_send_signal", handle, signal_number, None, 0)

    def _reply(self, call_id: int, error: int = 0, flags: int = 0) -> None:
        fcntl.ioctl(self.listeners[0], _SEND, _ANSWER.pack(call_id, 0, -error, flags))


def _as_c_int(register: int) -> int:
    """Return the low 32 bits of a register as a signed number, which is how the kernel reads a process id."""
    low_bits = register % 2**32
    return low_bits - 2**32 if low_bits >= 2**31 else low_bits


def _process_of(thread: int) -> int:
    """Return the id of a thread's process, or the thread's own id if /proc does not show it."""
    with contextlib.suppress(OSError), open(f"/proc/{thread}/status", "rb") as status:
        _, _, after_label = status.read().partition(b"\nTgid:")
        return int(after_label.split()[0])
    return thread
