"""What a release stored, printed and accepted still holds. Each release has a folder in tests/fixtures, made by it.

It has a whole `contest` with its results, the `expected` output of some `commands`, and every command's `flags`.
One that was served also has `server.json`: its accounts, tokens, links and uploads.
"""

import csv
import json
import re
import shutil
import sqlite3
from contextlib import closing
from itertools import groupby

import pytest
import typer.main

from arena.cli import make_app
from arena.store import schema
from tests.harness import ROOT, Folder
from tests.server.served import serving, text_of, version

RELEASES = sorted(ROOT.glob("tests/fixtures/release-*"))
FIRST, SERVED = RELEASES

PROSE = {"detail", "reason", "excluded"}  # sentences for people, which a later version may word better


def copy_of(release, tmp_path):
    folder = Folder(shutil.copytree(release / "contest", tmp_path / "contest"))
    folder.env["TZ"] = "UTC"
    return folder


def parsed(name, text):
    if name.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    if name.endswith(".json"):
        return json.loads(text)
    if name.endswith(".jsonl"):
        return list(map(json.loads, text.splitlines()))
    lines = [re.sub(r"^ *\d*  ", "", line) for line in text.splitlines()]  # less a replay's column of move numbers
    # One fault's evidence may come in any order. Every other line must stay where it was.
    groups = groupby(lines, key=lambda line: line.startswith(("Request:", "Reply:", "Stderr:")))
    return [sorted(group) if is_evidence else list(group) for is_evidence, group in groups]


