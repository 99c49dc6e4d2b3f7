import os
import subprocess
import sys

import pytest

from arena.workers.cores import cpu_quotas

PIN = "from arena.workers.cores import *; claim = pin_to_a_core(); print(*os.sched_getaffinity(0), flush=True); input()"


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, {1.5}),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "max 100000"}, {2}),
        ("3:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": "50000\n", "cpu/a/cpu.cfs_period_us": "100000\n"}, {0.5}),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, set()),
    ],
)
def test_a_containers_quota_is_found(folder, membership, files, quotas):
    for name, text in files.items():
        folder.write(name, text)
    assert set(cpu_quotas(folder.path, folder.write("membership", membership))) == quotas


def test_workers_of_separate_runs_spread_over_the_cores():
    cores = sorted(os.sched_getaffinity(0))[:2]
    script = f"import os; os.sched_setaffinity(0, {cores}); {PIN}"
    # Other tests' workers hold claims too, so it takes more than two to be sure of reaching both cores.
    workers = [subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1) for _ in range(12)]
    pinned = [int(worker.stdout.readline()) for worker in workers]
    for worker in workers:
        worker.communicate(b"\n")
    assert set(pinned) == set(cores)
