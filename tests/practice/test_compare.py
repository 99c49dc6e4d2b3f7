import json
import re
import signal

import pytest

from tests.harness import actor, dice

# Two bots of equal strength, and terms on which a verdict has one chance in a million of ending the games.
ENDLESS = "compare", "a", "b", "--contest", ".", "--edge", 0.001, "--alpha", 0.000001


def compare(folder, *arguments):
    return json.loads(folder.arena("compare", *arguments, "--json", "--seed", "fixed").stdout)


def test_the_stronger_bot_is_found_whatever_the_workers(folder):
    result = compare(folder, "tactician", "random", "--workers", 1)
    assert result["verdict"] == "stronger" and result["games"] < 60
    assert 0.47 < result["interval"][0] < result["win_rate"] <= result["interval"][1]
    assert compare(folder, "tactician", "random", "--workers", 2) == result
    printed = folder.arena("compare", "random", "tactician").stdout
    assert "random is weaker than tactician." in printed and "so the range is wide" in printed


@pytest.mark.parametrize(("games", "others"), [(60, []), (41, []), (43, ["--against", "greedy", "--seats", 3])])
def test_a_fixed_number_of_games_is_played_whatever_they_show(folder, games, others):
    result = compare(folder, "random", "tactician", "--target", 200, "--games", games, "--results", "results", *others)
    assert result["games"] == len(folder.games()) == games
    [row] = (row for row in folder.leaderboards()[0]["standings"] if row["bot"] == "random")
    assert result["interval"] == pytest.approx(row["win_interval"], abs=1e-5)
    if not others:
        assert result["verdict"] == "weaker" and result["margin_interval"][0] < result["margin"] < 0


def test_it_says_when_the_margin_and_not_the_win_rate_gave_the_verdict(folder):
    arguments = "compare", "greedy", "random", "--seed", "f", "--target", 200
    result = json.loads(folder.arena(*arguments, "--json").stdout)
    assert result["verdict"] == "stronger" and result["lead_interval"][0] < 0
    assert "The margin settled it" in folder.arena(*arguments).stdout


def test_a_bot_is_no_different_from_itself(folder):
    result = compare(folder, "random", "random", "--rounds", 1, "--edge", 0.1)
    assert (result["verdict"], result["win_rate"]) == ("no-difference", 0.5)


def test_the_cap_on_games_ends_it(folder):
    result = compare(folder, "greedy", "counter", "--rounds", 1, "--max-games", 10)
    assert (result["verdict"], result["games"]) == ("inconclusive", 10)


def test_both_can_play_a_field_at_a_larger_table(folder):
    folder.contest({"hoarder": actor("hoarder")}, {"rules": {"rounds": 1, "max_turns": 200}})
    arguments = "greedy", "hoarder", "--against", "random", "bluffer", "--seats", 3, "--contest", "tournaments.yaml"
    result = compare(folder, *arguments)
    assert result["verdict"] == "stronger" and result["games"] % 6 == 0
    assert result["old_win_rate"] == 0 < result["lead"] and -0.03 < result["lead_interval"][0] < result["lead"]
    raw = compare(folder, *arguments, "--no-luck")
    assert raw["lead"] == raw["win_rate"] == raw["adjusted_win_rate"]


def test_a_fault_is_reported_with_a_command_that_works(folder):
    folder.contest({"bad": actor("crash_at", 1), "dead": actor("exits_at_once")})
    warning = folder.arena("compare", "bad", "random", "--contest", "tournaments.yaml").stderr
    assert "bad had faults" in warning and "stderr | " in warning and "the bug" in warning
    assert '"type":"turn"' in folder.arena(*warning.strip().splitlines()[-1].split()[1:]).stdout
    assert "dead cannot play" in folder.arena("compare", "dead", "bad", "--contest", ".", status=1).stderr


def test_by_points_it_tests_the_margin_and_a_forfeit_is_no_escape(folder):
    result = compare(folder, "tactician", "random", "--by", "points", "--target", 200)
    assert result["verdict"] == "stronger" and 0 < result["lead_interval"][0] < result["margin"] < 300
    folder.contest({"bad": actor("crash_at", 1)})
    printed = folder.arena("compare", "bad", "random", "--by", "points", "--contest", ".").stdout
    assert "bad scores less than random" in printed


def test_its_games_can_be_kept_and_it_goes_on_after_an_interruption(folder):
    folder.contest(dice("a", "b"))
    arguments = *ENDLESS, "--results", "results", "--json"
    run = folder.start(*arguments)
    assert re.search(r"games/s.* win rate \d+\.\d% \(", next(line for line in run.stderr if "games/s" in line))
    run.send_signal(signal.SIGINT)
    printed, told = run.communicate()
    first = json.loads(printed)
    assert run.returncode == 130 and "Run the same command again" in told and first["verdict"] == "inconclusive"
    assert len(folder.games()) == first["games"] and "all check out" in folder.arena("verify").stdout

    more = "--max-games", first["games"] + 40
    done = folder.arena(*arguments, *more)
    unbroken = folder.arena(*arguments[:-3], "--json", "--seed", first["seed"], *more)
    assert "Went on from" in done.stderr and "Went on" not in unbroken.stderr and done.stdout == unbroken.stdout


def test_with_no_results_folder_it_resumes_from_the_cache_until_it_is_finished(folder):
    folder.env["XDG_CACHE_HOME"] = str(folder / "cache")
    run = folder.contest(dice("a", "b")).start(*ENDLESS)
    next(line for line in run.stderr if "games/s" in line)
    run.send_signal(signal.SIGINT)
    assert "No verdict yet" in run.communicate()[0]
    assert "Went on from" in folder.arena(*ENDLESS, "--max-games", 4).stderr
    assert "Went on from" not in folder.arena(*ENDLESS, "--max-games", 4).stderr


def test_two_settings_of_one_bot_are_named_by_their_arguments(folder):
    bot = actor()["path"] + "/actor.py"
    result = compare(
        folder, bot, bot, "--new-args", "first", "--old-args", "hoarder", "--rounds", 1, "--results", "results"
    )
    assert result["verdict"] == "stronger"
    assert [row["bot"] for row in folder.leaderboards()[0]["standings"]] == ["actor first", "actor hoarder"]
    [version] = json.loads(folder.arena("history", "actor first", "--format", "json").stdout)
    assert version["rating"]["games"] == result["games"] and "all check out" in folder.arena("verify").stdout


def test_an_interval_is_called_one_and_is_not_stated_as_fact(folder):
    printed = folder.arena("compare", "random", "random", "--rounds", 1, "--edge", 0.2).stdout
    assert "very likely under 20 percentage points" in printed and "95% confidence interval" in printed
