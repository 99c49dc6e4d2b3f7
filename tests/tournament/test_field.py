"""Deadlines, extensions, freezing, house bots and archived seasons."""

import pytest

from tests.harness import SEED, actor
from tests.tournament.seasons import Season, hours, this_moment

pytestmark = pytest.mark.slow

FINAL = {"name": "final", "bots": {"from": "cup", "top": 2}}


@pytest.fixture
def season(tmp_path):
    return Season(tmp_path, *"abc")


def test_the_time_of_receipt_decides_a_deadline_however_late_the_run_is(season):
    season.plan().submit("ada")
    deadline = this_moment()
    season.submit("ada")
    season.drop("late")
    told = season.plan({"deadline": deadline}, {"name": "open"}).run().stderr
    assert "cup is played without late" in told and "The deadline of cup was" in told
    assert season.versions() == {"a": 1, "b": 1, "c": 1, "ada": 1} and season.versions("open")["ada"] == 2
    assert [each["bot"] for each in season.board()["excluded"]] == ["late"]

    season.submit("late", "--received", hours(-1))
    season.arena("freeze", "--undo", "--tournament", "cup")
    season.run()
    assert "late" in season.versions() and season.board()["frozen"] == deadline
    season.arena("verify")


def test_a_deadline_to_come_changes_nothing_and_the_plan_names_the_zone(season):
    season.env["TZ"] = "Asia/Tokyo"
    told = season.plan({"deadline": "2200-02-05 23:59"}).run().stderr
    assert "is 2200-02-05 23:59 +09:00" in told and "this machine's time zone" in told
    season.drop("a").run()
    assert season.versions()["a"] == 2 and season.board()["frozen"] is None


def test_an_extension_moves_one_entrants_deadline_even_when_it_is_granted_later(season):
    week = {"deadline": this_moment(), "extensions": {"a": hours(1)}}
    season.plan(week).run()
    season.drop(*"abcd").run()
    assert season.versions() == {"a": 2, "b": 1, "c": 1}
    week["extensions"] = dict.fromkeys("abd", this_moment())
    season.plan(week).run()
    season.drop(*"abcd").run()
    assert season.versions() == {"a": 2, "b": 2, "c": 1, "d": 1} and season.board()["complete"]
    assert season.sql("SELECT bot FROM jury_log WHERE action = 'extension'") == [("a",), ("b",), ("d",)]
    season.arena("verify")


def test_a_frozen_week_stands_whatever_happens_to_the_bots_and_the_file(season):
    season.plan().run()
    season.drop("a")
    season.arena("freeze", "--tournament", "cup")
    board, games = season.board(), season.games()
    assert board["seed"] is None and board["frozen"]
    season.drop("b", "new")
    (season / "submissions/c/bot.sh").unlink()
    done = season.plan({}, {"name": "week2"}, names={"a": "Renamed"}).run()
    assert "Frozen or closed, with nothing to play: cup." in done.stderr and "cup" not in done.stdout
    assert "cup is frozen, so it ignores the change to `limits`" in season.plan(limits={"move_ms": 7}).run().stderr
    season.arena("prune")
    assert (season.board(), season.games("--tournament", "cup")) == (board, games)

    season.plan({"games": 6}).run()
    assert season.versions() == {"a": 1, "b": 1, "c": 1} and season.board()["games"] == 18


def test_freezing_before_a_run_takes_the_versions_handed_in_so_far(season):
    season.plan({}, FINAL).arena("freeze", "--tournament", "cup")
    assert season.stored() == 0
    season.drop("a", "new").run()
    assert season.versions() == {"a": 1, "b": 1, "c": 1} and season.board()["complete"]


def test_a_finished_tournament_says_how_to_keep_it_and_that_works_afterwards(season):
    season.plan().run()
    games = season.games()
    season.drop("a")
    assert "run `arena freeze --tournament cup`" in season.run("--dry-run").stderr
    told = season.plan({"rules": {"rounds": 2}}).run().stderr
    assert "cup was finished" in told and "`arena freeze --tournament cup --restore`" in told
    season.arena("freeze", "--tournament", "cup", "--restore")
    season.run()
    assert season.games() == games
    season.arena("verify")


@pytest.mark.parametrize("command", ["freeze", "reveal"])
def test_a_past_season_is_archived_and_never_pruned(season, command):
    season.plan().run()
    replaced = season.games("--bot", "a")[0]["id"]
    season.drop("a").run()
    season.arena(command, "--tournament", "cup")
    season.plan({"name": "next", "seed": SEED + "!"}).run()
    assert "Deleted 0 superseded games and 0 superseded bots" in season.arena("prune").stdout
    assert season.board()["archived"] and [board["name"] for board in season.leaderboards()] == ["next"]
    assert "cup: 12 games" in season.arena("verify").stdout and season.arena("replay", replaced).stdout


def test_house_bots_are_rated_but_take_no_rank_and_never_qualify(folder):
    bots = {name: actor("hoarder") for name in "xyz"} | {"first": actor()}
    folder.contest(bots, {"rules": {"rounds": 2, "max_turns": 99}}, FINAL, house=["first", "greedy"]).run()
    cup, final = folder.leaderboards()
    house, entrants = cup["standings"][:2], cup["standings"][2:]
    assert {(row["bot"], row["rank"], row["rank_range"], row["house"]) for row in house} == {
        ("first", None, None, True),
        ("greedy", None, None, True),
    }
    assert house[1]["mu"] > entrants[0]["mu"] and entrants[0]["rank"] == 1
    assert max(row["rank_range"][1] for row in entrants) == 3
    assert {row["bot"] for row in final["standings"]} == {row["bot"] for row in entrants[:2]}
    assert (
        "house" in folder.arena("leaderboard").stdout
        and "true" in folder.arena("leaderboard", "--format", "csv").stdout
    )
    folder.arena("verify")


def test_an_extension_lets_in_someone_who_had_handed_in_nothing_when_it_froze(season):
    season.write("class.csv", "name,id\na,1\nb,2\nc,3\nlate,4\n")
    season.plan({"deadline": this_moment(), "extensions": {"4": hours(1)}}, roster="class.csv").run()
    assert "takes new versions until" in season.arena("reveal", status=1).stderr
    season.submit("late")
    season.run()
    assert season.versions() == {"a": 1, "b": 1, "c": 1, "late": 1}
    assert season.board()["complete"]


def test_a_new_tournament_under_an_archived_ones_name_leaves_its_results_alone(season):
    season.plan({}, {"name": "final", "bots": {"from": "cup", "top": 2}}).run()
    season.arena("freeze", "--tournament", "final")
    board = season.board("final")
    season.plan({"name": "next"}).run()
    done = season.plan({"name": "next"}, {"name": "final", "bots": {"from": "next", "top": 2}, "games": 8}).run()
    assert "give it another `name`" in done.stderr
    assert season.board("final") == board


def test_nobody_is_advised_to_freeze_a_tournament_before_its_deadline(season):
    season.plan({"deadline": hours(1)}, {"name": "open"}).run()
    warnings = season.drop("a").run().stderr
    assert ("cup was finished" in warnings, "open was finished" in warnings) == (False, True)


def test_a_bot_that_the_roster_leaves_out_is_not_called_missing(season):
    season.write("class.csv", "name\na\nb\n")
    assert (
        "'c' is not on the roster. Add its"
        in season.plan({"bots": ["a", "c"]}, roster="class.csv").run(status=2).stderr
    )
