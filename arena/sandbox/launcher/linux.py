"""The Linux system calls that the standard library lacks, in every build of Python or in some."""

import ctypes
import os
import signal
import struct
import sys

from arena.sandbox.launcher.requests import OWN_PID

# PyDLL keeps the interpreter's lock across a call, which `clone` needs.
_libc = ctypes.PyDLL(None, use_errno=True)

NEW_MOUNTS = 0x20000
NEW_HOSTNAME = 0x4000000
NEW_IPC = 0x8000000
NEW_USERS = 0x10000000
NEW_PIDS = 0x20000000
NEW_NETWORK = 0x40000000

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_SECCOMP = 22
PR_SET_SECUREBITS = 28
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
PR_CAP_AMBIENT = 47

# Calls from number 424 up have the same number on every processor.
_SYSCALL_NUMBERS = {
    "pidfd_send_signal": 424,
    "pidfd_open": 434,
    "clone3": 435,
    "mount_setattr": 442,
    "landlock_create_ruleset": 444,
    "landlock_add_rule": 445,
    "landlock_restrict_self": 446,
    "kcmp": {"x86_64": 312, "aarch64": 272, "riscv64": 272}.get(os.uname().machine, -1),  # -1 is no call at all
    "seccomp": {"x86_64": 317, "aarch64": 277, "riscv64": 277}.get(os.uname().machine, -1),
}
_SECCOMP_SET_MODE_FILTER = 1  # for the call `seccomp`
_SECCOMP_MODE_FILTER = 2  # for the call `prctl`
_NEW_LISTENER = 8
_BPF_INSTRUCTION_BYTES = 8
_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)  # version 3 of the interface, and this process
_CAPABILITY_DATA_BYTES = 24  # the effective, permitted and inheritable masks: first their low halves, then the high

Argument = int | bytes | None | ctypes.Array[ctypes.c_char]


def call(name: str, *arguments: Argument) -> int:
    """Make a system call. Raises OSError, naming the call."""
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    result: int
    if name in _SYSCALL_NUMBERS:  # the C library may have no function for these
        result = _libc.syscall(ctypes.c_long(_SYSCALL_NUMBERS[name]), *words)
    else:
        result = getattr(_libc, name)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return int(result)


def prctl(option: int, first: Argument, second: Argument = 0) -> None:
    """Set an attribute of this process."""
    call("prctl", option, first, second, 0, 0)


def clone(namespaces: int) -> int:
    """Fork into new namespaces, and return what `os.fork` would. Safe only in a process with one thread."""
    arguments = struct.pack("8Q", namespaces, 0, 0, 0, signal.SIGCHLD, 0, 0, 0)  # a `struct clone_args`
    return call("clone3", arguments, len(arguments))


def capabilities() -> int:
    """This process's effective capabilities, the first 32 of them, as a mask."""
    data = ctypes.create_string_buffer(_CAPABILITY_DATA_BYTES)
    call("capget", ctypes.create_string_buffer(_CAPABILITY_HEADER), data)
    return int(struct.unpack_from("I", data)[0])


def keep_capabilities(mask: int) -> None:
    """Give up every capability outside `mask`."""
    call("capset", ctypes.create_string_buffer(_CAPABILITY_HEADER), struct.pack("6I", mask, mask, mask, 0, 0, 0))


def set_file_user(uid: int, gid: int) -> None:
    """Change the ids by which this thread reaches files. It keeps the capabilities that the kernel would drop."""
    data = ctypes.create_string_buffer(_CAPABILITY_DATA_BYTES)
    call("capget", ctypes.create_string_buffer(_CAPABILITY_HEADER), data)
    call("setfsgid", gid)
    call("setfsuid", uid)
    call("capset", ctypes.create_string_buffer(_CAPABILITY_HEADER), data)


def load_filter(program: bytes, listener: bool = False) -> int:
    """Put a seccomp filter on this process and all that it will start. OWN_PID in the filter becomes this process's id.

    With `listener`, return the descriptor on which the calls that the filter holds are answered. Otherwise return 0.
    """
    placeholder = OWN_PID.to_bytes(4, sys.byteorder)
    program = program.replace(placeholder, os.getpid().to_bytes(4, sys.byteorder))
    code = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // _BPF_INSTRUCTION_BYTES, ctypes.addressof(code))  # a `struct sock_fprog`
    if listener:
        return call("seccomp", _SECCOMP_SET_MODE_FILTER, _NEW_LISTENER, header)
    return call("prctl", PR_SET_SECCOMP, _SECCOMP_MODE_FILTER, header, 0, 0)
