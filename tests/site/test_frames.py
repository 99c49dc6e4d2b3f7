import json

import pytest

from arena.model.record import StoredGame
from arena.model.settings import Limits
from arena.referee.replay import Replay
from arena.site.frames import frames_of
from arena.uno.rules import Rules
from tests.site.contests import play

HOUSE_RULES = Rules(rounds=3, stacking=True, stacking_draw_four=True, draw_until_playable=True)


def game_of(seats, rules, key=0, **mishaps):
    record = play(rules, key.to_bytes(16), seats, **mishaps)
    return StoredGame("t", "0" * 16, ("bot",) * seats, ("",) * seats, rules, Limits(), record)


@pytest.mark.parametrize("seats", range(2, 11))
@pytest.mark.parametrize("rules", [Rules(rounds=6), HOUSE_RULES, Rules(max_turns=9, wild_draw_four="free")])
def test_the_table_is_the_engines_at_every_question(seats, rules):
    game = game_of(seats, rules, key=seats, crashes={1: 12} if seats % 2 else None)
    frames, replay, table, hands = frames_of(game), Replay(game), {}, {}
    for events, _ in replay.steps():
        for _ in events:
            changes = next(frames).get("table", {})
            table |= changes
            hands |= changes.get("hands", {})
        real = replay.engine.round
        assert [sorted(hands[seat].split()) for seat in range(seats)] == [sorted(hand) for hand in real.hands]
        assert (table["top"], table["pile"], table["direction"]) == (real.top, len(real.pile), real.direction)
        assert (table["round"], table["color"]) == (real.number, real.color or "W")
        assert table["pending"] == real.pending
    assert next(frames, None) is None
    assert table["scores"] == [stats.score for stats in game.record.stats]
    assert table.get("forfeited", []) == list(replay.engine.forfeits)


def test_bluffs_are_marked_as_the_engine_counted_them():
    game = game_of(3, Rules(rounds=30))
    bluffs = [frame for frame in frames_of(game) if frame.get("secret", {}).get("bluff")]
    assert {frame["card"] for frame in bluffs} == {"W+4"}
    counted = [sum(frame["seat"] == seat for frame in bluffs) for seat in range(3)]
    assert counted == [stats.bluffs for stats in game.record.stats]


def test_what_one_seat_saw_is_apart_from_what_all_saw():
    frames = list(frames_of(game_of(3, Rules(rounds=20))))
    assert not {"cards", "hand", "hands", "bluff", "seed"} & {field for frame in frames for field in frame}
    assert all(len(frame["secret"]["cards"]) == frame["count"] for frame in frames if frame["event"] == "draw")
    challenge = next(frame for frame in frames if frame["event"] == "challenge")
    assert "shown" not in challenge
    assert list(challenge["secret"]["shown"]) == [challenge["against"]]
    assert "seed" not in json.dumps(frames)
