"""The server when its processes are killed, its disk is full, or it cannot start."""

import contextlib
import os
import random
import resource
import signal
import socket
import threading
import time

import pytest
import requests

from tests.harness import actor, wait_until
from tests.processes import adopting_orphans, descendants
from tests.server.served import (
    LADDER,
    RUNNER_WARNS,
    Served,
    background,
    organisers_page,
    serving,
    text_of,
    version,
    write_contest,
)

ENDLESS = LADDER | {"games_per_bot": 100_000}
VICTIMS = [("web",), ("runner",), ("checker",), ("web", "runner"), ("publisher",), ("web", "runner", "checker")]


def upload_until(stop, script, acknowledged):
    for _ in range(3):
        with contextlib.suppress(requests.RequestException):
            code = version(random.random())
            if (answer := script.upload(code)).status_code == 202:
                acknowledged[answer.json()["id"]] = code
        if stop.wait(0.3):
            return


def test_a_kill_at_any_moment_loses_no_upload_and_no_game_and_leaves_no_bot(folder):
    house = {"random": actor("sleepy", 4), "greedy": actor("sleepy", 5)}  # so that a kill finds them in a game
    write_contest(folder, ENDLESS, bots=house, server={"submissions_per_day": 100})
    rng, acknowledged = random.Random(1), {}
    with adopting_orphans() as started:
        server = Served(folder, "--workers", 1, forked=True).start()
        script = server.script("ada")
        wait_until(folder.stored)
        for victims in VICTIMS:
            wait_until(server.healthy, pause=0.1)
            pids = [server.process.pid if name == "web" else background(server, name) for name in victims]
            stop = threading.Event()
            uploader = threading.Thread(target=upload_until, args=(stop, script, acknowledged))
            uploader.start()
            time.sleep(rng.uniform(0.05, 1.5))
            stored, below = folder.stored(), {each for pid in pids for each in descendants(pid)}
            for pid in pids:
                os.kill(pid, signal.SIGKILL)
            stop.set()
            uploader.join()
            wait_until(lambda: not below.intersection(started()), pause=0.05)  # noqa: B023
            assert folder.stored() >= stored
            if "web" in victims:
                server.process.communicate()
                server.start()
            else:
                wait_until(lambda: background(server, victims[0]) not in (None, pids[0]))  # noqa: B023

        assert len(acknowledged) >= len(VICTIMS) // 2
        for number, code in acknowledged.items():
            assert script.verdict(number)["status"] == "accepted"
            assert script.get(f"/api/v1/submissions/{number}/source").text == code
        last = script.hand_in(version("last"))["hash"]
        server.wait_for(lambda found: any(row["hash"] == last and row["games"] for row in found["standings"]))
        server.stop()
        wait_until(lambda: not started(), pause=0.05)
    assert "Traceback" not in server.stderr, server.stderr
    versions = folder.sql("SELECT bot FROM hand_ins WHERE verdict = 'accepted' AND number")
    assert len(versions) == len(set(versions)) > len(acknowledged)
    *gaps, rest = folder.arena("verify", status=1).stdout.splitlines()  # the ladder is unfinished
    assert [gap for gap in gaps if not gap.endswith("missing")] == []
    assert len(gaps) <= 60 and "more games are missing" in rest


@contextlib.contextmanager
def full_disk(pid):
    """This process can write only to the first 16 KB of a file."""
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (16_384, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


def test_a_full_disk_gets_a_clear_answer_while_the_rest_goes_on(tmp_path):
    with serving(tmp_path) as server:
        boss, script = server.visitor().join(server.first_link(), "boss"), server.script("ada")
        server.wait_for(lambda found: found["complete"])
        with full_disk(server.process.pid):
            for code in (version(1), version(1) + "#" * 5_000_000):  # a large one is kept in a file as it arrives
                refused = script.upload(code)
                assert (refused.status_code, "disk is full" in refused.json()["detail"]) == (507, True)
            assert server.visitor().get("/").ok
        assert not list(tmp_path.glob("results/uploads/*"))

        with full_disk(background(server, "runner")):
            assert script.hand_in(version(1))["status"] == "accepted"
            wait_until(lambda: not server.healthy(), pause=0.1)
            assert "disk" in text_of(boss.get("/organiser/"))
            assert server.standings()["standings"]
        script.hand_in(version(2))
        server.rated("ada", 2)
        assert server.healthy()
    server.folder.arena("verify")


def test_a_damaged_game_is_reported_while_the_rest_goes_on(folder):
    write_contest(folder)
    folder.write("submissions/ada.py", version(1))
    folder.run()
    folder.sql("UPDATE games SET key = randomblob(16) WHERE rowid = (SELECT max(rowid) FROM games)")
    with serving(folder.path) as server:
        boss = server.visitor().join(server.first_link(), "boss")
        assert "It is damaged" in text_of(organisers_page(boss, RUNNER_WARNS))
        wait_until(server.healthy, pause=0.1)
        assert server.standings()["complete"]


@pytest.mark.parametrize(
    ("flags", "advice"),
    [
        (["--no-sandbox", "--host", "192.0.2.1"], "only this machine is served"),
        (["--no-sandbox", "--url", "https://uno.example.org"], "only this machine is served"),
        (["--url", "uno.example.org"], "Write it like https://"),
        (["--url", "https://example.org/uno"], "with no path"),
        (["--proxy", "proxy.example.org"], "or a range, like 10.0.0.0/24"),
    ],
)
def test_flags_that_are_unsafe_or_unusable_are_refused(folder, flags, advice):
    assert advice in " ".join(folder.arena("serve", *flags, status=2).stderr.split())
    assert not list(folder.path.iterdir())


def test_a_taken_port_or_folder_is_refused(folder):
    write_contest(folder)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in folder.arena("serve", "--port", taken.getsockname()[1], status=2).stderr
    with serving(folder.path):
        assert "Another `arena serve`" in folder.arena("serve", "--port", 0, status=1).stderr
