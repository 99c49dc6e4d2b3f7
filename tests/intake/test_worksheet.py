"""Late work in a download that has no times is never taken for work that came in time."""

import csv
from datetime import UTC, datetime

import pytest

from arena.errors import UsageError
from arena.intake.course_sites import Entry
from arena.intake.worksheet import Worksheet
from tests.bots.packing import zipped
from tests.harness import ROOT

BOT = (ROOT / "bots/starters/python/bot.py").read_text()
DEADLINE = "2025-02-07 23:59 +01:00"
ADA = "Ada Lovelace_41_assignsubmission_file"
SHEET = """\ufeffIdentifier,"Full name",Status,Grade,"Last modified (submission)"
"Participant 41","Ada Lovelace","Submitted for grading",,"Friday, 7 February 2025, 11:58 PM"
"Participant 42","Kim Lee","Submitted for grading - 6 mins late",,"Saturday, 8 February 2025, 12:05 AM"
"Participant 43","Sam Roe","Submitted for grading - 40 secs late - Graded",,"Friday, 7 February 2025, 11:59 PM"
"Participant 44","Tom Poe","No submission",,-
"""


@pytest.fixture
def dated(tmp_path):
    def dated(text, name=ADA, zone="Europe/Berlin"):
        (tmp_path / "sheet.csv").write_text(text)
        return Worksheet(tmp_path / "sheet.csv", zone).date(Entry(name, tmp_path)).received

    return dated


@pytest.mark.parametrize("time", ["7 February 2025, 11:58 PM", "7 February 2025, 23:58", "February 7, 2025, 11:58 PM"])
def test_a_time_is_read_in_the_zone_given(dated, time):
    assert dated(SHEET.replace("7 February 2025, 11:58 PM", time)) == datetime(2025, 2, 7, 22, 58, tzinfo=UTC)


def test_a_groups_number_is_not_taken_for_a_students(dated):
    sheet = SHEET.replace(",Grade,", ",Group,").replace('mins late",,', 'mins late",R&D_1,')
    assert dated(sheet, "RD 1_41_assignsubmission_file") == datetime(2025, 2, 7, 23, 5, tzinfo=UTC)
    with pytest.raises(UsageError, match="no time for Owls"):
        dated(sheet, "Owls_41_assignsubmission_file")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((SHEET.replace("Participant 41", "Participant 141"),), "no time for Ada Lovelace"),
        ((SHEET, "Tom Poe_44_assignsubmission_file"), "no time for Tom Poe"),
        ((SHEET.replace("Identifier", "ID"),), "no column 'Identifier'.*English"),
        ((SHEET.replace("Friday, 7 February 2025,", "07/02/25"),), "'07/02/25 11:58 PM', is not like"),
        ((SHEET.replace("2025", "2925"),), "in the future"),
        ((SHEET, ADA, "CST"), "--timezone is 'CST'"),
    ],
    ids=["another assignment", "an older worksheet", "another language", "a spreadsheet", "the future", "no zone"],
)
def test_a_doubtful_time_is_refused(dated, arguments, message):
    with pytest.raises(UsageError, match=message):
        dated(*arguments)


@pytest.fixture
def course(folder):
    folder.write("class.csv", "name,id\nAda Lovelace,1\nKim Lee,2\nSam Roe,3\n")
    folder.write("sheet.csv", SHEET)
    folder.write("submissions/.keep", "")
    students = ("Ada Lovelace_41", "Kim Lee_42", "Sam Roe_43")
    files = {f"{student}_assignsubmission_file/bot.py": f"{BOT}# {student}\n" for student in students}
    (folder / "download.zip").write_bytes(zipped(files))
    week = {"format": "gauntlet", "against": ["random"], "deadline": DEADLINE}
    return folder.contest({}, week, submissions="submissions", roster="class.csv", house=["random"])


def lateness(course):
    course.run()
    return {
        row["name"]: (row["late"], row["version"]) for row in csv.DictReader(course.arena("grades").stdout.splitlines())
    }


def test_late_work_is_graded_as_late(course):
    course.arena("submit", "--each", "download.zip", "--worksheet", "sheet.csv", "--timezone", "Europe/Berlin")
    assert lateness(course) == {"Ada Lovelace": ("no", "1"), "Kim Lee": ("yes", ""), "Sam Roe": ("yes", "1")}


def test_one_time_for_a_whole_class_needs_the_word_that_none_was_late(course):
    for account in ("ada", "kim"):
        course.write(f"clones/{account}/.git/HEAD", "")
        course.write(f"clones/{account}/bot.py", BOT)
    for download in (["--each", "download.zip"], ["download.zip"], ["--each", "clones"]):
        assert "--none-late" in course.arena("submit", *download, "--received", DEADLINE, status=2).stderr
    assert "--timezone" in course.arena("submit", "download.zip", "--worksheet", "sheet.csv", status=2).stderr
    assert course.sql("SELECT count(*) FROM hand_ins") == [(0,)]
    course.arena("submit", "--each", "download.zip", "--received", DEADLINE, "--none-late")
    assert set(lateness(course).values()) == {("no", "1")}
