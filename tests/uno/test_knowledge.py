"""What a seat knows, in Python and in the C header: every sample agrees with it, and the truth is never ruled out."""

import ctypes
from collections import Counter, defaultdict
from functools import reduce
from itertools import permutations
from operator import or_
from random import Random
from types import SimpleNamespace

import orjson
import pytest

from arena.model.settings import Limits
from arena.protocol.lines import hello
from arena.uno import Game, Knowledge, Rules
from arena.uno.cards import CARDS, DECK, playable_on
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import FORFEIT, first_move
from tests.uno.games import c_question, questions, varied

pytestmark = pytest.mark.slow


class InPython:
    def __init__(self, seat, rules, hints=True):
        self.known = Knowledge(orjson.loads(hello(Rules(**rules), Limits())), hints=hints)
        self.see, self.copies = self.known.see, DECK

    def sample(self, rng):
        world = self.known.position(rng)
        world.question = c_question(world, world.moves())
        world.bluffed = world.pending and world.top == "W+4" and world.would_bluff(world.shown, world.previous_color)
        return world

    def slots(self, holder):
        return [*self.known._unseen.hands, self.known._unseen.pile][holder]


class InC:
    copies = (*CARDS, "W", "W+4", *[None] * 8) * 2

    def __init__(self, simulator, seat, rules, hints=True):
        self.simulator, self.seat, self.hints = simulator, seat, hints
        simulator.library.see(seat, hello(Rules(**rules), Limits()))

    def see(self, message):
        self.simulator.library.see(self.seat, orjson.dumps(message))

    def sample(self, rng):
        written = self.simulator.output("sample", self.seat, self.hints, ctypes.c_uint64(rng.getrandbits(64)))
        question, *places, rest = written.split(b"\xff")
        pile, discards, *hands = ([CARDS[card] for card in cards] for cards in places)
        turns_left, bluffed = map(int, rest.split())
        cards = {"pile": pile, "discards": discards, "hands": hands}
        return SimpleNamespace(question=question + b"\xff", turns_left=turns_left, bluffed=bluffed, **cards)

    def slots(self, holder):
        written = self.simulator.output("slots", self.seat, holder)
        return [int.from_bytes(written[start : start + 16], "little") for start in range(0, len(written), 16)]


@pytest.fixture(params=["python", "c"])
def knowing(request):
    if request.param == "python":
        return InPython
    simulator = request.getfixturevalue("simulator")
    return lambda *arguments, **options: InC(simulator, *arguments, **options)


def can_match(options):
    """Whether each of these lists can be given a different one of its items."""
    taken = {}

    def place(index, tried):
        for item in sorted(options[index], key=taken.__contains__):
            if item not in tried and not tried.add(item) and (item not in taken or place(taken[item], tried)):
                taken[item] = index
                return True
        return False

    return all(place(index, set()) for index in range(len(options)))


def could_be_sampled(knower, true):
    """Whether the hidden cards can be given copies that fit: in any order in a hand, and in its place in the pile."""
    places = [([], []) if seat == true.seat else (hand, knower.slots(seat)) for seat, hand in enumerate(true.hands)]
    places += [([card], [slot]) for card, slot in zip(true.pile, knower.slots(len(true.hands)), strict=True)]
    all_slots = {slot for _, slots in places for slot in slots}
    unseen, copies, held = reduce(or_, all_slots), defaultdict(list), defaultdict(list)
    for copy, card in enumerate(knower.copies):
        copies[card] += [1 << copy] * (unseen >> copy & 1)
    given = [[sum(copies[card]) for card in cards] for cards, _ in places]
    for place, (cards, _) in enumerate(places):
        for index, card in enumerate(cards):
            held[card].append((place, index))

    def fits(place):
        return can_match([[at for at, slot in enumerate(places[place][1]) if slot & bits] for bits in given[place]])

    def can_give(cards):
        if not cards:
            return True
        for order in [*permutations(copies[cards[0]]), None]:
            for number, (place, index) in enumerate(held[cards[0]]):
                given[place][index] = order[number] if order else sum(copies[cards[0]])
            if order and all(fits(place) for place, _ in held[cards[0]]) and can_give(cards[1:]):
                return True
        return False

    def told_apart(card):
        return any(slot & sum(copies[card]) not in (0, sum(copies[card])) for slot in all_slots)

    few = sum(map(len, true.hands)) < 16  # with more, trying each order of the copies takes too long
    return all(map(fits, range(len(places)))) and can_give(list(filter(told_apart, held)) if few else [])


