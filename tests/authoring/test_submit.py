import os
import tarfile

import pytest

from arena.authoring.submit import bots_in, check_name
from arena.errors import BotError
from tests.bundles.packing import tarred, write, zipped
from tests.harness import ROOT

GOOD = (ROOT / "bots/starters/python/bot.py").read_text()
BROKEN = GOOD.replace("    best, most =", "    print('thinking', flush=True)\n    best, most =")


@pytest.fixture
def folder(folder):
    """A contest with short games, since a submission is checked under the file beside its folder."""
    (folder / "submissions").mkdir()
    return folder.contest({}, submissions="submissions")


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
    report = folder.arena("submit", "class.zip", status=1).stdout
    assert "2 of 6 bots passed" in report and "crowd, device, escapes and link." in report
    assert sorted(os.listdir(folder / "submissions")) == ["Zoë Ann_1234", "fox"]

    write(folder / "submissions", hostile)  # the same, simply dropped in
    folder.run()
    [board] = folder.leaderboards()
    assert [each["bot"] for each in board["excluded"]] == ["crowd", "device", "escapes", "link"]
    assert all(f"{each['bot']}: {each['reason']}" in report for each in board["excluded"])
    assert board["games"] == 4 and not list(folder.path.parent.rglob("escaped.py"))


def test_one_bot_is_not_taken_for_a_class(tmp_path):
    write(tmp_path / "bot", {"bot.py": GOOD, "weights.zip": zipped({"w": ""}), "lib/helper.py": ""})
    assert bots_in(tmp_path / "bot", False, tmp_path, print) is None


@pytest.mark.parametrize("name", ["../owl", "a/b", ".owl", "__MACOSX", "owl\n", "é" * 200, ""])
def test_a_name_that_no_folder_could_play_under_is_refused(name):
    with pytest.raises(BotError, match="Pass --name"):
        check_name(name)
