"""The user id and the capabilities that a confined program runs with."""

import contextlib
import functools
import os
from collections.abc import Iterator

from arena.sandbox.launcher import linux

_UID_INSIDE = 1000  # anything but 0, so that exec drops the namespace's capabilities
_CAP_CHOWN = 0
_CAP_DAC_OVERRIDE = 1
_CAP_DAC_READ_SEARCH = 2
_CAP_KILL = 5
_CAP_SETGID = 6
_CAP_SETUID = 7
_CAP_SETPCAP = 8
_CAP_SYS_PTRACE = 19
_NEEDED_TO_SWITCH = (_CAP_CHOWN, _CAP_DAC_OVERRIDE, _CAP_KILL, _CAP_SETGID, _CAP_SETUID, _CAP_SETPCAP)
_NO_SETUID_FIXUP = 4
_AMBIENT_RAISE = 2


def spare_uids() -> tuple[int, int] | None:
    """Return a range of unused user ids as (first, count), or None if this process cannot switch to them."""
    if os.geteuid() != 0 or not all(_has_capability(capability) for capability in _NEEDED_TO_SWITCH):
        return None
    mapped = []
    with open("/proc/self/uid_map") as lines:
        for line in lines:
            first, _, size = map(int, line.split())
            mapped.append(range(first, first + size))
    # The second range is for containers that are given only 65,536 ids.
    for first, size in ((1_900_000_000, 1 << 22), (20_000, 40_000)):
        if any(first in ids and first + size in ids for ids in mapped):
            return first, size
    return None


def map_own_ids(uid: int, gid: int) -> None:
    """In a new user namespace, map the user and group that created it, so that files keep their owner."""
    for name, text in (
        ("setgroups", "deny"),
        ("uid_map", f"{_UID_INSIDE} {uid} 1"),
        ("gid_map", f"{_UID_INSIDE} {gid} 1"),
    ):
        file = os.open(f"/proc/self/{name}", os.O_WRONLY)
        os.write(file, text.encode())
        os.close(file)


def give_up_privileges(uid: int | None, bypass_folder_modes: bool) -> None:
    """Become `uid`, if there is one, and drop every capability.

    With no mount namespace, an interpreter in root's home is in a folder that `uid` may not enter.
    `bypass_folder_modes` keeps the one capability that allows it; Landlock still decides what can be opened.
    """
    if uid is None:
        linux.keep_capabilities(0)
        return
    kept = _CAP_DAC_READ_SEARCH if _has_capability(_CAP_DAC_READ_SEARCH) else _CAP_DAC_OVERRIDE
    linux.prctl(linux.PR_SET_SECUREBITS, _NO_SETUID_FIXUP)  # so that the change of user drops no capability yet
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    os.setresuid(uid, uid, uid)
    if bypass_folder_modes:
        linux.keep_capabilities(1 << kept)
        linux.prctl(linux.PR_CAP_AMBIENT, _AMBIENT_RAISE, kept)  # so that it lasts through exec
    else:
        linux.keep_capabilities(0)
    linux.prctl(linux.PR_SET_DUMPABLE, 1)  # a change of user hides it in /proc until it executes the program


@contextlib.contextmanager
def able_to_inspect(uid: int | None) -> Iterator[None]:
    """Let this thread read, in /proc, the memory and open files of a program that runs as `uid`.

    That takes CAP_SYS_PTRACE, which root lacks in Docker, or else the program's own ids and all its capabilities.
    """
    if uid is None or _may_trace():
        yield
        return
    try:
        linux.set_file_user(uid, uid)
        yield
    finally:
        linux.set_file_user(os.geteuid(), os.getegid())


@functools.cache
def _may_trace() -> bool:
    return _has_capability(_CAP_SYS_PTRACE)


def _has_capability(capability: int) -> bool:
    return bool(linux.capabilities() & (1 << capability))
