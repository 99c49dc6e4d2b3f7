"""The Linux system calls that the standard library lacks."""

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
_NUMBERS = {
    "clone3": 435,
    "mount_setattr": 442,
    "landlock_create_ruleset": 444,
    "landlock_add_rule": 445,
    "landlock_restrict_self": 446,
    "kcmp": {"x86_64": 312, "aarch64": 272, "riscv64": 272}.get(os.uname().machine, -1),  # -1 is no call at all
    "seccomp": {"x86_64": 317, "aarch64": 277, "riscv64": 277}.get(os.uname().machine, -1),
}
_SET_FILTER = 1
_NEW_LISTENER = 8
_CAPABILITY_HEADER = struct.pack("Ii", 0x20080522, 0)

Argument = int | bytes | None | ctypes.Array[ctypes.c_char]


def call(name: str, *arguments: Argument) -> int:
    """Make a system call. Raises OSError, naming the call."""
    words = [ctypes.c_long(argument) if isinstance(argument, int) else argument for argument in arguments]
    number = _NUMBERS.get(name)
    result: int = _libc.syscall(ctypes.c_long(number), *words) if number else getattr(_libc, name)(*words)
    if result < 0:
        code = ctypes.get_errno()
        raise OSError(code, f"{name}: {os.strerror(code)}")
    return result


def prctl(option: int, first: Argument, second: Argument = 0) -> None:
    """Set an attribute of this process."""
    call("prctl", option, first, second, 0, 0)


def clone(namespaces: int) -> int:
    """Fork into new namespaces. Safe only in a process with one thread."""
    arguments = struct.pack("8Q", namespaces, 0, 0, 0, signal.SIGCHLD, 0, 0, 0)
    return call("clone3", arguments, len(arguments))


def capabilities() -> int:
    """This process's effective capabilities, the first 32 of them, as a mask."""
    data = ctypes.create_string_buffer(24)
    call("capget", ctypes.create_string_buffer(_CAPABILITY_HEADER), data)
    return int(struct.unpack_from("I", data)[0])


def keep_capabilities(mask: int) -> None:
    """Give up every capability outside `mask`."""
    call("capset", ctypes.create_string_buffer(_CAPABILITY_HEADER), struct.pack("6I", mask, mask, mask, 0, 0, 0))


def set_file_user(uid: int, gid: int) -> None:
    """Change the ids by which this thread reaches files. It keeps the capabilities that the kernel would drop."""
    data = ctypes.create_string_buffer(24)
    call("capget", ctypes.create_string_buffer(_CAPABILITY_HEADER), data)
    call("setfsgid", gid)
    call("setfsuid", uid)
    call("capset", ctypes.create_string_buffer(_CAPABILITY_HEADER), data)


def load_filter(program: bytes, listener: bool = False) -> int:
    """Put a seccomp filter on this process and all that it will start. Return its `listener`, if it is to have one."""
    program = program.replace(OWN_PID.to_bytes(4, sys.byteorder), os.getpid().to_bytes(4, sys.byteorder))
    code = ctypes.create_string_buffer(program, len(program))
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    if listener:
        return call("seccomp", _SET_FILTER, _NEW_LISTENER, header)
    return call("prctl", PR_SET_SECCOMP, 2, header, 0, 0)
