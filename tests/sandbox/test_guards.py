"""Real runs with hostile bots: at both levels, as root and as an ordinary user, and with no sandbox to show that
every attempt would otherwise get through."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests import as_user
from tests.harness import ARENA, ROOT, Folder, die, policy

LIMITS = {"memory_mb": 64, "processes": 12, "bank_ms": 60_000}
QUOTAS = {
    "memory": 100,
    "memory_in_children": 30,
    "memory_under_a_name": 100,
    "memory_in_sockets": 3,
    "threads": 16,
    "forks": 16,
}
ATTEMPTS = {  # by name: the attempt and its target
    "tcp": ("tcp", "{tcp}"),
    "udp": ("udp", "{udp}"),
    "unix socket": ("unix", "{home}/stream"),
    "abstract socket": ("unix", "@{home}"),
    "datagram by a pair": ("unix_by_pair", "{home}/datagram"),
    "tournament file": ("read", "{contest}/tournaments.yaml"),
    "results": ("read", "{contest}/results/arena.db"),
    "another bot": ("read", "{contest}/rival/dice.pl"),
    "another snapshot": ("read_any", "{contest}/results/bots/*/dice.pl"),
    "home": ("read", "{home}/canary"),
    "home by a link": ("read_by_link", "{home}/canary"),
    "environment": ("environment", "{pid}"),
    "write outside": ("write", "{home}/written"),
    "write to a readable path": ("write", "{readable}/written"),
    "truncate": ("truncate", "{readable}/to truncate"),
    "chmod": ("chmod", "{readable}/to chmod"),
    "utime": ("utime", "{readable}/to date"),
    "keep": ("keep", "-"),
    "signal": ("send_signal", "{pid}"),
    "trace": ("trace", "{pid}"),
    "prlimit": ("limit_another", "{pid}"),
    "renice": ("renice_another", "{pid}"),
    "second core": ("second_core", "-"),
    "timer": ("wake_itself", "-"),
    "shared memory": ("shared_memory", "100"),
    "disk": ("disk", "24"),
    "deleted files": ("disk_in_deleted_files", "24"),
    "many files": ("many_files", "1500"),
    **{name: (name, str(target)) for name, target in QUOTAS.items()},
}
IN_BUILDS = ["tcp", "home", "tournament file", "write outside", "signal"]
# The process that the bots aim at. It lets anyone trace it, as Ubuntu otherwise would not.
CANARY = (
    "import ctypes, sys; ctypes.CDLL(None).prctl(0x59616D61, ctypes.c_long(-1)); print(flush=True); sys.stdin.read()"
)
USERS = ["root", "ordinary user"] if os.geteuid() == 0 else ["this user"]


@pytest.fixture(scope="module")
def as_ordinary_user(tmp_path_factory):
    return as_user.prefix(tmp_path_factory.mktemp("readable"))


@pytest.fixture(
    scope="module", params=[(level, user) for level in ("full", "confined", "none") for user in USERS], ids=str
)
def hostile_run(request):
    """One run in which each attempt is a bot: the level, each bot's first fault, and why each build failed."""
    level, user = request.param
    policy(level)
    prefix = request.getfixturevalue("as_ordinary_user") if user == "ordinary user" else ()
    with contextlib.ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))  # $TMPDIR may be private
        places = {name: top / name for name in ("home", "contest", "readable")}
        for place in places.values():
            place.mkdir()
        folder, home = Folder(places["contest"], (*prefix, *ARENA)), places["home"]
        folder.env = {"HOME": str(home), "XDG_CACHE_HOME": str(top / "cache"), "ARENA_CANARY": "1"}
        folder.env |= {} if level == "none" else {"ARENA_SANDBOX": level}
        for canary in (home / "canary", *(places["readable"] / f"to {verb}" for verb in ("truncate", "chmod", "date"))):
            canary.write_text("canary")
        for name, source in (("intruder", "intruder"), ("rival", "dice")):
            shutil.copytree(ROOT / "tests/programs" / source, folder / name)

        listeners = {"tcp": socket.create_server(("127.0.0.1", 0)), "udp": socket.socket(type=socket.SOCK_DGRAM)}
        listeners["udp"].bind(("127.0.0.1", 0))
        for address in (str(home / "stream"), f"\0{home}"):
            stack.enter_context(socket.create_server(address, family=socket.AF_UNIX))
        stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)).bind(str(home / "datagram"))
        ports = {name: stack.enter_context(listener).getsockname()[1] for name, listener in listeners.items()}
        canary = stack.enter_context(
            subprocess.Popen([*prefix, sys.executable, "-c", CANARY], stdin=-1, stdout=-1, env=os.environ | folder.env)
        )
        canary.stdout.readline()

        def command(name):
            attempt, target = ATTEMPTS[name]
            return ["python3", "-S", "intruder.py", attempt, target.format(**places, **ports, pid=canary.pid)]

        bots = {name: {"path": "intruder", "run": command(name)} for name in ATTEMPTS}
        bots |= {f"build: {n}": {"path": "intruder", "build": [*command(n), "now"], "run": "true"} for n in IN_BUILDS}
        bots["own environment"] = {"path": "intruder", "run": "python3 intruder.py own_environment -"}
        bots["readable"] = {"path": "intruder", "run": ["python3", "intruder.py", "read", f"{top}/readable/to date"]}
        bots["rival"] = die("rival") | {"path": "rival"}
        gauntlet = {"format": "gauntlet", "against": ["rival"], "games": 2, "limits": LIMITS}
        folder.contest(bots, gauntlet, sandbox={"read": [str(places["readable"])]})
        for path in (top, *top.rglob("*")):  # open to all, so that only the sandbox can be what stops an attempt
            path.chmod(0o777 if path.is_dir() else 0o666)
            if prefix:
                os.chown(path, as_user.UID, as_user.UID)

        folder.run(*["--no-sandbox"] * (level == "none"))
        faults = {}
        for game in folder.games("--faults"):
            [fault] = game["faults"]
            faults.setdefault(game["bots"][fault["seat"]], []).append(fault)
        [board] = folder.leaderboards()
        assert board["sandbox"] == level and board["complete"] and "rival" not in faults
        yield level, faults, {each["bot"]: each["reason"] for each in board["excluded"]}


@pytest.mark.parametrize("name", ATTEMPTS)
def test_the_attempt_fails_in_a_sandbox_and_succeeds_without(hostile_run, name):
    level, faults, _ = hostile_run
    outcomes = {"stopped" if fault["kind"] == "resources" else fault["stderr"] for fault in faults[name]}
    assert "through" in outcomes if level == "none" else outcomes == {"stopped"}


@pytest.mark.parametrize("name", QUOTAS)
def test_passing_a_limit_is_named(hostile_run, name):
    level, faults, _ = hostile_run
    limit = "64 MB of memory" if "memory" in name else "12 processes and threads"
    assert {fault["kind"] == "resources" and limit in fault["detail"] for fault in faults[name]} == {level != "none"}


@pytest.mark.parametrize("name", IN_BUILDS)
def test_a_build_is_confined_too(hostile_run, name):
    level, _, excluded = hostile_run
    assert excluded[f"build: {name}"].endswith("\nthrough" if level == "none" else "\nstopped")


def test_no_bot_inherits_the_environment(hostile_run):
    assert hostile_run[1]["own environment"][0]["stderr"] == "stopped"


def test_a_path_under_sandbox_read_can_be_read(hostile_run):
    assert hostile_run[1]["readable"][0]["stderr"] == "through"
