"""Games from stacked decks, driven by short scripts. The only test code that looks inside the engine."""

import itertools
from dataclasses import asdict

import orjson

from arena.uno import Rules
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import FORFEIT, move_of

FILLER = "Y9"  # no script plays yellow or a nine, so this card never fits by accident

OPTIONS = {
    "wild_draw_four": ("challenge", "honest", "free"),
    "stacking": (False, True),
    "stacking_draw_four": (False, True),
    "draw_until_playable": (False, True),
    "must_play": (False, True),
    "uno_penalty": (2, 0),
}
MIXES = [dict(zip(OPTIONS, values, strict=True)) for values in itertools.product(*OPTIONS.values())]


def deck(*hands, top="R5", pile="", spare=40):
    """A deck that deals these hands, filled up to seven, turns up `top`, and then gives `pile` and `spare` fillers."""
    dealt = [card for hand in hands for card in (hand.split() + [FILLER] * 7)[:7]]
    return [*dealt, top, *pile.split(), *[FILLER] * spare][::-1]


class Stacked(Deal):
    """These decks, round by round, and the last one from then on. A reshuffle brings the oldest discard first."""

    def __init__(self, *decks):
        super().__init__(b"stacked")
        self.decks = decks

    def deck(self, round_number):
        return list(self.decks[min(round_number, len(self.decks)) - 1])

    def reshuffle(self, discards, round_number, nth):
        return list(discards)[::-1]

    def place(self, places, round_number, nth):
        return 0


def brief(item):
    """An event or an entry of `legal` as its values, like `draw 1 2 penalty`, less what is private or long."""
    words = [
        key if value is True else str(value)
        for key, value in item.items()
        if value is not False and not isinstance(value, list)
    ]
    return " ".join(words[1:] if item.get("action") == "play" else words)


def reply_of(words):
    """The reply that a script names: `draw`, `color G`, `R7`, `W+4 G uno`."""
    first, *rest = words
    reply = {"action": first} if first.islower() else {"action": "play", "card": first}
    for word in rest:
        reply |= {"uno": True} if word == "uno" else {"color": word}
    return reply


class ScriptedGame:
    """An engine, seen through its messages."""

    def __init__(self, seats, deal, absent=(), **options):
        self.engine = Engine(seats, Rules(**options), deal, absent)
        self.seats = seats
        self._sent = [[] for _ in range(seats)]

    @property
    def over(self):
        return self.engine.seat < 0

    @property
    def turn(self):
        return orjson.loads(self.engine.question(time_ms=1234))

    @property
    def asked(self):
        turn = self.turn
        return turn["seat"], turn["phase"]

    @property
    def legal(self):
        return [brief(entry) for entry in self.turn["legal"]]

    @property
    def story(self):
        return [brief(event) for event in self.events()]

    def end(self, seat):
        return orjson.loads(self.engine.end_message(seat))

    def events(self, seat=0, kind=None):
        """All that a seat has seen, sent to it yet or not."""
        return [event for event in self._sent[seat] + self.end(seat)["events"] if kind in (None, event["event"])]

    def last(self, kind, seat=0):
        return self.events(seat, kind)[-1]

    def answer(self, reply):
        turn = self.turn
        self.engine.apply(FORFEIT if reply["action"] == "forfeit" else move_of(reply))
        self._sent[turn["seat"]] += turn["events"]

    def do(self, *steps):
        """Play steps like `0 R7` or `1 challenge`, each of which names the seat being asked. Returns what happened."""
        before = len(self.events())
        for step in steps:
            seat, *words = step.split()
            assert self.turn["seat"] == int(seat), f"{step}: the question is {self.turn}"
            self.answer(reply_of(words))
        return self.story[before:]

    def play_out(self):
        while not self.over:
            self.answer(self.turn["legal"][0])

    def copy(self):
        twin = object.__new__(ScriptedGame)
        twin.engine, twin.seats, twin._sent = self.engine.copy(), self.seats, [sent[:] for sent in self._sent]
        return twin

    def tally(self, seat):
        """The seat's counters that are not zero."""
        return {name: count for name, count in asdict(self.engine.tallies[seat]).items() if count}

    def cards(self):
        """Every card of the round, wherever it lies."""
        table = self.engine.round
        return [table.top, *table.pile, *table.discards, *itertools.chain(*table.hands)]

    def swap_hidden_cards(self, rng):
        """Deal again the pile and the hands of all but the seat being asked."""
        table = self.engine.round
        places = [table.pile, *(hand for seat, hand in enumerate(table.hands) if seat != self.engine.seat)]
        cards = list(itertools.chain(*places))
        rng.shuffle(cards)
        for place in places:
            place[:] = [cards.pop() for _ in place]


def opening(*hands, top="R5", pile="", spare=40, absent=(), **options):
    """A one-round game, just dealt. See `deck`."""
    stacked = Stacked(deck(*hands, top=top, pile=pile, spare=spare))
    return ScriptedGame(len(hands), stacked, absent, **{"rounds": 1} | options)


def ending(*hands, pile="", **options):
    """A one-round game played down to exactly these hands, with R5 on top and seat 0 to play.

    Each seat is dealt R5s besides, and sheds them. One that has too few draws an R5 and plays that.
    """
    extras = [7 - len(hand.split()) for hand in hands]
    laps = [(seat, extra < lap) for lap in range(max(extras), 0, -1) for seat, extra in enumerate(extras)]
    dealt = ["R5 " * extra + hand for extra, hand in zip(extras, hands, strict=True)]
    table = opening(*dealt, pile="R5 " * sum(draws for _, draws in laps) + pile, **options)
    for seat, draws in laps:
        table.do(*([f"{seat} draw"] if draws else []), f"{seat} R5 uno")
    return table
