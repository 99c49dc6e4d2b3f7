"""The last steps before a program is executed: its limits, its identity, Landlock and seccomp."""

import contextlib
import os
import resource
import signal

from arena.sandbox.launcher import identity, landlock, linux
from arena.sandbox.launcher.requests import LaunchRequest, Setup
from arena.sandbox.launcher.signals import SignalRelay

_STACK = 64 << 20
_BUILD_STACK = 8 << 20
_OPEN_FILES = 256
_BUILD_OPEN_FILES = 1024
_SPARE_TASKS = 8
_OTHER_TASKS_OF_THE_USER = 1024


def confine(
    setup: Setup, request: LaunchRequest, folder: str, scratch: str, uid: int | None, relay: SignalRelay | None
) -> None:
    """Confine this process, and all that it will start. It cannot be undone."""
    full = setup["level"] == "full"
    _set_limits(request, has_own_user=full or uid is not None)
    if uid is not None:
        for stream in range(3):  # so that it can open /dev/stderr
            os.fchown(stream, uid, uid)
    linux.prctl(linux.PR_SET_NO_NEW_PRIVS, 1)
    # At `full` the mounts do the same job, so a version that would break ordinary programs is left out.
    if not full or setup["landlock"] >= landlock.ALLOWS_MOVES:
        readable = [*setup["visible"], folder, *_proc_paths(full)]
        writable = [scratch, os.devnull]
        if request["writable"]:
            writable.append(folder)
        landlock.restrict(setup["landlock"], readable, writable)
    identity.give_up_privileges(uid, bypass_folder_modes=not full)
    linux.prctl(linux.PR_SET_PDEATHSIG, signal.SIGKILL)  # after the change of user, which clears it
    if relay:
        relay.install()
    linux.load_filter(setup["filter"])


def _proc_paths(is_full: bool) -> list[str]:
    """What a program may read in /proc: all of a /proc that is its own, or else only the map of its memory."""
    if is_full:
        return ["/proc"]
    # glibc reads the map to find the main thread's stack, and Mono does not start without that.
    return ["/proc/self/maps"] if os.path.exists("/proc/self/maps") else []


def set_stack(request: LaunchRequest) -> None:
    """Give the program the same stack on every host. It is a soft limit, which the program may raise."""
    _, ceiling = resource.getrlimit(resource.RLIMIT_STACK)
    wanted = _stack_bytes(request)
    with contextlib.suppress(ValueError):  # macOS refuses some builds of Python any change
        resource.setrlimit(resource.RLIMIT_STACK, (_at_most(wanted, ceiling), ceiling))


def _stack_bytes(request: LaunchRequest) -> int:
    # glibc reserves this much for every thread too, and only 2 MB if there is no limit. So it must be a modest number.
    return _BUILD_STACK if request["writable"] else min(_STACK, request["memory"])


def _at_most(wanted: int, ceiling: int) -> int:
    return wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling)


def _set_limits(request: LaunchRequest, has_own_user: bool) -> None:
    """Set hard limits a little above the quota. The worker measures the quota itself, to name the one exceeded."""
    tasks = request["tasks"] + _SPARE_TASKS
    data = 2 * request["memory"] + _stack_bytes(request) * tasks  # each thread's stack counts, used or not
    if not has_own_user:  # the kernel then counts all the tasks of the user against the limit
        tasks += _tasks_on_the_host() + _OTHER_TASKS_OF_THE_USER
    limits = {
        resource.RLIMIT_DATA: data,
        resource.RLIMIT_NPROC: tasks,
        resource.RLIMIT_FSIZE: request["disk"],
        resource.RLIMIT_NOFILE: _BUILD_OPEN_FILES if request["writable"] else _OPEN_FILES,
        resource.RLIMIT_CORE: 0,
        resource.RLIMIT_MEMLOCK: 0,
    }
    for kind, wanted in limits.items():
        _, ceiling = resource.getrlimit(kind)
        value = _at_most(wanted, ceiling)
        resource.setrlimit(kind, (value, value))


def _tasks_on_the_host() -> int:
    """Return how many processes and threads exist, from the field `RUNNING/TOTAL` of /proc/loadavg."""
    with open("/proc/loadavg") as file:
        fields = file.read().split()
    _, _, total = fields[3].partition("/")
    return int(total)
