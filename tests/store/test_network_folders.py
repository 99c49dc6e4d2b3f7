"""Results in a folder that the table of mounts calls a network's. The disk under it is a local one."""

import sqlite3
import sys
from contextlib import closing

import pytest

from arena.store import open_for_reading, open_for_writing, transactions
from tests.harness import Folder, dice, wait_until

WITH_MOUNTS = """import pathlib, runpy, arena.store.transactions
arena.store.transactions.MOUNTS = pathlib.Path("mounts").absolute()
runpy.run_module("arena", run_name="__main__")"""


@pytest.fixture
def shared(folder, monkeypatch):
    monkeypatch.setattr(transactions, "MOUNTS", folder.write("mounts", f"server:/ {folder.path} nfs4 rw 0 0\n"))
    return Folder(folder.path, (sys.executable, "-c", WITH_MOUNTS))


def journals(folder):
    modes = {}
    for file in (folder / "results").glob("*.db"):
        with closing(sqlite3.connect(file)) as connection:
            [modes[file.name]] = connection.execute("PRAGMA journal_mode").fetchone()
    return modes


@pytest.mark.parametrize("kind", ["nfs4", "9p", "drvfs"])
def test_a_network_folder_is_recognised(tmp_path, monkeypatch, kind):
    monkeypatch.setattr(transactions, "MOUNTS", tmp_path / "mounts")
    transactions.MOUNTS.write_text(
        "/dev/a / ext4 rw 0 0\n"
        f"C:\\134 {tmp_path}/my\\040home {kind} rw 0 0\n"
        f"none {tmp_path}/my\\040home/tmp tmpfs rw 0 0\n"
    )
    places = ("results", "my home/results", "my home/tmp/results")
    assert [transactions.is_on_network(tmp_path / place) for place in places] == [False, True, False]


def test_the_journal_follows_the_folder_and_no_game_is_lost(folder, shared):
    folder.contest(dice("a", "b"), submissions="submissions").write("submissions/.keep", "")
    folder.run()
    folder.arena("token", "ada")
    assert journals(folder).items() >= {"arena.db": "wal", "server.db": "wal"}.items()
    games = folder.games()

    shared.arena("token", "bob")
    shared.arena("leaderboard", "--luck")
    assert journals(shared) == dict.fromkeys(("arena.db", "server.db", "luck.db"), "delete")
    assert shared.games() == games

    folder.run()
    assert journals(folder)["arena.db"] == "wal"


def test_a_reader_keeps_its_moment_and_holds_no_writer_up(shared):
    with open_for_writing(shared / "results") as writer, open_for_reading(shared / "results") as reader:
        before = reader.facts.requests.get()
        writer.sql.execute("PRAGMA busy_timeout = 0")
        writer.facts.requests.add_one()
        assert (reader.facts.requests.get(), writer.facts.requests.get()) == (before, before + 1)


def test_a_run_works_beside_commands_that_read(shared):
    run = shared.contest(dice("a", "b"), {"games": 100_000}).start("run", "--workers", 1, "--max-time", "60s")
    try:
        wait_until(shared.stored)
        with open_for_reading(shared / "results"):
            first = shared.leaderboards()[0]["standings"][0]["games"]
            wait_until(lambda: shared.leaderboards()[0]["standings"][0]["games"] > first)
            shared.arena("backup", "copy")
    finally:
        run.terminate()
        stderr = run.communicate()[1]
    assert run.returncode == 130, stderr
    assert journals(shared)["arena.db"] == "delete"
    shared.contest(dice("a", "b"), {"games": (shared.stored() // 100 + 2) * 100}).run()
    assert "all check out" in shared.arena("verify").stdout


def test_a_server_is_refused_with_the_fix(shared):
    assert "--results" in shared.arena("serve", "--port", 0, status=2).stderr
    assert [path.name for path in shared.path.iterdir()] == ["mounts"]
