"""Results stored by any release must open, whole. Each released format has a folder in tests/fixtures."""

import json
import shutil
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from arena.store import open_for_reading, open_for_writing, schema
from tests.harness import ROOT, Folder

FIXTURES = sorted(ROOT.glob("tests/fixtures/format-*"))


@pytest.fixture(params=FIXTURES, ids=lambda path: path.name)
def old(request, tmp_path):
    return Folder(shutil.copytree(request.param, tmp_path / "old"))


def assert_holds(now, then):
    """Later versions may add fields, and ratings may differ in their last digits."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, abs=1e-3) if isinstance(then, float) else then)


def test_it_opens_replays_and_verifies(old):
    assert_holds(old.games(), [json.loads(line) for line in (old / "games.jsonl").read_text().splitlines()])
    assert_holds(old.leaderboards(), json.loads((old / "leaderboard.json").read_text())["tournaments"])
    [wire] = old.path.glob("*.wire")
    game, seat, _ = wire.name.split(".")
    replayed = old.arena("replay", game, "--seat", seat, "--wire").stdout
    assert_holds(*([json.loads(line) for line in text.splitlines()] for text in (replayed, wire.read_text())))
    assert old.arena("verify").stdout.count("all check out") == 4


def test_a_newer_format_is_refused_and_left_alone(old):
    old.sql(f"PRAGMA user_version = {len(schema.MIGRATIONS) + 1}")
    before = (old / "results/arena.db").read_bytes()
    for command in ("leaderboard", "prune"):
        assert "written by a newer UNO Arena" in old.arena(command, status=1).stderr
    assert (old / "results/arena.db").read_bytes() == before


def version(old):
    with closing(sqlite3.connect(old / "results/arena.db")) as connection:
        return schema.version_of(connection)


def test_reading_migrates_a_copy_and_writing_the_store(old, monkeypatch):
    before = version(old)
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ("UPDATE tournaments SET level = 'none'",)])
    for opener, expected in ((open_for_reading, before), (open_for_writing, len(schema.MIGRATIONS))):
        with opener(old / "results") as store:
            assert [(each.level, store.is_complete(each)) for each in store.tournaments()] == [("none", True)] * 4
        assert version(old) == expected


def test_a_migration_that_fails_changes_nothing(old, monkeypatch):
    before = version(old), old.stored()
    monkeypatch.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ("DELETE FROM games", "not SQL")])
    with pytest.raises(Exception, match="Cannot use"), open_for_writing(old / "results"):
        pass
    assert (version(old), old.stored()) == before


KILLED_AT_A_STATEMENT = """
import os, signal, sqlite3, sys
from pathlib import Path
from arena.store import database

def connect(*arguments, connect=database._connect, left=[int(sys.argv[1])]):
    def count(_):
        left[0] -= 1
        if not left[0]:
            os.kill(os.getpid(), signal.SIGKILL)
    connection = connect(*arguments)
    connection.execute("PRAGMA cache_size = 1")  # so that unfinished changes reach the disk
    connection.set_trace_callback(count)
    return connection

database._connect = connect
for statement in range(1, 10_000):
    if not os.fork():
        connect.__kwdefaults__["left"] = [statement]
        with database.open_for_writing(Path(sys.argv[2])):
            os._exit(0)
    print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
    if not sys.stdin.readline():
        break
"""


@pytest.mark.parametrize("fixture", ["format-1", "release-2/contest"])
def test_a_migration_killed_at_any_statement_loses_nothing(fixture, tmp_path):
    old = Folder(shutil.copytree(ROOT / "tests/fixtures" / fixture, tmp_path / "old"))

    def dump():
        with closing(sqlite3.connect(old / "results/arena.db")) as connection:
            return schema.version_of(connection), list(connection.iterdump())

    games, before, kills = old.games(), dump(), 0
    command = [sys.executable, "-c", KILLED_AT_A_STATEMENT, "0", old / "results"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        while int(writer.stdout.readline()) == -signal.SIGKILL:
            kills += 1
            assert dump() == before
            print(file=writer.stdin, flush=True)
        writer.stdin.close()
    assert kills > 50 and version(old) == len(schema.MIGRATIONS) and old.games() == games


def test_migrated_versions_are_numbered_in_the_order_they_were_seen(tmp_path):
    old = Folder(shutil.copytree(ROOT / "tests/fixtures/release-1/contest", tmp_path / "old"))
    history = json.loads(old.arena("history", "owl", "--format", "json").stdout)
    assert [(each["version"], each["received"], each["verdict"]) for each in history] == [
        (1, None, "accepted"),
        (2, None, "accepted"),
    ]
    [row] = [row for row in old.leaderboards()[0]["standings"] if row["bot"] == "owl"]
    assert (row["version"], row["hash"]) == (2, history[1]["hash"])
    assert {game["played_at"] for game in old.games("--times", "--all")} == {None}
