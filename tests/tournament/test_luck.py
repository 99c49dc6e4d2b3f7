"""Luck in `arena games` and on the leaderboard."""

import shutil

import numpy as np
import pytest

from arena.rating.shares import mean_interval
from arena.store import open_for_reading
from arena.tournament import luck
from tests.harness import ROOT, Folder, example


@pytest.fixture(scope="module")
def contest(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("luck"))
    folder.contest(
        {name: example(name) for name in ("greedy", "counter")}, {"games": 200, "rules": {"target": 60}}
    ).run()
    return folder


def test_the_leaderboard_agrees_with_the_games_and_its_interval_is_narrower(contest):
    plain, games = contest.leaderboards(), contest.games("--luck")
    assert [{k: v for k, v in game.items() if k not in ("luck", "adjusted_wins")} for game in games] == contest.games()
    [board] = contest.leaderboards("--details")
    for row, before in zip(board["standings"], plain[0]["standings"], strict=True):
        own = [(game, game["bots"].index(row["bot"])) for game in games]
        found = row["luck"]
        assert found["adjusted_win_rate"] == pytest.approx(
            np.mean([game["adjusted_wins"][seat] for game, seat in own]), abs=1e-4
        )
        assert found["points_per_game"] == pytest.approx(np.mean([game["luck"][seat] for game, seat in own]), abs=1e-2)
        assert found["adjusted_win_rate"] + found["win_rate_luck"] == pytest.approx(row["win_rate"], abs=1e-5)
        assert np.ptp(found["adjusted_interval"]) < np.ptp(row["win_interval"]) and row | {"luck": None} == before
    assert "Adjusted win rate" in contest.arena("leaderboard", "--details").stdout
    assert "(luck +" in contest.arena("games", "--luck", "--format", "table").stdout


def test_luck_is_worked_out_once_and_only_on_request_when_there_are_many_games(contest, tmp_path, monkeypatch):
    results = shutil.copytree(contest / "results", tmp_path / "results", ignore=shutil.ignore_patterns("luck.db"))
    calls = []
    monkeypatch.setattr(luck, "game_luck", lambda *game, real=luck.game_luck: calls.append(1) or real(*game))
    with open_for_reading(results) as store:
        tournaments = store.tournaments()
        assert luck.bot_luck(store, tournaments, most_new=199) == [{}]
        assert not luck.work_out_luck(store, tournaments, lambda: len(calls) >= 50)
        assert luck.bot_luck(store, tournaments, most_new=0)[0]["greedy"].games == 50
        whole = luck.bot_luck(store, tournaments, most_new=150)
        assert whole[0]["greedy"].games == 200 and luck.bot_luck(store, tournaments) == whole and len(calls) == 200
        (results / "luck.db").write_text("Not a database. " * 99)
        assert luck.bot_luck(store, tournaments) == whole


def test_games_of_the_first_release_have_luck(tmp_path):
    old = Folder(shutil.copytree(ROOT / "tests/fixtures/release-1/contest", tmp_path / "old"))
    games = old.games("--luck", "--all")
    assert all(len(game["luck"]) == len(game["adjusted_wins"]) == len(game["bots"]) for game in games)
    assert {len(game["bots"]) for game in games if any(game["luck"])} == {2, 3, 4}


@pytest.mark.parametrize("deals", [6, 40])
def test_the_interval_for_a_mean_allows_for_shared_deals(deals):
    rng = np.random.default_rng(deals)
    samples = (rng.normal(size=(deals, 1)) + rng.normal(size=(deals, 2)) for _ in range(6000))
    intervals = [mean_interval(values.ravel(), np.arange(2 * deals) // 2) for values in samples]
    assert 0.93 < np.mean([low < 0 < high for low, high in intervals]) < 0.97
