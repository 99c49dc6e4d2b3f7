import json
from collections import defaultdict

import numpy as np
import pytest

from arena.training import Encoder
from tests.harness import Folder, actor, dice, example


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    bots = {"bluffer": example("bluffer"), "quiet": actor("quiet"), "bad": actor("crash_at", 25), **dice("dice")}
    # Enough rounds that a bluff and a missed call are all but certain.
    three = {"seats": 3, "games": 3, "rules": {"rounds": 16}, "bots": ["bluffer", "quiet", "bad"]}
    two = {"name": "duel", "games": 2, "rules": {"rounds": 6, "max_turns": 40}, "bots": ["dice", "bad"]}
    contest = Folder(tmp_path_factory.mktemp("contest"))
    contest.contest(bots, three, two, names={"quiet": "The Quiet One"}).run()
    return contest


def lines_of(contest, *arguments):
    contest.arena("dataset", "out.jsonl", *arguments)
    return [json.loads(line) for line in (contest / "out.jsonl").read_text().splitlines()]


@pytest.fixture(scope="module")
def lines(contest):
    return lines_of(contest)


def test_the_lines_have_every_decision_with_how_its_round_and_game_ended(contest, lines):
    games = contest.games()
    assert len(lines) == sum(game["decisions"] for game in games)
    for game in games:
        whole = json.loads(contest.arena("replay", game["id"], "--format", "json").stdout)
        ends = {event["round"]: event for event in whole["events"] if event["event"] == "round_end"}
        own = [line for line in lines if line["game"] == game["id"]]
        assert [{name: line[name] for name in ("move", "round", "seat", "reply")} for line in own] == [
            move for move in whole["moves"] if move["reply"]
        ]
        for line in own:
            seat, end = line["seat"], ends.get(line["round"])
            assert (line["round_won"], line["round_points"]) == (end and end["winner"] == seat, end and end["points"])
            assert [line[name] for name in ("bot", "rank", "score")] == [
                game[name][seat] for name in ("bots", "ranks", "scores")
            ]
            assert (line["won"], line["forfeit"]) == (line["rank"] == 1, bool(game["faults"]))
    assert {line["round_won"] for line in lines} == {True, False, None}
    sent = contest.arena("replay", game["id"], "--seat", game["bots"].index("dice"), "--wire").stdout.splitlines()
    assert [line["message"] for line in own if line["bot"] == "dice"] == list(map(json.loads, sent[1:-1]))


def test_a_reply_is_an_entry_of_legal_unless_it_left_out_the_uno_call(lines):
    unlisted = [line for line in lines if line["reply"] not in line["message"]["legal"]]
    assert {line["bot"] for line in unlisted} == {"quiet"} and any(line["reply"].get("bluff") for line in lines)
    assert all(line["reply"] | {"uno": True} in line["message"]["legal"] for line in unlisted)


def test_the_arrays_are_the_lines_as_a_bots_encoder_sees_them(contest, lines):
    contest.arena("dataset", "out.NPZ")
    arrays, encoders = dict(np.load(contest / "out.NPZ")), defaultdict(Encoder)
    seen = [encoders[line["game"], line["seat"]].observe(line["message"]) for line in lines]
    for name in ("observation", "action_mask"):
        assert np.array_equal(arrays.pop(name), [each[name] for each in seen])
    assert arrays.pop("action").tolist() == [Encoder.action(line["reply"]) for line in lines]
    for name in ("game", "bot"):
        assert arrays.pop(f"{name}s")[arrays.pop(name)].tolist() == [line[name] for line in lines]
    assert {name: values.tolist() for name, values in arrays.items()} == {
        name: [line[name] or 0 for line in lines] for name in lines[0].keys() - {"game", "bot", "message", "reply"}
    }


def test_one_bot_or_one_tournament(contest, lines):
    assert lines_of(contest, "--bot", "the quiet one") == [line for line in lines if line["bot"] == "quiet"]
    assert lines_of(contest, "--bot", "bad") == [line for line in lines if line["bot"] == "bad"]
    assert {line["bot"] for line in lines_of(contest, "--tournament", "duel")} == {"dice", "bad"}


def test_a_refusal_leaves_an_earlier_file_as_it_was(contest):
    kept = contest.write("kept/data.npz", "earlier")
    for arguments, status, advice in (
        (["data.csv"], 2, "ends in .jsonl"),
        (["nowhere/data.npz"], 2, "no folder nowhere"),
        ([kept, "--bot", "dise"], 2, "dice"),
        ([kept, "--bot", "dice", "--tournament", "cup"], 1, "nothing was written"),
    ):
        assert advice in contest.arena("dataset", *arguments, status=status).stderr
    assert list(kept.parent.iterdir()) == [kept] and kept.read_text() == "earlier"
