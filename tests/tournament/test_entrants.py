"""Who entered what: an entrant stays the same one whatever is done to the roster, the file or the folders."""

import csv
import shutil
import signal

import pytest

from tests.harness import actor, wait_until
from tests.tournament.seasons import Season, hours, this_moment

pytestmark = pytest.mark.slow

ROSTER = """name,id,team
Ada Lovelance,1,
Kim Lee,2,
Bo Roe,3,Owls
Cy Poe,4,Owls
Di Moe,5,Foxes
"""
WEEK = {"name": "week", "format": "gauntlet", "against": ["random"], "games": 2}
LADDER = {"name": "ladder", "format": "ladder", "games": 2, "games_per_bot": 2}


@pytest.fixture
def course(tmp_path):
    season = Season(tmp_path, "Ada Lovelance", "Kim Lee", "Owls", "Foxes")
    season.write("class.csv", ROSTER)
    season.plan(LADDER, WEEK, roster="class.csv", house=["random"]).run()
    season.arena("freeze", "--tournament", "week")
    return season


def grades(season):
    rows = csv.DictReader(season.arena("grades", "--tournament", "week").stdout.splitlines())
    return {row["id"]: (row["bot"], row["version"], row["random_win_rate"], row["reason"]) for row in rows}


def labels(season):
    return {row["bot"]: row["label"] for row in season.board("ladder")["standings"] if not row["house"]}


def test_correcting_names_and_adding_a_namesake_change_labels_and_nothing_else(course):
    before, stored = grades(course), course.stored()
    swapped = ROSTER.replace("Owls", "X").replace("Foxes", "Owls").replace("X", "Hawks")
    course.write("class.csv", swapped.replace("Lovelance", "Lovelace") + "Kim Lee,6,\n")
    assert "left out" not in course.run().stderr
    assert labels(course) == {
        "Ada Lovelance": "Ada Lovelace",
        "Kim Lee": "Kim Lee (2)",
        "Owls": "Hawks",
        "Foxes": "Owls",
    }
    assert grades(course) == before | {"6": ("Kim Lee (6)", "", "", "Nothing was handed in.")}
    assert course.stored() == stored

    assert "could be Kim Lee (2) or Kim Lee (6)" in course.submit("Kim Lee", status=1).stdout
    assert "Use an id" in course.arena("disqualify", "Owls", "--reason", "Which?", status=2).stderr
    for typed, name in (("Ada Lovelace", "Ada Lovelance"), ("Hawks", "Owls"), ("Owls", "Foxes"), ("2", "Kim Lee")):
        assert f"{name}: accepted in place of its earlier version" in course.submit(typed).stdout
    course.write("class.csv", ROSTER)
    course.run()
    assert grades(course) == before
    assert course.versions("ladder") == {"random": 1} | dict.fromkeys(labels(course), 2)


def test_a_change_of_teams_changes_no_frozen_grade(course):
    before = grades(course)
    course.write("class.csv", ROSTER.replace("4,Owls", "4,Foxes").replace("2,", "2,Owls"))
    assert "'Kim Lee' is no longer on the roster" in course.run().stderr
    assert grades(course) == before
    assert "Foxes: accepted" in course.submit("4").stdout
    course.write("class.csv", ROSTER)
    assert "Kim Lee: accepted in place" in course.submit("2").stdout


def test_new_people_never_inherit_an_entrant_by_its_name_unless_the_organiser_says_so(course):
    course.plan(LADDER, roster="class.csv").write("class.csv", "name,id,team\nKim Lee,7,\nEd Doe,8,Owls\n")
    assert "column headed `entrant`" in course.run().stderr
    assert labels(course) == {}
    assert [course.history(id) for id in "78"] == [[], []]
    course.write("class.csv", "name,id,entrant\nKim Lee,7,Kim Lee\n")
    course.run()
    assert labels(course) == {"Kim Lee": "Kim Lee"}
    course.write("class.csv", "name,id,entrant\nKim Lee,7,Kim Le\n")
    assert "Did you mean 'Kim Lee'?" in course.run(status=2).stderr


def test_a_roster_that_gains_ids_keeps_its_entrants(tmp_path):
    season = Season(tmp_path, "ada", "bob").plan(LADDER, roster="class.csv")
    for roster in ("name\nAda\nBob\n", "name,id\nAda,1\nBob,2\n", "name,id\nAda King,1\nBob,2\nAda,3\n"):
        season.write("class.csv", roster)
        season.run()
    assert labels(season) == {"ada": "Ada King", "bob": "Bob"}
    assert season.history("3") == []


