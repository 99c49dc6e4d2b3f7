"""Which cores to use. A worker and its bots share one, since waking another core costs more than a whole move."""

import contextlib
import itertools
import math
import os
import socket
import sys
from collections.abc import Iterator
from pathlib import Path

_CGROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIP = Path("/proc/self/cgroup")
# The files that hold a quota and its period, in versions 2 and 1 of cgroups.
_QUOTA_FILES = (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
_SLOTS_PER_CORE = 64


def usable_cores() -> int:
    """How many cores this process may keep busy."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else (os.cpu_count() or 1)
    for quota in cpu_quotas():
        cores = min(cores, math.ceil(quota))
    return max(1, cores)


def cgroup_folders(controller: str, root: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> list[Path]:
    """The folders in which a container or a service manager may have limited this process's `cpu` or `memory`."""
    folders = [root, root / controller]
    with contextlib.suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                base = root / controller if controllers else root  # version 2 of cgroups names no controllers
                group_and_ancestors = (Path(group), *Path(group).parents)
                folders += [base / path.relative_to("/") for path in group_and_ancestors]
    return folders


def cpu_quotas(root: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> list[float]:
    """Return the CPU limits, in cores, that a container or a service manager has set."""
    quotas = []
    for folder in cgroup_folders("cpu", root, membership):
        for files in _QUOTA_FILES:
            # Where there is no limit, the files are missing, or the quota is "max" or -1.
            with contextlib.suppress(OSError, ValueError):
                text = " ".join((folder / file).read_text() for file in files)
                quota, period = map(int, text.split())
                if quota > 0:
                    quotas.append(quota / period)
    return quotas


@contextlib.contextmanager
def pin_to_a_core() -> Iterator[None]:
    """Pin this process to the core that has the fewest workers, of any run, until the block ends."""
    if sys.platform != "linux":
        yield
        return
    cores = sorted(os.sched_getaffinity(0), reverse=True)  # core 0 usually has more interrupts to serve
    # A name in the abstract namespace is a lock that needs no file and ends with its process. Nothing listens on it.
    with socket.socket(socket.AF_UNIX) as claim:
        # Take the first free slot. Every core's slot 0 is tried before any core's slot 1, and so on.
        for slot, core in itertools.product(range(_SLOTS_PER_CORE), cores):
            with contextlib.suppress(OSError):
                claim.bind(f"\0uno-arena/core {core}/{slot}")
                break
        os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, cores)
