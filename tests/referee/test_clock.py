"""The margins are wide, so that these say nothing of speed and hold on a busy machine."""

import json
import os
import signal
import subprocess
import sys
import time

import pytest

from arena.referee import connection
from arena.referee.clock import MS, TimingPolicy
from tests.harness import actor, wait_until

pytestmark = pytest.mark.slow

NO_BANK = {"move_ms": 40, "bank_ms": 0}
SPIN = "import time; end = time.monotonic() + 60\nwhile time.monotonic() < end: pass"


@pytest.mark.parametrize(
    "role",
    [
        ["busy", 100],
        ["sleepy", 2000],
        ["busy_threads", 10, 15],
        ["busy_children", 4, 30],
        ["busy_children", 300, 0.5],
        ["slow_spawner", 2000],
    ],
    ids=str,
)
def test_threads_children_and_sleep_buy_no_time(arena, role):
    [record] = arena.play(actor(*role), actor(), **NO_BANK)
    assert [(fault.kind, record.stats[fault.seat].decisions) for fault in record.faults] == [("timeout", 0)]


def test_time_over_a_move_comes_out_of_the_bank_which_each_game_refills(arena):
    records = arena.play(actor("busy", 60), actor(), games=2, rules={"rounds": 5}, move_ms=10, bank_ms=175)
    for record in records:
        [fault] = record.faults
        assert (fault.kind, record.stats[fault.seat].decisions) == ("timeout", 3)
        assert [left for _, left in record.clock] == pytest.approx([135, 85, 35], abs=15)
        assert json.loads(fault.request)["time_ms"] == record.clock[-1][1]


def test_start_up_has_its_own_limit(arena):
    [record] = arena.play(actor("slow_start", 10), actor(), startup_ms=500)
    assert [(fault.kind, "startup_ms" in fault.detail) for fault in record.faults] == [("timeout", True)]


def stolen_share(arena):
    """The processor time that a background child got, as a share of its opponent's sleep."""
    [record] = arena.play(actor("ponderer", 12), actor("sleepy", 100), rules={"rounds": 9}, move_ms=1000)
    [fault] = record.faults
    return int(fault.stderr) / (100 * record.stats[1 - fault.seat].decisions)


def test_a_bot_cannot_think_on_another_bots_time(arena):
    assert stolen_share(arena) < 0.15


def test_it_can_with_no_sandbox(open_arena):
    assert stolen_share(open_arena) > 0.15


def test_a_game_that_the_host_spoils_is_played_again_with_fresh_processes(arena, monkeypatch):
    honest, real, spoiled = arena.play(actor(), actor()), connection.Connection.reply_in_time, []

    def overdue_once(self, watch, limit, last_chance):
        if "move_ms" in limit and not spoiled:
            spoiled.append(self.process)
            raise connection.OverdueError
        assert self.process not in spoiled
        return real(self, watch, limit, last_chance)

    monkeypatch.setattr(connection.Connection, "reply_in_time", overdue_once)
    [record] = arena.play(actor(), actor())
    assert spoiled and (record.moves, record.faults) == (honest[0].moves, ())


@pytest.mark.parametrize("level", ["full", "confined"])
def test_a_busy_or_suspended_host_causes_no_timeout(folder, level):
    bots = {"busy": actor("busy", 5), "sleepy": actor("sleepy", 5)}
    folder.contest(bots, {"games": 6, "limits": {"move_ms": 10, "bank_ms": 0}}).env["ARENA_SANDBOX"] = level
    run = folder.start_cold("run", "--workers", 1, process_group=0)
    wait_until(lambda: (folder / "results/arena.log").exists())
    hogs = [subprocess.Popen([sys.executable, "-c", SPIN]) for _ in range(min(8, 2 * os.cpu_count()))]
    try:
        wait_until(folder.stored)
        for _ in range(3):
            os.killpg(run.pid, signal.SIGSTOP)
            time.sleep(0.3)
            os.killpg(run.pid, signal.SIGCONT)
            time.sleep(0.05)
        run.communicate()
    finally:
        for process in (run, *hogs):
            process.kill()
            process.wait()
    assert [game["faults"] for game in folder.games()] == [[]] * 6


def test_computing_out_of_turn_brings_timing_for_twice_as_long_each_time():
    timing, counts = TimingPolicy(0, 0, 0), []
    for cpu_ms in (10, 30, 50):
        timing.after_inspection(cpu_ms * MS, charged=10 * MS, replies=1)
        counts.append(timing.replies_to_time)
    assert counts == [8, 64, 128]