def test_teams_whose_names_differ_are_different_teams(tmp_path):
    teams = ["C", "C++", "C#", "Team 1.1", "Team 11"]
    season = Season(tmp_path, *teams[:3], "team-1-1", "team11").plan(LADDER, roster="class.csv")
    season.write("class.csv", "name,id,team\n" + "".join(f"Member {n},{n},{team}\n" for n, team in enumerate(teams)))
    season.run()
    assert labels(season) == dict(zip([*teams[:3], "team-1-1", "team11"], teams, strict=True))


def test_a_listed_bot_and_a_submission_never_take_over_each_others_name(tmp_path):
    season = Season(tmp_path, "a", "b").plan(bots={"mine": actor()})
    season.drop("mine").run()
    assert "'a' is an entrant's name" in season.plan(bots={"a": actor()}).run(status=2).stderr
    season.plan().run()
    assert season.versions() == {"a": 1, "b": 1, "mine (2)": 1}
    assert "mine (2): accepted in place" in season.submit("mine").stdout
    assert len(season.history("mine")) == 1


def test_every_verdict_says_where_the_version_plays(tmp_path):
    season = Season(tmp_path, "a", "b").plan()
    assert "No other version of this bot plays either." in season.submit("ada", code="exit 3\n", status=1).stdout
    assert "Version 2 plays in cup." in season.submit("ada").stdout
    final = {"name": "final", "bots": {"from": "open", "top": 2}}
    season.plan({"deadline": this_moment()}, {"name": "open"}, {"name": "duel", "bots": ["a", "b"]}, final)
    told = season.submit("ada", code=(code := season.source())).stdout
    assert (
        "Version 3 plays in open. It came after the deadline of cup. This bot is not entered in duel. "
        "It can play in final only if this bot qualifies."
    ) in told
    refused = season.submit("ada", code="exit 4\n", status=1).stdout
    assert "Version 2 plays on in cup. Version 3 plays on in open." in refused
    assert "Version 3 plays in open." in season.submit("ada", code=code).stdout
    season.run()
    assert (season.versions()["ada"], season.versions("open")["ada"], len(season.history("ada"))) == (2, 3, 4)

    season.plan({"deadline": hours(5)})  # it is frozen, so the new deadline promises nothing
    assert "Version 5 plays in no tournament. It came after the deadline of cup." in season.submit("ada").stdout


def test_a_hand_in_is_stored_before_its_check_and_the_next_run_finishes_it(tmp_path):
    season = Season(tmp_path, "a", "b").plan({"deadline": hours(1)})
    season.run()
    season.write("inbox/ada/bot.sh", "sleep 1\n" + season.source().partition("\n")[2])
    submit = season.start("submit", "inbox/ada")
    try:
        wait_until(lambda: season.sql("SELECT 1 FROM hand_ins WHERE verdict = 'checking'"))
        submit.send_signal(signal.SIGSTOP)
        season.plan({"deadline": this_moment()})
        assert "What ada handed in on time has no verdict yet" in season.run(status=1).stderr
        assert "no verdict yet" in season.arena("reveal", "--force", status=1).stderr
    finally:
        submit.kill()
        submit.communicate()
    assert season.board()["status"] == "provisional"
    season.run()
    assert (season.versions(), season.board()["status"]) == ({"a": 1, "b": 1, "ada": 1}, "final")


def test_results_in_another_folder_know_when_bots_were_submitted(tmp_path):
    season = Season(tmp_path).plan({"deadline": hours(-1)})
    for name in "ab":
        season.submit(name, "--received", hours(-2))
    season.run("--results", "elsewhere")
    [board] = season.leaderboards("--results", "elsewhere")
    assert (len(board["standings"]), board["status"]) == (2, "final")


def test_a_bot_that_is_submitted_to_another_folder_does_not_enter(tmp_path):
    season = Season(tmp_path, "a", "b").plan()
    assert "do not enter the contest" in season.submit("a", "--to", "trial").stderr
    assert (season / "trial/a/bot.sh").exists() and len(season.history("a")) == 1


def test_files_that_no_run_has_seen_are_a_version_even_if_a_hand_in_replaces_them(tmp_path):
    season = Season(tmp_path, "a", "b")
    season.plan({"deadline": this_moment()}).submit("a")
    shutil.rmtree(season / "results/bots")
    season.run()
    assert season.versions() == {"a": 1, "b": 1} and season.board()["complete"]


def test_an_archived_tournament_keeps_the_grades_of_those_who_have_left(course):
    before = grades(course)
    course.write("class.csv", "name,id,team\nBo Roe,3,Owls\n")
    course.plan(LADDER, roster="class.csv", house=["random"]).run()
    assert grades(course) == before
