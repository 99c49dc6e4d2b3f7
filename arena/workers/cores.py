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


def usable_cores() -> int:
    """How many cores this process may keep busy."""
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1
    return max(1, min([cores, *(math.ceil(quota) for quota in cpu_quotas())]))


def cgroup_folders(controller: str, root: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> list[Path]:
    """The folders in which a container or a service manager may have limited this process's `cpu` or `memory`."""
    folders = [root, root / controller]
    with contextlib.suppress(OSError):
        for line in membership.read_text().splitlines():
            _, controllers, group = line.split(":", 2)
            if not controllers or controller in controllers.split(","):
                base = root / controller if controllers else root
                folders += [base / part.relative_to("/") for part in (Path(group), *Path(group).parents)]
    return folders


def cpu_quotas(root: Path = _CGROUPS, membership: Path = _MEMBERSHIP) -> list[float]:
    """Return the CPU limits, in cores, that a container or a service manager has set."""
    folders = cgroup_folders("cpu", root, membership)
    quotas = []
    for folder, files in itertools.product(folders, (["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])):
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join((folder / file).read_text() for file in files).split())
            quotas += [quota / period] if quota > 0 else []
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
        for slot, core in itertools.product(range(64), cores):
            with contextlib.suppress(OSError):
                claim.bind(f"\0uno-arena/core {core}/{slot}")
                break
        os.sched_setaffinity(0, {core})
        try:
            yield
        finally:
            os.sched_setaffinity(0, cores)
