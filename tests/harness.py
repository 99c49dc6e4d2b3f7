"""Running the real command in a folder, as a user does."""

import contextlib
import functools
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

import pytest

from arena.errors import HostError
from arena.sandbox.policy import SandboxConfig
from arena.sandbox.probe import try_level
from tests import warm

ROOT = Path(__file__).parents[1]
ARENA = (sys.executable, "-m", "arena")
SEED = "a seed that is long enough not to be guessed"


def actor(role="first", *arguments):
    """An entry under `bots` for one of the roles in tests/programs/actor."""
    return {
        "path": str(ROOT / "tests/programs/actor"),
        "run": ["python3", "-S", "actor.py", role, *map(str, arguments)],
    }


def die(salt):
    """An entry under `bots` for a bot that plays at random, in a way that depends on the salt."""
    return {"path": str(ROOT / "tests/programs/dice"), "run": ["perl", "dice.pl", str(salt)]}


def dice(*names):
    """Bots that each play at random, in their own way."""
    return {name: die(name) for name in names}


def example(name):
    return str(ROOT / "bots" / name)


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            pytest.skip(f"{program} is not installed")


@functools.cache
def policy(level):
    try:
        return try_level(level, SandboxConfig())
    except HostError as error:
        pytest.skip(f"the {level} level does not work here: {error}")


def wait_until(condition, seconds=60, pause=0.01):
    """Return the first true value of `condition`. The longer it has waited, the less often it asks."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, "waited in vain"
        time.sleep(max(pause, waited / 50))
    return result


class Folder:
    def __init__(self, path, command=ARENA, env=()):
        self.path = Path(path)
        self.command = command
        self.env = dict(env)

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, text):
        (self / name).parent.mkdir(parents=True, exist_ok=True)
        (self / name).write_text(text)
        return self / name

    def contest(self, bots, *tournaments, **top):
        """Write tournaments.yaml. Unless a tournament says otherwise, it is a quick round robin named `cup`."""
        defaults = {"name": "cup", "format": "round-robin", "games": 4, "seed": SEED, "rules": {"rounds": 1}}
        filled = [{k: v for k, v in (defaults | each).items() if v is not None} for each in tournaments or [{}]]
        self.write("tournaments.yaml", json.dumps({"bots": bots, "tournaments": filled, **top}))
        return self

    def start(self, *arguments, process_group=None):
        """Start a command, and leave it running."""
        if self.command == ARENA:
            return warm.Process(list(map(str, arguments)), self.path, os.environ | self.env, process_group)
        return self.start_cold(*arguments, process_group=process_group)

    def start_cold(self, *arguments, **options):
        """Start a command in a new interpreter. `options` are those of `subprocess.Popen`."""
        streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*self.command, *map(str, arguments)]
        return subprocess.Popen(command, cwd=self.path, env=os.environ | self.env, text=True, **streams | options)

    def arena(self, *arguments, status=0, typed=""):
        words, environment = list(map(str, arguments)), os.environ | self.env
        if self.command == ARENA:
            done = warm.run(words, self.path, environment, typed)
        else:
            options = {"cwd": self.path, "env": environment, "input": typed, "capture_output": True, "text": True}
            done = subprocess.run([*self.command, *words], **options)
        assert "Traceback (most recent call last):\n  File" not in done.stderr.replace("stderr: Traceback", ""), (
            done.stderr
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done

    def run(self, *arguments, status=0):
        return self.arena("run", "tournaments.yaml", *arguments, status=status)

    def games(self, *arguments):
        return [json.loads(line) for line in self.arena("games", *arguments).stdout.splitlines()]

    def leaderboards(self, *arguments):
        return json.loads(self.arena("leaderboard", "--format", "json", *arguments).stdout)["tournaments"]

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self / "results/arena.db")) as connection, connection:
            return connection.execute(statement, values).fetchall()

    def stored(self):
        """How many games are stored, superseded ones too. It is quick enough to poll."""
        try:
            return self.sql("SELECT count(*) FROM games")[0][0] if (self / "results/arena.db").exists() else 0
        except sqlite3.OperationalError:
            return 0
