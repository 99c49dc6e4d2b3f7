"""`arena tune`, and the parameters and arguments that a bot is started with."""

import json
import signal

import pytest

from tests.dask_cluster import Cluster
from tests.harness import example, wait_until

BOT = """
import argparse, json, random, sys
parser = argparse.ArgumentParser()
parser.add_argument("--draws", type=int, required=True)  # in a hundred turns on which it could play
parser.add_argument("--idle", type=float, required=True)
given = parser.parse_args()
print("started with", given.draws, given.idle, file=sys.stderr)
rng = random.Random(str(given))
for message in map(json.loads, sys.stdin):
    if "legal" in message:
        draws = rng.randrange(100) < given.draws and {"action": "draw"} in message["legal"]
        print(json.dumps({"action": "draw"} if draws else message["legal"][0]), flush=True)
"""
BOT_FILE = """run: python3 -S bot.py
parameters:
  draws: {value: 35, min: 0, max: 40}  # fewer are better
  idle: {value: 0.5, min: 0, max: 1}
"""
SHORT = "--rounds", 1, "--seed", "fixed"


@pytest.fixture
def author(folder):
    folder.env["XDG_CACHE_HOME"] = str(folder / "cache")
    folder.write("owl/bot.py", BOT)
    folder.write("owl/bot.yaml", BOT_FILE)
    return folder


def tries(author):
    return [line for file in author.path.glob("cache/*/tuning/*/tries.jsonl") for line in file.read_text().split()]


def test_better_values_are_found_shown_and_saved_only_when_asked(author):
    arguments = "tune", "owl", *SHORT, "--max-games", 800
    done = author.arena(*arguments)
    assert done.stderr.count(" games: draws=") >= 5
    assert "draws  35 -> " in done.stdout and "are stronger" in done.stdout and "with --write" in done.stdout
    assert (author / "owl/bot.yaml").read_text() == BOT_FILE

    before = tries(author)
    result = json.loads(author.arena(*arguments, "--write", "--json").stdout)
    assert tries(author) == before and result["games"] <= 800
    assert (result["verdict"], result["written"], result["start"]) == ("stronger", True, {"draws": 35, "idle": 0.5})
    draws, idle = result["parameters"].values()
    assert draws < 15 and "draws" not in result["no_difference"]
    assert (author / "owl/bot.yaml").read_text() == BOT_FILE.replace("35", str(draws)).replace("0.5", str(idle))
    assert f"started with {draws} {idle}" in author.arena("watch", "owl", *SHORT, "--no-review").stdout


def test_values_that_did_not_win_are_not_saved(author):
    author.write("owl/bot.py", BOT.replace("str(given)", "1"))
    assert "won only with --args" in author.arena("tune", "owl", "--args=--draws=0", "--write", status=2).stderr
    fixed = author.write("owl/bot.yaml", BOT_FILE.replace("bot.py", "bot.py --draws=0")).read_text()
    printed = author.arena("tune", "owl", *SHORT, "--max-games", 200, "--write").stdout
    assert "idle made no difference" in printed and "draws" not in printed and "is left as it was" in printed
    assert (author / "owl/bot.yaml").read_text() == fixed


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_it_goes_on_where_it_was_stopped(author, ending):
    run = author.start("tune", "owl", *SHORT, "--max-games", 100_000)
    wait_until(lambda: len(tries(author)) > 12)
    assert "making the same search" in author.arena("tune", "owl", *SHORT, status=1).stderr
    run.send_signal(ending)
    assert ("Run the same command again" in run.communicate()[1]) == (ending == signal.SIGINT)
    before = tries(author)
    [file] = author.path.glob("cache/*/tuning/*/tries.jsonl")
    file.write_text(file.read_text() + '\n[99,9.5,{"draws":')

    done = author.arena("tune", "owl", *SHORT, "--max-games", 10 * (len(before) + 3) + 1)
    assert f"Going on from {8 * len(before):,} games" in done.stderr
    assert tries(author)[: len(before)] == before and len(tries(author)) == len(before) + 1 + 3


def test_against_others_at_a_larger_table_until_the_time_is_up(author):
    arguments = "--against", "greedy", "random", "--seats", 3, "--max-time", "3s", "--json"
    result = json.loads(author.arena("tune", "owl", *SHORT, *arguments).stdout)
    assert result["games"] == 6 * len(tries(author)) + (result["test"] or {"games": 0})["games"]
    before = tries(author)
    assert json.loads(author.arena("tune", "owl", *SHORT, *arguments).stdout)["parameters"] == result["parameters"]
    assert tries(author) == before


def test_on_a_cluster(author):
    with Cluster(author / "cluster") as cluster:
        cluster.add_workers({})
        done = author.arena("tune", "owl", *SHORT, "--max-games", 100, "--scheduler", cluster.address, "--json")
        assert list((author / "cluster").glob("*/uno-arena/cluster/bots/*"))
    assert json.loads(done.stdout)["games"] > 8 * len(tries(author)) == 80


@pytest.mark.parametrize(
    ("old", "new", "status", "told"),
    [
        ("value: 35", "value: 41", 1, "bot.yaml:3: draws: its value, 41, is outside its range"),
        ("  idle:", "  spare: {value: 1, min: 0, max: 2}\n  idle:", 1, "It rejects one of its arguments"),
        ("max: 40", "max: 40.5", 1, "It was started with `--draws=35.0 --idle=0.5`"),
        (BOT_FILE.partition("\n")[2], "", 2, "has no parameters to tune"),
        ("bot.py", "bot.py --draws=1 --idle 1", 2, "is fixed by `run`"),
    ],
)
def test_a_bot_that_cannot_be_tuned_is_told_why_before_any_game(author, old, new, status, told):
    author.write("owl/bot.yaml", BOT_FILE.replace(old, new))
    assert told in author.arena("tune", "owl", status=status).stderr and not tries(author)


def test_a_bot_that_fails_at_an_end_of_a_range_is_told_so_before_any_game(author):
    author.write("owl/bot.py", BOT.replace("rng = ", "given.idle or sys.exit('idle cannot be 0')\nrng = "))
    told = author.arena("tune", "owl", status=1).stderr
    assert "at its min" in told and "--idle=0.0" in told and "idle cannot be 0" in told and not tries(author)


def test_parameters_reach_a_bot_in_a_contest_and_args_replace_them_in_an_authors_commands(author):
    author.contest(["owl", example("greedy")]).run("--strict")
    game = author.games()[0]["id"]
    other = "--args", "--draws=7"
    assert "bot.py --draws=7 --idle=0.5`" in author.arena("check", "owl", *other).stdout
    assert "started with 7 0.5" in author.arena("watch", "owl", *SHORT, "--no-review", *other).stdout
    assert "owl --draws=7" in author.arena("review", "owl", *SHORT, "--games", 1, *other).stdout
    assert "owl --draws=7" in author.arena("ask", "owl", game, "--move", 1, *other).stdout
    assert "owl --draws=7" in author.arena("play", "owl", *other, typed="q\n").stdout
    assert "A quote is not closed" in author.arena("check", "owl", "--args", "'", status=2).stderr
