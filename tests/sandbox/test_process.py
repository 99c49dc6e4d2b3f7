"""The limits on one confined program, and what the worker reads from it."""

import contextlib

import pytest

from arena.sandbox.policy import Quota, SandboxConfig
from arena.sandbox.probe import try_level
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from tests.harness import policy, wait_until

QUOTA = Quota(memory_mb=128, processes=8)
SHARES_PAGES = """
import os, time
held = b"!" * (50 << 20)
os.fork(), os.fork()
time.sleep(0.4)
"""
PRINTS_LIMITS = """
from resource import *
print(*(getrlimit(kind)[1] for kind in (RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_CORE)))
"""


@pytest.fixture(scope="module", params=["full", "confined"])
def sandbox(request):
    with Sandbox(policy(request.param)) as sandbox:
        yield sandbox


@pytest.fixture
def start(sandbox, tmp_path):
    (tmp_path / "bot").mkdir()
    return lambda script: sandbox.start(("python3", "-S", "-c", script), tmp_path / "bot", QUOTA)


def test_a_program_that_runs_too_long_is_ended(start):
    assert run_to_end(start("import time; time.sleep(15)"), seconds=0).failure == "took more than 0 s"


def test_pages_that_forked_processes_share_count_once(start):
    process = start(SHARES_PAGES)
    assert run_to_end(process, seconds=60).failure is None
    assert 50 << 20 < process.peak_memory < QUOTA.memory_mb << 20


def test_hard_limits_back_up_the_measured_ones(start):
    memory, *others = map(int, run_to_end(start(PRINTS_LIMITS), seconds=60).output.split())
    assert QUOTA.memory_mb << 20 < memory < 3 * QUOTA.memory_mb << 20
    assert others == [QUOTA.disk_mb << 20, 256, 0]


@pytest.mark.parametrize(("name", "allowed"), [("SIGCHLD", True), ("SIGCONT", False), ("SIGURG", True)])
def test_a_program_may_signal_itself_but_not_to_end_a_pause(start, name, allowed):
    finished = run_to_end(start(f"import os, signal; os.kill(os.getpid(), signal.{name})"), seconds=60)
    assert (finished.failure is None) == allowed, finished.output


def test_only_the_end_of_stderr_is_kept_and_taking_it_clears_it(start):
    with contextlib.closing(start("import sys; sys.stderr.write('x' * 100_000 + 'last')")) as process:
        wait_until(lambda: process.stderr_tail().endswith("last"))
        assert process.take_stderr() == "x" * 8188 + "last"
        assert process.take_stderr() == ""


def test_the_home_folder_stays_private_inside_a_readable_folder(sandbox, folder, monkeypatch):
    files = [str(folder.write(f"readable/{name}", f"<{name}>")) for name in ("model", "home/key")]
    monkeypatch.setenv("HOME", str(folder / "readable/home"))
    with Sandbox(try_level(sandbox.policy.level, SandboxConfig(read=(folder / "readable",)))) as chosen:
        output = run_to_end(chosen.start(("cat", *files), folder.write("bot/main", "").parent, QUOTA), 60).output
    assert "<model>" in output and "<home/key>" not in output
