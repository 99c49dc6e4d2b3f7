import json

from tests.harness import actor


def compare(folder, *arguments):
    return json.loads(folder.arena("compare", *arguments, "--json", "--seed", "fixed").stdout)


def test_the_stronger_bot_is_found_whatever_the_workers(folder):
    result = compare(folder, "tactician", "random", "--workers", 1)
    assert result["verdict"] == "stronger" and result["games"] < 100
    assert 0.5 < result["interval"][0] < result["win_rate"] <= result["interval"][1]
    assert compare(folder, "tactician", "random", "--workers", 2) == result
    assert "random is weaker than tactician." in folder.arena("compare", "random", "tactician").stdout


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
    assert result["old_win_rate"] == 0 < result["lead_interval"][0] < result["lead"] == result["win_rate"]


def test_a_fault_is_reported_with_a_command_that_works(folder):
    folder.contest({"bad": actor("crash_at", 1), "dead": actor("exits_at_once")})
    warning = folder.arena("compare", "bad", "random", "--contest", "tournaments.yaml").stderr
    assert "bad had faults" in warning
    assert '"type":"turn"' in folder.arena(*warning.strip().splitlines()[-1].split()[1:]).stdout
    assert "dead cannot play" in folder.arena("compare", "dead", "bad", "--contest", ".", status=1).stderr
