"""Gaps: what this host cannot measure or allow, each as a sentence for the organiser."""

import resource
from collections.abc import Iterator

from arena.errors import HostError
from arena.sandbox import procfs

SHARED_MEMORY = (
    "This machine does not show which memory a bot's processes share (/proc/PID/smaps_rollup). Each is charged for "
    "all of it, so a bot that forks may be stopped below `memory_mb`."
)
DESCRIPTORS = (
    "This machine does not show a bot's open files (/proc/PID/fd). Its sockets and deleted files are not counted, so "
    "it can pass its limits on memory and disk."
)
WAITING = (
    "This machine does not show how long a bot waits for a core (/proc/PID/schedstat), so other work on it can cause "
    "a timeout. Keep it quiet while bots play."
)
NEW_PROCESSES = (
    "This machine does not show when a process starts (/proc/loadavg), so a bot's children and threads go unmeasured "
    "for up to half a second."
)
RENAMING = (
    "At the `confined` level, this kernel cannot let a program move a file to another folder, as Cargo does for a "
    "library. Use the `full` level, or Linux 5.19 or later."
)
SIGNALS = (
    "At the `confined` level, this machine cannot let a bot signal or end its own children. Use the `full` level, or "
    "Linux 6.12 or later."
)

_FEWEST_OPEN_FILES = 64
_ENOUGH_OPEN_FILES = 8192
# Each limit that a program inherits: its flag in `ulimit`, what it limits, and the most that a bot or build is given.
_HARD_LIMITS = (
    (resource.RLIMIT_NOFILE, "n", "open files", 1024),
    (resource.RLIMIT_NPROC, "u", "processes", 512),
    (resource.RLIMIT_STACK, "s", "the stack", 64 << 20),
    (resource.RLIMIT_FSIZE, "f", "the size of a file", 512 << 20),
    (resource.RLIMIT_DATA, "d", "memory", 8 << 30),
)
# The limits that should not be set at all, each with its flag and what it limits.
_SOFT_LIMITS = ((resource.RLIMIT_AS, "v", "address space"), (resource.RLIMIT_CPU, "t", "processor time"))


def allow_open_files() -> None:
    """Raise this process's limit on open files as far as it needs. Raises HostError if no game could be played."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if _is_below(hard, _FEWEST_OPEN_FILES):
        raise HostError(
            f"This shell allows only {hard} open files, which is too few to run bots. Start Arena from one where "
            "`ulimit -Hn` is 1024 or more."
        )
    wanted = hard if _is_below(hard, _ENOUGH_OPEN_FILES) else _ENOUGH_OPEN_FILES
    if _is_below(soft, wanted):
        resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def of_this_process() -> Iterator[str]:
    """Yield the gaps that need no bot to be found: in the clock, and limits that bots would inherit."""
    if len(procfs.read("thread-self/schedstat").split()) < 2:
        yield WAITING
    for kind, flag, what, needed in _HARD_LIMITS:
        _, hard = resource.getrlimit(kind)
        if _is_below(hard, needed):
            yield _low_limit_gap(flag, what)
    for kind, flag, what in _SOFT_LIMITS:
        soft, _ = resource.getrlimit(kind)
        if soft != resource.RLIM_INFINITY:
            yield _low_limit_gap(flag, what)


def _low_limit_gap(flag: str, what: str) -> str:
    return (
        f"This shell limits {what} (`ulimit -{flag}`), so a bot or its build may fail within the contest's own "
        "limits. Start Arena from a shell with a higher limit."
    )


def of_a_program(pid: int) -> Iterator[str]:
    """Yield the gaps in measuring a confined program that is running. Raises HostError if none of it can be seen."""
    if b"\nVmRSS:" not in procfs.read(f"{pid}/status"):
        raise HostError("a bot's memory cannot be measured, since /proc does not show its processes")
    if b"\nPss:" not in procfs.read(f"{pid}/smaps_rollup"):
        yield SHARED_MEMORY
    try:
        if not procfs.open_files(pid):
            yield DESCRIPTORS
    except PermissionError:
        yield DESCRIPTORS
    if not procfs.read("loadavg"):
        yield NEW_PROCESSES


def _is_below(limit: int, wanted: int) -> bool:
    return limit != resource.RLIM_INFINITY and limit < wanted
