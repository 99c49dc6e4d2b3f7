"""Other kinds of host, imitated by taking features away from this one."""

import sys

import pytest

from tests.harness import ROOT, Folder, actor, dice, policy, wait_until
from tests.processes import adopting_orphans

# As sitecustomize.py, so that the workers, which are not forked there, have it too.
LIKE_MACOS = """
import os, sys
import psutil, sysconfig, subprocess, urllib.request
sysconfig.get_config_vars()
for name in ("sched_getaffinity", "sched_setaffinity", "pidfd_open", "memfd_create", "pipe2", "O_PATH"):
    vars(os).pop(name, None)  # some builds of Python lack one already
sys.modules["pyseccomp"] = None
sys.platform = "darwin"
"""
# The real kernel, made to refuse some calls to this process and all below it.
REFUSING = """
import errno, os, sys, pyseccomp
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
for call in sys.argv[1].split():
    rules.add_rule(pyseccomp.ERRNO(errno.EPERM), call)
rules.load()
os.execv(sys.executable, [sys.executable, "-m", "arena", *sys.argv[2:]])
"""


@pytest.fixture
def mac(tmp_path):
    environment = {
        "PYTHONPATH": f"{tmp_path / 'system'}:{ROOT}",
        "HOME": str(tmp_path),
        "XDG_CONFIG_HOME": str(tmp_path),
    }
    folder = Folder(tmp_path, (sys.executable, "-B", "-m", "arena"), environment)
    folder.write("system/sitecustomize.py", LIKE_MACOS)
    return folder


def test_macos_needs_consent_and_keeps_the_time_limits(mac):
    bots = dice("a") | {"sleepy": actor("sleepy", 2000), "busy": actor("busy", 2000)}
    mac.contest(bots, {"games": 2, "limits": {"move_ms": 400, "bank_ms": 400}})
    assert "There is no sandbox on macOS" in mac.run(status=1).stderr
    mac.arena("trust")
    assert "Bots can do anything" in mac.run().stderr
    [board] = mac.leaderboards()
    faults = {
        row["bot"]: [(fault["kind"], "computing" in fault["detail"]) for fault in row["faults"]]
        for row in board["standings"]
    }
    assert board["sandbox"] == "none" and faults == {
        "a": [],
        "sleepy": [("timeout", False)],
        "busy": [("timeout", True)],
    }
    mac.arena("trust", "--undo")
    mac.arena("check", "random", status=1)


def test_on_macos_no_bot_outlives_a_command_that_is_killed(mac):
    mac.write("bot/bot.py", "import time; time.sleep(60)")
    with adopting_orphans() as started, mac.start("check", "bot", "--no-sandbox") as command:
        wait_until(lambda: sum("bot.py" in each or "read line" in each for each in started().values()) == 2)
        command.kill()
        wait_until(lambda: not started(), seconds=20)


def test_consent_counts_for_nothing_on_linux(folder):
    assert "Linux has a sandbox" in folder.arena("trust", status=2).stderr


@pytest.mark.parametrize("call", ["unshare", "mount_setattr", "clone3"])
def test_a_host_that_refuses_any_step_of_full_gets_confined(tmp_path, call):
    policy("confined")
    script = REFUSING.replace("EPERM", "ENOSYS") if call == "clone3" else REFUSING  # or no thread could start
    folder = Folder(tmp_path, (sys.executable, "-c", script, call)).contest(dice("a", "b"))
    done = folder.run()
    assert "Sandbox: confined (`arena doctor`" in done.stderr and "Sandbox: confined." in done.stdout


def test_with_neither_level_it_stops_and_says_what_to_do(tmp_path):
    folder = Folder(tmp_path, (sys.executable, "-c", REFUSING, "unshare landlock_create_ruleset"))
    error = folder.contest(dice("a", "b")).run(status=1).stderr
    for expected in ("cannot be sandboxed", "unshare: Operation not permitted", "Landlock switched on", "--no-sandbox"):
        assert expected in error
    assert not (folder / "results").exists()
    assert "user namespaces" in folder.arena("doctor", status=1).stdout


@pytest.mark.parametrize("level", ["full", "confined"])
def test_bots_run_under_a_strict_umask(folder, level):
    policy(level)
    folder.contest(dice("a", "b")).env = {"ARENA_SANDBOX": level}
    run = folder.start_cold("run", umask=0o077)
    stderr = run.communicate()[1]
    assert run.returncode == 0, stderr
    assert [game["faults"] for game in folder.games()] == [[]] * 4
