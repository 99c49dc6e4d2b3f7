"""Other kinds of host, imitated by taking features away from this one."""

import socket
import sys
import threading

import pytest

from arena.sandbox.policy import Quota
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from tests.harness import Folder, actor, dice, policy

LIKE_MACOS = """
import builtins, os, runpy, sys, time
for name in ("sched_getaffinity", "sched_setaffinity", "pidfd_open", "memfd_create", "pipe2", "O_PATH"):
    delattr(os, name)
def without_proc(real):
    def call(path=".", *rest, **options):
        if str(path).startswith(("/proc", "/sys")):
            raise FileNotFoundError(path)
        return real(path, *rest, **options)
    return call
def no_clock(_):
    raise OSError
os.open, os.listdir, builtins.open = map(without_proc, (os.open, os.listdir, open))
time.clock_gettime_ns = no_clock
sys.modules["pyseccomp"] = None
import sysconfig; sysconfig.get_config_vars()
sys.platform = "darwin"
from arena.sandbox import sandbox
sandbox._BOOT = "import sys, ctypes; sys.platform = 'darwin'; ctypes.PyDLL = lambda *_, **__: None; " + sandbox._BOOT
runpy.run_module("arena", run_name="__main__")
"""
LIKE_WINDOWS = """
import os, sys
import asyncio, multiprocessing.connection, numpy, rich.console, subprocess, sysconfig, typer
sysconfig.get_config_vars()
sys.modules |= dict.fromkeys(["fcntl", "termios", "resource", "pwd", "grp"])
for name in ("fork", "sysconf", "uname", "geteuid"):
    delattr(os, name)
sys.platform = "win32"
from arena.cli import main
main()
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


def test_with_no_linux_calls_only_no_sandbox_works(tmp_path):
    folder = Folder(tmp_path, (sys.executable, "-c", LIKE_MACOS))
    bots = dice("a") | {"sleepy": actor("sleepy", 500), "busy": actor("busy", 500)}
    folder.contest(bots, {"games": 2, "limits": {"bank_ms": 100}})
    assert "this is darwin, not Linux" in folder.run(status=1).stderr
    stderr = folder.run("--no-sandbox").stderr
    assert "Bots can do anything" in stderr and "other work on it can cause a timeout" in stderr
    [board] = folder.leaderboards()
    faults = {row["bot"]: [fault["kind"] for fault in row["faults"]] for row in board["standings"]}
    assert board["sandbox"] == "none" and faults["sleepy"] == faults["busy"] == ["timeout"]


def test_windows_is_told_to_use_wsl_by_the_commands_that_need_it(tmp_path):
    folder = Folder(tmp_path, (sys.executable, "-c", LIKE_WINDOWS))
    folder.arena("init", ".")
    for command in (["run"], ["doctor"], ["check", "bots/random", "--no-sandbox"]):
        assert "inside WSL 2" in folder.arena(*command, status=1).stderr


def test_descriptors_stay_open_until_the_launcher_has_them(tmp_path, monkeypatch):
    """As on macOS, a descriptor on its way is lost if the sender closes it."""
    send = socket.send_fds
    monkeypatch.setattr(socket, "send_fds", lambda *arguments: threading.Timer(0.1, send, arguments).start())
    with Sandbox(policy("none")) as sandbox:
        assert run_to_end(sandbox.start(("echo", "started"), tmp_path, Quota(64, 8)), seconds=60).output == "started"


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
    run = folder.start("run", umask=0o077)
    stderr = run.communicate()[1]
    assert run.returncode == 0, stderr
    assert [game["faults"] for game in folder.games()] == [[]] * 4
