"""A game that is moved from outside, one seat at a time."""

import time

import pytest

from arena.model.match import Fixture
from arena.model.settings import Limits, Settings
from arena.practice import one_game
from arena.referee import faults
from arena.referee.game import Referee
from arena.referee.player import HumanPlayer, InProcessPlayer
from arena.uno import IllegalMoveError, Rules
from tests.harness import actor

# It plays well, and takes 100 MB when it is sent a message of the type `swell`.
SWELLS = """import json, sys
for message in map(json.loads, sys.stdin):
    if message["type"] == "swell":
        held = b"x" * (100 << 20)
    elif "legal" in message:
        print(json.dumps(message["legal"][0]), flush=True)
"""


def first(message):
    return message["legal"][0]


def referee_of(*players):
    return Referee(Fixture(0, b"deal", tuple(range(len(players)))), Rules(rounds=2), players, [], {})


def test_a_stepped_game_is_the_game_played_straight_through():
    straight = referee_of(*(players := [InProcessPlayer(first) for _ in range(3)]))
    straight.play()
    stepped, moves = referee_of(HumanPlayer(), InProcessPlayer(first), HumanPlayer()), 0
    while (seat := stepped.seat) is not None:
        if seat == 1:
            stepped.step()
        else:
            stepped.answer(seat, first(stepped.question()))
        moves += 1
    record = stepped.finish("none")
    assert record == straight.finish("none")
    assert moves == len(record.moves) == sum(stats.decisions for stats in record.stats)
    events = stepped.events(2)
    assert events[: len(players[2].events)] == players[2].events
    assert (events[0]["seat"], events[-1]["event"]) == (2, "game_end")


def test_a_move_that_is_illegal_or_out_of_turn_is_refused_and_changes_nothing():
    referee = referee_of(HumanPlayer(), HumanPlayer(), InProcessPlayer(first))
    while (seat := referee.seat) is not None:
        question = referee.question()
        wrong = [(other, first(question)) for other in range(3) if other != seat or seat == 2]
        for who, reply in [*wrong, (seat, {"action": "dance"}), (seat, {"action": "color", "color": "R"})]:
            with pytest.raises(IllegalMoveError):
                referee.answer(who, reply)
        if seat != 2:
            referee.step()
        assert referee.question() == question
        referee.step() if seat == 2 else referee.answer(seat, first(question))
    assert referee.finish("none").faults == ()


@pytest.mark.parametrize("action", ["dance", "catch"])
def test_an_in_process_player_forfeits_for_an_illegal_reply(action):
    referee = referee_of(InProcessPlayer(lambda _: {"action": action}), InProcessPlayer(first))
    referee.play()
    record = referee.finish("none")
    assert ([(fault.seat, fault.kind) for fault in record.faults], record.stats[0].decisions) == ([(0, "illegal")], 0)


@pytest.mark.slow
def test_a_bot_over_its_quota_while_a_person_thinks_is_stopped_then_and_forfeits(arena, tmp_path, monkeypatch):
    (tmp_path / "bot.py").write_text(SWELLS)
    bots = [arena.bot({"path": tmp_path, "run": ["python3", "-S", "bot.py"]}), arena.bot(actor(), "good")]
    settings = Settings(name="play", seats=3, rules=Rules(rounds=2), limits=Limits(memory_mb=64))
    made, make = [], arena.executor.player
    monkeypatch.setattr(arena.executor, "player", lambda *terms: made.append(make(*terms)) or made[-1])

    def think(question):
        swelling, deadline = made[-2], time.monotonic() + 20
        swelling.send(b'{"type":"swell"}\n')
        while swelling.running and time.monotonic() < deadline:
            swelling.connection.process.resume()  # a quick bot is left running, but a busy host makes any bot slow
            time.sleep(0.01)
        assert not swelling.running
        return first(question)

    record = one_game.play(bots, settings, "seed", arena.executor, lambda _: None, think).record
    assert [(fault.seat, fault.kind, fault.forfeit) for fault in record.faults] == [(1, "resources", True)]
    assert record.rounds == 2


@pytest.mark.slow
def test_a_fault_found_after_a_bots_last_question_is_recorded_and_costs_no_game(open_arena):
    bot = open_arena.executor.player(open_arena.bot(actor()), Rules(), Limits())
    bot.start()
    try:
        referee = referee_of(InProcessPlayer(first), bot)
        referee.play()
        bot.deferred_fault = faults.resources("used too much")
        record = referee.finish("none")
    finally:
        bot.stop()
    assert [(fault.seat, fault.kind, fault.forfeit) for fault in record.faults] == [(1, "resources", False)]
    assert bot.deferred_fault is None
