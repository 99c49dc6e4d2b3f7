"""No result that decides anything rests on games that an entrant could have seen before choosing their version."""

import csv

import pytest

from tests.harness import Folder
from tests.tournament.seasons import Season, hours, this_moment

pytestmark = pytest.mark.slow

GAUNTLET = {"format": "gauntlet", "against": ["random"]}
LADDER = {"format": "ladder", "games": 2, "games_per_bot": 8}
FORMATS = [{"format": "round-robin"}, {"format": "swiss"}, {"format": "knockout"}, GAUNTLET, LADDER]


@pytest.fixture
def season(tmp_path):
    return Season(tmp_path, "a", "b", "c")


def deals(season, *flags):
    return {game["deal"] for game in season.games(*flags)}


def ids(season, *flags):
    return {game["id"] for game in season.games(*flags)}


def grades(season):
    rows = csv.DictReader(season.arena("grades", "--threshold", "0%").stdout.splitlines())
    return {row["bot"]: (row["certain"], row["status"]) for row in rows}


@pytest.mark.parametrize("cup", FORMATS, ids=lambda cup: cup["format"])
def test_after_the_deadline_only_new_deals_count(season, cup):
    season.plan(cup | {"deadline": hours(1)}, house=["random"])
    assert "Provisional: these games are practice." in season.run().stdout
    season.drop("a").run()
    practice, seen = ids(season, "--all"), deals(season, "--all")
    assert (season.board()["status"], season.board()["winner"]) == ("provisional", None)
    for form in ("csv", "markdown"):
        assert "provisional" in season.arena("leaderboard", "--format", form).stdout.lower()

    season.plan(cup | {"deadline": this_moment()}, house=["random"])
    assert "deciding games" in season.run().stderr
    board = season.board()
    assert (board["status"], board["games"]) == ("final", len(season.games()))
    assert board["games"] and seen.isdisjoint(deals(season))
    assert {game["id"] for game in season.games("--all") if not game["counts"]} == practice
    assert season.arena("replay", min(practice)).stdout
    assert season.history("a")[-1]["rating"]["games"] == next(r["games"] for r in board["standings"] if r["bot"] == "a")
    if cup is LADDER:
        assert min(row["games"] for row in board["standings"]) >= 8
    if cup is GAUNTLET:
        assert deals(season, "--bot", "a") == deals(season, "--bot", "b")

    season.drop("b").run()
    season.arena("reveal")
    season.arena("export", "out", "--tournament", "cup")
    assert "all check out" in season.arena("verify", "--results", "out").stdout
    assert season.leaderboards("--results", "out")[0]["standings"] == board["standings"]


def test_a_freeze_before_the_deadline_plays_the_deciding_games_and_only_those_give_a_certain_grade(season):
    season.plan(GAUNTLET | {"deadline": hours(1), "games": 10}).run()
    seen = deals(season)
    assert set(grades(season).values()) == {("no", "provisional")}
    season.arena("feedback", "pages", "--no-review")
    assert "these games are practice" in (season / "pages/a.html").read_text()
    assert "Only its deciding games count" in season.arena("freeze", "--tournament", "cup").stdout
    assert set(grades(season).values()) == {("yes", "final")}
    assert len(deals(season) - seen) == 5


def test_a_finished_tournament_with_no_deadline_and_no_server_is_frozen_as_it_is(season):
    season.plan(GAUNTLET).run()
    before = season.games()
    season.arena("freeze", "--tournament", "cup")
    season.run()
    assert season.games("--all") == [game | {"counts": True, "rejudged": False} for game in before]

    season.arena("freeze", "--tournament", "cup", "--undo")
    season.drop("a").run()
    assert deals(season, "--bot", "a").isdisjoint(game["deal"] for game in before)
    assert season.games("--bot", "b") == [game for game in before if "b" in game["bots"]]


@pytest.mark.parametrize("cup", [GAUNTLET, {"format": "round-robin"}, LADDER], ids=lambda cup: cup["format"])
def test_an_extension_gets_no_deal_that_has_been_played_and_its_practice_does_not_count(season, cup):
    cup = cup | {"deadline": this_moment()}
    season.plan(cup).run()
    others = {game["id"] for game in season.games() if "a" not in game["bots"]}
    season.plan(cup | {"extensions": {"a": hours(1)}})
    for _ in range(2):
        seen, counted = deals(season, "--all"), ids(season)
        season.drop("a").run()
        assert seen.isdisjoint(game["deal"] for game in season.games() if game["id"] not in counted)
        assert (season.board()["status"], season.board()["winner"]) == ("deciding", None)
    if cup["format"] == "gauntlet":
        assert (grades(season)["a"], grades(season)["b"][1]) == (("no", "provisional"), "deciding")

    seen = deals(season, "--all")
    season.plan(cup | {"extensions": {"a": this_moment()}}).run()
    board = season.board()
    [row] = (row for row in board["standings"] if row["bot"] == "a")
    assert (board["status"], row["version"]) == ("final", 3)
    assert row["games"] == sum(game["deal"] not in seen for game in season.games("--bot", "a")) > 0
    assert others <= ids(season)
    assert "all check out" in season.arena("verify").stdout


