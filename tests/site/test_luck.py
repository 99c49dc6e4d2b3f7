import json

import numpy as np
import pytest

from arena.luck import game_luck
from arena.review.game import margin_luck
from arena.site import build
from arena.site.addresses import bot_address
from arena.site.frames import frames_of
from arena.site.luck import luck_by_frame
from arena.store import open_for_reading
from arena.tournament.luck import match_luck
from arena.uno.rules import Rules
from tests.site.contests import add_tournament, published, text_of
from tests.site.test_frames import game_of


@pytest.mark.parametrize(
    ("seats", "rules", "mishaps"),
    [
        (2, Rules(), {}),
        (10, Rules(rounds=2, draw_until_playable=True), {}),
        (4, Rules(rounds=3, stacking=True, opening_action=False), {"crashes": {1: 9}}),
        (2, Rules(), {"crashes": {0: 0}}),
    ],
)
def test_each_cards_luck_goes_to_a_frame_of_its_own_round(seats, rules, mishaps):
    game = game_of(seats, rules, **mishaps)
    frames, luck = list(frames_of(game)), game_luck(game.record, rules)
    rounds = np.cumsum([frame["event"] == "round_start" for frame in frames]) - 1
    steps = luck_by_frame(game, frames)
    for number in range(game.record.rounds):
        shown = np.sum([step["points"] for step in steps if rounds[step["at"]] == number], axis=0)
        assert shown == pytest.approx(margin_luck(game)[luck.rounds == number].sum(axis=0), abs=0.02)


def test_a_bots_page_says_which_games_its_luck_covers(tmp_path, monkeypatch):
    results, rules = tmp_path / "results", Rules(rounds=1)
    add_tournament(results, "cup", ["ann", "bob", "cy"], games=10, rules=rules)
    monkeypatch.setattr(build, "QUICK_GAMES", 19)

    def section(**options):
        return text_of(
            (published(results, tmp_path / "site", 0, **options) / bot_address("cup", "ann")).read_text(), "luck"
        )

    assert "has not been worked out" in section()
    with open_for_reading(results) as store:
        match_luck(store, rules, store.tournament("cup").schedule[0], range(2))
    assert "too few games to give a range" in section() and "covers 2 of its 20 games" in section()

    text = section(all_luck=True)
    rows = json.loads((tmp_path / "site/standings.json").read_text())["tournaments"][0]["standings"]
    ann = next(row for row in rows if row["bot"] == "ann")
    luck, (low, high) = ann["luck"], ann["luck"]["adjusted_interval"]
    assert luck["adjusted_win_rate"] + luck["win_rate_luck"] == pytest.approx(ann["win_rate"], abs=1e-5)
    assert f"{luck['win_rate_luck']:+.1%} of games won" in text
    assert f"{luck['adjusted_win_rate']:.1%} ({100 * low:.1f}-{high:.1%})" in text
    assert "covers every game that it has played: 20" in text


def test_the_command_says_when_luck_is_missing_and_works_it_out_on_request(folder):
    add_tournament(
        folder / "results", "cup", ["ann", "bob"], games=build.QUICK_GAMES + 2, stock=1, rules=Rules(rounds=1)
    )
    assert "Pass --luck" in folder.arena("publish", "--games", 0).stderr
    assert "--luck" not in folder.arena("publish", "--games", 0, "--luck").stderr
    assert "covers every game" in (folder / "site" / bot_address("cup", "ann")).read_text()
