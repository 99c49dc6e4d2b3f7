import contextlib
import csv
import io
import os
import pty
import re
from collections import Counter

import pytest

from arena import __version__
from tests.harness import SEED, actor, dice, example


def test_one_worker_and_two_give_the_same_games_and_ratings(folder):
    swiss = {"name": "open", "format": "swiss", "swiss_rounds": 3}
    folder.contest(dice(*"abcde"), {}, {"name": "four", "seats": 4}, swiss)
    folder.run("--workers", 1)
    folder.run("--workers", 2, "--results", "two")
    assert len(folder.games()) == 40 + 20 + 24
    assert folder.games() == folder.games("--results", "two")
    ratings = [
        [(row["bot"], row["mu"], row["sigma"]) for board in folder.leaderboards(*flags) for row in board["standings"]]
        for flags in ((), ("--results", "two"))
    ]
    assert ratings[0] == ratings[1]


def test_a_scripted_winner_is_credited_in_every_seat(folder):
    bots = {"winner": actor(), **{name: actor("hoarder") for name in ("a", "x", "z")}}
    rules = {"rounds": 4, "max_turns": 150}
    folder.contest(
        bots, *({"name": f"of {seats}", "seats": seats, "games": seats, "rules": rules} for seats in (2, 3, 4))
    )
    folder.run()
    for seats, board in zip((2, 3, 4), folder.leaderboards(), strict=True):
        games = folder.games("--tournament", board["name"], "--bot", "winner")
        assert {game["bots"].index("winner") for game in games} == set(range(seats))
        assert all(game["bots"][game["ranks"].index(1)] == "winner" for game in games)
        best = board["standings"][0]
        assert (best["bot"], best["wins"], best["games"], best["win_rate"]) == ("winner", len(games), len(games), 1)
        assert all(met["losses"] == met["ties"] == 0 < met["wins"] for met in best["head_to_head"])


def test_each_deal_is_played_from_every_seat(folder):
    folder.contest(dice(*"abc"), {"seats": 3, "games": 5}).run()
    games = folder.games()
    assert len(games) == 6 and len({game["id"] for game in games}) == 6
    assert set(Counter((game["deal"], *seated) for game in games for seated in enumerate(game["bots"])).values()) == {1}
    assert len({game["deal"] for game in games}) == 2


def test_the_leaderboard_reads_plainly_and_the_workers_log(folder):
    done = folder.contest(
        {"tactician": example("tactician"), "random": example("random")}, {"games": 20, "rules": None}
    ).run()
    assert re.search(r"Rank +Bot +Rating +Could be +Win rate +Games +Forfeits", done.stdout)
    assert re.search(r"1 +tactician +\d\d\.\d\d ± \d\.\d\d +1 +\d+\.\d% +20 +0", done.stdout)
    assert (
        re.search(r"Sandbox: (full|confined)", done.stderr) and "games/s" in done.stderr and "\x1b" not in done.stderr
    )
    assert SEED not in done.stdout + done.stderr
    log = (folder / "results/arena.log").read_text()
    workers = set(re.findall(r"started worker (\d+)", log))
    assert set(re.findall(r"\[(\d+)\] played 10 games", log)) <= workers and log.count("played 10 games") == 2


def test_a_terminal_gets_a_live_bar(folder):
    folder.contest(dice("a", "b"), {"games": 600}).env["TERM"] = "xterm"
    ours, theirs = pty.openpty()
    run = folder.start_cold("run", stderr=theirs)
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", 0) as terminal, contextlib.suppress(OSError):
        while data := terminal.read(4096):
            shown += data
    run.communicate()
    assert re.search(r"━.* of 600 games, [\d.,]+ games/s, \d:\d\d:\d\d left", shown.decode())


def test_a_bot_that_cannot_start_is_excluded_and_the_rest_play(folder):
    folder.write("typo.py", "print('hello'")
    folder.write("blank.py", "")
    folder.write("empty/notes.md", "Nothing yet.")
    folder.contest(
        {
            **dice("a", "b"),
            "typo": "typo.py",
            "empty": "empty",
            "blank": "blank.py",
            "odd": actor() | {"run": "nosuchtool x"},
        }
    )
    assert "typo: It did not answer `hello`" in folder.run("--strict", status=1).stderr
    assert folder.stored() == 0
    assert "typo is excluded." in folder.run().stdout
    [board] = folder.leaderboards()
    reasons = {each["bot"]: each["reason"] for each in board["excluded"]}
    assert board["complete"] and [row["games"] for row in board["standings"]] == [4, 4]
    assert "SyntaxError" in reasons["typo"] and "wrong file" in reasons["empty"] and "`nosuchtool`" in reasons["odd"]
    assert "'blank.py' is empty" in reasons["blank"] and str(folder.path) not in str(reasons)
    rows = csv.DictReader(io.StringIO(folder.arena("leaderboard", "--format", "csv").stdout))
    assert {row["bot"] for row in rows if row["excluded"]} == reasons.keys()


