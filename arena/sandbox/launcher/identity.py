"""The user id and the capabilities that a confined program runs with."""

import contextlib
import functools
import os
from collections.abc import Iterator

from arena.sandbox.launcher import linux

_UID_INSIDE = 1000  # anything but 0, so that exec drops the namespace's capabilities
_CAP_DAC_OVERRIDE = 1
_CAP_DAC_READ_SEARCH = 2
_CAP_SYS_PTRACE = 19
_NEEDED_TO_SWITCH = sum(1 << capability for capability in (0, 1, 5, 6, 7, 8))  # chown, override, kill, set ids and caps
_NO_SETUID_FIXUP = 4
_AMBIENT_RAISE = 2


def spare_uids() -> tuple[int, int] | None:
    """Return a range of unused user ids as (first, count), or None if this process cannot switch to them."""
    if os.geteuid() != 0 or linux.capabilities() & _NEEDED_TO_SWITCH != _NEEDED_TO_SWITCH:
        return None
    with open("/proc/self/uid_map") as lines:
        mapped = [range(int(first), int(first) + int(size)) for first, _, size in map(str.split, lines)]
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
    may_search = linux.capabilities() >> _CAP_DAC_READ_SEARCH & 1
    kept = _CAP_DAC_READ_SEARCH if may_search else _CAP_DAC_OVERRIDE
    linux.prctl(linux.PR_SET_SECUREBITS, _NO_SETUID_FIXUP)
    os.setgroups([])
    os.setresgid(uid, uid, uid)
    os.setresuid(uid, uid, uid)
    linux.keep_capabilities(1 << kept if bypass_folder_modes else 0)
    if bypass_folder_modes:
        linux.prctl(linux.PR_CAP_AMBIENT, _AMBIENT_RAISE, kept)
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
    return bool(linux.capabilities() >> _CAP_SYS_PTRACE & 1)