class Facts:
    """What plainly follows from one seat's events, worked out apart from the code under test."""

    def __init__(self, rules):
        self.rules, self.checked = rules, Counter()

    def see(self, turn):
        for event in turn["events"]:
            kind, seat = event["event"], event.get("seat")
            if kind == "round_start":
                self.top, self.color, self.discards, self.last = event["top"], event["top"][0], [], None
                self.shown, self.lacked, self.held, self.reshuffled = {}, {}, {}, None
            elif kind == "color":
                self.color = event["color"]
            elif kind == "play":
                self.discards.append(self.top)
                self.top, self.previous, self.color = event["card"], self.color, event.get("color", event["card"][0])
                self.shown[seat] = self.shown.get(seat, Counter()) - Counter([self.top])
                self.held[seat] = self.held.get(seat, set()) - {self.top[0]}
            elif kind == "challenge":
                self.shown[event["against"]] = Counter(event.get("hand", self.shown[event["against"]]))
                if event["guilty"]:
                    self.held[event["against"]].add(self.previous)
            elif kind == "reshuffle":
                self.reshuffled, self.discards = Counter(self.discards), []
            elif kind == "draw":
                if event["reason"] == "turn" and self.rules["must_play"] and self.last != ("draw", seat):
                    self.lacked[seat] = [playable_on(self.top, self.color), 0]
                if seat in self.lacked:
                    self.lacked[seat][1] += event["count"]
            self.last = self.last if kind == "reshuffle" else (kind, seat)

    def check(self, world):
        for seat, shown in self.shown.items():
            assert shown <= Counter(world.hands[seat])
            self.checked["shown"] += bool(shown)
        for seat, colors in self.held.items():
            assert colors <= {card[0] for card in world.hands[seat]}
            self.checked["guilty"] += bool(colors)
        for seat, (cards, drawn_since) in self.lacked.items():
            assert sum(card in cards for card in world.hands[seat]) <= drawn_since
            self.checked["must play"] += 1
        if self.reshuffled:
            assert Counter(world.pile[: self.reshuffled.total()]) <= self.reshuffled
            self.checked["reshuffled"] += 1


def test_a_sample_agrees_with_all_that_was_seen_and_the_true_game_could_be_sampled(knowing):
    checked, sizes = Counter(), set()
    for number in range(192):
        options = {"max_turns": 30 if number % 5 else 250, "rounds": 1 + (number % 7 == 0)}
        (seats, rules), rng = varied(number, **options), Random(number)
        seat = number % seats
        knower, facts = knowing(seat, rules, hints=number % 3 > 0), Facts(rules)
        for game in questions(number, **options):
            if game.seat != seat:
                continue
            turn, true = game.view(), game.position()
            knower.see(turn)
            facts.see(turn)
            world = knower.sample(rng)
            assert world.question == c_question(true, game.moves())
            assert (world.discards, world.turns_left) == (true.discards, true.turns_left)
            assert sorted(world.hands[seat]) == sorted(turn["hand"])
            held = [card for hand in world.hands for card in hand]
            assert sorted([*held, *world.pile, *world.discards, turn["top"]]) == sorted(DECK)
            facts.check(world)
            assert rng.random() < 0.7 or could_be_sampled(knower, true), number
        checked += facts.checked
        sizes.add(seats)
    assert len(checked) == 4 and min(checked.values()) > 20 and sizes == set(range(2, 11)), checked


def first_turn(game, seat, wanted):
    """The seat's messages up to its first turn that is wanted, as everyone plays the first legal entry."""
    turns = []
    while not (game.seat == seat and wanted(game.view())):
        turns += [game.view()] * (game.seat == seat)
        game.play(game.moves()[0])
    return [*turns, game.view()]


def rival_has_drawn(turn):
    return [event["event"] for event in turn["events"][-2:]] == ["draw", "pass"] and turn["events"][-1]["seat"] == 1


def samples(knowing, turns, count, hints):
    knower, rng = knowing(turns[0]["seat"], {}, hints=hints), Random(0)
    for turn in turns:
        knower.see(turn)
    return [knower.sample(rng) for _ in range(count)]


