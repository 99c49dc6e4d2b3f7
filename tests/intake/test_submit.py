import csv
import os
import tarfile

import pytest

from arena.errors import BotError, UsageError
from arena.intake.downloads import bots_in, bots_to_submit
from arena.intake.folder import check_name
from arena.model.bot import BotSource
from tests.bots.packing import tarred, write, zipped
from tests.harness import ROOT, Folder

GOOD = (ROOT / "bots/starters/python/bot.py").read_text()
BROKEN = GOOD.replace("    best, most =", "    print('thinking', flush=True)\n    best, most =")


@pytest.fixture
def folder(folder):
    """A contest with short games, since a submission is checked under the file beside its folder."""
    (folder / "submissions").mkdir()
    return folder.contest({}, submissions="submissions")


@pytest.mark.slow
def test_a_resubmission_replaces_the_bot_only_if_it_passes_and_the_old_one_is_kept(folder):
    filed = folder / "submissions/owl/bot.py"
    folder.write("bot.py", GOOD)
    assert "owl: accepted\n" in folder.arena("submit", "bot.py", "--name", "owl").stdout
    assert "already there" in folder.arena("submit", "bot.py", "--name", "owl").stdout

    folder.write("bot.py", BROKEN)
    refusal = folder.arena("submit", "bot.py", "--name", "owl", status=1).stdout
    assert "REFUSED owl: malformed" in refusal and "Reply: thinking" in refusal and filed.read_text() == GOOD

    folder.write("bot.py", GOOD + "# better\n")
    assert "in place of its earlier version" in folder.arena("submit", "bot.py", "--name", "owl").stdout
    assert filed.read_text().endswith("# better\n")
    assert [path.read_text() for path in (folder / "submissions/.history").rglob("bot.py")] == [GOOD]


@pytest.mark.slow
def test_a_class_download_is_taken_in_and_hostile_archives_leave_nothing(folder):
    hostile = {
        "escapes/bot.zip": zipped({"../../escaped.py": GOOD}),
        "link/bot.tar.gz": tarred({"bot.py": (tarfile.SYMTYPE, "/etc/hostname")}),
        "device/bot.tar.gz": tarred({"bot.py": GOOD, "null": (tarfile.CHRTYPE, "")}),
        "crowd/bot.zip": zipped({f"{number}.py": "" for number in range(10_001)}),
    }
    honest = {
        "Zoë Ann_1234/my bot.zip": zipped({"my bot/bot.py": GOOD, "__MACOSX/my bot/._bot.py": "\0"}),
        "Zoë Ann_1234/receipt.txt": "Submitted on time",
        "fox/fox.tar.gz": tarred({"bot.py": GOOD.replace("\n", "\r\n")}),
    }
    (folder / "class.zip").write_bytes(zipped({f"course/{name}": data for name, data in (hostile | honest).items()}))
    report = folder.arena("submit", "class.zip", "--report", "intake.csv", status=1).stdout
    assert "2 of 6 bots passed" in report and "crowd, device, escapes and link." in report
    assert sorted(os.listdir(folder / "submissions")) == ["Zoë Ann_1234", "fox"]

    lines = csv.DictReader((folder / "intake.csv").read_text().splitlines())
    refused = [line["bot"] for line in lines if line["verdict"] == "refused" and line["reason"] in report]
    assert refused == ["crowd", "device", "escapes", "link"]

    write(folder / "submissions", hostile)  # the same, simply dropped in
    folder.run()
    [board] = folder.leaderboards()
    assert [each["bot"] for each in board["excluded"]] == ["crowd", "device", "escapes", "link"]
    assert all(f"{each['bot']}: {each['reason']}" in report for each in board["excluded"])
    assert board["games"] == 4 and not list(folder.path.parent.rglob("escaped.py"))


@pytest.mark.slow
def test_one_bot_is_taken_in_under_a_name(folder):
    submissions = folder / "submissions"
    write(folder.path, {"good.zip": zipped({"bot.py": GOOD}), "cut.zip": b"PK\x03\x04", "submissions/OWL.py": "old"})
    for name, upload, reason in [("owl", "cut.zip", "damaged"), ("../owl", "good.zip", "Its name")]:
        assert reason in folder.arena("submit", upload, "--name", name, status=1).stdout
        assert os.listdir(submissions) == ["OWL.py"]
    assert "OWL: accepted in place of" in folder.arena("submit", "good.zip", "--name", "owl").stdout
    assert sorted(os.listdir(submissions)) == [".history", "OWL"]
    assert (submissions / "OWL/bot.py").read_text() == GOOD


ARCHIVE = zipped({"bot.py": GOOD})
ZOE = "Zoë Ann_41_assignsubmission_file"


@pytest.mark.parametrize(
    "files",
    [
        {"ann/a.zip": ARCHIVE, "bob/a.zip": ARCHIVE, "cy/first.py": GOOD},
        {"ann/bot.py": GOOD, "bob/Bot.java": "void main(System.in, legal"},
        {"ann/bot.py": GOOD, "bob.py": GOOD},
        {"ann.py": GOOD, "bob.zip": ARCHIVE, "cy/bot.py": GOOD},
    ],
)
def test_a_mixed_class_is_not_taken_for_one_bot(tmp_path, files):
    (tmp_path / "class.zip").write_bytes(zipped({f"course/{name}": data for name, data in files.items()}))
    for path in (tmp_path / "class.zip", write(tmp_path / "class", files)):
        with pytest.raises(UsageError, match="pass --each"):
            bots_in(path, False, tmp_path, print)
        assert len(bots_in(path, True, tmp_path, print)) == len(files)


