"""Nothing freezes while it is in doubt what came in time."""

import os
import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from tests.harness import ARENA, Folder, dice, need
from tests.tournament.seasons import Season, hours, this_moment

pytestmark = pytest.mark.slow

HOUSE = {"bots": dice("x", "y"), "house": ["x", "y"]}


@pytest.fixture
def season(tmp_path):
    """A week that has been played, and whose deadline is an hour away."""
    (tmp_path / "contest").mkdir()
    season = Season(tmp_path / "contest", "a", "b").plan({"deadline": hours(1)}, server={}, **HOUSE)
    season.run()
    return season


def end_week(season):
    season.plan({"deadline": this_moment()}, server={}, **HOUSE)


def entered(season):
    return {name: version for name, version in season.versions().items() if name not in HOUSE["house"]}


def test_a_backup_keeps_the_times_of_files_that_no_run_has_seen(season):
    end_week(season.drop("a", "c"))
    season.drop("b").arena("backup", "../copy")
    season.path = season.path.with_name("copy")
    assert "plays an earlier version of b" in season.run().stderr
    assert entered(season) == {"a": 2, "b": 1, "c": 1}


@pytest.mark.parametrize("command", ["cp -a . ../copy", "cp -r . ../copy", "chmod -R go-w ."])
def test_a_copy_cannot_know_those_times_so_it_asks(season, command):
    season.drop("a", "c")
    received = this_moment()
    end_week(season)
    subprocess.run(f"sleep 0.05; {command}", shell=True, cwd=season.path, check=True)
    season.path = season.path.with_name("copy") if "cp" in command else season.path
    for _ in range(2):
        assert "whether the files of a and c came in time" in season.run(status=1).stderr
        assert season.board()["status"] == "provisional"
    season.run("--received", received)
    assert (entered(season), season.board()["status"]) == ({"a": 2, "b": 1, "c": 1}, "final")


def test_the_jury_may_freeze_as_things_stand(season):
    end_week(season)
    season.drop("a")
    subprocess.run("sleep 0.05; chmod -R go-w .", shell=True, cwd=season.path, check=True)
    season.run(status=1)
    season.arena("freeze", "--tournament", "cup")
    assert (entered(season), season.board()["status"]) == ({"a": 1, "b": 1}, "final")


def test_a_modification_time_that_is_set_back_gains_nothing(season):
    end_week(season)
    subprocess.run(["sleep", "0.05"], check=True)
    os.utime(season.drop("a") / "submissions/a/bot.sh", (0, 0))
    season.run()
    assert (entered(season), season.board()["status"]) == ({"a": 1, "b": 1}, "final")


def test_a_missing_or_empty_submissions_folder_freezes_nothing(season):
    end_week(season)
    away = (season / "submissions").rename(season.path.with_name("away"))
    assert "there is no 'submissions'" in season.run(status=2).stderr
    assert "Mount or restore it" in season.submit("c", status=1).stderr
    (season / "submissions").mkdir()
    assert "is empty. Mount or restore it" in season.run(status=1).stderr
    shutil.copytree(away, season / "submissions", dirs_exist_ok=True)
    season.run()
    assert (entered(season), season.board()["status"]) == ({"a": 1, "b": 1}, "final")


def test_a_clock_that_has_jumped_over_a_deadline_freezes_nothing(season):
    need("faketime")
    only_the_system = {"PATH": os.defpath}  # a run asks rustup where Rust is, and under faketime that hangs
    ahead = Folder(season.path, [shutil.which("faketime"), "-f", "+365d", *ARENA], only_the_system)
    assert "The clock has jumped" in ahead.run(status=1).stderr
    assert "Warning" not in season.drop("a").run().stderr
    assert (entered(season), season.board()["status"]) == ({"a": 2, "b": 1}, "provisional")


def test_a_change_of_zone_moves_no_deadline_and_grants_no_extension(season):
    def typed(hours):
        return f"{datetime.now(UTC) + timedelta(hours=hours):%Y-%m-%d %H:%M:%S.%f}"

    season.env["TZ"] = "UTC"
    season.plan({"deadline": typed(0), "extensions": {"a": typed(0)}}, {"name": "next", "deadline": typed(2)}).run()
    before = season.leaderboards()
    for zone in ("America/Los_Angeles", "Asia/Tokyo"):
        season.env["TZ"] = zone
        assert "frozen" not in season.drop("a").run().stderr.partition("Frozen or")[0]
        cup, coming = season.leaderboards()
        assert (cup, coming["deadline"], coming["status"]) == (before[0], before[1]["deadline"], "provisional")
