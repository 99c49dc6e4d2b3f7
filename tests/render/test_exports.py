import csv
import io
import subprocess

import pytest
from rich.console import Console

from arena.render.tables import main_table
from arena.render.terminal import print_leaderboards
from arena.store import open_for_reading
from arena.tournament.standings import standings_of
from tests.harness import ARENA, Folder, actor, die

HOSTILE = ["=1+1", "a;@SUM(1)", "[red]x[/]", "<b>|*é*|</b>"]


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("contest"))
    bots = dict(zip(HOSTILE, (actor("quiet"), die(1), actor("vandal"), die(2)), strict=True))
    folder.contest(bots, {"format": "swiss", "swiss_rounds": 3, "games": 6}).run()
    return folder


def test_the_figures_agree_with_the_games(contest):
    games, [board] = contest.games(), contest.leaderboards()
    for row in board["standings"]:
        own = [(game, game["bots"].index(row["bot"])) for game in games if row["bot"] in game["bots"]]
        finished = [(game, seat) for game, seat in own if all(fault["seat"] != seat for fault in game["faults"])]
        assert (row["games"], row["forfeits"]) == (len(own), len(own) - len(finished))
        assert row["wins"] == sum(game["ranks"][seat] == 1 for game, seat in finished)
        assert row["win_interval"][0] <= row["win_rate"] <= row["win_interval"][1]
        assert sum(met["wins"] for met in row["head_to_head"]) == row["wins"]
        assert row["rounds"] == sum(game["rounds"] for game, _ in finished)
        if finished:
            score = sum(game["scores"][seat] for game, seat in finished)
            assert row["points_per_round"] == pytest.approx(score / row["rounds"], abs=1e-5)
            assert 0 < row["mean_ms"] <= row["worst_ms"]
    assert {row["bot"] for row in board["standings"] if row["missed_calls"]} == {"=1+1"}


def test_csv_has_no_formulas(contest):
    rows = list(csv.DictReader(io.StringIO(contest.arena("leaderboard", "--format", "csv").stdout)))
    assert {row["bot"] for row in rows} == {"'=1+1", "a;'@SUM(1)", *HOSTILE[2:]}
    assert not any(cell.startswith(tuple("=+-@")) for row in rows for cell in row.values())
    assert all(row["buchholz"] and row["win_rate_low"] and row["head_to_head"] for row in rows)


def test_names_stay_text_in_markdown_and_the_terminal(contest):
    markdown = contest.arena("leaderboard", "--format", "markdown", "--details").stdout
    assert r"| \<b\>\|\*é\*\|\</b\> |" in markdown and "<b>" not in markdown and "### Head to head" in markdown
    table = contest.arena("leaderboard", "--details").stdout
    assert all(name in table for name in HOSTILE) and "Sonneborn-Berger" in table and "Missed UNO" in table
    game = contest.games("--faults")[0]
    account = contest.arena("replay", game["id"]).stdout
    assert r"\x1b[2J" in account and "\x1b" not in account


def test_an_ascii_terminal_is_no_trouble(contest, monkeypatch):
    monkeypatch.setattr(contest, "env", {"PYTHONIOENCODING": "ascii"})
    assert "Win rate" in contest.arena("leaderboard").stdout


def test_a_closed_pipe_is_no_trouble(contest):
    listing = contest.start_cold("games")
    listing.stdout.close()
    assert listing.stderr.read() == ""
    listing.wait()


@pytest.mark.parametrize("width", [30, 60, 66, 72, 80])
def test_a_narrow_terminal_loses_no_name_and_no_figure(contest, width):
    with open_for_reading(contest / "results") as store:
        standings = standings_of(store, store.tournament("cup"))
    reporter = io.StringIO()
    print_leaderboards(Console(file=reporter, width=width), [standings], contest / "results", details=False)
    lines = [" ".join(line.split()) for line in reporter.getvalue().splitlines()]
    assert all(" ".join(row) in lines for row in main_table(standings).rows)


def test_the_games_that_a_bot_lost(contest):
    own = contest.games("--bot", "=1+1")
    lost = [game for game in own if game["ranks"][game["bots"].index("=1+1")] > 1]
    assert 0 < len(lost) < len(own) and contest.games("--bot", "=1+1", "--lost") == lost


def test_a_bot_with_no_games_has_no_grade_and_an_excluded_one_says_why(folder):
    folder.contest({"alone in the field": actor(), "broken": actor("exits_at_once")}).run(status=1)
    alone, _ = csv.DictReader(io.StringIO(folder.arena("leaderboard", "--format", "csv").stdout))
    assert (alone["games"], alone["rank"], alone["mu"]) == ("0", "", "")
    assert "broken is excluded from cup" in folder.arena("games", "--bot", "broken").stderr
    assert "Did you mean 'alone in the field'" in folder.arena("games", "--bot", "alone", status=2).stderr
    assert subprocess.run(["sh", "-c", '"$@" >&-', "-", *ARENA, "leaderboard"], cwd=folder.path).returncode == 0
