import os
import subprocess
import sys

import pytest

from arena.workers.cores import cpu_quotas, usable_cores

PIN = """
from arena.workers.cores import pin_to_a_core
with pin_to_a_core():
    print(*os.sched_getaffinity(0), flush=True)
    input()
"""


@pytest.mark.parametrize(
    ("membership", "files", "quotas"),
    [
        ("0::/", {"cpu.max": "150000 100000"}, {1.5}),
        ("0::/a/b", {"a/cpu.max": "200000 100000", "a/b/cpu.max": "max 100000"}, {2}),
        ("3:cpu,cpuacct:/a", {"cpu/a/cpu.cfs_quota_us": "50000\n", "cpu/a/cpu.cfs_period_us": "100000\n"}, {0.5}),
        ("3:cpu:/", {"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, set()),
    ],
)
def test_a_containers_quota_is_found(tmp_path, membership, files, quotas):
    for name, text in (files | {"membership": membership}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    assert set(cpu_quotas(tmp_path, tmp_path / "membership")) == quotas


@pytest.mark.parametrize(("quotas", "cores"), [([], 8), ([16], 8), ([4, 2.5], 3), ([0.1], 1)])
def test_the_tightest_quota_limits_the_usable_cores(monkeypatch, quotas, cores):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)))
    monkeypatch.setattr("arena.workers.cores.cpu_quotas", lambda: quotas)
    assert usable_cores() == cores


def test_workers_of_separate_runs_spread_over_the_cores():
    cores = sorted(os.sched_getaffinity(0))[:2]
    script = f"import os; os.sched_setaffinity(0, {cores}){PIN}"
    # Other tests' workers hold claims too, so it takes more than two to be sure of reaching both cores.
    workers = [subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1) for _ in range(12)]
    pinned = [int(worker.stdout.readline()) for worker in workers]
    for worker in workers:
        worker.communicate(b"\n")
    assert set(pinned) == set(cores)
