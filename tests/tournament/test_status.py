"""A tournament's status, and the commands that write while a run is playing."""

import re

import pytest

from arena.model.status import TRANSITIONS, Event, Status, status_after
from tests.harness import ROOT, actor, dice, wait_until
from tests.tournament.seasons import Season, hours, this_moment

FINAL = {"name": "final", "bots": {"from": "cup", "top": 2}}


def test_the_table_in_the_docs_is_the_one_in_the_code():
    section = (ROOT / "docs/architecture.md").read_text().partition("| event | from | to |")[2].partition("\n\n")[0]
    rows = [line.split("|")[1:4] for line in section.splitlines()[2:]]
    documented = {
        Event(event.strip()): (tuple(re.findall(r"`(\w+)`", sources)) or tuple(Status), target.strip(" `"))
        for event, sources, target in rows
    }
    assert documented == TRANSITIONS
    with pytest.raises(ValueError, match="cannot happen"):
        status_after(Status.FINAL, Event.FIELD_CHOSEN)


def statuses(folder):
    return [(board["status"], board["winner"]) for board in folder.leaderboards()]


def test_a_tournament_goes_through_every_status_and_has_a_winner_only_at_the_end(folder):
    bots = {"good": actor(), "bad": actor("crash_at", 1)}
    folder.contest(bots, {"deadline": hours(1), "games": 1000}, FINAL).run("--max-time", "0s")
    assert statuses(folder) == [("provisional", None), ("waiting", None)]
    folder.contest(bots, {}, FINAL).run()
    assert statuses(folder) == [("open", None), ("open", None)]
    ended = {"deadline": this_moment(), "extensions": {"bad": hours(1)}}
    folder.contest(bots, ended).run()
    assert statuses(folder) == [("deciding", None)]
    ended["extensions"]["bad"] = this_moment()
    folder.contest(bots, ended).run()
    assert statuses(folder) == [("final", "good")]
    folder.contest(bots, ended | {"games": 1000}).run("--max-time", "0s")
    assert statuses(folder) == [("deciding", None)]
    assert folder.sql("SELECT reason FROM jury_log WHERE action = 'lengthen'") == [("`games` went from 4 to 1000.",)]
    folder.arena("freeze", "--undo", "--tournament", "cup")
    assert statuses(folder) == [("provisional", None)]


def test_a_shared_first_place_names_no_winner(folder):
    folder.contest({"a": actor(), "b": actor()}).run()
    folder.arena("reveal")
    assert statuses(folder) == [("final", None)]


@pytest.mark.slow
def test_every_command_writes_while_a_run_plays_and_the_run_undoes_none_of_it(tmp_path):
    season = Season(tmp_path, *"abc").plan({"name": "short", "seed": None})
    season.run()
    season.drop("a").plan({"name": "short", "seed": None}, {"games": 1_000_000})
    run = season.start("run", "--workers", 1)
    try:
        wait_until(lambda: season.leaderboards()[0]["complete"] and season.leaderboards()[-1]["name"] == "cup")
        assert "Deleted 8 superseded games and 1 superseded bot" in season.arena("prune").stdout
        season.submit("d")
        season.arena("disqualify", "c", "--reason", "Copied")
        game = season.games("--tournament", "short")[0]["id"]
        assert "played 1 game again" in season.arena("rejudge", game, "--reason", "Disputed").stdout
        assert "cup is frozen, with 4 bots" in season.arena("freeze", "--tournament", "cup").stdout
        assert run.poll() is None
        season.arena("reveal", "--tournament", "cup", "--force")
        games = season.board()["games"]
        run.communicate(timeout=120)
    finally:
        run.kill()
    board = season.board()
    assert (board["status"], board["games"], len(board["disqualified"])) == ("final", games, 1)
    assert [action for (action,) in season.sql("SELECT action FROM jury_log")] == ["disqualify", "rejudge", "freeze"]
    season.arena("verify", "--tournament", "short")


def test_the_jury_leaves_past_seasons_alone_unless_it_names_them_and_can_undo_that(folder):
    folder.contest(dice(*"abc"), {"games": 6}, FINAL).run()
    for name in ("cup", "final"):
        folder.arena("freeze", "--tournament", name)
    folder.contest(dice(*"abc"), {"name": "next"}).run()

    def past():
        return [folder.leaderboards("--tournament", name)[0] for name in ("cup", "final")]

    before = past()
    cheat = before[1]["standings"][0]["bot"]
    assert (
        "cup and final too, name each one or pass --archived"
        in folder.arena("disqualify", cheat, "--reason", "x").stdout
    )
    folder.run()
    assert past() == before and folder.leaderboards()[0]["disqualified"]

    folder.arena("disqualify", cheat, "--reason", "x", "--archived")
    assert past()[1]["status"] == "deciding"
    folder.run()
    final = past()[1]
    assert {row["bot"] for row in final["standings"]} == set("abc") - {cheat}
    assert (final["status"], final["archived"]) == ("final", True)

    folder.arena("disqualify", cheat, "--undo", "--archived")
    folder.run()
    assert past() == before


def test_a_rejudging_that_is_killed_is_finished_and_logged_once(folder):
    folder.contest({"good": actor(), "bad": actor("crash_at", 1)}, {"games": 600}).run()
    command = "rejudge", "--bot", "bad", "--reason", "Our disk", "--workers", 1
    rejudge = folder.start(*command)
    wait_until(lambda: folder.sql("SELECT 1 FROM jury_log"))
    rejudge.kill()
    rejudge.communicate()
    assert folder.sql("SELECT count(*) > 0 FROM rejudging") == [(1,)]
    folder.run()
    assert folder.sql("SELECT action, games FROM jury_log") == [("rejudge", 600)]
    assert folder.sql("SELECT count(*) FROM rejudged_games") == [(600,)]
