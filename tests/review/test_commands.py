"""Reviews as an author asks for them: `review`, `replay --review`, `watch`, and in feedback."""

import json
import re
import shlex

import pytest

from arena.review.kinds import KINDS
from tests.harness import Folder, actor
from tests.site.contests import recording_in, text_of

SILENT = """
import json, sys
for message in map(json.loads, sys.stdin):
    if "legal" in message:
        colors = [card[0] for card in message.get("hand", [])]
        plays = [entry for entry in message["legal"] if "card" in entry and not entry.get("bluff")]
        plays.sort(key=lambda play: (play["card"][0] == "W", -colors.count(play.get("color", play["card"][0]))))
        print(json.dumps((plays or message["legal"])[0] | {"uno": False}), flush=True)
"""
NO_CALL = KINDS["no_uno_call"].description


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    """A bot that never calls UNO, against one that always catches."""
    contest = Folder(tmp_path_factory.mktemp("contest"))
    contest.write("submissions/silent.py", SILENT)
    contest.contest({}, {"games": 12, "rules": {"rounds": 5}}, submissions="submissions", house=["greedy"]).run()
    return contest


@pytest.fixture(scope="module")
def review(contest):
    return json.loads(contest.arena("review", "silent", "--results", "results", "--json").stdout)


def test_the_kinds_add_up_and_the_planted_habit_is_the_costliest(review):
    assert (review["bot"], review["games"], review["rounds"]) == ("silent", 12, 60)
    costs = [kind["cost"] for kind in review["kinds"]]
    assert costs == sorted(costs, reverse=True) and sum(costs) == pytest.approx(review["cost"])
    assert 0 < review["interval"][0] < review["cost"] < review["interval"][1]
    assert (review["kinds"][0]["kind"], review["kinds"][0]["description"]) == ("no_uno_call", NO_CALL)


def test_an_example_is_that_move_of_that_game_in_every_command(contest, review):
    example = review["kinds"][0]["examples"][0]
    asked = contest.arena("ask", "submissions/silent.py", example["game"], "--move", example["move"], "--json")
    answer = json.loads(asked.stdout)
    assert answer["played"] == answer["reply"] == example["played"] and example["better"] in answer["message"]["legal"]

    marked = json.loads(contest.arena("replay", example["game"], "--review", "--json").stdout)
    [mark] = (mark for mark in marked["marks"] if mark["move"] == example["move"])
    assert mark | {"game": example["game"], "cost": example["cost"]} == example
    options = contest.arena("replay", example["game"], "--move", example["move"]).stdout
    costs = [float(cost) for cost in re.findall(r"([0-9.]+) ±", options)]
    chosen = float(re.search(r"([0-9.]+) ± .* it chose this", options)[1])
    assert any(chosen - better == pytest.approx(example["cost"], abs=0.16) for better in (0, *costs))

    lines = contest.arena("replay", example["game"], "--review").stdout.splitlines()
    at = next(at for at, line in enumerate(lines) if re.match(rf" *{example['move']}  silent plays", line))
    assert "Mistake: not calling UNO" in lines[at + 1]
    assert all(re.match(r"\w+: the cards (gave|cost) \d+ points?, and .* mistake", line) for line in lines[-2:])

    contest.arena("replay", example["game"], "--review", "--html", "game.html")
    assert "not calling UNO" in recording_in((contest / "game.html").read_text())["marks"][str(example["move"])]


def test_a_seats_view_has_no_other_seats_marks(contest, review):
    example = review["kinds"][0]["examples"][0]
    rival = 1 - example["seat"]
    seen = json.loads(contest.arena("replay", example["game"], "--review", "--json", "--seat", rival).stdout)
    assert {each["seat"] for each in seen["marks"] + seen["review"]} == {rival}


def test_the_commands_that_a_review_prints_show_its_examples(contest):
    arguments = "submissions/silent.py", "--against", "greedy", "--games", 8, "--rounds", 5, "--seed", "s"
    text = contest.arena("review", *arguments).stdout
    assert NO_CALL in text and contest.arena("review", *arguments, "--workers", 1).stdout == text
    command = shlex.split(re.search(r"arena (replay .*)", text)[1])
    assert "with no UNO call" in contest.arena(*command).stdout


def test_any_number_of_seats_and_several_opponents(contest):
    arguments = "random", "--against", "greedy", "counter", "--seats", 4, "--games", 3, "--rounds", 1, "--json"
    review = json.loads(contest.arena("review", *arguments).stdout)
    assert (review["games"], review["rounds"]) == (3, 3) and review["kinds"]


def test_watch_marks_mistakes_and_shows_what_else_could_be_played(contest):
    arguments = "watch", "submissions/silent.py", "greedy", "--rounds", 5, "--seed", "s"
    text = contest.arena(*arguments).stdout
    assert "Mistake: not calling UNO" in text and "(or " in text and "silent: the cards" in text
    assert "Mistake" not in contest.arena(*arguments, "--no-review").stdout


def test_feedback_and_a_reviewed_site_have_the_review(contest):
    contest.arena("publish", "--games", 1)
    page = contest / "site/tournaments/cup/bots/silent.html"
    assert "have not been reviewed" in text_of(page.read_text(), "review")
    contest.arena("feedback", "feedback")
    assert NO_CALL in text_of((contest / "feedback/silent.html").read_text())
    contest.arena("publish", "--games", 1, "--review")
    assert NO_CALL in text_of(page.read_text(), "review")
    [game] = (contest / "site/games").iterdir()
    assert 'id="endings"' in game.read_text()


def test_a_damaged_cache_of_reviews_is_made_again(contest, review):
    game = review["kinds"][0]["examples"][0]["game"]
    before = contest.arena("replay", game, "--review").stdout
    (contest / "results/reviews.db").write_text("not a database")
    assert contest.arena("replay", game, "--review").stdout == before


def test_a_bot_that_crashes_is_told_to_mend_that_first(folder):
    folder.contest({"crasher": actor("crash_at", 3), "silent": actor("crash_at", 1), "first": actor()}).run()
    assert "no move" in folder.arena("review", "silent", "--results", "results", status=1).stderr
    done = folder.arena("review", "crasher", "--results", "results")
    assert "crasher forfeited" in done.stderr and "arena replay" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["review", "greedy", "random"], "--against"),
        (["review", "nobody", "--results", "results"], "nobody"),
        (["review", "silent", "--results", "results", "--seed", "1"], "no games are played"),
        (["replay", "GAME", "--move", 100_000], "no move 100000"),
        (["replay", "GAME", "--review", "--wire", "--seat", 0], "Leave out --review"),
    ],
)
def test_bad_arguments_are_named(contest, arguments, cause):
    arguments = [contest.games()[0]["id"] if each == "GAME" else each for each in arguments]
    assert cause in contest.arena(*arguments, status=2).stderr
