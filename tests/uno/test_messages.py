"""The order and flags of `legal`, what events carry, and what stays private."""

from tests.uno.table import ending, opening


def test_a_whole_turn_message_in_order():
    table = ending("R3 B1 B2", "R7 G3", spare=9)
    table.do("0 R3")
    assert list(table.turn.items()) == [
        *[("type", "turn"), ("phase", "play"), ("seat", 1), ("hand", ["R7", "G3"]), ("top", "R3"), ("color", "R")],
        *[("direction", 1), ("counts", [2, 2]), ("draw_pile", 9), ("pending", 0), ("scores", [0, 0])],
        ("time_ms", 1234),
        ("events", [{"event": "play", "seat": 1, "card": "R5"}, {"event": "play", "seat": 0, "card": "R3"}]),
        ("legal", [*({"action": "play", "card": card, "uno": True} for card in ("R7", "G3")), {"action": "draw"}]),
    ]


def test_honest_plays_come_in_the_hands_order_then_other_actions_then_bluffs():
    assert opening("W+4 G5 R7 W R1 R7 W+4", "").legal == [
        *("G5", "R7", "W R", "W Y", "W G", "W B", "R1", "draw"),
        *("W+4 R bluff", "W+4 Y bluff", "W+4 G bluff", "W+4 B bluff"),
    ]


def test_an_honest_wild_draw_four_keeps_its_place_in_the_hand():
    assert opening("G5 W+4 B5", "").legal == ["G5", "W+4 R", "W+4 Y", "W+4 G", "W+4 B", "B5", "draw"]


def test_a_bluff_that_leaves_one_card_has_both_flags():
    last = ending("W+4 R1", "G1 G2").turn["legal"][-1]
    assert last == {"action": "play", "card": "W+4", "color": "B", "uno": True, "bluff": True}


def test_the_hand_is_in_the_order_received_and_the_earlier_copy_is_played():
    table = ending("R1 G2 R1 B3", "R2 G3 G4 G6", pile="R1")
    table.do("0 draw")
    assert table.turn["hand"] == ["R1", "G2", "R1", "B3", "R1"]
    table.do("0 R1", "1 R2")
    assert table.turn["hand"] == ["G2", "R1", "B3", "R1"]


def test_a_seat_is_sent_each_event_once_its_own_moves_included():
    table = opening("R1 R3", "R2 R4")
    assert [event["event"] for event in table.turn["events"]] == ["game_start", "round_start"]
    table.do("0 R1")
    assert [event["event"] for event in table.turn["events"]] == ["game_start", "round_start", "play"]
    table.do("1 R2")
    assert [event["card"] for event in table.turn["events"]] == ["R1", "R2"]


def test_each_seat_has_a_seed_of_its_own():
    table = opening("R1", "", "")
    starts = [table.events(seat)[0] for seat in range(3)]
    assert [(start["event"], start["seat"], start["seats"]) for start in starts] == [
        ("game_start", seat, 3) for seat in range(3)
    ]
    assert len({start["seed"] for start in starts}) == 3


def test_only_the_seat_that_drew_sees_the_cards():
    table = opening("R+2", "", "R1", pile="G1 B2")
    table.do("0 R+2")
    public = {"event": "draw", "seat": 1, "count": 2, "reason": "penalty"}
    assert [table.last("draw", seat) for seat in range(3)] == [public, public | {"cards": ["G1", "B2"]}, public]


def test_a_draw_and_a_pass_look_the_same_whether_or_not_the_seat_was_asked():
    asked, unasked = opening("R1", "R2", pile="R3"), opening("G1", "R2", pile="G3")
    asked.do("0 draw", "0 pass")
    assert asked.turn == unasked.turn


def test_a_bluff_looks_like_an_honest_play():
    bluff, honest = opening("W+4 R1", ""), opening("W+4 G1", "")
    for table in (bluff, honest):
        table.do("0 W+4 G")
    assert bluff.turn == honest.turn


def test_the_end_message_has_the_events_not_yet_sent():
    table = ending("R1", "G1 G2")
    table.do("0 R1")
    end = table.end(0)
    assert (list(end), end["type"]) == (["type", "events"], "end")
    assert [event["event"] for event in end["events"]] == ["play", "round_end", "game_end"]
