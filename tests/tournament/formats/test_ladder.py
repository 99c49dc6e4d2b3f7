"""The ladder: first its pairings, with simulated games, and then whole runs."""

from collections import Counter

import numpy as np
import pytest

from arena.tournament.formats import format_of
from benchmarks.ladder_sim import SimulatedLadder
from tests.harness import wait_until
from tests.tournament.seasons import Season

LADDER = {"format": "ladder", "games": None, "games_per_bot": 16}


def simulated(bots, seats=2, games_per_bot=400, attempt=0):
    ladder = SimulatedLadder(games_per_bot, seats, np.random.default_rng([bots, attempt]))
    for bot, skill in enumerate(np.linspace(29, 21, bots)):
        ladder.enter(f"bot {bot}", skill)
    ladder.run()
    return ladder


def games_by_name(matches):
    return sum((Counter(dict.fromkeys(match.names, match.games)) for match in matches), Counter())


@pytest.mark.parametrize(("bots", "seats"), [(2, 2), (3, 2), (12, 2), (60, 2), (4, 4), (30, 4), (10, 10), (25, 10)])
def test_every_version_gets_its_games_and_a_new_one_costs_the_same_in_any_field(bots, seats):
    ladder = simulated(bots, seats)
    schedule, size = ladder.tournament.schedule, ladder.tournament.settings.games
    assert min(games_by_name(schedule).values()) >= 400 and len(ladder.ratings().groups) == 1
    assert all(len(set(match.names)) == seats for match in schedule) and len({match.id for match in schedule}) == len(
        schedule
    )
    known, old = len(schedule), ladder.tournament.bots["bot 1"]
    ladder.enter("bot 1", 25)
    ladder.run()
    new = schedule[known:]
    owed = [match for match in new if not match.extra]
    assert new[: len(owed)] == owed and all("bot 1" in match.names for match in owed)
    assert 400 <= len(owed) * size < 400 + size and len(new) * size <= 500 + 2 * size
    assert not any(old in match.bots for match in new) and ladder.tournament.planned_matches == len(schedule)
    assert not list(format_of(ladder.tournament).schedule_problems(ladder))


@pytest.mark.slow
def test_extra_games_go_to_the_top():
    ladders = (simulated(60, attempt=attempt) for attempt in range(3))  # one alone is too much a matter of luck
    games = games_by_name(match for ladder in ladders for match in ladder.tournament.schedule if match.extra)
    assert sum(games[f"bot {bot}"] for bot in range(20)) > 0.7 * games.total()


def test_many_newcomers_at_once_are_also_rated_against_the_field():
    ladder = simulated(20)
    known = len(ladder.tournament.schedule)
    for bot in range(20):
        ladder.enter(f"new {bot}", 25)
    ladder.run()
    owed = [match for match in ladder.tournament.schedule[known:] if not match.extra]
    assert 0.2 < np.mean([match.names[0].startswith("bot") for match in owed]) < 0.8


@pytest.mark.slow
def test_a_resubmission_keeps_every_game_and_rates_each_version(tmp_path):
    season = Season(tmp_path).plan(LADDER)
    assert "waits for bots" in season.run().stderr
    season.drop(*"abc").run()
    first = season.games()
    assert season.board()["complete"] and min(row["games"] for row in season.board()["standings"]) >= 16
    assert "nothing to play" in season.run().stderr

    season.drop("a").run()
    season.plan(LADDER | {"rules": {"rounds": 2}}).run()
    season.plan(LADDER).run()
    assert "Deleted 0 superseded games and 0 superseded bots" in season.arena("prune").stdout
    games = season.games()
    assert games[: len(first)] == first and 16 <= len(games) - len(first) <= 20
    assert season.versions() == {"a": 2, "b": 1, "c": 1}
    ratings = [each["rating"] for each in season.history("a")]
    assert sum(rating["games"] for rating in ratings) == len(season.games("--bot", "a"))
    assert "all check out" in season.arena("verify").stdout

    season.sql("DELETE FROM schedule WHERE position = 0")
    assert "is missing from its schedule" in season.arena("verify", status=1).stdout


@pytest.mark.slow
def test_a_killed_ladder_goes_on_without_the_versions_that_have_left(tmp_path):
    season = Season(tmp_path, *"abcd").plan(LADDER | {"games": 10, "games_per_bot": 40})
    run = season.start("run", "--workers", 1)
    wait_until(season.stored)
    run.kill()
    run.communicate()
    kept = season.games()
    season.arena("disqualify", "d", "--reason", "Cheating")
    season.drop(*"abc").run()
    games, old = season.games(), {digest for game in kept for digest in game["hashes"]}
    assert [game for game in games if old & set(game["hashes"])] == kept
    assert season.board()["complete"] and season.versions() == {"a": 2, "b": 2, "c": 2}
    season.arena("verify")
