"""Whose games are played first, and that nobody waits for another entrant."""

from collections import Counter
from contextlib import contextmanager

from tests.harness import Folder, actor, dice, wait_until
from tests.tournament.seasons import Season, this_moment

SLOW = actor("sleepy", 30)
LADDER = {"name": "ladder", "format": "ladder", "games": 10, "games_per_bot": 100_000}


@contextmanager
def running(folder, workers=1):
    process = folder.start("run", "--workers", workers)
    try:
        wait_until(folder.stored)
        yield
    finally:
        process.terminate()
        process.communicate()


def in_stored_order(folder, column):
    return [
        value for (value,) in folder.sql(f"SELECT {column} FROM games JOIN matches ON id = match ORDER BY games.rowid")
    ]


def test_deciding_games_go_before_those_of_an_earlier_tournament(tmp_path):
    season = Season(tmp_path, *"abc")
    season.plan({"name": "practice"}, LADDER | {"games_per_bot": 20}, {"name": "week", "deadline": this_moment()})
    season.run("--workers", 1)
    assert in_stored_order(season, "tournament")[:12] == ["week"] * 12


def test_a_final_does_not_wait_for_a_ladder_that_has_nothing_to_do_with_it(folder):
    final = {"name": "final", "bots": {"from": "cup", "top": 2}}
    folder.contest(dice(*"abc") | {"slow": SLOW}, LADDER, {"bots": list("abc")}, final)
    with running(folder):
        wait_until(lambda: in_stored_order(folder, "tournament").count("final") == 4, pause=0.1)
    assert not folder.leaderboards("--tournament", "ladder")[0]["complete"]


def test_a_tournament_does_not_wait_for_the_build_of_a_bot_that_is_not_in_it(folder):
    bots = dice(*"ab") | {"late": actor() | {"build": ["sleep", "100"]}}
    folder.contest(bots, {"name": "with it"}, {"name": "without it", "bots": list("ab")})
    with running(folder, workers=2):
        wait_until(lambda: folder.stored() == 4)
        assert folder.sql("SELECT name FROM tournaments") == [("without it",)]


def test_quick_versions_get_all_their_games_before_a_slow_one_has_many(folder):
    folder.contest(dice(*"abcde") | {"slow": SLOW}, LADDER | {"games_per_bot": 300})

    def games():
        lineups = in_stored_order(folder, "bots")
        return Counter(name for lineup in lineups for name in [*"abcde", "slow"] if f'["{name}"' in lineup)

    with running(folder):
        played = wait_until(lambda: min((found := games())[name] for name in "abcde") >= 300 and found, 120, 0.2)
    assert played["slow"] < 100


def test_a_slow_bot_comes_last_in_a_round_robin_too(folder):
    folder.contest({"a slow one": SLOW} | dice(*"bcd"), {"games": 10}).run("--workers", 1)
    lineups = in_stored_order(folder, "bots")
    assert len(lineups) == 60 and all("a slow one" in lineup for lineup in lineups[-10:])


def test_a_ladder_splits_a_slow_batch_and_loses_none_of_its_games(tmp_path):
    folder = Folder(tmp_path).contest(
        {"a": actor("sleepy", 20), "b": SLOW}, LADDER | {"games": 20, "games_per_bot": 20}
    )
    folder.run("--workers", 2)
    batches = (folder / "results/arena.log").read_text().count(" games of match ")
    assert batches > 2 and sorted(in_stored_order(folder, "number")) == list(range(20))
    assert "all check out" in folder.arena("verify").stdout
