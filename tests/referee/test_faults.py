import json
import select
import tracemalloc
from types import SimpleNamespace

import pytest

from arena.model.settings import Limits
from arena.uno import Rules
from tests.harness import actor
from tests.processes import adopting_orphans

pytestmark = pytest.mark.slow

TIGHT = {"move_ms": 100, "bank_ms": 0}


def kinds(records):
    return [[(fault.kind, fault.forfeit) for fault in record.faults] for record in records]


@pytest.mark.parametrize(
    ("role", "limits", "kind", "advice"),
    [
        (["unflushed"], TIGHT, "timeout", "Flush stdout"),
        (["no_newline"], TIGHT, "timeout", "End each reply with a newline"),
        (["sleepy", 5000], TIGHT, "timeout", "do not sleep"),
        (["busy", 5000], TIGHT, "timeout", "still computing"),
        (["never_reads"], TIGHT, "timeout", "stopped reading"),
        (["chatty"], {}, "malformed", "debug text to stderr"),
        (["twice"], {}, "malformed", "nobody asked for"),
        (["flood", 100], {}, "malformed", "over 64 KiB"),
        (["longest", 65537], {}, "malformed", "over 64 KiB"),
        (["blank_flood"], {}, "malformed", "over 64 KiB"),
        (["nested", 5000], {}, "malformed", "not JSON"),
        (["nested", 1010], {}, "illegal", "needs a `card`, as text"),
        (["say", r'{"action":"\xff"}'], {}, "malformed", "not UTF-8"),
        (["say", "{'action': 'draw'}"], {}, "malformed", "double quotes"),
        (["say", '["draw"]'], {}, "malformed", "not an object"),
        (["say", '"RS"'], {}, "malformed", "Print one whole entry of `legal`"),
        (["say", "{}"], {}, "illegal", "no `action`"),
        (["say", '{"action":"catch"}'], {}, "illegal", "had to be `play` or `draw`"),
        (["say", '{"action":"play","card":"R77"}'], {}, "illegal", "R77 cannot be played"),
        (["say", '{"action":"play","card":[{}],"color":{}}'], {}, "illegal", "needs a `card`"),
        (["say", '{"action":["draw"]}'], {}, "illegal", "had to be"),
        (["exits_at_once"], {}, "crash", "exited with status 0"),
        (["crash_at", 2], {}, "crash", "exited with status 1"),
        (["segfault"], {}, "crash", "SIGSEGV"),
        (["closes_stdout"], {}, "crash", "closed its stdout"),
        (["closes_stdin"], {}, "crash", "exited with status 0"),
        (["forks_and_exits", 2], {"processes": 2}, "resources", "2 processes"),
        (["glutton", 100], {"memory_mb": 64}, "resources", "64 MB of memory"),
        (["glutton", 300], {"memory_mb": 24, "processes": 1}, "resources", "ran out of memory"),
    ],
    ids=str,
)
def test_a_fault_is_named_and_the_others_play_on(arena, role, limits, kind, advice):
    [record] = arena.play(actor(*role), actor(), actor(), rules={"rounds": 2}, **limits)
    [fault] = record.faults
    assert (record.seating[fault.seat], fault.kind, fault.forfeit) == (0, kind, True)
    assert advice in fault.detail
    assert record.stats[fault.seat].rank == 3
    assert record.rounds == 2


@pytest.mark.parametrize(
    "role", [["loud"], ["windows"], ["in_pieces"], ["longest", 65536], ["slow_start", 3], ["quiet"]], ids=str
)
def test_this_is_no_fault(arena, role):
    records = arena.play(actor(*role), actor(), games=2)
    assert kinds(records) == [[], []]
    assert all(stats.decisions for record in records for stats in record.stats)


def test_a_child_that_borrows_its_parents_memory_is_not_counted_twice(arena):
    records = arena.play(actor("spawner", 80), actor(), games=3, memory_mb=128, bank_ms=60_000)
    assert kinds(records) == [[]] * 3


