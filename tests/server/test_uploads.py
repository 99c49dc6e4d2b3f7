"""Handing in through the server, and what an entrant and the organiser can then do."""

import csv
import http.client
import io
import json
import re
import select
import socket
import zipfile
from contextlib import ExitStack
from datetime import timedelta

import pytest

from arena import times
from arena.server.request_limits import MAX_UNFINISHED
from tests.harness import ROOT, wait_until
from tests.server.application import Application
from tests.server.served import (
    BROKEN,
    FILE_HAS_A_MISTAKE,
    LADDER,
    RUNNER_IS_IDLE,
    STARTER,
    organisers_page,
    paused,
    serving,
    text_of,
    version,
    write_contest,
)

SERVER = {"submissions_per_day": 4, "max_upload_mb": 1}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("contest"), server=SERVER) as server:
        server.boss = server.visitor().join(server.first_link(), "boss")
        yield server


def member(server, name):
    return server.visitor().join(server.folder.arena("invite", name).stdout.strip(), name)


def test_a_refused_upload_leaves_the_working_version_and_one_can_go_back(server):
    page, script = member(server, "ada"), server.script("ada")
    first = script.hand_in(version(1), "anything.py")
    assert (first["status"], first["bot"]) == ("accepted", "ada")
    server.rated("ada", 1)
    refused = script.hand_in(BROKEN)
    assert refused["status"] == "refused"
    assert "I lost my marbles" in refused["report"]
    assert "Version 1 plays on" in text_of(page.get(page.home))
    assert script.get(f"/api/v1/submissions/{refused['id']}/source").text == BROKEN
    script.hand_in(version(3))
    server.rated("ada", 3)

    page.send_form(page.home + "versions/1/go-back")
    [row] = [row for row in server.rated("ada", 4)["standings"] if row["bot"] == "ada"]
    assert row["hash"] == first["hash"]
    history = json.loads(server.folder.arena("history", "ada", "--format", "json").stdout)
    assert [each["verdict"] for each in history] == ["accepted", "refused", "accepted", "accepted"]
    source = zipfile.ZipFile(io.BytesIO(page.get(page.home + "versions/3/source").content))
    assert source.read("bot.py").decode() == version(3)

    every, own = (
        text_of(page.get(page.home + f"games{query}")) for query in ("", "?version=3&only=lost&opponent=greedy")
    )
    assert all(f"ada v{number} " in every for number in (1, 3, 4))
    assert " won " not in own and "random v1" not in own and "ada v4" not in own

    ours, theirs = server.standings(), server.folder.leaderboards()[0]
    assert [(row["bot"], row["mu"]) for row in ours["standings"]] == [
        (row["bot"], row["mu"]) for row in theirs["standings"]
    ]
    for game in server.folder.games("--bot", "ada")[::5]:
        assert server.visitor().get(f"/games/{game['id']}.html").ok


def test_submit_uploads_and_prints_the_verdict_of_a_local_check(server, folder):
    folder.env["ARENA_TOKEN"] = server.folder.arena("token", "bob").stdout
    folder.write("contest.yaml", server.visitor().get("/downloads/contest.yaml").text)
    folder.write("bob/bot.py", BROKEN)
    folder.write("bob/.git/objects/large", "x" * 3_000_000)
    remote = folder.arena("submit", "bob", "--server", server.url + "/", status=1).stdout
    local = folder.arena("check", "bob", "--contest", "contest.yaml", status=1).stdout
    assert remote.splitlines()[:2] == local.splitlines()[1:3]
    assert "I lost my marbles" in remote
    assert ("python3 bot.py < input.jsonl" in remote, "arena replay" in remote) == (True, False)
    folder.write("bob/bot.py", version("bob"))
    assert folder.arena("submit", "bob", "--server", server.url).stdout.endswith(
        "bob passed.\nVersion 2 plays in ladder.\n"
    )

    assert "first page" in folder.arena("submit", "bob", "--server", server.url + "/x", status=1).stderr
    folder.env["ARENA_TOKEN"] = "uno_wrong"
    assert "wrong or revoked" in folder.arena("submit", "bob", "--server", server.url, status=1).stderr
    folder.env["ARENA_TOKEN"] = ""
    assert "Set ARENA_TOKEN" in folder.arena("submit", "bob", "--server", server.url, status=2).stderr


