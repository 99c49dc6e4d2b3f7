"""The end of a contest: a final that is played once, a knockout, and its release from an embargo."""

import json

import pytest

from tests.harness import actor, dice
from tests.tournament.seasons import Season, hours, this_moment

pytestmark = pytest.mark.slow

FINAL = {"name": "final", "bots": {"from": "cup", "top": 2}}
KNOCKOUT = {"name": "final", "format": "knockout", "bots": {"from": "cup", "top": 5}}
FEW_REPLAYS = "--games", 10


@pytest.fixture
def season(tmp_path):
    return Season(tmp_path, "a", "b", "c")


def published(folder, *flags):
    folder.arena("publish", *flags)
    return {each["name"]: each for each in json.loads((folder / "site/standings.json").read_text())["tournaments"]}


def home(folder):
    return " ".join((folder / "site/index.html").read_text().split())


def test_a_final_waits_for_its_qualifier_and_plays_the_versions_that_qualified_once(season):
    assert "final: the top 2 of cup, once" in season.plan({"deadline": hours(1)}, FINAL).run().stderr
    assert [each["status"] for each in published(season).values()] == ["provisional", "waiting"]
    assert "takes new versions until" in home(season) and "place1" not in home(season)
    assert "must be finished first" in season.arena("freeze", "--tournament", "final", status=1).stderr

    season.plan({"deadline": this_moment()}, FINAL)
    assert "It came after the deadline of cup and final." in season.submit("a").stdout
    season.drop("b", "c").run()
    final = season.board("final")
    assert (final["status"], set(season.versions("final").values())) == ("final", {1})
    season.drop("a", "b", "c").run()
    assert season.board("final") == final

    season.plan({"name": "next"}).run()
    assert season.board("final") == final | {"archived": True}
    season.arena("publish")
    assert (season / "site/tournaments/final/index.html").is_file()


def test_only_a_later_deadline_of_its_own_lets_finalists_hand_in_again(season):
    cup = {"deadline": this_moment()}
    season.plan(cup, FINAL | {"deadline": hours(1)}).run()
    season.drop("a", "b", "c").run()
    seen = {game["deal"] for game in season.games("--tournament", "final")}
    assert (season.board("final")["status"], set(season.versions("final").values())) == ("provisional", {2})
    season.plan(cup, FINAL | {"deadline": this_moment()}).drop("a", "b", "c").run()
    assert (season.board("final")["status"], set(season.versions("final").values())) == ("final", {2})
    assert seen.isdisjoint(game["deal"] for game in season.games("--tournament", "final"))


def test_a_final_waits_for_its_qualifiers_extensions_and_is_unfrozen_with_it(season):
    cup = {"deadline": this_moment()}
    season.plan(cup | {"extensions": {"a": hours(1)}}, FINAL).run()
    assert season.board("final")["status"] == "waiting"
    season.plan(cup | {"extensions": {"a": this_moment()}}, FINAL).run()
    games = season.games()
    assert "Nor is final" in season.arena("freeze", "--tournament", "cup", "--undo").stdout
    season.run()
    assert (season.games(), season.board("final")["status"]) == (games, "final")

    season.arena("freeze", "--tournament", "cup", "--undo")
    season.plan({"deadline": hours(1)}, FINAL).run()
    assert (season.board("final")["status"], season.versions("final")) == ("waiting", {})


@pytest.mark.parametrize("cup", [{}, {"deadline": hours(1)}], ids=["open", "provisional"])
def test_a_final_that_leaves_the_file_with_its_frozen_qualifier_is_archived_with_it(season, cup):
    season.plan(cup, FINAL).run()
    before = season.games("--tournament", "final")
    season.arena("freeze", "--tournament", "cup")
    season.drop("a", "b", "c").plan({"name": "next"}).run()
    final = season.board("final")
    assert (final["archived"], final["status"], set(season.versions("final").values())) == (True, "final", {1})
    assert cup or season.games("--tournament", "final") == before


