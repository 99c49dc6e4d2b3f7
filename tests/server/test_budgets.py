"""What one visitor may take of the host's disk, memory and processor."""

import logging
import os
import random
import shutil
import time
import zipfile
from io import BytesIO
from types import SimpleNamespace

import pytest

from arena.live.plan import BotSetup, Plan, example
from arena.live.table import Owner, TableError
from arena.live.tables import Tables
from arena.model.bot import Bot
from arena.model.settings import Limits
from arena.sandbox.policy import SandboxConfig
from arena.server import budgets
from arena.server.refusals import RefusalError
from arena.uno.rules import Rules
from arena.workers import logs
from tests.server.application import Application
from tests.server.served import serving, text_of, version, write_contest

WEIGHTS = random.Random(1).randbytes(1 << 20)


def with_weights(mark):
    with zipfile.ZipFile(packed := BytesIO(), "w") as archive:
        archive.writestr("bot.py", version(mark))
        archive.writestr("weights.bin", WEIGHTS)
        archive.writestr("bot.yaml", "build: 'true'\nrun: python3 bot.py\n")
    return packed.getvalue()


def large_files(folder):
    """How many the disk really holds."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size >= len(WEIGHTS))
    return len({path.stat().st_ino for path in files if ".db" not in path.name})


def test_a_large_file_is_stored_once_and_old_uploads_can_be_pruned(tmp_path):
    contest = tmp_path / "contest"
    with serving(contest) as server:
        ada = server.script("ada")
        for _ in range(2):
            assert ada.hand_in(WEIGHTS[::-1], "bot.zip")["status"] == "refused"
        uploads = [ada.hand_in(with_weights(number), "bot.zip") for number in range(3)]
        server.rated("ada", uploads[-1]["version"])
        # The refused file, three archives, the weights, and the copy of them that the organiser may edit.
        assert large_files(contest) == 6
        server.folder.arena("backup", tmp_path / "backup")
        assert large_files(tmp_path / "backup") == 6

        assert "Would delete the files of 2 old uploads" in server.folder.arena("prune", "--dry-run").stdout
        server.folder.arena("prune")
        assert large_files(contest) == 5
        held = server.folder.sql("SELECT sum(disk_bytes) FROM hand_ins")[0][0]
        assert "Deleted the files of 2 old uploads" in server.folder.arena("prune", "--uploads").stdout
        assert large_files(contest) == 3
        assert server.folder.sql("SELECT sum(disk_bytes) FROM hand_ins")[0][0] < held - len(WEIGHTS)
        assert ada.get(f"/api/v1/submissions/{uploads[-1]['id']}/source").content[:2] == b"PK"

        (contest / "submissions/ada/weights.bin").write_bytes(b"edited in place")
    assert {path.read_bytes() for path in contest.glob("results/bots/*/weights.bin")} <= {WEIGHTS, b"edited in place"}
    assert (contest / "results/bots" / uploads[-1]["hash"] / "weights.bin").read_bytes() == WEIGHTS


def test_uploads_that_a_run_checks_for_a_stopped_server_are_counted_and_a_repeat_is_deleted(tmp_path):
    server = Application(tmp_path)
    ada = server.script("ada")
    for _ in range(2):
        assert ada.upload(with_weights(1), "bot.zip").ok
    server.folder.run()
    [first], [repeat] = server.folder.sql("SELECT disk_bytes FROM hand_ins WHERE entrant = 'ada' ORDER BY id")
    assert first > 2 * len(WEIGHTS) and repeat == 0  # the archive, and its files unpacked
    assert len(list(tmp_path.glob("results/uploads/*"))) == 1


def test_an_entrant_may_fill_only_a_part_of_the_free_disk(tmp_path):
    free = shutil.disk_usage(tmp_path).free
    budgets.check_disk(tmp_path, free // 20, 1000)
    with pytest.raises(RefusalError, match="kept for others") as refusal:
        budgets.check_disk(tmp_path, free // 3, 1000)
    assert refusal.value.status == 507


def test_a_visitor_who_has_had_much_processor_time_waits_and_others_do_not(monkeypatch):
    monkeypatch.setattr(budgets, "MOST_SECONDS_OWED", 0.01)
    monkeypatch.setattr(budgets, "SHARE_OF_A_CORE", 0.0001)
    pages = budgets.CostlyPages()
    guest, neighbour, other = (SimpleNamespace(META={"REMOTE_ADDR": each}) for each in ("::1", "::2", "127.0.0.1"))
    member = SimpleNamespace(META=guest.META, user=SimpleNamespace(pk=7))
    with pages.making(guest):
        end = time.thread_time() + 0.02
        while time.thread_time() < end:
            pass
    for request in (guest, neighbour):
        with pytest.raises(RefusalError) as refusal, pages.making(request):
            pass
        assert refusal.value.status == 429 and int(refusal.value.headers["Retry-After"]) > 0
    for request in (other, member):
        with pages.making(request):
            pass


def test_tables_are_limited_by_what_their_bots_may_hold(tmp_path):
    setup = BotSetup(tmp_path, SandboxConfig(), True, Limits())

    def table(*opponents):
        return Plan(2, opponents, Rules(), setup)

    entrant = Bot("ada", "0" * 64)
    tables = Tables(memory_mb=2000)
    try:
        with pytest.raises(TableError, match="too little memory"):
            tables.open(table(entrant, entrant), Owner("guest", True))
        tables.open(table(entrant), Owner("guest", True))
        with pytest.raises(TableError, match="for guests"):
            tables.open(table(entrant), Owner("another guest", True))
        tables.open(table(*[example("greedy")] * 3), Owner("another guest", True))
        tables.open(table(entrant, entrant), Owner("ada", False))
        with pytest.raises(TableError, match="All the tables"):
            tables.open(table(entrant), Owner("bob", False))
    finally:
        tables.close()
    assert 0 < budgets.memory_for_tables_mb() << 20 < os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2


def test_play_can_be_turned_off(tmp_path):
    server = Application(tmp_path)
    visitor = server.visitor()
    assert 'href="/play/"' in visitor.get("/downloads/").text and visitor.get("/play/").ok
    write_contest(server.folder, server={"play": False})
    server.read_edits()
    assert visitor.get("/play/").status_code == 404
    assert "turned Play off" in text_of(visitor.send_form("/play/", name="Ada"))
    assert 'href="/play/"' not in visitor.get("/downloads/").text


def test_a_log_that_two_processes_write_keeps_only_its_latest_lines(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "MOST_LOG_BYTES", 1000)
    handlers = [logs.LogFile(tmp_path), logs.LogFile(tmp_path)]
    for number in range(200):
        handlers[number % 2].emit(logging.makeLogRecord({"msg": number}))
    for handler in handlers:
        handler.close()
    files = sorted(tmp_path.iterdir(), reverse=True)
    numbers = [int(line.split()[-1]) for file in files for line in file.read_text().splitlines()]
    assert numbers == list(range(numbers[0], 200)) and 15 < len(numbers) < 50