def test_a_starter_can_be_uploaded_as_it_is_downloaded_or_as_loose_files(server):
    script = server.script("cy")
    zipped = script.hand_in(script.get("/downloads/c.zip").content, "c-bot.zip")
    files = [("file", (path.name, path.read_bytes())) for path in (ROOT / "bots/starters/c").iterdir()]
    loose = script.verdict(script.post("/api/v1/submissions", files=files).json()["id"])
    assert (zipped["status"], loose["status"], zipped["hash"]) == ("accepted", "accepted", loose["hash"])
    assert (
        "uno/position.py" in zipfile.ZipFile(io.BytesIO(script.get("/downloads/python.zip?search").content)).namelist()
    )


def test_what_is_too_large_or_cut_off_is_refused_and_costs_no_quota(server):
    script, uploads = server.script("dee"), server.folder / "results/uploads"
    before = set(uploads.glob("*"))
    large = script.upload(b"x" * (2**20 + 1))
    assert (large.status_code, "limit of 1 MB" in large.json()["detail"]) == (413, True)

    head = (
        f"POST /api/v1/submissions HTTP/1.1\r\nHost: localhost\r\nAuthorization: {script.headers['Authorization']}\r\n"
    )
    head += "Content-Type: multipart/form-data; boundary=b\r\nContent-Length: {}\r\n\r\n"
    part = '--b\r\nContent-Disposition: form-data; name="file"; filename="bot.py"\r\n\r\nimport sy'

    def send(length, body):
        with socket.create_connection(("127.0.0.1", server.port)) as connection:
            connection.sendall((head.format(length) + body).encode())
            if len(body) < length < 2**30:
                return None
            answer = http.client.HTTPResponse(connection)
            answer.begin()
            return answer.status, json.loads(answer.read())["detail"]

    assert send(2**30, "") == (413, large.json()["detail"])
    send(len(part) + 100, part)
    status, detail = send(len(part), part)
    assert (status, "cut off" in detail) == (400, True)
    assert set(uploads.glob("*")) == before

    answers = [script.upload("not a bot", "notes.txt") for _ in range(5)]
    assert [answer.status_code for answer in answers] == [202] * 4 + [429]
    assert "4 times in 24 hours" in answers[-1].json()["detail"]
    assert 86_000 < int(answers[-1].headers["Retry-After"]) <= 86_460
    assert script.verdict(answers[3].json()["id"])["status"] == "refused"


def test_entrants_take_turns_in_the_queue(server):
    eager, patient = server.script("eager"), server.script("patient")
    with paused(server, "checker"):
        numbers = [script.upload("", "empty.txt").json()["id"] for script in (eager, eager, eager, patient)]
        assert patient.get(f"/api/v1/submissions/{numbers[3]}").json()["detail"] == "It is waiting behind 1 other."
        assert re.findall(r"queued (\w+):", text_of(server.boss.get("/organiser/"))) == [
            "eager",
            "patient",
            "eager",
            "eager",
        ]
        server.boss.send_form(re.findall(r'action="([^"]+/withdraw)"', server.boss.get("/organiser/").text)[-1])
    assert "withdrawn" in eager.verdict(numbers[2])["detail"]
    assert "withdrawn" not in eager.verdict(numbers[1])["detail"]


def test_a_bad_edit_is_reported_and_the_last_good_file_stays_in_force(server):
    script = server.script("fay")
    server.folder.write("tournaments.yaml", "tournaments:\n  - name: ladder\n    seats: 11\n")
    assert "tournaments.yaml:3: seats" in text_of(organisers_page(server.boss, FILE_HAS_A_MISTAKE))
    assert "stays in force" in server.stderr
    script.hand_in(version("fay"))
    server.rated("fay")
    assert server.healthy()
    write_contest(server.folder, server=SERVER | {"title": "Spring contest"})
    wait_until(lambda: "Spring contest" in server.visitor().get("/").text, pause=0.1)
    assert "has a mistake" not in text_of(server.boss.get("/organiser/"))


