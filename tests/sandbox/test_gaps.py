"""Hosts that lack a capability, a kernel feature or a high enough limit: each is made up for, or reported."""

import contextlib
import json
import os
import resource
import subprocess
import sys

import pytest

from arena.sandbox import gaps, procfs, usage
from tests.harness import ROOT, Folder, dice, need, policy

DOCKER_CAPABILITIES = (
    "chown dac_override fsetid fowner mknod net_raw setgid setuid setfcap setpcap net_bind_service sys_chroot kill "
    "audit_write"
)
BEFORE_LINUX_6_12 = "unable_to_switch_user old_landlock:4"
CHORES = (ROOT / "tests/programs/ordinary/chores.py").read_text()

SHARES_50_MB = "import os, time; held = b'!' * (50 << 20); os.fork(), os.fork(); time.sleep(0.4)"
HIDES_30_MB = """
import tempfile, time
files = [tempfile.TemporaryFile(buffering=0) for _ in range(3)]
for file in files:
    file.write(bytes(10 << 20))
time.sleep({})
"""
HOLDS_SOCKETS = "import socket, time; pairs = [socket.socketpair() for _ in range(120)]; time.sleep(15)"
RUNS_AN_UNREADABLE_FILE = """
import os
with open(os.open(copy := os.environ["TMPDIR"] + "/sleep", os.O_WRONLY | os.O_CREAT, 0o100), "wb") as file:
    file.write(open("/bin/sleep", "rb").read())
os.execv(copy, ["sleep", "15"])
"""
# The stranger is a process that the test starts, in a group of its own. SIGURG is ignored.
SIGNALS_A_STRANGER = """
import ctypes, os, signal, subprocess
def attempt(call, *arguments):
    try:
        print("through" if not call(*arguments) else "stopped")
    except OSError:
        print("stopped")
child = subprocess.Popen(["sleep", "15"])
attempt(os.kill, child.pid, signal.SIGURG)
attempt(os.kill, child.pid, signal.SIGCONT)
attempt(os.kill, {pid}, signal.SIGURG)
attempt(os.killpg, {pid}, signal.SIGURG)
attempt(ctypes.CDLL(None).tgkill, {pid}, {pid}, signal.SIGURG)
attempt(os.kill, os.getppid(), signal.SIGURG)
"""


def host(path, conditions="", level="confined", prefix=()):
    policy(level)
    folder = Folder(path, (*prefix, sys.executable, ROOT / "tests/sandbox/other_host.py", conditions))
    folder.env = {"ARENA_SANDBOX": level}
    return folder


def run_script(folder, script, memory_mb=128):
    return json.loads(folder.arena("--sandbox", script, memory_mb).stdout)


def chore(name):
    return f"import sys; sys.argv[1:] = [{name!r}]\n{CHORES}"


@pytest.fixture
def docker(tmp_path):
    need("setpriv")
    if os.geteuid() != 0:
        pytest.skip("only root can keep Docker's capabilities")
    kept = ",".join(f"+{name}" for name in DOCKER_CAPABILITIES.split())
    return host(tmp_path, prefix=("setpriv", "--bounding-set", f"-all,{kept}"))


@pytest.mark.parametrize(
    ("script", "memory_mb", "failure"),
    [
        (SHARES_50_MB, 128, None),
        (HIDES_30_MB.format(15), 128, "wrote more than its 16 MB or 1,024 files"),
        (HOLDS_SOCKETS, 48, "used more than its 48 MB of memory"),
    ],
    ids=["shared pages", "deleted files", "sockets"],
)
def test_limits_are_measured_with_dockers_capabilities(docker, script, memory_mb, failure):
    assert run_script(docker, script, memory_mb) == {"failure": failure, "output": "", "gaps": []}


def test_a_run_with_dockers_capabilities_leaves_only_roots_files(docker):
    assert "Warning" not in docker.contest(dice("a", "b")).run().stderr
    assert {(path.stat().st_uid, path.stat().st_gid) for path in (docker / "results").rglob("*")} == {(0, os.getegid())}


def test_a_program_cannot_hide_from_being_measured(tmp_path):
    done = run_script(host(tmp_path, "unable_to_switch_user"), RUNS_AN_UNREADABLE_FILE)
    assert "keeps its memory and disk from being measured" in done["failure"]


def test_the_first_landlock_does_not_keep_files_from_moving_at_full(tmp_path):
    done = run_script(host(tmp_path, "old_landlock:1", "full"), chore("moves_a_file"))
    assert done == {"failure": None, "output": "done", "gaps": []}


