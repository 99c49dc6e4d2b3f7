"""A real scheduler and real workers, on loopback."""

import os
import resource
import shutil
import signal
import sys

import pytest

from arena import __version__
from arena.errors import UsageError
from arena.workers.dask_scheduler import Scheduler, Tls
from tests.dask_cluster import Cluster
from tests.guides import follow
from tests.harness import ROOT, Folder, actor, dice, need, wait_until
from tests.processes import adopting_orphans, bots_of, descendants
from tests.tournament.seasons import this_moment
from tests.workers.waiting import promptly

SWISS = {"name": "open", "format": "swiss", "swiss_rounds": 2, "games": 4}


def flags(authority, node):
    return ["--tls-ca-file", authority / "ca.pem", "--tls-cert", node / "node.pem", "--tls-key", node / "node.key"]


def certificates(folder):
    need("openssl")
    follow("cluster.md", folder)
    return folder


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """A contest, and the games of a local run of it."""
    folder = Folder(tmp_path_factory.mktemp("local"))
    folder.contest(dice("a", "b") | {"c": actor("crash_on_seed", 25)}, {"games": 160}, SWISS).run()
    games = folder.games()
    assert any(game["faults"] for game in games)
    return (folder / "tournaments.yaml").read_text(), games


@pytest.mark.parametrize("tls", [False, True], ids=["tcp", "tls"])
def test_a_worker_is_killed_and_the_games_are_those_of_a_local_run(folder, contest, tls):
    folder.write("tournaments.yaml", contest[0])
    ours = certificates(folder / "ours") if tls else None
    secure = flags(ours, ours) if ours else []
    with adopting_orphans() as started, Cluster(folder / "cluster", secure) as cluster:
        victim, _ = cluster.add_workers({}, {})
        run = folder.start("run", "--scheduler", cluster.address, *secure)
        wait_until(folder.stored)
        doomed = wait_until(lambda: bots_of(victim) and set(descendants(victim.pid)))
        victim.kill()
        assert promptly(lambda: doomed.isdisjoint(started()))
        stderr = run.communicate()[1]
        assert run.returncode == 0 and "will be done again" in stderr and "Traceback" not in stderr, stderr
        if tls:
            stranger = flags(ours, certificates(folder / "theirs"))
            error = folder.run("--scheduler", cluster.address, "--results", "other", *stranger, status=1).stderr
            assert "Cannot reach the scheduler" in error
    assert folder.games() == contest[1] and folder.stored() == len(contest[1])


def test_unusable_workers_are_reported_and_a_lost_scheduler_costs_nothing(folder, contest):
    other = shutil.copytree(ROOT / "arena", folder / "other/arena")
    with open(other / "uno/rules.py", "a") as rules:
        rules.write("# The same version, with other code.\n")
    folder.write("tournaments.yaml", contest[0])
    with Cluster(folder / "cluster") as cluster:
        cluster.add_workers({"PYTHONPATH": str(other.parent)}, {"ARENA_SANDBOX": "neither"})
        run = folder.start("run", "--scheduler", cluster.address)
        told = ""
        while "No worker can play" not in told:
            line = run.stderr.readline()
            assert line, told
            told += line
        assert f"gets no games: it has UNO Arena {__version__} (" in told
        assert "gets no games: ARENA_SANDBOX" in told
        [late] = cluster.add_workers({})
        wait_until(folder.stored)
        cluster.scheduler.kill()
        error = run.communicate()[1]
        assert run.returncode == 1 and "Lost the scheduler" in error and "Traceback" not in error, error
        wait_until(lambda: not bots_of(late))
    assert "Reusing" in folder.run().stderr and folder.games() == contest[1]


