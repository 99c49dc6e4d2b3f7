"""Tables with real processes and sandboxed bots, played without a browser."""

import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from arena.live.plan import Command, Waits
from arena.live.table import Owner, TableError
from arena.live.tables import MAX_TABLES, Tables
from arena.model.bot import BotSource
from arena.referee.replay import Replay
from tests.harness import ROOT, wait_until
from tests.live.seats import plan, play_on, question, role, view, view_when
from tests.processes import adopting_orphans, descendants

pytestmark = pytest.mark.slow


@pytest.fixture
def tables():
    """Fails the test if any process outlives the tables."""
    with adopting_orphans() as started:
        tables = Tables()
        yield tables
        tables.close()
        wait_until(lambda: not started(), 20)


@pytest.fixture
def sit(tables, tmp_path):
    def sit(people=1, **terms):
        table = tables.open(plan(tmp_path, people, **terms), None)
        for person in range(people):
            table.join(f"browser {person}", "")
        return table

    return sit


def bots_running():
    return [command for command in descendants(os.getpid()).values() if "bot.py" in command]


def test_a_game_is_played_to_its_end_and_a_rematch_has_new_cards(sit):
    table = sit(rounds=2)
    first_hand = view_when(table, 0, lambda seen: seen.get("question"))["hand"]
    assert play_on(table, until=["continue"])["events"][-1]["event"] == "round_end"
    end = play_on(table)
    assert bots_running() == []
    replay = Replay(table.last_game)
    list(replay.steps())
    assert (replay.engine.rounds, replay.engine.scores) == (2, end["table"]["scores"])
    table.pass_on(Command(0, "answer", end["question"]["number"]))
    again = view_when(table, 0, lambda seen: seen["game"] == 1 and seen["question"])
    assert (again["table"]["scores"], again["hand"] == first_hand) == ([0, 0], False)


def test_an_answer_counts_once_and_only_for_the_question_and_seat_that_it_was_asked_of(sit):
    table = sit(2, opening_action=False)
    asked = question(table)
    for wrong in (Command(1, "answer", asked["number"]), Command(0, "answer", asked["number"] + 1)):
        with pytest.raises(TableError, match="moved on"):
            table.pass_on(wrong)
    for choice in (-1, len(asked["legal"])):
        with pytest.raises(TableError, match="not one of your choices"):
            table.pass_on(Command(0, "answer", asked["number"], choice))
    table.pass_on(Command(0, "answer", asked["number"]))
    with pytest.raises(TableError, match="moved on"):
        table.pass_on(Command(0, "answer", asked["number"]))


def test_a_hint_is_the_move_that_the_adviser_makes_for_someone_who_has_left(sit):
    table = sit(2, opening_action=False)
    asked = question(table)
    assert len(asked["legal"]) > 1
    table.pass_on(Command(0, "hint", asked["number"]))
    before = view_when(table, 0, lambda seen: seen["question"]["hint"] is not None)
    table.pass_on(Command(0, "leave"))
    after = view_when(table, 0, lambda seen: seen["shown"] > before["shown"])
    hinted = asked["legal"][before["question"]["hint"]]
    assert after["events"][before["shown"]].get("card") == hinted["card"]


def test_someone_who_keeps_others_waiting_is_replaced_until_they_return(sit):
    table = sit(2, waits={"move": 1}, rounds=2, opening_action=False)
    assert view_when(table, 1, lambda seen: seen.get("waiting_for") == [0])["seconds_left"] <= 1
    alone = play_on(table, 1, until=["continue"])
    assert (alone["away"], alone["seconds_left"], view(table, 0)["question"]) == ([0], None, None)
    table.pass_on(Command(0, "return"))
    assert question(table, 0)["phase"] == "continue"


@pytest.mark.parametrize("broken", [role("crash_at", 2), BotSource("gone", ROOT / "no such bot")])
def test_a_bot_that_breaks_forfeits_in_a_players_words(sit, broken):
    end = play_on(sit(opponents=[broken]))
    assert (end["table"]["forfeited"], end["events"][-1]["ranks"]) == ([1], [1, 2])
    assert end["reasons"] == {1: "It stopped running."}


