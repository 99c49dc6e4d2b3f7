"""What a release stored, printed and accepted still holds. Each release has a folder in tests/fixtures, made by it.

It has a whole `contest` with its results, the `expected` output of some `commands`, and every command's `flags`.
"""

import csv
import json
import re
import shutil

import pytest
import typer.main

from arena.cli import app
from tests.harness import ROOT, Folder
from tests.server.served import serving, version

pytestmark = pytest.mark.parametrize(
    "release", sorted(ROOT.glob("tests/fixtures/release-*")), ids=lambda path: path.name
)

PROSE = {"detail", "reason", "excluded"}  # sentences for people, which a later version may word better


@pytest.fixture
def contest(release, tmp_path):
    return Folder(shutil.copytree(release / "contest", tmp_path / "contest"))


def parsed(name, text):
    if name.endswith(".csv"):
        return list(csv.DictReader(text.splitlines()))
    if name.endswith(".json"):
        return json.loads(text)
    if name.endswith(".jsonl"):
        return list(map(json.loads, text.splitlines()))
    return [re.sub(r"^ *\d*  ", "", line) for line in text.splitlines()]  # less a replay's column of move numbers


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


def assert_prints_the_same(contest, release):
    for name, arguments in json.loads((release / "commands.json").read_text()).items():
        # The first release tested raw results. With luck taken out, the same games give another estimate.
        arguments += ["--no-luck"] if arguments[0] == "compare" else []
        expected = (release / "expected" / name).read_text()
        assert_holds(parsed(name, contest.arena(*arguments).stdout), parsed(name, expected))


def test_its_results_open_and_a_run_adds_nothing(contest, release):
    assert_prints_the_same(contest, release)
    stored = contest.stored()
    contest.run()
    assert contest.stored() == stored
    assert_prints_the_same(contest, release)
    assert contest.arena("verify").stdout.count("all check out") == 4


def test_its_contest_played_anew_has_the_same_hashes_ids_and_games(contest, release):
    shutil.rmtree(contest / "results")
    contest.run("--tournament", "league")  # the one whose seed is in the file
    then = parsed(".jsonl", (release / "expected/games.jsonl").read_text())
    assert_holds(contest.games(), [game for game in then if game["tournament"] == "league"])


def test_its_commands_and_flags_are_still_there(release):
    commands = typer.main.get_command(app).commands
    for name, flags in json.loads((release / "flags.json").read_text()).items():
        assert set(flags) <= {flag for parameter in commands[name].params for flag in parameter.opts}


def test_a_server_goes_on_from_its_results(contest, release):
    before = contest.games("--tournament", "league")
    with serving(contest.path, tournaments=None) as server:
        assert server.visitor().get(f"/games/{before[0]['id']}.html").ok
        assert server.script("owl").hand_in(version(2))["status"] == "accepted"
        assert server.rated("owl", 2, "grading")
    assert contest.games("--tournament", "league") == before  # it is closed
    contest.arena("verify", "--tournament", "league")