def test_a_worker_without_a_toolchain_plays_the_other_bots_and_ctrl_c_ends_its_games(folder):
    """Only a machine with this `node` on its PATH can run the third bot."""
    folder.write("toolchain/node", '#!/bin/sh\nexec python3 -S "$@"\n').chmod(0o755)
    with_it = {"PATH": f"{folder / 'toolchain'}:{os.environ['PATH']}"}
    exotic = actor() | {"run": [str(folder / "toolchain/node"), "actor.py", "first"]}
    folder.contest(dice("a", "b") | {"exotic": exotic}, {"games": 100}).env = with_it
    with Cluster(folder / "cluster") as cluster:
        workers = cluster.add_workers({}, with_it)
        resource.prlimit(workers[1].pid, resource.RLIMIT_FSIZE, (1 << 27, 1 << 27))
        stderr = folder.run("--scheduler", cluster.address).stderr
        assert "gets no games of exotic" in stderr
        assert stderr.count("On the worker at tcp://127.0.0.1:") == stderr.count("(`ulimit -f`)") == 1
        assert [game["faults"] for game in folder.games()] == [[]] * 300

        folder.contest({"a": actor("sleepy", 5), "b": actor()}, {"games": 1000, "rules": {"target": 500}})
        run = folder.start("run", "--scheduler", cluster.address)
        wait_until(lambda: all(map(bots_of, workers)))
        run.send_signal(signal.SIGINT)
        assert "Run the same command again" in run.communicate()[1] and run.returncode == 130
        wait_until(lambda: not any(map(bots_of, workers)), seconds=10)


def test_a_bot_that_no_worker_can_run_holds_up_no_other_game(folder):
    folder.write("toolchain/node", '#!/bin/sh\nexec python3 -S "$@"\n').chmod(0o755)
    exotic = actor() | {"run": [str(folder / "toolchain/node"), "actor.py", "first"]}
    folder.contest({"a": exotic} | dice(*"bcd")).env = {"PATH": f"{folder / 'toolchain'}:{os.environ['PATH']}"}
    with Cluster(folder / "cluster") as cluster:
        cluster.add_workers({})
        run = folder.start("run", "--scheduler", cluster.address)
        try:
            wait_until(lambda: folder.stored() == 12)
        finally:
            run.terminate()
        assert "gets no games of a" in run.communicate()[1]


def test_a_run_stops_when_no_worker_joins(tmp_path):
    script = "from arena.workers import cluster; cluster._IDLE_TIMEOUT_SECONDS = 0; from arena.cli import main; main()"
    folder = Folder(tmp_path, (sys.executable, "-c", script)).contest(dice("a", "b"))
    with Cluster(folder / "cluster") as cluster:
        run = folder.start("run", "--scheduler", cluster.address)
        cluster.callback(run.kill)
        assert "No worker that can play has joined" in run.communicate(timeout=60)[1] and run.returncode == 1


@pytest.mark.parametrize(("address", "tls"), [("tls://127.0.0.1:1", None), ("tcp://127.0.0.1:1", Tls("a", "b", "c"))])
def test_certificates_and_a_tls_address_go_together(address, tls):
    with pytest.raises(UsageError, match="--tls-ca-file"):
        Scheduler(address, tls)


def test_a_ladder_plays_the_same_games_as_on_local_workers(folder):
    ladder = {"format": "ladder", "games": 4, "games_per_bot": 16}
    with Cluster(folder / "cluster") as cluster:
        cluster.add_workers({})
        for names in ("abc", "abcd"):
            folder.contest(dice(*names), ladder).run("--scheduler", cluster.address)
            folder.run("--results", "local")
    assert folder.games() == folder.games("--results", "local") and folder.leaderboards()[0]["complete"]
    assert "played 2 games of match" in (folder / "results/arena.log").read_text().partition("has joined")[2]


def test_deciding_games_and_a_knockout_are_those_of_a_local_run(folder):
    final = {"name": "final", "format": "knockout", "bots": {"from": "cup", "top": 3}}
    folder.contest(dice(*"abc"), {"deadline": "2200-01-01 00:00 UTC"}, final).run()
    practice = {game["deal"] for game in folder.games()}
    folder.contest(dice(*"abc"), {"deadline": this_moment()}, final)
    shutil.copytree(folder / "results", folder / "local")
    with Cluster(folder / "cluster") as cluster:
        cluster.add_workers({})
        folder.run("--scheduler", cluster.address)
    folder.run("--results", "local")
    assert folder.games() == folder.games("--results", "local")
    assert practice.isdisjoint(game["deal"] for game in folder.games())
    assert [each["status"] for each in folder.leaderboards()] == ["final", "final"]