def test_unfreezing_deals_again_only_for_what_could_have_been_chosen_since(season):
    start = this_moment()
    cup = GAUNTLET | {"deadline": this_moment()}
    season.plan(cup).run()
    first, seen = ids(season), deals(season)
    season.submit("d", "--received", start)
    season.arena("freeze", "--tournament", "cup", "--undo")
    season.run()
    assert ids(season) - ids(season, "--bot", "d") == first
    assert deals(season, "--bot", "d") and seen.isdisjoint(deals(season, "--bot", "d"))

    seen = deals(season, "--all")
    season.arena("freeze", "--tournament", "cup", "--undo")
    season.plan(cup | {"deadline": this_moment()}).run()
    assert season.board()["status"] == "final" and seen.isdisjoint(deals(season))


def test_restoring_or_archiving_a_provisional_tournament_does_not_make_its_practice_count(season):
    season.plan({"deadline": hours(1)}, {"name": "other", "deadline": hours(1)}).run()
    season.drop("a").plan({"deadline": hours(1)}).run()
    seen = deals(season, "--all")
    season.arena("freeze", "--tournament", "cup", "--restore")
    season.arena("freeze", "--tournament", "other")
    for name in ("cup", "other"):
        assert (season.board(name)["status"], season.versions(name)["a"]) == ("final", 1)
        assert seen.isdisjoint(deals(season, "--tournament", name))


def test_deciding_deals_follow_from_a_good_seed_and_not_from_one_that_can_be_guessed(tmp_path):
    def decided(name, **cup):
        (tmp_path / name).mkdir()
        season = Season(tmp_path / name, "a", "b")
        season.plan(cup | {"deadline": this_moment()}).run()
        season.arena("publish")
        return deals(season), season.board()["seed_hash"] in (season / "site/index.html").read_text()

    assert decided("one") == decided("two") and decided("three")[1]
    (first, is_hash_shown), (second, _) = decided("four", seed="7"), decided("five", seed="7")
    assert first.isdisjoint(second) and not is_hash_shown


def test_going_back_on_a_ladder_earns_no_earlier_result(season):
    season.plan(LADDER).run()
    first = (season / "submissions/a/bot.sh").read_text()
    season.drop("a").run()
    before, earlier_games = ids(season), season.history("a")[0]["rating"]["games"]
    season.write("submissions/a/bot.sh", first)
    season.run()
    one, _, three = season.history("a")
    assert (one["hash"], one["rating"]["games"]) == (three["hash"], earlier_games)
    assert three["rating"]["games"] == len(ids(season, "--bot", "a") - before) >= 8
    assert "nothing to play" in season.run().stderr and "all check out" in season.arena("verify").stdout


def test_a_ladder_ranks_no_version_that_has_played_too_little(season):
    season.plan(LADDER).run()
    assert [bool(row["rank"]) for row in season.board()["standings"]] == [True] * 3
    stopped = season.plan(LADDER | {"games_per_bot": 4000}).run("--max-time", "0.01s")
    assert [(row["rank"], row["games"] > 0) for row in season.board()["standings"]] == [(None, True)] * 3
    assert " new " in stopped.stdout
    season.arena("publish")
    assert (season / "site/index.html").read_text().count("too few games for a rank") == 3


def test_verify_notices_practice_games_among_deciding_ones(season):
    season.plan({"deadline": hours(1)}).run()
    [[participants]] = season.sql("SELECT participants FROM tournaments")
    schedule = season.sql("SELECT match, position FROM schedule")
    season.arena("freeze", "--tournament", "cup")
    season.sql("UPDATE tournaments SET participants = ?", participants)
    for match, position in schedule:
        season.sql("UPDATE schedule SET match = ? WHERE position = ?", match, position)
    assert "not deciding games" in Folder(season.path).arena("verify", status=1).stdout


def test_restoring_an_unfrozen_tournament_brings_its_deciding_games_back(season):
    cup = {"deadline": this_moment()}
    season.plan(cup).run()
    board = season.board()
    season.arena("freeze", "--tournament", "cup", "--undo")
    season.plan(cup | {"bots": ["a", "b"]}).run()
    season.arena("freeze", "--tournament", "cup", "--restore")
    assert season.board() == board


def test_a_bot_that_is_disqualified_before_the_deadline_plays_no_deciding_game_unless_it_is_put_back(season):
    season.plan({"format": "knockout", "deadline": hours(1)}).run()
    season.arena("disqualify", "a", "--reason", "Cheating")
    season.arena("freeze", "--tournament", "cup")
    assert {bot for game in season.games() for bot in game["bots"]} == {"b", "c"}
    season.arena("disqualify", "a", "--undo")
    season.run()
    assert (season.games("--bot", "a") != [], season.board()["status"]) == (True, "final")
