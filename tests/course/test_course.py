"""A small class, from a course site's downloads to grades and feedback."""

import base64
import csv
import html
import re
import subprocess

import pytest

from tests.bots.packing import zipped
from tests.harness import SEED, actor
from tests.tournament.seasons import QUICK, Season, hours, this_moment

pytestmark = pytest.mark.slow

ROSTER = """name,id,email,team
Ada Lovelace,1,ada@example.org,
=Bob Roe,2,bob@example.org,
Cy Poe,3,cy@example.org,
Di Moe,4,di@example.org,Owls
Ed Doe,5,ed@example.org,Owls
Flo Loe,6,flo@example.org,
Gus Noe,7,gus@example.org,
"""
CRASHES = """read -r line; echo '{"action":"ready"}'; read -r line; echo '<b>my secret log</b>' >&2; exit 4\n"""
WEEK = {"name": "week1", "format": "gauntlet", "against": ["weak", "greedy"], "games": 12, "deadline": hours(-2)}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    season = Season(tmp_path_factory.mktemp("course"))
    season.write("class.csv", ROSTER)
    week = WEEK | {"extensions": {"6": hours(1)}, "rules": {"rounds": 1, "max_turns": 60}}
    season.plan(week, bots={"weak": actor("hoarder")}, house=["weak", "greedy"], roster="class.csv")
    files = {"lovelaceada_11_1_bot.sh": QUICK, "roebob_LATE_12_2_bot.sh": QUICK + "# b", "poecy_13_3_bot.sh": CRASHES}
    (season / "canvas.zip").write_bytes(zipped(files | {"doeed_15_5_bot.sh": QUICK + "# e", "who_19_9_bot.sh": QUICK}))
    season.printed = season.arena("submit", "canvas.zip", "--received", hours(-3), status=1).stdout
    season.submit("flo")
    season.run()
    return season


def grades(folder, *flags):
    return {row["id"]: row for row in csv.DictReader(folder.arena("grades", *flags).stdout.splitlines())}


def test_everyone_on_the_roster_has_one_row(course):
    assert "=Bob Roe: accepted, marked late" in course.printed and "'who' is not on the roster" in course.printed
    rows = grades(course, "--threshold", "weak=50%")
    assert {id: (row["version"], row["late"], row["refused"], row["clears"]) for id, row in rows.items()} == {
        "1": ("1", "no", "no", "yes"),
        "2": ("1", "yes", "no", "yes"),
        "3": ("", "no", "yes", "no"),
        "4": ("1", "no", "no", "yes"),
        "5": ("1", "no", "no", "yes"),
        "6": ("1", "extension", "no", "yes"),
        "7": ("", "no", "no", "no"),
    }
    assert (
        "crash" in rows["3"]["reason"]
        and rows["7"]["reason"] == "Nothing was handed in."
        and rows["2"]["name"] == "'=Bob Roe"
    )
    for row in course.board("week1")["standings"]:
        for met in row["head_to_head"] if not row["house"] else ():
            graded = next(each for each in rows.values() if each["bot"].lstrip("'") == row["bot"])
            low, rate, high = (float(graded[f"{met['bot']}_{figure}"]) for figure in ("low", "win_rate", "high"))
            assert (
                low <= rate <= high
                and rate == round((met["wins"] + met["ties"]) / 12, 4)
                and graded["rank"] == str(row["rank"])
            )
    assert course.games("--bot", "5") == course.games("--bot", "Owls") != []


def test_a_threshold_says_whether_luck_could_have_decided_it(course):
    rate = float(grades(course)["1"]["greedy_win_rate"])
    shares = "0%", max(rate - 0.001, 0), rate + 0.001, "100%"
    verdicts = [grades(course, "--threshold", f"greedy={share}")["1"] for share in shares]
    assert (verdicts[2]["clears"], verdicts.pop(2)["certain"]) == ("no", "no")
    assert [(row["clears"], row["certain"]) for row in verdicts] == [
        ("yes", "yes"),
        ("yes", "no" if rate else "yes"),
        ("no", "yes"),
    ]
    assert "like 60%" in course.arena("grades", "--threshold", "60", status=2).stderr
    assert "Did you mean 'greedy'" in course.arena("grades", "--threshold", "gredy=6%", status=2).stderr


def test_a_student_who_has_not_met_a_house_bot_neither_clears_nor_fails(tmp_path):
    season = Season(tmp_path, *"abcd")
    season.plan({"format": "swiss", "swiss_rounds": 1, "games": 2}, house=["greedy", "random"]).run()
    done = season.arena("grades", "--threshold", "greedy=0%")
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [row["clears"] for row in rows] == ["" if row["greedy_games"] == "0" else "yes" for row in rows]
    assert len(rows) == 4 and "`clears` is empty for " in done.stderr


def test_a_students_figures_do_not_depend_on_who_else_entered(course, tmp_path):
    alone = Season(tmp_path)
    alone.write("class.csv", ROSTER)
    alone.write("submissions/Ada Lovelace/bot.sh", QUICK)
    week = WEEK | {"deadline": this_moment(), "seed": SEED, "rules": {"rounds": 1, "max_turns": 60}}
    alone.plan(week, bots={"weak": actor("hoarder")}, house=["weak", "greedy"], roster="class.csv").run()
    own, among_all = (
        {k: v for k, v in grades(each)["1"].items() if k.startswith(("weak", "greedy"))} for each in (alone, course)
    )
    assert own == among_all and own["greedy_games"] == "12"


def saved_files(page):
    links = re.findall(r'download="([^"]+)" href="data:[^,]+,([^"]+)"', html.unescape(page))
    return {name: base64.b64decode(data) for name, data in links}


def test_feedback_has_the_evidence_and_only_its_own(course):
    course.arena("feedback", "out", "--no-review")
    pages = {file.stem: file.read_text() for file in (course / "out").iterdir()}
    assert pages.keys() == {"Ada Lovelace", "=Bob Roe", "Cy Poe", "Owls", "Flo Loe", "Gus Noe"}
    assert [name for name, page in pages.items() if "&lt;b&gt;my secret log" in page] == ["Cy Poe"]
    assert "Nothing has been handed in" in pages["Gus Noe"] and not any(SEED in page for page in pages.values())
    repeated = subprocess.run(
        ["sh", "-c", CRASHES], input=saved_files(pages["Cy Poe"])["version-1.jsonl"], capture_output=True
    )
    assert repeated.returncode == 4 and b'"type":"turn"' in saved_files(pages["Cy Poe"])["version-1.jsonl"]
    replays = saved_files(pages["Ada Lovelace"])
    lost = {game["id"] + ".html" for game in course.games("--bot", "1", "--lost")}
    assert replays and replays.keys() <= lost and all(b"Ada Lovelace" in page for page in replays.values())


def test_a_fault_in_a_tournament_comes_with_its_input(folder):
    folder.contest({"good": actor(), "bad": actor("crash_at", 2)}).run()
    folder.arena("feedback", "out", "--no-review")
    page, [fault, *_] = (folder / "out/bad.html").read_text(), folder.games("--faults")[0]["faults"]
    assert "the bug" in page and "the bug" not in (folder / "out/good.html").read_text()
    assert fault["request"].encode() in next(
        data for name, data in saved_files(page).items() if name.endswith(".jsonl")
    )
    assert [row["bot"] for row in csv.DictReader(folder.arena("grades").stdout.splitlines())] == ["bad", "good"]
