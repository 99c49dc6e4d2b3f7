"""The example bots: legal everywhere, reproducible, true to their descriptions, and runnable as programs."""

import json
import runpy
import statistics
import subprocess
import sys
from collections import Counter
from random import Random

import pytest
from ruamel.yaml import YAML

from arena.uno import Game, Rules
from benchmarks import tune_tactician
from benchmarks.strength import BOTS, RIVALS, load, shares
from tests.uno.table import MIXES, ending, opening

NAMES = (*RIVALS, "tactician")
every_bot = pytest.mark.parametrize("name", NAMES)


def transcript(choose, seed, seats=3):
    """The messages to seat 0 over a short game, each with its reply."""
    game, rivals, lines = Game(seats, seed, Rules(rounds=3)), [load("bluffer").choose for _ in range(seats)], []
    while not game.over:
        message = game.view()
        reply = (rivals[game.seat] if game.seat else choose)(message)
        lines += [(message, reply)] * (game.seat == 0)
        game.step(reply)
    return lines


def choice(name, table):
    """What a fresh bot answers, once told all that its seat has seen."""
    turn = table.turn
    reply = load(name).choose(turn | {"events": table.events(turn["seat"])})
    return table.legal[turn["legal"].index(reply)]


def test_every_bot_gives_legal_replies_at_every_size_of_table_under_every_mix_of_options():
    rng = Random(0)
    pool = {name: [load(name).choose for _ in range(2)] for name in NAMES}

    def careless(message):
        return rng.choice(message["legal"]) | {"uno": False}

    for number, mix in enumerate(MIXES):
        players = rng.sample([careless, *(choose for pair in pool.values() for choose in pair)], 2 + number % 9)
        game = Game(len(players), number, Rules(rounds=2, max_turns=150, **mix))
        while not game.over:
            message, player = game.view(), players[game.seat]
            reply = player(message)
            if player is not careless:
                assert reply in message["legal"]
                first = message["legal"][0]["action"]
                if first == "catch" or (first == "play" and len(message["hand"]) == 1):
                    assert reply["action"] == first
            game.step(reply)


@every_bot
def test_a_bot_keeps_nothing_from_one_game_to_the_next(name):
    reused = load(name).choose
    for seed, seats in enumerate((2, 5, 2, 3)):
        assert transcript(reused, seed, seats) == transcript(load(name).choose, seed, seats)


@every_bot
def test_a_bot_runs_as_a_program_and_ignores_what_it_does_not_know(name):
    lines = transcript(load(name).choose, seed=1)
    messages = [{"type": "hello", "protocol": 1, "rules": Rules().model_dump(), "legal": [{"action": "ready"}]}]
    for turn, _ in lines:
        messages += [{"type": "news"}, turn | {"mood": "calm", "events": [{"event": "sneeze"}, *turn["events"]]}]
    messages += [{"type": "poll", "legal": [{"action": "yes"}]}, {"type": "end", "events": []}]
    stdin = "".join(json.dumps(message) + "\n" for message in messages)
    command = [sys.executable, "-I", "-S", BOTS / name / "bot.py"]  # the standard library only
    done = subprocess.run(command, input=stdin, capture_output=True, text=True, timeout=60, check=True)
    replies = [json.loads(line) for line in done.stdout.splitlines()]
    assert replies == [{"action": "ready"}, *(reply for _, reply in lines), {"action": "yes"}]
    assert done.stderr == ""


@every_bot
def test_a_bot_is_described(name):
    assert list(YAML(typ="safe").load(BOTS / name / "bot.yaml")) == ["description"]


def test_random_picks_evenly_among_honest_cards_and_colours_by_its_seed():
    choose, turn = load("random").choose, opening("R1 W G5 W+4", "").turn
    starts = ([{"event": "game_start", "seat": 0, "seats": 2, "seed": seed}] for seed in range(6000))
    replies = [choose(turn | {"events": events}) for events in starts]
    cards = Counter(reply["card"] for reply in replies)
    colors = Counter(reply["color"] for reply in replies if reply["card"] == "W")
    assert cards == pytest.approx({"R1": 2000, "W": 2000, "G5": 2000}, abs=200)
    assert colors == pytest.approx(dict.fromkeys("RYGB", 500), abs=120)


@pytest.mark.parametrize("name", ["random", "greedy", "counter"])
def test_the_honest_bots_neither_bluff_nor_challenge(name):
    table = opening("R1 W+4", "", pile="W+4")
    drawn = table.copy()
    drawn.do("0 draw")
    table.do("0 W+4 G")
    assert (choice(name, drawn), choice(name, table)) == ("pass", "accept")


def test_greedy_keeps_its_wilds_and_sheds_its_longest_colour():
    assert choice("greedy", ending("W R1 G5 G2 G3", "B1 B2")) == "G5"
    assert choice("greedy", ending("W B1 G1 G2", "B1 B2")) == "W G"


def test_bluffer_bluffs_and_sometimes_challenges():
    assert choice("bluffer", ending("R1 W+4 G1 G2", "B1 B2")) == "W+4 G bluff"
    choose = load("bluffer").choose
    for action in "accept", "challenge":
        assert any(reply["action"] == action for seed in range(50) for _, reply in transcript(choose, seed))


@pytest.mark.parametrize("name", ["counter", "tactician"])
@pytest.mark.parametrize("lacked", "GB")
def test_a_counting_bot_names_the_colour_that_its_rival_lacks(name, lacked):
    table = ending(f"{lacked}5 {lacked}1 G2 B2 W", "R1 R7", pile="R8")
    table.do(f"0 {lacked}5", f"0 {lacked}1", "1 R1")
    assert choice(name, table) == f"W {lacked}"


@every_bot
@pytest.mark.parametrize("seats", [2, 4])
def test_a_bot_passes_a_penalty_on(name, seats):
    table = opening("R+2", "G+2", *[""] * (seats - 2), stacking=True)
    table.do("0 R+2")
    assert choice(name, table) == "G+2"


def test_tactician_finds_the_chain_that_goes_out():
    table = ending("R1 RS GS G+2 R+2", "B1 B2 B3 B4 B6")
    while not table.over:
        table.do(f"0 {choice('tactician', table)}")
    assert table.last("round_end")["winner"] == 0


@pytest.mark.slow
def test_tactician_wins_most_rounds_against_random():
    # benchmarks/strength.py measures 0.76, and 2,000 rounds have a standard error of 0.009.
    won = shares(load("tactician").choose, [load("random").choose], 2000, Rules(rounds=1))
    assert statistics.fmean(won) > 0.72


def test_tuning_rewrites_one_column_of_weights_and_nothing_else(tmp_path, monkeypatch):
    before, source = load("tactician").WEIGHTS, (BOTS / "tactician" / "bot.py").read_text()
    tuned = tune_tactician.tune("more", steps=1, games=1)
    copy = tmp_path / "tactician" / "bot.py"
    copy.parent.mkdir()
    copy.write_text(source)
    monkeypatch.setattr(tune_tactician, "BOTS", tmp_path)
    tune_tactician.write("more", tuned)
    assert any(tuned.values())
    assert runpy.run_path(copy)["WEIGHTS"] == {name: (two, round(tuned[name], 2)) for name, (two, _) in before.items()}
    assert copy.read_text().partition("\n}\n")[2] == source.partition("\n}\n")[2]
