"""Disqualifying, rejudging, exporting and backing up."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from arena.bots.submissions import locked
from arena.store import rows
from tests.harness import ROOT, SEED, Folder, dice, wait_until
from tests.tournament.seasons import Season

pytestmark = pytest.mark.slow

FINAL = {"name": "final", "bots": {"from": "cup", "top": 3}, "seed": None}


def order(board):
    return [row["bot"] for row in board["standings"]]


@pytest.mark.parametrize("frozen", [False, True], ids=["frozen by its qualifier", "frozen by the jury"])
def test_fourth_place_moves_up_from_a_closed_qualifier_and_undoing_it_plays_nothing(folder, frozen):
    folder.contest(dice(*"abcde"), {"games": 6}, FINAL).run()
    folder.arena("reveal", "--tournament", "cup")
    if frozen:
        folder.arena("freeze", "--tournament", "final")
    folder.run()
    before = folder.leaderboards()
    cheat, *others = order(before[0])
    assert "needs a reason" in folder.arena("disqualify", cheat, status=2).stderr
    folder.arena("disqualify", cheat, "--reason", "Copied <code>")
    folder.arena("verify")
    folder.run()
    cup, final = folder.leaderboards()
    assert order(cup) == others and cup["standings"][0]["rank"] == 1 and cup["games"] == before[0]["games"]
    assert cup["disqualified"] == [{"bot": cheat, "label": cheat, "reason": "Copied <code>"}]
    assert sorted(order(final)) == sorted(others[:3]) and final["complete"]
    assert f"{cheat} is disqualified. Copied <code>" in folder.arena("leaderboard").stdout
    folder.arena("verify")

    stored = folder.stored()
    folder.arena("disqualify", cheat, "--undo")
    folder.run()
    assert folder.leaderboards() == before and folder.stored() == stored
    assert "nothing to undo" in folder.arena("disqualify", cheat, "--undo", status=1).stderr


def test_a_disqualification_can_be_for_one_tournament_and_covers_new_ones_otherwise(tmp_path):
    season = Season(tmp_path, *"abc").plan({}, {"name": "other"})
    season.run()
    season.arena("disqualify", "a", "--tournament", "cup", "--reason", "Late")
    season.arena("disqualify", "b", "--reason", "Copied")
    season.drop("b").plan({}, {"name": "other"}, {"name": "new"}).run()
    assert [sorted(order(board)) for board in season.leaderboards()] == [["c"], ["a", "c"], ["a", "c"]]
    assert season.stored() == 12 + 12 + 4 and "Deleted 0 superseded games" in season.arena("prune").stdout


@pytest.mark.parametrize("kind", [{}, {"format": "swiss"}], ids=["round robin", "swiss"])
def test_forfeits_that_the_host_caused_are_played_again_and_the_pairings_stand(folder, kind):
    switch = folder.write("offered/on", "")
    starter = (ROOT / "bots/starters/python/bot.py").read_text()
    folder.write(
        "flaky.py",
        starter.replace(
            "def choose(", f"def choose(message):\n    open({str(switch)!r})\n    return ok(message)\n\n\ndef ok("
        ),
    )
    switch.unlink()
    folder.contest(dice(*"abcde") | {"flaky": "flaky.py"}, kind, sandbox={"read": ["offered"]}).run()
    folder.arena("reveal")
    before, forfeited = folder.games(), [game["id"] for game in folder.games("--faults")]
    switch.touch()
    assert (
        f"played {len(forfeited)} games again"
        in folder.arena("rejudge", "--bot", "flaky", "--reason", "Our disk").stdout
    )
    assert (
        forfeited
        and not folder.games("--faults")
        and [game["id"] for game in folder.games()] == [game["id"] for game in before]
    )
    assert sorted(game["id"] for game in folder.games("--all", "--faults") if game["rejudged"]) == sorted(forfeited)
    assert "forfeits" in folder.arena("replay", forfeited[0], "--original").stdout
    assert folder.sql("SELECT action, bot, reason, games FROM jury_log") == [
        ("rejudge", "flaky", "Our disk", len(forfeited))
    ]
    folder.arena("verify")


def test_a_damaged_game_stops_pruning_and_can_be_played_again(folder):
    folder.contest(dice(*"abc")).run()
    folder.contest(dice(*"ab")).run()
    games = folder.games()
    match = rows.match_number(games[1]["match"])
    folder.sql("UPDATE games SET moves = substr(moves, 1, 5) WHERE match = ? AND number = 1", match)
    folder.sql("UPDATE games SET figures = 7 WHERE match = ? AND number = 2", match)
    assert "rejudge --damaged" in folder.arena("verify", status=1).stderr
    assert "2 damaged games" in folder.arena("prune", status=1).stderr and folder.stored() == 12
    assert "played 2 games again" in folder.arena("rejudge", "--damaged").stdout
    assert folder.games() == games and len(folder.games("--all")) == 13
    folder.arena("verify")
    assert "Say which games" in folder.arena("rejudge", status=2).stderr
    superseded = folder.games("--all", "--bot", "c")[0]["id"]
    assert "does not count" in folder.arena("rejudge", superseded, "--reason", "Why not", status=2).stderr


def test_an_export_holds_one_revealed_tournament_and_no_other_secret(folder):
    folder.contest(dice(*"abcd"), {"seed": "an earlier seed, never revealed"}).run()
    folder.contest(dice(*"abcd"), {}, FINAL | {"name": "play-off"}).run()
    assert "still secret" in folder.arena("export", "out", "--tournament", "cup", status=1).stderr
    folder.arena("reveal", "--tournament", "cup")
    folder.arena("export", "out", "--tournament", "cup")
    assert "cup: 24 games" in folder.arena("verify", "--results", "out").stdout
    assert folder.leaderboards("--results", "out") == folder.leaderboards("--tournament", "cup")
    exported = b"".join(file.read_bytes() for file in (folder / "out").iterdir())
    [(secret,)] = folder.sql("SELECT seed FROM secret_seeds")
    with closing(sqlite3.connect(folder / "out/arena.db")) as copy:
        keys = {key for (key,) in folder.sql("SELECT key FROM games")} - {
            key for (key,) in copy.execute("SELECT key FROM games")
        }
    assert SEED.encode() in exported and len(keys) == 18
    assert not any(hidden in exported for hidden in (secret.encode(), b"earlier seed", b"play-off", *keys))
    assert "in use" in folder.arena("export", "out", "--tournament", "cup", status=2).stderr


def test_a_backup_during_a_run_opens_as_it_is_and_plays_on(tmp_path):
    (tmp_path / "contest").mkdir()
    season = Season(tmp_path / "contest", "a").plan({"games": 1_000_000, "seed": None}, about="about.md")
    season.write("about.md", "Welcome")
    season.drop("b").submit("b")
    run = season.start("run", "--workers", 1)
    try:
        stored = wait_until(season.stored)
        season.arena("backup", tmp_path / "copy")
    finally:
        run.kill()
        run.communicate()
    copy = Folder(tmp_path / "copy")
    games = copy.games()
    assert len(games) >= stored and {game["id"] for game in games} <= {game["id"] for game in season.games()}
    assert not list(copy.path.rglob("*-wal")) and copy.path.stat().st_mode & 0o077 == 0
    assert "because the last run did not finish" in copy.run("--max-time", "1s").stderr
    assert copy.leaderboards()[0]["seed_hash"] == season.board()["seed_hash"]
    assert copy.arena("history", "b").stdout.count("accepted") == season.arena("history", "b").stdout.count("accepted")
    assert "is inside" in season.arena("backup", "results/copy", status=2).stderr


def test_a_backup_is_whole_or_it_fails(tmp_path):
    (tmp_path / "contest").mkdir()
    (tmp_path / "class.csv").write_text("name\na\nb\n")
    season = Season(tmp_path / "contest", "a", "b").plan(roster=str(tmp_path / "class.csv"), sandbox={"read": ["data"]})
    season.write("data/weights", "1")
    season.run()
    assert "class.csv is outside" in season.arena("backup", tmp_path / "whole").stderr
    assert (tmp_path / "whole/data/weights").is_file() and list(tmp_path.glob("whole/outside*/**/class.csv"))

    season.write("tournaments.yaml", "tournaments: [{nme: cup}]")
    assert "Nothing was copied" in season.arena("backup", tmp_path / "copy", status=2).stderr
    [[page]] = season.sql("SELECT rootpage FROM sqlite_master WHERE name = 'matches_by_tournament'")
    [[size]] = season.sql("PRAGMA page_size")
    with open(season / "results/arena.db", "r+b") as file:
        file.seek((page - 1) * size)
        file.write(b"\xff" * 64)
    assert "damaged" in season.arena("backup", tmp_path / "copy", "--results-only", status=1).stderr
    assert not (tmp_path / "copy").exists()


def test_a_backup_waits_while_a_submission_is_being_replaced(tmp_path):
    (tmp_path / "contest").mkdir()
    season = Season(tmp_path / "contest", "a", "b").plan({"games": 2})
    season.run()
    bot = next((season / "submissions").glob("a*"))
    with locked(bot.parent, writing=True):
        moved = bot.rename(tmp_path / "away")
        backup = season.start("backup", tmp_path / "copy")
        wait_until(
            lambda: backup.poll() is not None or re.search(f"-> FLOCK.* {backup.pid} ", Path("/proc/locks").read_text())
        )
        moved.rename(bot)
    backup.communicate()
    assert (tmp_path / "copy/submissions" / bot.name).exists()
