"""Whatever goes wrong with one bot's files ends in a verdict on it, and the others play."""

import json
import os
import re
import shutil

import pytest

from arena.bots import blame, build, starts
from arena.bots.blame import blaming_the_files
from arena.errors import BotError, HostError
from arena.files import walk
from arena.model.bot import Bot
from arena.practice.check import check
from arena.referee.executor import BotExecutor
from tests.harness import ROOT, Folder, need
from tests.tournament.seasons import QUICK, Season

NEST = "import os\nfor _ in range(1200):\n    os.mkdir('d')\n    os.chdir('d')\n"


def excluded(folder):
    return {each["bot"]: each["reason"] for each in folder.leaderboards()[0]["excluded"]}


def test_a_build_that_nests_folders_without_end_excludes_only_its_bot(tmp_path):
    season = Season(tmp_path, "ada", "bob", "eve").plan({})
    season.write("submissions/eve/nest.py", NEST)
    season.write("submissions/eve/bot.yaml", "build: python3 nest.py\nrun: sh bot.sh\n")
    season.run()
    assert "over 100 deep" in excluded(season)["eve"] and len(season.games()) == 4
    assert not list(tmp_path.glob("results/builds/.draft-*"))


def test_a_folder_that_was_put_in_place_with_any_depth_excludes_only_its_bot(tmp_path):
    season = Season(tmp_path, "ada", "bob", "eve").plan({})
    deep = season / "submissions/eve"
    for _ in range(1200):
        (deep := deep / "d").mkdir()
    try:
        season.run()
        assert "folders deep" in excluded(season)["eve"] and len(season.games()) == 4
        season.arena("backup", "copy")
        assert len(list(walk(season / "copy/submissions/eve"))) == 1202
    finally:
        os.system(f"rm -rf '{tmp_path}/submissions' '{tmp_path}/copy'")  # pytest could not


def test_an_error_that_nothing_foresaw_is_the_bots_verdict_and_a_hosts_error_is_not():
    with pytest.raises(BotError, match=r"could not be handled \(RecursionError\)"), blaming_the_files():
        json.loads("[" * 100_000)
    with pytest.raises(HostError), blaming_the_files():
        raise HostError("The disk is full.")
    with pytest.raises(FileNotFoundError), blaming_the_files():
        os.stat("/no such file")


def test_handling_that_would_never_end_is_stopped(monkeypatch):
    monkeypatch.setattr(blame, "HANDLING_SECONDS", 0.05)
    with pytest.raises(BotError, match="took over"), blaming_the_files():
        re.fullmatch("(a+)+b", "a" * 32)


def bot_of(executor, folder, run=None, build=None):
    return Bot("eve", executor.builder.snapshots.add(folder), run, build)


def test_a_build_that_fails_slowly_is_not_repeated_until_the_bot_is_checked(executor, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "SLOW_BUILD_SECONDS", 0)
    (tmp_path / "build.sh").write_text("date +%N; exit 1\n")
    bot = bot_of(executor, tmp_path, ("true",), ("sh", "build.sh"))

    def failure():
        with pytest.raises(BotError) as raised:
            BotExecutor(executor.sandbox, executor.builder).program(bot)
        return str(raised.value)

    first = failure()
    assert failure() == first
    assert check(bot, [], executor).refusal != first


def test_no_further_start_is_tried_once_the_time_for_that_is_up(executor, tmp_path, monkeypatch):
    monkeypatch.setattr(starts, "SEARCH_SECONDS", 0)
    for name in "abc":
        (tmp_path / f"{name}.py").write_text(f"print('{name}')\n")
    greeted = []
    failure = starts.StartFailure("", False)
    starts.find_program(
        bot_of(executor, tmp_path), executor.builder, executor.sandbox, lambda each: greeted.append(each) or failure
    )
    assert len(greeted) == 1


def test_bots_still_play_after_every_file_has_lost_its_mode(tmp_path):
    need("cc")
    folder = Folder(tmp_path)
    shutil.copytree(ROOT / "benchmarks/bots/c", tmp_path / "submissions/compiled")
    folder.write("submissions/script/go", QUICK)
    folder.write("submissions/script/bot.yaml", "run: ./go\n")
    folder.contest({}, {}, submissions="submissions").run()
    for path in tmp_path.rglob("*"):
        path.chmod(0o700 if path.is_dir() else 0o600)
    folder.contest({}, {"games": 8}, submissions="submissions").run()
    games = folder.games()
    assert len(games) == 8 and not any(game["faults"] for game in games)