@pytest.mark.parametrize("seats", [2, 5])
def test_with_hints_off_the_unseen_cards_fall_uniformly(knowing, seats):
    game = Game(seats, seed=3)
    worlds = samples(knowing, first_turn(game, 2 % seats, rival_has_drawn), 3000, hints=False)
    true = game.position()
    unseen = Counter(true.pile + [card for seat, hand in enumerate(true.hands) if seat != true.seat for card in hand])
    for place in (lambda world: world.hands[1], lambda world: world.pile[-1:], lambda world: world.pile[:1]):
        found = Counter(card for world in worlds for card in place(world))
        expected = {card: found.total() * copies / unseen.total() for card, copies in unseen.items()}
        chi_square = sum((found[card] - mean) ** 2 / mean for card, mean in expected.items())
        assert chi_square < len(unseen) + 6 * (2 * len(unseen)) ** 0.5


def test_with_hints_a_seat_that_drew_seldom_has_a_card_that_it_could_have_played(knowing):
    turns = first_turn(Game(seed=3), 0, rival_has_drawn)
    playable = playable_on(turns[-1]["top"], turns[-1]["color"]) - {"W", "W+4"}

    def share(hints):
        return sum(not playable.isdisjoint(world.hands[1]) for world in samples(knowing, turns, 500, hints)) / 500

    assert 0.02 < share(hints=True) < 0.15 < 0.6 < share(hints=False)


def test_a_sampled_draw_four_is_a_bluff_when_its_player_is_dealt_the_colour(knowing):
    turns = first_turn(Game(seed=3), 0, lambda turn: turn["phase"] == "penalty" and turn["counts"][1] > 2)
    worlds = samples(knowing, turns, 200, hints=False)
    held = [any(card[0] == turns[-1]["previous_color"] for card in world.hands[1]) for world in worlds]
    assert [bool(world.bluffed) for world in worlds] == held and set(held) == {False, True}


def test_a_sampled_game_stands_at_the_same_question_and_plays_to_the_end():
    for number in range(0, 192, 5):
        (_, rules), rng = varied(number, rounds=2, max_turns=40), Random(number)
        known = InPython(0, rules).known
        for game in questions(number, rounds=2, max_turns=40):
            if game.seat == 0:
                known.see(game.view())
                world = known.sample(rng)
                assert world.view() == game.view() | {"events": []}
        while not world.over:
            world.step(world.view()["legal"][0])
        assert min(world.ranks) == 1


def test_a_sampled_game_remembers_who_has_forfeited_and_the_rounds_that_stalled():
    engine, known = Engine(3, Rules(max_turns=6), Deal(b"")), InPython(0, {"max_turns": 6}).known
    while engine.rounds < 3 or engine.seat != 0:
        if engine.seat == 0:
            known.see(orjson.loads(engine.question(0)))
        engine.apply(FORFEIT if engine.seat == 1 else first_move(engine.round.legal, 7))
    known.see(orjson.loads(engine.question(0)))
    world = known.sample(Random(0))
    while not world.over:
        assert (world.seat != 1, world.position().round) == (True, 3)
        world.play(world.moves()[0])
    assert world.ranks[1] == 3


def test_one_knowledge_serves_game_after_game_and_ignores_what_it_does_not_know():
    known = Knowledge({"type": "hello", "rules": {"rounds": 1, "jump_in": True}})
    for seats in (4, 2):
        game = Game(seats, seed=1, rules={"rounds": 1})
        while not game.over:
            if game.seat == 1:
                known.see({"type": "news"})
                known.see(game.view() | {"events": [{"event": "sneeze"}, *game.view()["events"]]})
                assert known.sample(Random(0)).view()["counts"] == game.view()["counts"]
            game.play(game.moves()[0])
        known.see(game.view(1))
        with pytest.raises(ValueError, match="must be a turn"):
            known.sample(Random(0))


@pytest.mark.parametrize("order", [[1], [0, 2], [0, 1, 1]])
def test_a_message_that_is_missed_or_repeated_is_reported(order):
    turns, known = first_turn(Game(seed=3), 0, lambda turn: len(turn["hand"]) == 2), InPython(0, {}).known
    with pytest.raises(ValueError, match="once, in order"):
        for place in order:
            known.see(turns[place])


def test_knowledge_needs_a_hello():
    with pytest.raises(ValueError, match="hello"):
        Knowledge(Game().view())