def test_the_jury_acts_on_its_page(server):
    def act(**fields):
        return text_of(server.boss.send_form("/organiser/jury", **fields))

    server.script("cheat").hand_in(version("cheat"))
    server.script("victim").hand_in(version("cheat"))
    server.rated("victim")
    assert "cheat, victim" in text_of(server.boss.get("/organiser/jury"))
    assert "needs one reason" in text_of(server.boss.send_form("/organiser/jury", action="disqualify", bot="cheat"))
    assert "Did you mean 'cheat'?" in act(action="disqualify", bot="cheet", reason="Copied.")
    assert "cheat is disqualified from every tournament." in act(action="disqualify", bot="cheat", reason="Copied.")
    server.wait_for(lambda found: [each["bot"] for each in found["disqualified"]] == ["cheat"])
    assert "Copied." in server.visitor().get("/jury.html").text
    act(action="rejudge", games=server.folder.games()[0]["id"], reason="A dispute.")
    wait_until(lambda: server.folder.sql("SELECT 1 FROM jury_log WHERE action = 'rejudge' AND games"), pause=0.1)
    assert "Played 1 game again. A dispute." in text_of(server.boss.get("/organiser/jury"))
    assert "ladder takes no later version" in act(action="freeze", tournament="ladder")
    server.wait_for(lambda found: found["frozen"])
    assert "no longer frozen" in act(action="unfreeze", tournament="ladder")
    server.wait_for(lambda found: not found["frozen"] and found["complete"])
    server.folder.arena("verify")


def test_the_moment_of_receipt_decides_a_deadline_and_a_class_gets_its_grades(tmp_path):
    (tmp_path / "class.csv").write_text("name,id,team\nAda L,1,Owls\nBo M,2,Owls\nCy N,3,\nDi O,4,\n")
    week = {"name": "week", "format": "gauntlet", "against": ["random"], "games": 4, "rules": {"rounds": 1}}
    with serving(tmp_path, tournaments=[LADDER, week], roster="class.csv") as server:
        boss = server.reader = server.visitor().join(server.first_link(), "boss")
        assert "by invitation" in text_of(server.visitor().get("/account/sign-up"))
        assert "not on the roster" in server.folder.arena("token", "stranger", status=2).stderr
        links = {
            row["id"]: row["link"]
            for row in csv.DictReader(io.StringIO(boss.send_form("/organiser/people/roster").text))
        }
        ada, bo = (server.visitor().join(links[number], name) for number, name in (("1", "ada"), ("2", "bo")))
        assert ada.home == bo.home
        assert [line.split(",")[1] for line in server.folder.arena("invite", "--roster").stdout.splitlines()] == [
            "id",
            "3",
            "4",
        ]

        owls, cy = server.script("2"), server.script("3")
        with paused(server, "checker"):
            assert owls.upload(version("on time")).ok
            deadline = times.now() + timedelta(milliseconds=1)
            write_contest(server.folder, LADDER, week | {"deadline": deadline.isoformat()}, roster="class.csv")
            assert not server.wait_for(lambda found: found.get("deadline"), "week")["frozen"]
            assert owls.upload(version("late")).ok
            assert cy.upload(version("late")).ok
        server.rated("Owls", 2)
        frozen = server.wait_for(lambda found: found["frozen"] and found["complete"], "week")
        assert {row["bot"]: row["version"] for row in frozen["standings"] if not row["house"]} == {"Owls": 1}

        server.rated("Cy N")
        grades = list(csv.DictReader(io.StringIO(boss.send_form("/organiser/grades", tournament="week").text)))
        assert [(row["version"], row["late"]) for row in grades] == [("1", "no"), ("1", "no"), ("", "yes"), ("", "no")]
        feedback = zipfile.ZipFile(io.BytesIO(boss.send_form("/organiser/grades", feedback="").content))
        assert sorted(feedback.namelist()) == ["Cy N.html", "Di O.html", "Owls.html"]