def test_output_that_is_taken_back_before_it_is_read_is_no_error(arena):
    player = arena.executor.player(arena.bot(actor()), Rules(), Limits())
    player.start()
    try:
        connection = player.connection
        connection.process.poller = SimpleNamespace(poll=lambda _: [(connection.process.stdout, select.POLLIN)])
        connection.wait(0)
        assert (connection.received, connection.closed) == (b"", False)
    finally:
        player.stop()


def test_a_message_larger_than_the_pipe_reaches_a_paused_bot(arena):
    bot, limits = arena.bot(actor()), Limits(**TIGHT)
    player = arena.executor.player(bot, Rules(), limits)
    player.start()
    try:
        player.pause()
        player.send(json.dumps({"type": "end", "events": [{"event": "x" * 200_000}]}).encode() + b"\n")
        turn = {"type": "turn", "events": [{"event": "x" * 200_000}], "legal": [{"action": "draw"}]}
        assert player.connection.process.paused
        assert player.ask(json.dumps(turn).encode() + b"\n") == 128
    finally:
        player.stop()


def test_a_fault_keeps_the_request_the_reply_and_stderr(arena):
    [illegal] = arena.play(actor("say", '{"action":"dance"}'), actor())[0].faults
    assert (json.loads(illegal.request)["type"], illegal.reply) == ("turn", '{"action":"dance"}')
    [crash] = arena.play(actor("crash_at", 1), actor())[0].faults
    assert crash.stderr.endswith("RuntimeError: the bug")


def test_terminal_escapes_are_spelled_out(arena):
    [fault] = arena.play(actor("vandal"), actor())[0].faults
    assert fault.stderr == r"\x1b[2J\x1b]0;owned\x07\xff[bold red]\u202egone"


def test_the_referee_holds_little_of_a_flood(arena):
    arena.play(actor(), actor())
    tracemalloc.start()
    try:
        arena.play(actor("flood", 100), actor("loud"))
        assert tracemalloc.get_traced_memory()[1] < 2**21
    finally:
        tracemalloc.stop()


def test_three_faults_in_a_row_forfeit_the_rest_unplayed(arena):
    records = arena.play(actor("crash_at", 1), actor(), games=5)
    assert kinds(records) == [[("crash", True)]] * 3 + [[("absent", True)]] * 2
    assert (records[-1].rounds, records[-1].moves) == (0, b"")


def test_a_fresh_process_follows_a_fault_and_a_good_game_ends_the_streak(arena):
    records = arena.play(actor("crash_in_game", 2), actor(), games=8)
    assert kinds(records) == [[], [("crash", True)]] * 4


def test_bots_that_cannot_start_share_the_last_rank(arena):
    [record] = arena.play(actor("exits_at_once"), actor("exits_at_once"), actor(), actor())
    assert [record.stats[seat].rank for seat in record.absent] == [3, 3]


@pytest.mark.parametrize(("role", "kind"), [("boasts_at_end", "malformed"), ("dies_at_end", "crash")])
def test_a_fault_after_the_last_question_is_reported_and_the_result_stands(arena, role, kind):
    records, honest = arena.play(actor(role), actor(), games=5), arena.play(actor(), actor(), games=5)
    assert kinds(records) == [[(kind, False)]] * 4 + [[]]
    assert [record.moves for record in records] == [record.moves for record in honest]
    assert all(record.seating[record.faults[0].seat] == 0 for record in records[:4])


def test_a_bot_has_a_moment_to_exit_after_its_last_end(open_arena, tmp_path):
    open_arena.play(actor("signs_off", tmp_path / "note"), actor())
    assert (tmp_path / "note").read_text() == "end"


@pytest.mark.parametrize("role", ["lingers", "leaves_child"])
def test_nothing_is_left_after_a_batch(arena, role):
    with adopting_orphans() as started:
        assert kinds(arena.play(actor(role), actor())) == [[]]
        assert not any(role in command for command in started().values())


def test_a_detached_child_is_left_where_there_is_no_sandbox(open_arena):
    with adopting_orphans() as started:
        open_arena.play(actor("leaves_child"), actor())
        assert any("leaves_child" in command for command in started().values())