def test_too_few_working_bots_fail_only_their_own_tournament(folder):
    bots = {**dice("a", "b"), "dead": actor("exits_at_once")}
    folder.contest(bots, {"bots": ["a", "dead"]}, {"name": "next", "bots": {"from": "cup", "top": 2}}, {"name": "fine"})
    done = folder.run(status=1)
    assert "1 working bot for 2 seats" in done.stdout and "cup and next could not be played" in done.stderr
    assert [board["complete"] for board in folder.leaderboards()] == [False, False, True]


def test_faults_are_results_and_come_with_a_command(folder):
    done = folder.contest({"good": actor(), "bad": actor("crash_at", 1)}, {"games": 10}).run()
    [board] = folder.leaderboards()
    assert [(row["bot"], row["forfeits"]) for row in board["standings"]] == [("good", 0), ("bad", 10)]
    assert Counter(game["faults"][0]["kind"] for game in folder.games()) == {"crash": 6, "absent": 4}
    assert folder.games("--faults", "--bot", "good") == []
    fault = folder.games("--faults", "--bot", "bad")[0]["faults"][0]
    assert fault["replay"] in done.stdout and "the bug" in fault["stderr"]
    assert folder.arena(*fault["replay"].split()[1:]).stdout.splitlines()[-1] == fault["request"]


def test_a_gauntlet_gives_every_candidate_the_same_deals(folder):
    folder.contest(dice(*"abxy"), {"format": "gauntlet", "against": ["x", "y"]}).run()
    seen = {bot: [(game["deal"], game["bots"].index(bot)) for game in folder.games("--bot", bot)] for bot in "ab"}
    assert seen["a"] == seen["b"] and len(seen["a"]) == 8 and len(folder.games()) == 16


def test_a_final_takes_the_leaders_of_a_swiss_ranked_by_points(folder):
    bots = {**dice(*"abc"), "x": actor("hoarder"), "y": actor("hoarder")}
    swiss = {"format": "swiss", "swiss_rounds": 5, "rank_by": "points", "rules": {"rounds": 2, "max_turns": 99}}
    folder.contest(bots, swiss, {"name": "final", "seats": 3, "bots": {"from": "cup", "top": 3}})
    assert "cup must be finished first" in folder.run("--tournament", "final", status=1).stderr
    folder.run()
    swiss, final = folder.leaderboards()
    points = [row["points"] for row in swiss["standings"]]
    assert points == sorted(points, reverse=True) and sum(points) == 15
    assert {row["byes"] for row in swiss["standings"]} == {1}
    assert len({frozenset(game["bots"]) for game in folder.games("--tournament", "cup")}) == 10
    assert sorted(row["bot"] for row in final["standings"]) == ["a", "b", "c"]
    folder.arena("verify")


def test_copies_of_one_bot_come_out_level(folder):
    folder.contest({name: example("random") for name in "abc"}, {"games": 20}).run()
    [board] = folder.leaderboards()
    assert {(row["rank"], row["mu"], tuple(row["rank_range"]), row["wins"]) for row in board["standings"]} == {
        (1, 25, (1, 3), 20)
    }


def test_results_go_beside_the_file_from_any_folder(folder):
    folder.contest(dice("a", "b"))
    elsewhere = type(folder)(folder.write("else where/.keep", "").parent)
    elsewhere.arena("run", "../tournaments.yaml")
    assert "no results in results" in elsewhere.arena("leaderboard", status=1).stderr
    assert len(folder.games()) == 4


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run", "missing.yaml"], "missing.yaml"),
        (["run", "--tournament", "cop"], "Did you mean 'cup'?"),
        (["run", "--max-time", "soon"], "like 90s"),
        (["run", "--workers", "0"], "--workers"),
        (["run", "--scheduler", "tls://127.0.0.1:1"], "--tls-ca-file"),
        (["compare", "random", "greedy", "--seats", "3"], "--against"),
        (["compare", "random", "greedy", "--edge", "3"], "0.03 for 3%"),
        (["check", "tactitian"], "Did you mean 'tactician'?"),
        (["new", "mine", "--lang", "cobol"], "python"),
    ],
    ids=str,
)
def test_a_mistake_exits_with_2_and_plays_nothing(folder, arguments, message):
    assert message in folder.contest(dice("a", "b")).arena(*arguments, status=2).stderr
    assert not (folder / "results").exists()


def test_version(folder):
    assert folder.arena("--version").stdout == f"arena {__version__}\n"