def test_a_knockout_is_seeded_by_its_qualifier_and_is_released_round_by_round(folder):
    bots = dice(*"abcdef") | {"house": actor()}
    folder.contest(bots, {"games": 20}, KNOCKOUT | {"embargo": True}, house=["house"]).run()
    folder.arena("freeze", "--tournament", "cup")
    assert "final is under embargo, until `arena release" in folder.run().stderr
    cup, final = folder.leaderboards()
    seeds = {seat["seed"]: seat["bot"] for match in final["bracket"][0]["matches"] for seat in match["seats"]}
    assert [seeds[seed] for seed in sorted(seeds)] == [row["bot"] for row in cup["standings"] if row["rank"]][:5]
    assert [row["rank"] for row in final["standings"]] == [1, 2, 3, 3, 5]
    assert [final["winner"]] == final["bracket"][-1]["matches"][0]["through"]
    games = folder.games("--tournament", "final")

    folder.contest(bots, {"games": 20}, KNOCKOUT, house=["house"]).run()  # only a release lifts it
    folder.arena("reveal")
    assert "under embargo" in folder.arena("export", "out", "--tournament", "final", status=1).stderr
    assert "only 3 rounds" in folder.arena("release", "--tournament", "final", "--round", 4, status=2).stderr
    for number in (0, 1, 2):
        if number:
            folder.arena("release", "--tournament", "final", "--round", number)
        shown = published(folder, *FEW_REPLAYS)["final"]
        assert (shown["status"], shown["winner"], shown["seed"]) == ("deciding", None, None)
        assert shown["games"] == sum(game["knockout_round"] <= number for game in games)
        assert shown["bracket"][:number] == final["bracket"][:number]
        assert all(seat["score"] is None for seat in shown["bracket"][number]["matches"][-1]["seats"])
        assert published(folder, "--anonymous", *FEW_REPLAYS)["final"]["games"] == shown["games"]
    folder.arena("release", "--tournament", "final", "--round", 3)
    anonymous = published(folder, "--anonymous")["final"]
    assert [row["rank"] for row in anonymous["standings"]] == [1, 2, 3, 3, 5]
    assert published(folder)["final"]["bracket"] == final["bracket"]
    assert f"<bdi>{final['winner']}</bdi></a></strong> has won" in home(folder)
    assert home(folder).count("place1") == 1
    assert "all check out" in folder.arena("verify").stdout


def test_an_embargo_on_a_swiss_hides_its_later_pairings_and_its_final(folder):
    swiss = {"format": "swiss", "swiss_rounds": 3, "embargo": True}
    folder.contest(dice(*"abcd"), swiss, FINAL).run()
    assert "Release that first" in folder.arena("release", "--tournament", "final", status=1).stderr
    folder.arena("release", "--tournament", "cup", "--round", 1)
    finalist = folder.leaderboards()[1]["standings"][0]["bot"]
    folder.arena("disqualify", finalist, "--tournament", "final", "--reason", "Rude")
    cup, final = published(folder).values()
    assert (cup["games"], cup["went_through"], final["standings"]) == (8, {"final": []}, [])
    assert (folder / "site/tournaments/cup/index.html").read_text().count("<summary>Swiss round") == 1
    assert "Rude" not in (folder / "site/jury.html").read_text()
    folder.arena("release", "--tournament", "cup")
    assert [each["games"] for each in published(folder).values()] == [24, 4]
    assert "no embargo" in folder.arena("release", "--tournament", "cup", status=1).stderr


def test_an_embargo_that_no_run_has_seen_holds_for_the_next_publishing(folder):
    folder.contest(dice(*"ab")).run()
    assert published(folder)["cup"]["games"] and list(folder.path.glob("site/games/*"))
    folder.contest(dice(*"ab"), {"embargo": True})
    assert not published(folder)["cup"]["games"] and not list(folder.path.glob("site/games/*"))
    folder.arena("release", "--tournament", "cup")
    assert published(folder)["cup"]["games"]


@pytest.mark.parametrize(("seats", "bots"), [(3, 7), (4, 7), (10, 12)])
def test_a_knockout_at_larger_tables(folder, seats, bots):
    field = dice(*map(str, range(bots)))
    folder.contest(field, {"format": "knockout", "seats": seats, "games": seats}, house=["random"])
    assert "Won the final" in folder.run().stdout
    [cup] = published(folder).values()
    assert {row["bot"] for row in cup["standings"]} == field.keys()
    assert [row["rank"] for row in cup["standings"]].count(1) == 1 and cup["complete"]
    assert "nothing to play" in folder.run().stderr and "all check out" in folder.arena("verify").stdout


def test_copies_of_one_bot_play_on_and_then_go_by_seed(season):
    season.plan({"format": "knockout", "bots": ["a", "b"], "deadline": this_moment()}).run()
    cup = season.board()
    [match] = cup["bracket"][0]["matches"]
    assert (cup["games"], match["by_seed"], cup["winner"]) == (24, True, match["seats"][0]["bot"])
    season.arena("publish")
    assert "is within the error" in home(season)


