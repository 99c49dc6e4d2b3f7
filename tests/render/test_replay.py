import json
import re
from dataclasses import replace
from pathlib import Path

import pytest

from arena.errors import DamagedDataError
from arena.render.narration import account
from arena.uno import Rules
from tests.harness import actor, dice
from tests.site.test_frames import game_of


@pytest.mark.slow
def test_wire_is_exactly_what_the_seat_was_sent(folder):
    tape = folder.write("tape/.keep", "").parent
    bots = {"taped": actor("recorder", tape, 3), "bad": actor("crash_at", 4), **dice("c")}
    folder.contest(bots, {"seats": 3, "games": 3, "limits": {"move_ms": 1}}).run("--no-sandbox")
    sent = {file.read_text() for file in tape.iterdir() if '"turn"' in file.read_text()}
    replayed = {
        folder.arena("replay", game["id"], "--seat", game["bots"].index("taped"), "--wire").stdout
        for game in folder.games()
    }
    assert replayed == sent and len(sent) == 3
    assert len(set(re.findall(r'"time_ms":\d+', "".join(sent)))) > 3, "the bank should have been drawn on"


@pytest.mark.slow
def test_the_account_shows_all_cards_or_one_seats_view(folder):
    folder.contest({"ann": actor("quiet"), "bob": actor()}, {"rules": {"rounds": 12}}).run()
    game = folder.games()[0]
    seat = game["bots"].index("ann")
    open_cards, own = (folder.arena("replay", game["id"], *flags).stdout for flags in ((), ("--seat", seat)))
    assert open_cards.count(" holds ") == 24 and own.count("ann holds") == 12 and "bob holds" not in own
    assert not re.search(r"bob draws [RYGBW]", own) and re.search(r"bob draws [RYGBW]", open_cards)
    assert "bob catches ann without a UNO call" in own
    assert f"{game['ranks'][seat]}. ann: {game['scores'][seat]} point" in own

    folder.env["FORCE_COLOR"] = "1"
    assert re.search(r"\x1b\[[\d;]*41mR\d", folder.arena("replay", game["id"][:5] + "-0").stdout)
    for wrong, advice in (
        ([game["id"], "--wire"], "--seat"),
        ([game["id"], "--seat", 2], "0 to 1"),
        (["7"], "arena games"),
    ):
        assert advice in folder.arena("replay", *wrong, status=2).stderr
    assert (
        json.loads(folder.arena("replay", game["id"], "--seat", 0, "--wire").stdout.splitlines()[-1])["type"] == "end"
    )


def account_text(game, seat):
    return "\n".join(line.plain for line in account(game, seat, Path("results")))


def test_a_bluff_and_a_faults_evidence_are_shown_only_to_those_who_may_see_the_hand():
    game = game_of(3, Rules(rounds=50))
    bluffs = [stats.bluffs for stats in game.record.stats]
    assert all(bluffs)
    assert [account_text(game, seat).count("while holding") for seat in (None, 0, 1, 2)] == [sum(bluffs), *bluffs]
    crashed = game_of(3, Rules(rounds=1), crashes={1: 2})
    for private in ("Request: ", crashed.record.faults[0].detail):
        assert [private in account_text(crashed, seat) for seat in (None, 0, 1)] == [True, False, True]
    assert ": crash." in account_text(crashed, 0)


def test_a_game_whose_moves_stop_early_is_damaged():
    game = game_of(2, Rules(rounds=1))
    with pytest.raises(DamagedDataError, match="stop before its end"):
        account_text(replace(game, record=replace(game.record, moves=game.record.moves[:-1])), None)