def test_the_first_landlock_takes_the_blame_for_a_build_at_confined(tmp_path):
    folder = host(tmp_path, "old_landlock:1")
    folder.write("mover/build.py", "import os; os.mkdir('out'); os.rename('build.py', 'out/build.py')")
    mover = {"path": "mover", "build": "python3 build.py", "run": "true"}
    stderr = folder.contest(dice("a", "b") | {"mover": mover}).run().stderr
    assert stderr.count(f"Warning: {gaps.RENAMING}") == 1
    [excluded] = Folder(tmp_path).leaderboards()[0]["excluded"]
    assert f"this machine is the likely cause. {gaps.RENAMING}" in excluded["reason"]


def test_an_ordinary_users_bot_can_end_its_children_on_an_older_kernel(tmp_path):
    done = run_script(host(tmp_path, BEFORE_LINUX_6_12), chore("ends_a_child"))
    assert (done["failure"], done["gaps"]) == (None, []), done["output"]


@pytest.mark.parametrize("listener", ["", "listener_taken"])
def test_it_can_signal_no_other_process(tmp_path, listener):
    drop = "from tests.sandbox.other_host import *; unable_to_switch_user(); print(flush=True); sys.stdin.read()"
    with subprocess.Popen([sys.executable, "-c", drop], stdin=-1, stdout=-1, cwd=ROOT, process_group=0) as stranger:
        stranger.stdout.readline()
        folder = host(tmp_path, f"{BEFORE_LINUX_6_12} {listener}")
        done = run_script(folder, SIGNALS_A_STRANGER.format(pid=stranger.pid))
    assert done["output"].split() == ["stopped" if listener else "through"] + ["stopped"] * 5
    assert done["gaps"] == ([gaps.SIGNALS] if listener else [])


def test_what_cannot_be_measured_is_said_by_the_run_and_by_doctor(tmp_path):
    folder = host(tmp_path, "hide:smaps_rollup hide:fd hide:schedstat hide:loadavg ulimit:FSIZE:9000000:9000000")
    stderr, report = folder.contest(dice("a", "b")).run().stderr, folder.arena("doctor", status=1).stdout
    for gap in (gaps.SHARED_MEMORY, gaps.DESCRIPTORS, gaps.WAITING, gaps.NEW_PROCESSES, "(`ulimit -f`)"):
        assert stderr.count(gap) == 1 and gap in " ".join(report.split())
    assert "BAD  hide disk space in deleted files" in report
    assert [game["faults"] for game in Folder(tmp_path).games()] == [[]] * 4


def test_a_host_that_hides_all_of_a_bots_memory_is_refused(tmp_path):
    assert "memory cannot be measured" in host(tmp_path, "hide:status").contest(dice("a", "b")).run(status=1).stderr


def test_a_low_soft_limit_on_open_files_is_raised(tmp_path):
    assert "Warning" not in host(tmp_path, "ulimit:NOFILE:24").contest(dice("a", "b")).run().stderr


def test_a_low_hard_limit_on_open_files_is_named_before_anything_is_played(tmp_path):
    stderr = host(tmp_path, "ulimit:NOFILE:24:24").contest(dice("a", "b")).run(status=1).stderr
    assert "allows only 24 open files" in stderr and "ulimit -Hn" in stderr and "Run again" not in stderr


def test_running_out_of_open_files_in_a_run_names_the_fix_and_charges_no_bot(tmp_path):
    folder = host(tmp_path, "ulimit:NOFILE:64:64").contest(dice(*"abcdefghijklmnop"))
    stderr = folder.run("--workers", 16, status=1).stderr
    assert "Too many open files" in stderr and "fewer `--workers`" in stderr and "OSError" not in stderr
    assert Folder(tmp_path).sql("SELECT count(*) FROM games") == [(0,)]


@contextlib.contextmanager
def no_descriptor_left():
    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)


@pytest.mark.parametrize(
    "measure",
    [
        lambda _: usage.memory_used([os.getpid()], 1),
        lambda _: procfs.numbered("self/task"),
        lambda folder: usage.exceeds_disk_quota([folder], [], 1, 1),
    ],
    ids=["memory", "tasks", "disk"],
)
def test_a_measurement_that_the_host_spoils_is_neither_a_pass_nor_a_fault(tmp_path, measure):
    with pytest.raises(OSError, match="Too many open files"), no_descriptor_left():
        measure(str(tmp_path))