def test_a_disqualified_qualifier_leaves_its_seed_to_the_next_in_line(folder):
    folder.contest(dice(*"abcde"), {"games": 20}, KNOCKOUT | {"bots": {"from": "cup", "top": 4}}).run()
    folder.arena("freeze", "--tournament", "cup")
    folder.run()
    cup, before = folder.leaderboards()
    first, *_, fifth = (row["bot"] for row in cup["standings"])
    folder.arena("disqualify", first, "--reason", "Cheating")
    folder.run()
    after = folder.leaderboards()[1]
    replaced, other = after["bracket"][0]["matches"]
    assert (replaced["seats"][0]["bot"], other) == (fifth, before["bracket"][0]["matches"][1])
    assert after["status"] == "final" and "all check out" in folder.arena("verify").stdout


def test_in_a_chain_of_finals_each_place_is_refilled_from_the_new_result_before_it(folder):
    semi = {"name": "semi", "games": 20, "bots": {"from": "cup", "top": 3}}
    folder.contest(dice(*"abcde"), {}, semi, FINAL | {"bots": {"from": "semi", "top": 2}}).run()
    folder.arena("freeze", "--tournament", "cup")
    folder.run()
    cheat, rival = (row["bot"] for row in folder.leaderboards()[1]["standings"][:2])
    folder.arena("disqualify", cheat, "--reason", "Cheating")
    stages = folder.run().stderr
    assert stages.index("Seed hash of semi") < stages.index("final: round robin")
    _, semi, final = folder.leaderboards()
    next_in_line = next(row["bot"] for row in semi["standings"] if row["bot"] != rival)
    assert ({row["bot"] for row in final["standings"]}, final["status"]) == ({rival, next_in_line}, "final")


def test_a_bot_that_stops_starting_holds_up_a_result_only_until_it_is_disqualified(season):
    switches = season.write("offered/note", "").parent
    season.write("submissions/a/bot.sh", f"[ -e {switches}/off ] && exit 3\n{season.source()}")
    final = FINAL | {"bots": {"from": "cup", "top": 3}}
    top = {"sandbox": {"read": [str(switches)]}}
    season.plan({"deadline": hours(1)}, final, **top).run()
    season.arena("freeze", "--tournament", "cup")
    (switches / "off").touch()
    assert "go on without it by `arena disqualify`" in season.run(status=1).stderr
    assert (season.board("final")["status"], season.board("final")["excluded"]) == ("deciding", [])
    season.arena("disqualify", "a", "--tournament", "final", "--reason", "It does not start")
    season.run()
    assert (season.board("final")["status"], set(season.versions("final"))) == ("final", {"b", "c"})


def test_a_knockout_with_too_few_bots_is_published_and_is_not_final(season):
    knockout = KNOCKOUT | {"bots": {"from": "cup", "top": 2}}
    season.plan({"deadline": this_moment(), "bots": ["a", "b"]}, knockout).run()
    season.arena("disqualify", "a", "--reason", "Cheating")
    assert "too few bots" in season.run(status=1).stderr
    assert published(season)["final"]["status"] == "deciding"


def test_a_knockout_names_no_winner_while_an_extension_is_open(season):
    shown = season.plan({"format": "knockout", "deadline": this_moment(), "extensions": {"a": hours(1)}}).run().stdout
    assert "results may change" in shown and "Won the final" not in shown


def test_rejudging_reopens_a_knockout_and_tells_of_a_final_with_other_leaders(season):
    switches = season.write("offered/note", "").parent
    (switches / "off").touch()
    quits = f'[ -e {switches}/off ] && read line && echo \'{{"action":"ready"}}\' && exit 3\n'
    for name in "ab":
        season.write(f"submissions/{name}/bot.sh", quits + season.source())
    season.drop("d")
    cup = {"format": "knockout", "bots": ["a", "d"], "deadline": this_moment()}
    league = {"name": "league", "deadline": this_moment(), "bots": ["a", "b", "weak", "d"]}
    final = FINAL | {"bots": {"from": "league", "top": 2}}
    season.plan(cup, league, final, bots={"weak": actor("hoarder")}, sandbox={"read": [str(switches)]}).run()
    assert (season.board()["winner"], season.board()["games"]) == ("d", 4)
    finalists = set(season.versions("final"))
    (switches / "off").unlink()
    for name in "ba":
        told = season.arena("rejudge", "--bot", name, "--reason", "The machine failed").stdout
    assert "cup is not over" in told
    warnings = season.run().stderr
    assert (season.board()["status"], season.board()["games"]) == ("final", 24)
    assert "weak" in finalists and "league has new leaders, and final is frozen" in warnings
