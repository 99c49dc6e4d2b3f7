import json
import os
import re
import subprocess
import sys

import pytest

from arena.uno import Game
from tests.harness import Folder, actor, dice, example


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    bots = {"counter": example("counter"), "quiet": actor("quiet"), **dice("dice")}
    contest = Folder(tmp_path_factory.mktemp("contest"))
    contest.contest(bots, {"seats": 3, "games": 3, "rules": {"rounds": 3}}).run()
    return contest


@pytest.fixture(scope="module")
def game(contest):
    """One game, as `replay` gives it in JSON."""
    return json.loads(contest.arena("replay", contest.games()[0]["id"], "--json").stdout)


def test_the_text_and_the_json_number_the_same_moves(contest, game):
    assert [move["move"] for move in game["moves"]] == list(range(1, game["decisions"] + 1))
    text = contest.arena("replay", game["id"]).stdout
    lines = {int(number): line for number, line in re.findall(r"^ *(\d+)  (.*)", text, re.M)}
    events = {event["move"]: event for event in game["events"] if "move" in event}
    assert lines.keys() == events.keys()
    for move in game["moves"]:
        reply, name = move["reply"], game["bots"][move["seat"]]
        if reply["action"] == "play":
            assert lines[move["move"]].startswith(f"{name} plays {reply['card']}")
            assert events[move["move"]]["card"] == reply["card"]
        elif reply["action"] != "pass":  # declining to catch makes no event
            assert lines[move["move"]].startswith(name)


def test_the_rounds_add_up_to_the_game(contest, game):
    whole = contest.arena("replay", game["id"]).stdout.splitlines()
    rounds = [contest.arena("replay", game["id"], "--round", number).stdout.splitlines() for number in (1, 2, 3)]
    assert [line for lines in rounds for line in lines[1:]] == whole[1:]
    assert [lines[2][:7] for lines in rounds] == ["Round 1", "Round 2", "Round 3"]
    assert "has 3 rounds" in contest.arena("replay", game["id"], "--round", 4, status=2).stderr
    assert "Leave out" in contest.arena("replay", game["id"], "--round", 1, "--seat", 0, "--wire", status=2).stderr


def test_a_seats_json_has_its_own_moves_and_cards_only(contest, game):
    seen = json.loads(contest.arena("replay", game["id"], "--format", "json", "--seat", 1, "--round", 2).stdout)
    assert seen["moves"] == [move for move in game["moves"] if (move["seat"], move["round"]) == (1, 2)]
    assert "hands" not in seen["events"][0] and seen["events"][0]["event"] == "round_start"
    assert {event["seat"] for event in seen["events"] if "cards" in event or "move" in event} == {1}


def test_a_bot_that_remembers_cards_gives_the_reply_that_it_gave(contest, game):
    move = [move for move in game["moves"] if game["bots"][move["seat"]] == "counter"][-1]
    answer = json.loads(contest.arena("ask", "counter", game["id"], "--move", move["move"], "--format", "json").stdout)
    assert answer["reply"] == answer["played"] == move["reply"] and answer["reply"] in answer["message"]["legal"]
    assert f"no move {10**6}" in contest.arena("ask", "counter", game["id"], "--move", 10**6, status=2).stderr


def test_asking_names_the_colour_of_a_wild_on_top(contest, game):
    wild = next(move for move in game["moves"] if move["reply"].get("card") == "W")
    color = {"R": "red", "Y": "yellow", "G": "green", "B": "blue"}[wild["reply"]["color"]]
    assert f"W, {color}" in contest.arena("ask", "greedy", game["id"], "--move", wild["move"] + 1).stdout


def test_asking_shows_the_stderr_of_that_move_alone_and_any_fault(contest, game):
    (contest / "others").mkdir()
    Folder(contest / "others").contest({"diary": actor("diary"), "bad": actor("crash_at", 2)})
    asked = game["id"], "--move", 30, "--contest", "others"
    shown = contest.arena("ask", "diary", *asked).stdout
    [logged] = re.findall(r"stderr \| I hold (.*)", shown)
    assert f"Hand:    {logged}\n" in shown and "Now, diary" in shown
    shown = contest.arena("ask", "bad", *asked, status=1).stdout
    assert "did not get as far as move 30" in shown and "the bug" in shown


def crashes_on(lines, role):
    program = [sys.executable, "actor.py", *role["run"][3:]]
    return "the bug" in subprocess.run(program, cwd=role["path"], input=lines, text=True, capture_output=True).stderr


def test_a_crash_that_needs_earlier_games_repeats_with_the_suggested_command(folder):
    bad = actor("crash_in_game", 3)
    folder.contest({"bad": bad, **dice("dice")}, {"games": 12}).run()
    games = [game["id"] for game in folder.games("--faults")]
    assert len(games) == 4  # in each rotation, the third game of the first process and of the second
    for game in games[0], games[-1]:
        command = folder.arena("replay", game).stdout.split("process was sent: arena ")[1].split()
        sent = folder.arena(*command).stdout
        assert crashes_on(sent, bad) and (sent.count('"hello"'), sent.count("game_start")) == (1, 3)
    alone = folder.arena(*command[:-1])
    assert not crashes_on(alone.stdout, bad) and "played 2 games before" in alone.stderr
    no_fault = folder.games()[0]["id"], "--seat", 0, "--wire", "--earlier"
    assert "Leave out --earlier" in folder.arena("replay", *no_fault, status=2).stderr

    warning = folder.arena("compare", "bad", "dice", "--contest", ".", "--max-games", 8).stderr
    assert crashes_on(folder.arena(*warning.split("arena ")[-1].split()).stdout, bad)


def test_a_reader_that_leaves_changes_no_exit_status(contest, game):
    contest.write("broken.py", "")
    for status, *arguments in (
        (0, "replay", game["id"]),
        (0, "replay", game["id"], "--seat", 0, "--wire"),
        (0, "games"),
        (0, "--help"),
        (1, "check", "broken.py"),
    ):
        reader, writer = os.pipe()
        os.close(reader)
        command = contest.start_cold(*arguments, stdout=writer)
        os.close(writer)
        assert (command.communicate()[1], command.returncode) == ("", status)


def test_output_that_does_not_fit_is_one_error(contest):
    with open("/dev/full", "w") as full:
        command = contest.start_cold("games", stdout=full)
    assert (command.communicate()[1], command.returncode) == (
        "Error: No space left on device. Free some space, and try again.\n",
        1,
    )


def test_the_python_api_takes_a_stored_game_up_at_any_move(contest, game):
    move = game["moves"][len(game["moves"]) // 2]
    asked = json.loads(contest.arena("ask", "greedy", game["id"], "--move", move["move"], "--json").stdout)["message"]
    resumed = Game.from_replay(game, move["move"])
    assert all(resumed.view()[field] == asked[field] for field in ("seat", "hand", "top", "counts", "legal"))
    for later in game["moves"][move["move"] - 1 :]:
        resumed.step(later["reply"])
    assert list(resumed.scores) == game["scores"]
