"""What holds in every game, under every mix of options, with seeded erratic players."""

from random import Random

import pytest

from arena.uno import Rules
from arena.uno.cards import DECK
from arena.uno.deal import Deal
from tests.uno.table import MIXES, Stacked, Table
from tests.uno.witness import FIELDS, Witness

MOST_DECISIONS = 20_000  # far more than three stalled rounds take


def every(mixes):
    return pytest.mark.parametrize("mix", mixes, ids=lambda mix: "-".join(map(str, mix.values())))


def erratic(turn, rng, hoarding=0.1):
    """Mostly plays, but also draws by choice, bluffs, challenges, forgets to call, and on rare turns forfeits."""
    if rng.random() < 0.002:
        return {"action": "forfeit"}
    plays = [entry for entry in turn["legal"] if entry["action"] == "play"]
    others = [entry for entry in turn["legal"] if entry not in plays]
    entry = rng.choice((others or plays) if rng.random() < hoarding else (plays or others))
    return entry | {"uno": rng.random() < 0.5}


def start(seats, mix, **options):
    rng = Random(f"{seats} {mix}")
    options = {"target": 150, "max_turns": 120} | mix | options
    return Table(seats, Deal(rng.randbytes(8)), **options), Rules(**options), rng


def witnessed(seats, mix, hoarding, **options):
    """Play a game to its end, checking each message. Returns the kinds of event and the phases that came up."""
    table, rules, rng = start(seats, mix, **options)
    witnesses, phases = [Witness(seat, seats, rules) for seat in range(seats)], set()
    for _ in range(MOST_DECISIONS):
        if table.over:
            break
        turn = table.turn
        witnesses[turn["seat"]].check(turn)
        assert sorted(table.cards()) == sorted(DECK)
        phases.add(turn["phase"])
        table.answer(erratic(turn, rng, hoarding))
    assert table.over
    for seat, witness in enumerate(witnesses):
        witness.check(table.end(seat))
    public = [[event["event"] for event in table.events(seat)] for seat in range(seats)]
    assert public == public[:1] * seats
    return witnesses[0].kinds | {f"phase {phase}" for phase in phases}


@every(MIXES)
def test_games_end_with_108_cards_throughout_and_every_message_as_the_rules_call_for(mix):
    witnessed(2, mix, hoarding=0.05)
    witnessed(Random(str(mix)).randint(3, 10), mix, hoarding=0.05)


@every(MIXES)
def test_the_same_holds_when_hoarders_empty_the_pile(mix):
    witnessed(10, mix, hoarding=0.8, rounds=1)


def test_erratic_play_reaches_every_event_and_phase():
    seen = set().union(*(witnessed(seats, {}, hoarding=0.05, rounds=12, max_turns=300) for seats in (3, 4, 10)))
    assert seen == {*FIELDS, *(f"phase {phase}" for phase in ("play", "drawn", "penalty", "catch", "color"))}


@every(MIXES)
def test_swapping_hidden_cards_changes_nothing_that_the_seat_is_sent(mix):
    table, _, rng = start(3, mix, rounds=1, max_turns=60)
    while not table.over:
        twin = table.copy()
        twin.swap_hidden_cards(rng)
        assert twin.turn == table.turn
        table.answer(erratic(table.turn, rng))


@every([mix for mix in MIXES if not mix["must_play"] and mix["wild_draw_four"] != "honest"])
def test_a_seat_cannot_tell_what_rivals_hold_or_whether_they_were_asked(mix):
    # The rivals never play, which takes the right to draw. Under `honest`, how far they draw depends on the hand.
    cards = Deal(str(mix).encode()).deck(1)
    swapped = [*cards[-21:-7], *cards[14:-21], *cards[:14], *cards[-7:]]  # the rivals' hands for the pile's bottom
    accounts = []
    for deck in (cards, swapped):
        table, turns = Table(3, Stacked(deck), rounds=1, max_turns=12, **mix), []
        while not table.over:
            turn = table.turn
            turns += [turn] * (turn["seat"] == 0)
            table.answer(next(entry for entry in turn["legal"] if turn["seat"] == 0 or entry["action"] != "play"))
        accounts.append((turns, table.events(0)[:-2], table.last("round_end")["hands"]))
    assert accounts[0][:2] == accounts[1][:2]
    assert accounts[0][2] != accounts[1][2]


@every(MIXES)
def test_a_copy_is_independent_and_plays_on_identically(mix):
    table, _, rng = start(3, mix, rounds=2, max_turns=40)
    history, copies = [], []
    while not table.over:
        turn = table.turn
        if turn["phase"] in ("penalty", "catch") or rng.random() < 0.02:
            stray = table.copy()
            copies.append((len(history), table.copy()))
            stray.answer({"action": "forfeit"})
            stray.play_out()
            assert (table.turn, sorted(table.cards())) == (turn, sorted(DECK))
        history.append((turn, erratic(turn, rng)))
        table.answer(history[-1][1])
    for made, twin in copies[:3]:
        for turn, reply in history[made:]:
            assert twin.turn == turn
            twin.answer(reply)
        assert [twin.end(seat) for seat in range(3)] == [table.end(seat) for seat in range(3)]
