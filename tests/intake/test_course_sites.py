"""Each course site's download gives one bot for each student. No bot is run here."""

from datetime import UTC, datetime

import pytest

from arena.bots import listing
from arena.intake.downloads import bots_to_submit
from arena.model.bot import BotSource
from arena.tournament.file import Known
from arena.tournament.file.membership import roster_of
from arena.tournament.file.roster_csv import parse_roster
from tests.bots.packing import zipped

ROSTER = """name,id,email,github,team
Ada Lovelace,11,ada@example.org,ada-l,
Zoë van Dijk,12,zoe@example.org,zvd,
Kim Lee,13,kim.a@example.org,kim,
Kim Lee,14,kim.b@example.org,,
Sam Roe,15,sam@example.org,,Owls
Tom Poe,16,tom@example.org,,Owls
"""
METADATA = """---
submission_1:
  :submitters:
  - :name: A. Lovelace
    :sid: '11'
    :email: other@example.org
  :created_at: 2027-02-05 10:30:00.123456000 Z
  :score: 0.0
submission_2:
  :submitters:
  - {":name": Tom Poe, ":sid": '', ":email": tom@example.org}
  - {":name": Sam Roe}
  :created_at: 2027-02-06 01:00:00.000000000 -08:00
"""


@pytest.fixture
def take(tmp_path):
    def take(files, roster=ROSTER, each=False, name="download.zip"):
        (tmp_path / name).write_bytes(zipped(files))
        people = roster_of(parse_roster(roster, pytest.fail), Known(), (), (), pytest.fail) if roster else None
        given = [BotSource("download", tmp_path / name)]
        found = bots_to_submit(given, None, each, tmp_path / "submissions", tmp_path, take.warnings.append, people)
        return {bot.name: bot for bot in found}

    take.warnings = []
    return take


def files_of(bot):
    return sorted(path.name for path in bot.path.iterdir())


def test_canvas(take):
    files = {
        "lovelaceada_501_9001_bot-2.py": "import cards; open('table-1.json')",
        "lovelaceada_501_9002_cards-1.py": "",
        "lovelaceada_501_9003_table-1.json": "",
        "vandijkzoë_LATE_502_9004_my_bot_2_3_final.zip": "",
        "leekim_14_9005_bot.py": "",
        "roesam_503_text.html": "",
    }
    bots = take(files)
    assert {name: (files_of(bot), bot.late) for name, bot in bots.items()} == {
        "Ada Lovelace": (["bot.py", "cards.py", "table-1.json"], False),
        "Zoë van Dijk": (["my_bot_2_3_final.zip"], True),
        "leekim_14": (["bot.py"], False),
    }
    assert "could be Kim Lee (13) or Kim Lee (14)" in bots["leekim_14"].refusal
    assert take(files, roster=False).keys() == {"lovelaceada_501", "vandijkzoë_502", "leekim_14"}


def test_canvass_own_number_for_a_student_is_never_taken_for_the_schools_id(take):
    files = {"strangersam_11_9001_bot.py": "", "leekim_13_9002_bot.py": ""}
    assert [bot.is_owned for bot in take(files).values()] == [False, False]
    gradebook = "Student,ID,SIS User ID,Section\nPoints Possible,,,\nKim Lee,13,14,A\nKim Lee,14,13,A\n"
    with_column = "name,id,canvas\nKim Lee,13,14\nKim Lee,14,13\n"
    owners = [[name for name, bot in take(files, each).items() if bot.is_owned] for each in (gradebook, with_column)]
    assert owners == [["Kim Lee (13)"], ["Kim Lee (14)"]]


@pytest.mark.parametrize("joint", ["/", "_/", "_"], ids=["folders", "older folders", "flat"])
def test_moodle(take, tmp_path, joint):
    files = {
        f"Ada Lovelace_41_assignsubmission_file{joint}bot.py": "",
        f"Ada Lovelace_41_assignsubmission_file{joint}cards.py": "",
        f"Ada Lovelace_41_assignsubmission_onlinetext{joint}onlinetext.html": "",
        f"Owls_7_assignsubmission_file{joint}bot.py": "",
        f"Kim Lee_13_assignsubmission_file{joint}bot.py": "",
    }
    bots = take(files)
    assert {name: files_of(bot) for name, bot in bots.items() if not bot.refusal} == {
        "Ada Lovelace": ["bot.py", "cards.py"],
        "Owls": ["bot.py"],
    }
    assert ["could be Kim Lee (13) or Kim Lee (14)" in bot.refusal for bot in bots.values() if bot.refusal] == [True]
    (tmp_path / "submissions/Ada Lovelace_9_assignsubmission_file").mkdir(parents=True)
    [second] = [bot for bot in take(files, roster=False).values() if bot.refusal]
    assert "second entrant beside 'Ada Lovelace_9" in second.refusal and not second.is_owned


@pytest.mark.parametrize("owners", [["Owls_7"], ["Owls-Sam Roe_45", "Owls-Tom Poe_46"]], ids=["newer", "older"])
def test_moodles_groups_are_teams(take, owners):
    participants = '"First name","Last name",Groups\nSam,Roe,Owls\nTom,Poe,Owls\nAda,Lovelace,G1_2\n'
    bots = take({f"{owner}_assignsubmission_file/bot.py": "" for owner in (*owners, "G1 2_8")}, participants)
    assert {name: bot.refusal for name, bot in bots.items()} == {"Owls": None, "G1_2": None}


def test_gradescope(take):
    files = {f"assignment_7_export/submission_{number}/bot.py": "" for number in (1, 2)}
    files["assignment_7_export/submission_metadata.yml"] = METADATA
    assert {name: bot.received for name, bot in take(files).items()} == {
        "Ada Lovelace": datetime(2027, 2, 5, 10, 30, 0, 123456, UTC),
        "Owls": datetime(2027, 2, 6, 9, tzinfo=UTC),
    }
    assert take(files, roster=False).keys() == {"A. Lovelace", "Sam Roe & Tom Poe"}


@pytest.mark.parametrize("folder", ["week-1-submissions", "clones"])
def test_a_folder_of_repositories(take, folder):
    bots = take(
        {f"{folder}/week-1-{account}/bot.py": "" for account in ("ada-l", "zvd", "owls", "mary-kim")}, each=True
    )
    assert {name: bool(bot.refusal) for name, bot in bots.items()} == {
        "Ada Lovelace": False,
        "Zoë van Dijk": False,
        "Owls": False,
        "week-1-mary-kim": True,
    }


def test_a_team_may_hand_in_the_same_files_twice_but_not_two_bots(take):
    assert not take({"sam/bot.py": "1", "tom/bot.py": "1"}, each=True)["Owls"].refusal
    assert "sam and tom differ" in take({"sam/bot.py": "1", "tom/bot.py": "2"}, each=True)["Owls"].refusal


def test_each_bot_is_held_to_the_limits_and_not_the_whole_class(take, monkeypatch):
    monkeypatch.setattr(listing, "MAX_FILES", 20)
    sizes = {"ada": 15, "zoe": 15, "sam": 25}
    bots = take({f"course/{name}/{file}.py": "" for name, size in sizes.items() for file in range(size)}, each=True)
    assert {name: (len(files_of(bot)), bool(bot.refusal)) for name, bot in bots.items()} == {
        "Ada Lovelace": (15, False),
        "Zoë van Dijk": (15, False),
        "Owls": (0, True),
    }
