"""What holds in every game, under every mix of options, with seeded erratic players."""

import re
from random import Random

import pytest

from arena.referee.replay import events_since_move, open_view
from arena.uno import Rules
from arena.uno.cards import DECK
from arena.uno.deal import Deal
from arena.uno.table import Table
from tests.uno.table import MIXES, ScriptedGame, Stacked
from tests.uno.witness import FIELDS, Witness

pytestmark = pytest.mark.slow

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


def start(seats, mix, number=0, **options):
    rng = Random(f"{seats} {mix} {number}")
    options = {"target": 150, "max_turns": 120} | mix | options
    return ScriptedGame(seats, Deal(rng.randbytes(8)), **options), Rules(**options), rng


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
    seen = set()
    wanted = {*FIELDS, *(f"phase {phase}" for phase in ("play", "drawn", "penalty", "catch", "color"))}
    for number in range(100):  # only one round in 26 opens with a W
        seen |= witnessed((3, 4, 10)[number % 3], {}, hoarding=0.05, number=number, rounds=12, max_turns=300)
        if seen >= wanted:
            break
    assert seen == wanted


@every(MIXES)
def test_a_seat_is_sent_nothing_of_the_cards_hidden_from_it(mix):
    table, _, rng = start(3, mix, rounds=1, max_turns=60)
    deck = table.engine.deal.deck(1)[::-1]
    while not table.over:
        clone = table.copy()
        clone.swap_hidden_cards(rng)
        assert clone.turn == table.turn
        table.answer(erratic(table.turn, rng))
    # A swap cannot change the events that are already written, so every card that they name is accounted for.
    for seat in range(3):
        for event in table.events(seat):
            named, kind = re.findall(r"'([RYGB][0-9SR]|[RYGB]\+2|W|W\+4)'", str(event)), event["event"]
            if kind == "round_start":
                assert named == [*deck[7 * seat : 7 * seat + 7], event["top"]]
            elif kind == "play":
                assert named == [event["card"]]
            elif kind != "round_end":
                assert bool(named) == (kind in ("draw", "challenge") and event["seat"] == seat), (seat, event)


@every(MIXES)
@pytest.mark.parametrize(("seats", "hoarding"), [(2, 0.05), (10, 0.8)])
def test_the_table_rebuilt_from_open_events_or_one_seats_is_the_engines(mix, seats, hoarding):
    game, rules, rng = start(seats, mix, rounds=2 if seats == 2 else 1)
    engine, mover, bluffs = game.engine, 0, 0
    views = {None: Table(seats, rules), 1: Table(seats, rules)}
    while True:
        before, bluffs = bluffs, sum(tally.bluffs for tally in engine.tallies)
        for index, seen in enumerate(events_since_move(engine, mover)):
            for viewer, table in views.items():
                table.apply(event := open_view(seen) if viewer is None else seen[viewer])
                if index == 0 and event["event"] == "play" and not engine.forfeits:
                    hidden = viewer not in (None, mover) and event["card"] == "W+4"
                    assert table.bluff is (None if hidden and rules.wild_draw_four == "challenge" else bluffs > before)
                if event.get("reason") == "penalty":
                    assert table.pending == 0
                if event["event"] == "challenge":
                    assert (table.bluff, table.pending) == (event["guilty"], 0)
        real = engine.round
        for viewer, table in views.items():
            assert table.hands == {seat: hand for seat, hand in enumerate(real.hands) if viewer in (None, seat)}
            assert (table.counts, table.pile) == ([len(hand) for hand in real.hands], len(real.pile))
            assert (table.top, table.color, table.direction) == (real.top, real.color, real.direction)
            assert (table.pending, table.round, table.scores) == (real.pending, real.number, engine.scores)
            assert table.forfeited == list(engine.forfeits)
        if game.over:
            break
        mover = engine.seat
        game.answer(erratic(game.turn, rng, hoarding))


@every([mix for mix in MIXES if not mix["must_play"] and mix["wild_draw_four"] != "honest"])
def test_a_seat_cannot_tell_what_rivals_hold_or_whether_they_were_asked(mix):
    # The rivals never play, which takes the right to draw. Under `honest`, how far they draw depends on the hand.
    cards = Deal(str(mix).encode()).deck(1)
    swapped = [*cards[-21:-7], *cards[14:-21], *cards[:14], *cards[-7:]]  # the rivals' hands for the pile's bottom
    accounts = []
    for deck in (cards, swapped):
        table, turns = ScriptedGame(3, Stacked(deck), rounds=1, max_turns=12, **mix), []
        while not table.over:
            turn = table.turn
            turns += [turn] if turn["seat"] == 0 else []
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
