"""The limits on one confined program, and what the worker reads from it."""

import contextlib
import subprocess

import pytest

from arena.sandbox.policy import Quota, SandboxConfig
from arena.sandbox.probe import try_level
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from tests.harness import dice, need, policy, wait_until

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
RECURSES = """
#include <pthread.h>
long down(long n) { volatile char frame[1024]; frame[0] = 0; return n ? down(n - 1) + frame[0] : 0; }
void *use_50_mb(void *_) { return (void *)down(50000); }
int main(void) {
    pthread_t thread;
    use_50_mb(0);
    return pthread_create(&thread, 0, use_50_mb, 0) || pthread_join(thread, 0);
}
"""
RAISES_ITS_STACK = "from resource import *; setrlimit(RLIMIT_STACK, getrlimit(RLIMIT_STACK)[1:] * 2)"
FILLS_ITS_THREADS = """
import threading
everyone = threading.Barrier(8, timeout=30)
for _ in range(7):
    threading.Thread(target=everyone.wait).start()
everyone.wait()
"""
LEAVES_CHILDREN = """
import os, time
for _ in range({}):
    if not os.fork():
        time.sleep(15)
        os._exit(0)
os._exit(1)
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
    assert memory >> 20 == 2 * QUOTA.memory_mb + 64 * (QUOTA.processes + 8)
    assert others == [QUOTA.disk_mb << 20, 256, 0]


def test_a_deep_recursion_has_room_in_any_thread(sandbox, tmp_path):
    need("cc")
    (folder := tmp_path / "bot").mkdir()
    subprocess.run(["cc", "-pthread", "-x", "c", "-", "-o", folder / "deep"], input=RECURSES, text=True, check=True)
    assert run_to_end(sandbox.start(("./deep",), folder, QUOTA), seconds=60).failure is None


@pytest.mark.parametrize("script", [RAISES_ITS_STACK, FILLS_ITS_THREADS], ids=["raised", "many threads"])
def test_the_stack_does_not_get_in_the_way(start, script):
    finished = run_to_end(start(script), seconds=60)
    assert finished.failure is None, finished.output


@pytest.mark.parametrize(("children", "over"), [(7, False), (8, True), (100, True)])
def test_children_are_counted_when_a_program_exits_before_it_is_measured(start, children, over):
    with contextlib.closing(start(LEAVES_CHILDREN.format(children))) as process:
        assert process.exit_status(60) == 1
        assert process.excess_at_exit() == ("had more than its 8 processes and threads" if over else None)


def test_a_bot_that_dies_of_too_many_children_is_told_the_limit(folder):
    script = "i=0; while [ $i -lt 100 ]; do sleep 15 & i=$((i + 1)); done 2> /dev/null; exit 1"
    folder.write("many/bot.sh", script)
    folder.contest(dice("a", "b") | {"many": {"path": "many", "run": "sh bot.sh"}}, {"limits": {"processes": 4}}).run()
    [excluded] = folder.leaderboards()[0]["excluded"]
    assert "It had more than its 4 processes and threads" in excluded["reason"]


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