def test_a_bots_faults_tell_nobody_a_gauntlets_cards_until_it_has_frozen(tmp_path):
    week = {"name": "week", "format": "gauntlet", "against": ["random"], "games": 2, "rules": {"rounds": 1}}
    leak = '    print("a log", file=sys.stderr)\n    return {"action": "play", "card": "a hand"}\n    best, most'
    (tmp_path / "submissions").mkdir()
    (tmp_path / "submissions/spy.py").write_text(STARTER.replace("    best, most", leak, 1))
    server = Application(tmp_path, [week])
    boss, spy = server.visitor().join(server.first_link, "boss"), member(server, "spy")
    server.catch_up()
    game = server.folder.games("--bot", "spy")[0]["id"]

    def shown(visitor):
        pages = [visitor.get(page) for page in (spy.home + "games?only=faults", "/api/v1/leaderboard")]
        found = [[text for text in ("a hand", "a log") if text in page.text] for page in pages]
        return *found, visitor.get(f"{spy.home}games/{game}/input").status_code

    assert "It chose a move that it was not offered" in text_of(spy.get(spy.home + "games"))
    assert (shown(spy), shown(boss)) == (([], [], 403), (["a hand", "a log"], [], 200))
    boss.send_form("/organiser/jury", action="freeze", tournament="week")
    server.catch_up()
    assert server.standings("week")["status"] == "final"
    assert shown(spy) == (["a hand", "a log"], ["a hand"], 200)
    assert spy.get(f"/games/{game}.html").status_code == 404


def test_an_idle_server_plays_what_a_jury_command_calls_for(tmp_path):
    cup = {"name": "cup", "games": 2, "rules": {"rounds": 1}, "bots": ["random", "greedy", "bluffer"]}
    final = cup | {"name": "final", "bots": {"from": "cup", "top": 2}}
    with serving(tmp_path, tournaments=[cup, final], bots={}, house=[]) as server:
        boss = server.visitor().join(server.first_link(), "boss")
        winner = server.wait_for(lambda found: found["complete"], "final")["standings"][0]["bot"]
        assert "Runner: Idle" in text_of(organisers_page(boss, RUNNER_IS_IDLE))
        server.folder.arena("disqualify", winner, "--reason", "A test.")
        finalists = {"random", "greedy", "bluffer"} - {winner}
        server.wait_for(
            lambda found: found["complete"] and {row["bot"] for row in found["standings"]} == finalists, "final"
        )


def test_an_uploaded_bot_cannot_read_the_accounts_or_another_upload(server):
    server.script("owner").hand_in(version("owner"))
    results = server.folder / "results"
    canaries = [results / "canary", next((results / "uploads").iterdir()).parent / "canary", results.parent / "canary"]
    for canary in canaries:
        canary.write_text("tweet")
    others = [next(results.glob(pattern)) for pattern in ("server.db", "server.key", "uploads/*/*", "bots/*/bot.py")]
    paths = [*map(str, [*canaries, *others, results.parent / "submissions/owner/bot.py"]), "bot.py"]
    spy = f"""
import os, sys
def readable(path):
    try:
        return bool(open(path, "rb").read(1))
    except OSError:
        return False
sys.exit("it read " + ",".join(filter(readable, {paths!r})) + ".")
"""
    verdict = server.script("spy").hand_in(spy)
    assert re.findall(r"it read (\S*)\.", verdict["report"])[-1] == "bot.py"


def test_one_address_cannot_hold_every_connection(server):
    wait_until(server.healthy, pause=0.1)
    with ExitStack() as stack:
        held = [stack.enter_context(socket.create_connection(("127.0.0.1", server.port))) for _ in range(45)]
        for connection in held:
            connection.sendall(b"POST /api/v1/submissions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\n")
        wait_until(lambda: len(select.select(held, [], [], 0)[0]) >= len(held) - MAX_UNFINISHED)
        assert server.healthy()
        assert len(select.select(held, [], [], 0)[0]) < len(held) - MAX_UNFINISHED // 2
