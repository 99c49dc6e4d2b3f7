"""Entrants' versions, and what happens to stored games when a bot's files meet with an accident."""

import json
import shutil
from datetime import UTC, datetime

import pytest

from tests.harness import actor, dice, example, need
from tests.tournament.seasons import Season

pytestmark = pytest.mark.slow


@pytest.fixture
def season(tmp_path):
    return Season(tmp_path, *"abc").plan()


def test_history_lists_every_hand_in_and_agrees_before_and_after_a_run(season):
    start = datetime.now(UTC)
    season.submit("ada")
    season.submit("ada", code="exit 3\n", status=1)
    season.submit("ada")
    before = season.history("ada")
    assert [(each["version"], each["verdict"]) for each in before] == [(1, "accepted"), (2, "refused"), (3, "accepted")]
    assert start < min(times := [datetime.fromisoformat(each["received"]) for each in before]) and times == sorted(
        times
    )
    assert "exited with status 3" in before[1]["detail"] and len({each["hash"] for each in before}) == 3

    season.plan(names={"ada": "Team Owl"}).run()
    after = season.history("team owl")
    assert [each | {"rating": None, "ratings": []} for each in after] == before
    [row] = [row for row in season.board()["standings"] if row["bot"] == "ada"]
    assert (after[2]["rating"]["mu"], after[2]["hash"], 3) == (row["mu"], row["hash"], row["version"])
    assert season.games("--bot", "Team Owl") == season.games("--bot", "ada") != []
    assert "refused" in season.arena("history", "ada").stdout
    assert "Did you mean 'ada'" in season.arena("history", "adda", status=2).stderr


def test_an_entrant_whose_only_version_was_refused_has_a_history(season):
    season.submit("eve", code="exit 3\n", status=1)
    assert [each["verdict"] for each in season.history("eve")] == ["refused"]


@pytest.mark.parametrize(
    "accident",
    [
        lambda season: (season / "submissions/a/link").symlink_to("/etc/hostname"),
        lambda season: season.drop("a", broken=True),
        lambda season: (season / "submissions/a/bot.sh").unlink(),
    ],
    ids=["a link that leads outside", "broken code", "no files"],
)
def test_the_last_working_version_plays_on(season, accident):
    season.run()
    games = season.games()
    accident(season)
    assert "Version 2 of a cannot play, so version 1 plays on" in season.run().stderr
    season.arena("prune")
    assert season.games() == games and season.stored() == 12
    assert "a cannot play" in season.run("--strict", status=1).stderr
    season.drop("d").run()
    assert season.versions()["a"] == 1 and len(season.games("--bot", "a")) == 12 and not season.games("--faults")
    assert [each["verdict"] for each in season.history("a")] == ["accepted", "failed"]


@pytest.mark.parametrize("damage", ["", "exit 3\n", None], ids=["emptied", "replaced", "half deleted"])
def test_a_damaged_snapshot_is_written_again_from_its_source(season, damage):
    season.run()
    file = season / "results/bots" / season.history("a")[0]["hash"] / "bot.sh"
    file.unlink() if damage is None else file.write_text(damage)
    season.plan({"games": 6}).run()
    assert file.read_text() == (season / "submissions/a/bot.sh").read_text()
    assert season.board()["complete"] and not season.games("--faults") and not season.board()["excluded"]


def test_a_frozen_version_is_restored_from_the_history_or_else_its_games_wait(season):
    season.submit("ada")
    season.run()
    season.arena("freeze", "--tournament", "cup")
    season.submit("ada")
    season.drop("a")
    shutil.rmtree(season / "results/bots")
    told = season.plan({"games": 6}).run(status=1).stderr
    assert "a is in cup but cannot start now" in told and "not the bot's fault" in told
    assert {row["bot"]: row["games"] for row in season.board()["standings"]} == {"a": 12, "ada": 16, "b": 16, "c": 16}
    assert not season.games("--faults") and not season.board()["excluded"]


def test_a_damaged_build_is_made_again(season):
    need("cc")
    season.arena("new", "submissions/native", "--lang", "c")
    season.run()
    [program] = (season / "results/builds").glob("*/bot")
    program.write_bytes(b"")
    season.plan({"games": 6}).run()
    assert season.board()["complete"] and not season.games("--faults") and not season.board()["excluded"]


def test_identical_bots_draw_a_warning(season):
    assert "identical" not in season.run().stderr
    shutil.copytree(season / "submissions/a", season / "submissions/copycat")
    assert "a and copycat are identical" in season.run().stderr


def test_another_files_tournament_is_not_taken_over(season):
    season.run()
    games = season.games()
    (season / "tournaments.yaml").rename(season / "practice.yaml")
    for flags in ((), ("--dry-run",)):
        told = season.arena("run", "practice.yaml", *flags, status=2).stderr
        assert "cup from tournaments.yaml" in told and "practice.yaml --renamed-from tournaments.yaml" in told
    season.arena("run", "practice.yaml", "--renamed-from", "tournaments.yaml")
    assert "nothing to play" in season.arena("run", "practice.yaml").stderr and season.games() == games


def test_a_slip_in_a_tournaments_name_costs_no_game(season):
    season.run()
    season.plan({"name": "cupp"}).run()
    assert "Kept cup, which is no longer in its file" in season.arena("prune").stdout
    assert "nothing to play" in season.plan().run().stderr
    assert "cupp: 12 games" in season.arena("prune", "--tournament", "cupp").stdout and season.stored() == 12


def test_games_that_no_longer_count_and_times_are_listed_on_request(season):
    start = datetime.now(UTC).replace(microsecond=0)
    season.run()
    first = season.games()
    season.drop("a").run()
    every = season.games("--all", "--times")
    assert {game["id"] for game in every if not game["counts"]} == {game["id"] for game in first if "a" in game["bots"]}
    assert [game["id"] for game in every if game["counts"]] == [game["id"] for game in season.games()]
    assert all(start <= datetime.fromisoformat(game["played_at"]) <= datetime.now(UTC) for game in every)
    assert not {"played_at", "counts"} & first[0].keys()
    table = season.arena("games", "--all", "--format", "table").stdout
    assert len(table.splitlines()) == 21 and table.count("[no longer counts]") == 8


def test_an_earlier_version_keeps_its_figures_in_a_gauntlet(folder):
    gauntlet = {"format": "gauntlet", "against": ["greedy"], "games": 6}
    folder.contest(dice("owl") | {"greedy": example("greedy")}, gauntlet).run()
    [then] = json.loads(folder.arena("history", "owl", "--format", "json").stdout)
    folder.contest({"owl": actor("hoarder"), "greedy": example("greedy")}, gauntlet).run()
    first, second = json.loads(folder.arena("history", "owl", "--format", "json").stdout)
    assert first["ratings"] == then["ratings"] and first["rating"]["games"] == second["rating"]["games"] == 6