def assert_holds(now, then):
    """A later version may add fields, but changes none."""
    if isinstance(then, dict):
        for name, value in then.items():
            if name in PROSE and isinstance(value, str):
                assert bool(now[name]) == bool(value)
            else:
                assert_holds(now[name], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_holds(*pair)
    else:
        assert now == (pytest.approx(then, abs=1e-5) if isinstance(then, float) else then)


def assert_prints_the_same(contest, release, only=""):
    for name, arguments in json.loads((release / "commands.json").read_text()).items():
        if not re.search(only, name):
            continue
        # The first release tested raw results. With luck taken out, the same games give another estimate.
        arguments += ["--no-luck"] if arguments[0] == "compare" else []
        expected = parsed(name, (release / "expected" / name).read_text())
        found = parsed(name, contest.arena(*arguments).stdout)
        if arguments[0] == "compare":  # how wide an interval is depends on the test, which may be improved
            for field in ("interval", "lead_interval"):
                assert found[field] == pytest.approx(expected.pop(field), abs=0.05)
        if arguments[0] == "history":  # an earlier version now keeps its ratings in gauntlets too
            for now, then in zip(found, expected, strict=True):
                rated_in = [rating["tournament"] for rating in then["ratings"]]
                now["ratings"] = [rating for rating in now["ratings"] if rating["tournament"] in rated_in]
        assert_holds(found, expected)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_it_prints_the_same_before_and_after_its_migration(release, tmp_path):
    contest = copy_of(release, tmp_path)
    before = (contest / "results/arena.db").read_bytes()
    assert_prints_the_same(contest, release)
    assert (contest / "results/arena.db").read_bytes() == before
    contest.arena("token", "owl" if release == FIRST else "1008")
    assert contest.sql("PRAGMA user_version") == [(len(schema.MIGRATIONS),)]
    assert_prints_the_same(contest, release)


def test_a_run_adds_nothing_to_the_first_release(tmp_path):
    release, contest = FIRST, copy_of(FIRST, tmp_path)
    stored = contest.stored()
    contest.run()
    assert contest.stored() == stored
    assert_prints_the_same(contest, release)
    assert contest.arena("verify").stdout.count("all check out") == 4


def test_the_first_release_played_anew_has_the_same_hashes_ids_and_games(tmp_path):
    release, contest = FIRST, copy_of(FIRST, tmp_path)
    shutil.rmtree(contest / "results")
    contest.run("--tournament", "league")  # the one whose seed is in the file
    then = parsed(".jsonl", (release / "expected/games.jsonl").read_text())
    assert_holds(contest.games(), [game for game in then if game["tournament"] == "league"])


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_its_commands_and_flags_are_still_there(release):
    commands = typer.main.get_command(make_app()).commands
    for name, flags in json.loads((release / "flags.json").read_text()).items():
        assert set(flags) <= {flag for parameter in commands[name].params for flag in parameter.opts}


def test_a_server_goes_on_from_the_first_release(tmp_path):
    contest = copy_of(FIRST, tmp_path)
    before = contest.games("--tournament", "league")
    with serving(contest.path, tournaments=None) as server:
        assert server.visitor().get(f"/games/{before[0]['id']}.html").ok
        assert server.script("owl").hand_in(version(2))["status"] == "accepted"
        assert server.rated("owl", 2, "grading")
    assert contest.games("--tournament", "league") == before  # it is closed
    contest.arena("verify", "--tournament", "league")


FROZEN = "qualifier|final|week1|wire"
LATEST = {"Ada Lovelace": 5, "Owls": 4, "Sam Park (1004)": 2, "Sam Park (1005)": 1, "1006": 1, "Lena Ortiz": 2}


def assert_went_on(contest):
    """The queued upload and the receipts that no run had read play, and nothing that was frozen has changed."""
    ladder, week1, week2 = contest.leaderboards()
    for board in (ladder, week2):
        versions = {row["bot"]: row["version"] for row in board["standings"] if not row["house"]}
        assert (versions, board["complete"]) == (LATEST | {"tutor": 1}, True)
    assert [board["status"] for board in (ladder, week1, week2)] == ["open", "final", "provisional"]
    then = json.loads((SERVED / "expected/leaderboard.json").read_text())["tournaments"]
    assert_holds(week1, then[1])
    assert week2["deadline"] == then[2]["deadline"]
    assert_prints_the_same(contest, SERVED, only=FROZEN)
    games = {game["id"] for game in contest.games("--all")}
    assert games >= {game["id"] for game in parsed(".jsonl", (SERVED / "expected/games-all.jsonl").read_text())}
    assert contest.arena("verify").stdout.count("all check out") == 5


def test_a_run_goes_on_from_the_served_release_in_another_zone(tmp_path):
    contest = copy_of(SERVED, tmp_path)
    contest.env["TZ"] = "Asia/Tokyo"
    assert "Checked 1 waiting hand-in" in contest.run().stderr
    assert_went_on(contest)


def test_a_server_goes_on_from_the_served_release_with_a_corrected_roster(tmp_path):
    contest, kept = copy_of(SERVED, tmp_path), json.loads((SERVED / "server.json").read_text())
    with closing(sqlite3.connect(contest / "results/server.db")) as database, database:  # they have aged since
        database.execute("UPDATE server_link SET expires = '2200-01-01 00:00:00'")
        database.execute("UPDATE django_session SET expire_date = '2200-01-01 00:00:00'")
    with serving(contest.path, tournaments=None, env=contest.env, forked=False) as server:
        scripts = {each["entrant"]: server.visitor(each["token"]) for each in kept["tokens"]}
        for upload in kept["uploads"]:
            script, then = scripts[upload["entrant"]], upload["answer"]
            now = script.verdict(upload["id"])
            if upload["queued"]:
                then |= {"status": "accepted", "hash": now["hash"]}
            assert_holds(now, then | ({"status": "withdrawn"} if "withdrawn" in upload["note"] else {}))
            assert script.get(f"/api/v1/submissions/{upload['id']}/source").text == upload["source"]
        contest.run()
        assert_went_on(contest)

        roster = (contest / "class.csv").read_text()
        contest.write("class.csv", roster.replace("Lovelace", "King").replace("Owls", "Hawks"))
        server.reader = scripts["Owls"]
        server.wait_for(lambda found: {"Ada King", "Hawks"} <= {row["label"] for row in found["standings"]})
        for account in kept["accounts"]:
            assert server.visitor().sign_in(account["username"]).url == server.url + account["page"]
        ada = server.visitor()
        ada.cookies.set(kept["session"]["cookie"], kept["session"]["value"])
        assert "Version 5 plays in ladder and week2." in text_of(ada.get("/me"))
        owls = server.visitor()
        assert "Against random it won" in text_of(owls.get(owls.sign_in("kim").url + "challenges"))
        sam = server.visitor().join(kept["invitation"]["path"], "sam2")
        assert kept["invitation"]["entrant"] in text_of(sam.get(sam.home))
        assert scripts["Owls"].hand_in(version("new"))["id"] > max(upload["id"] for upload in kept["uploads"])


def test_an_unreadable_receipt_stops_a_run_and_nothing_is_half_imported(tmp_path):
    contest = copy_of(SERVED, tmp_path)
    receipt = max(contest.path.glob("submissions/.history/Owls/receipt*"))
    text, stored = receipt.read_text(), contest.stored()
    receipt.write_text("")
    assert f"{receipt.name} cannot be read" in contest.run(status=1).stderr
    assert contest.stored() == stored
    receipt.write_text(text)
    contest.run()
    assert_went_on(contest)
