"""However a run or a worker ends, nothing of it is left and nothing finished is lost."""

import contextlib
import os
import signal

import pytest

from tests.harness import actor, dice, policy, wait_until
from tests.processes import adopting_orphans, bots_of, descendants, workers_of
from tests.workers.waiting import promptly

LONG = {"games": 100_000}


@pytest.mark.parametrize("level", ["full", "confined"])
@pytest.mark.parametrize("moment", ["launcher starts", "bots start", "games are played"])
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL], ids=lambda number: number.name)
def test_no_process_is_left_two_seconds_after_a_signal(folder, level, moment, number):
    policy(level)
    slow = actor("slow_start", 20 if moment == "bots start" else 0)
    folder.contest({"a": actor("leaves_child"), "b": slow}, LONG)
    folder.env = {"ARENA_SANDBOX": level, "TMPDIR": str(folder.write("temp/keep", "").parent)}
    with adopting_orphans() as started:
        start = folder.start_cold if moment == "launcher starts" else folder.start  # only a cold one tries the sandbox
        run = start("run", process_group=0)
        wait_until({"launcher starts": started_by(run), "bots start": lambda: bots_of(run)}.get(moment, folder.stored))
        # Ctrl-C goes to the whole group.
        (os.killpg if number == signal.SIGINT else os.kill)(run.pid, number)
        assert promptly(lambda: not started())
        stderr = run.communicate()[1]
    assert "Traceback" not in stderr
    assert run.returncode == (-9 if number == signal.SIGKILL else 130)
    assert not list((folder / "temp").glob("arena-sandbox-*"))


def started_by(run):
    return lambda: any("launcher" in command for command in descendants(run.pid).values())


def test_ctrl_c_keeps_the_finished_games_and_says_how_to_go_on(folder):
    """Each batch here is 50 slow games, and the signal comes in the middle of the first."""
    tape = folder.write("tape/.keep", "").parent
    folder.contest({"a": actor("recorder", tape, 3), "b": actor()}, LONG)
    run = folder.start_cold("run", "--no-sandbox", "--workers", 1, process_group=0)

    def ends():
        return sum(file.read_text().count('"type":"end"') for file in tape.iterdir())

    finished = wait_until(lambda: (number := ends()) >= 5 and number)
    os.killpg(run.pid, signal.SIGINT)
    assert "Run the same command again" in run.communicate()[1]
    assert len(folder.games()) >= finished - 1  # the last `end` goes out just before its game is recorded


@pytest.mark.parametrize(("victim", "number"), [("worker", 15), ("worker", 9), ("launcher", 9)])
def test_a_dead_worker_is_replaced_and_its_games_are_played_again(folder, number, victim):
    folder.contest(dice("a", "b"), {"games": 400})
    with adopting_orphans() as started:
        run = folder.start_cold("run", "--workers", 2)
        wait_until(lambda: workers_of(run))
        for ready in (lambda: bots_of(run), folder.stored):  # in the startup checks, and in the games
            wait_until(ready)
            worker = wait_until(lambda: [pid for pid in workers_of(run) if descendants(pid)])[0]
            # Supervisors are forked from the launcher, so they have its command line and die with it here.
            theirs = [pid for pid, command in descendants(worker).items() if "launcher" in command]
            for pid in [worker] if victim == "worker" else theirs:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)
        stderr = run.communicate()[1]
        assert promptly(lambda: not started())
    assert run.returncode == 0 and "will be done again" in stderr, stderr
    folder.run("--results", "unbroken")
    assert folder.games() == folder.games("--results", "unbroken")