@pytest.mark.parametrize(("name", "message"), [(None, "More than one bot is named owl"), ("fox", "is for one bot")])
def test_two_bots_are_never_submitted_under_one_name(tmp_path, name, message):
    write(tmp_path, {"owl.py": GOOD, "OWL.js": ""})
    given = [BotSource("owl", tmp_path / "owl.py"), BotSource("OWL", tmp_path / "OWL.js")]
    with pytest.raises(UsageError, match=message):
        bots_to_submit(given, name, False, tmp_path / "submissions", tmp_path, print)


def test_a_student_keeps_their_name(tmp_path):
    (tmp_path / "one.zip").write_bytes(zipped({"course/Bob/a.zip": ARCHIVE, "course/Bob/receipt.txt": ""}))
    assert [bot.name for bot in bots_in(tmp_path / "one.zip", True, tmp_path, print)] == ["Bob"]
    assert bots_in(write(tmp_path / ZOE, {"bot.zip": ARCHIVE, "bot-v2.zip": ARCHIVE}), False, tmp_path, print) is None


@pytest.mark.slow
def test_nothing_that_was_handed_in_goes_unmentioned(folder):
    twins = [f"Sam Lee_{number}_assignsubmission_file" for number in (1, 2)]
    write(folder / "submissions", {f"{name}/bot.py": GOOD for name in (ZOE, *twins)})
    write(folder / "submissions", {"owl.py.txt": GOOD, "essay.pdf": "", "README.pdf": ""})
    assert "a document is not a bot: 'essay.pdf'." in folder.run().stderr
    assert {row["label"] for row in folder.leaderboards()[0]["standings"]} == {"Zoë Ann", *twins, "owl"}
    folder.contest({}, submissions="submissions", names={"owl": "Zoë Ann"})
    assert "several bots are shown as 'Zoë Ann'" in folder.run("--dry-run").stderr


@pytest.mark.slow
def test_a_bot_is_not_filed_inside_itself_or_in_a_file(folder):
    folder.write("bot.py", GOOD)
    assert "would lie inside" in folder.arena("submit", ".", status=2).stderr
    assert "nowhere/r.csv" in folder.arena("submit", "bot.py", "--report", "nowhere/r.csv", status=1).stderr
    assert not os.listdir(folder / "submissions")
    assert "is a file" in folder.arena("submit", "bot.py", "--to", "bot.py", status=2).stderr


@pytest.mark.parametrize(
    "files",
    [
        {"bot.py": GOOD, "weights.zip": zipped({"w": ""}), "lib/helper.py": ""},
        {"owl/play.py": GOOD, "tests/test_owl.py": GOOD, "data/w.bin": ""},
        {"owl.py": GOOD, "cards/deck.py": "", "strategy/greedy.py": "def choose(legal): ..."},
        {"owl.py": GOOD, "utils/a.py": "", "venv/lib/b.py": GOOD},
        {"pyproject.toml": "", "owl/__main__.py": GOOD, "docs/conf.py": ""},
    ],
)
def test_one_bot_is_not_taken_for_a_class(tmp_path, files):
    assert bots_in(write(tmp_path / "owl", files), False, tmp_path, print) is None


@pytest.mark.parametrize("name", ["../owl", "a/b", ".owl", "__MACOSX", "owl\n", "é" * 200, ""])
def test_a_name_that_no_folder_could_play_under_is_refused(name):
    with pytest.raises(BotError, match="Pass --name"):
        check_name(name)


@pytest.mark.slow
def test_a_refusal_quotes_its_cause_and_its_author_can_repeat_it_elsewhere(folder, tmp_path_factory):
    unlucky = """import json, sys
for message in map(json.loads, sys.stdin):
    assert "hand" not in message, message["hand"]
    if "legal" in message: print(json.dumps(message["legal"][0]), flush=True)
"""
    write(folder / "class", {"ada/bot.py": unlucky, "kim/bot.py": "import owlnet", "kim/requirements.txt": "owlnet"})
    folder.arena("submit", "--each", "class", "--report", "intake.csv", status=1)
    ada, kim = csv.DictReader((folder / "intake.csv").read_text(encoding="utf-8-sig").splitlines(keepends=True))
    assert "It printed: ModuleNotFoundError: No module named 'owlnet'" in kim["reason"]
    assert "requirements.txt asks for what the contest lacks, and nothing is installed: owlnet" in kim["reason"]

    home = write(tmp_path_factory.mktemp("home"), {"mine/bot.py": f"{unlucky}# an edit\n"})
    (home / "tournaments.yaml").write_text((folder / "tournaments.yaml").read_text())
    student = Folder(home / "mine")
    student.env["XDG_CACHE_HOME"] = str(home / "cache")
    quoted = ada["reason"].partition("It printed: ")[2]
    assert quoted.startswith("AssertionError: ['")
    assert quoted in student.arena(*ada["repeat"].split()[1:], status=1).stdout