def test_an_idle_table_closes_and_its_bots_end(sit, tables):
    table = sit()
    question(table)
    table.close_if_due()
    assert bots_running()
    assert not table.closed
    table.plan = replace(table.plan, waits=Waits(idle=0))
    assert "nobody was playing" in view_when(table, 0, lambda seen: seen["closed"])["closed"]
    wait_until(lambda: not bots_running(), 10)
    assert tables.find(table.id) is None


def test_a_table_closes_when_its_process_dies(sit):
    table = sit()
    question(table)
    (process,) = [pid for pid, command in descendants(os.getpid()).items() if "arena.live.process" in command]
    assert os.getpriority(os.PRIO_PROCESS, process) > os.getpriority(os.PRIO_PROCESS, 0)
    os.kill(process, signal.SIGKILL)
    assert "could not run it" in view_when(table, 0, lambda seen: seen["closed"])["closed"]
    wait_until(lambda: not bots_running(), 10)


def test_no_bot_outlives_a_web_process_that_is_killed(tmp_path):
    script = """
import pathlib, sys
from arena.live.table import OpenTable
from tests.live.seats import plan, question
table = OpenTable(plan(pathlib.Path(sys.argv[1])))
table.join("browser", "")
print(question(table), flush=True)
sys.stdin.read()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with (
        adopting_orphans() as started,
        subprocess.Popen([sys.executable, "-c", script, tmp_path], cwd=ROOT, **pipes) as parent,
    ):
        assert parent.stdout.readline()
        assert bots_running()
        parent.kill()
        wait_until(lambda: not started(), 10)


def test_a_seat_has_one_watcher(tables, tmp_path):
    table = tables.open(plan(tmp_path, 3), None)
    table.join("browser", "Ada")
    version = view(table)["version"]
    with ThreadPoolExecutor(5) as pool:
        watchers = [pool.submit(table.watch, 0, version, 60) for _ in range(5)]
        wait_until(lambda: sum(watcher.done() for watcher in watchers) == 4)
        table.join("another", "ada")
    assert [seen["names"] for watcher in watchers if (seen := watcher.result())] == [["Ada", "ada (2)"]]


def test_the_adviser_takes_the_seats_that_nobody_took(tables, tmp_path):
    table = tables.open(plan(tmp_path, 3), None)
    table.join("browser", "greedy")
    table.start()
    assert view(table)["names"] == ["greedy", "tactician", "tactician (2)", "greedy (2)"]
    with pytest.raises(TableError, match="has started"):
        table.join("late", "")
    assert len(view_when(table, 0, lambda seen: seen.get("hand"))["table"]["counts"]) == 4


def test_large_tables_count_for_their_bots_and_no_table_stays_for_good(tables, tmp_path):
    large = plan(tmp_path, people=2, opponents=["greedy"] * 8)
    opened = [tables.open(large, Owner(f"guest {number}", True)) for number in range(3)]
    with pytest.raises(TableError, match="for guests"):
        tables.open(large, Owner("another guest", True))
    opened += [tables.open(large, None) for _ in range(4)]
    with pytest.raises(TableError, match="all the bots"):
        tables.open(large, None)
    opened[0].plan = replace(large, waits=Waits(longest=0))
    assert "open for so long" in wait_until(lambda: opened[0].closed)
    tables.open(large, None)


def test_nobody_can_take_all_the_tables(tables, tmp_path):
    def open_for(name, is_guest):
        return tables.open(plan(tmp_path), Owner(name, is_guest))

    first = [open_for("one address", True) for _ in range(3)]
    with pytest.raises(TableError, match="Your network already has 3 tables"):
        open_for("one address", True)
    for guest in range(7):
        open_for(f"guest {guest}", True)
    with pytest.raises(TableError, match="for guests"):
        open_for("another guest", True)
    for entrant in range(MAX_TABLES - 10):
        open_for(f"entrant {entrant}", False)
    with pytest.raises(TableError, match="All the tables"):
        open_for("another entrant", False)
    first[0].close("Done.")
    open_for("one address", True)
