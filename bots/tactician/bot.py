"""The one to beat. Describes each choice by a few features, and takes the choice whose weighted sum is highest.

It tracks the unseen cards and what each rival's cards cannot be, saves action cards for a finishing chain, spends
penalties on a rival who is nearly out, and bluffs until it is challenged.
"""

import json
import sys
from collections import Counter
from functools import cache, lru_cache

# By feature: its weight at two seats, and at more. Written by benchmarks/tune_tactician.py.
WEIGHTS = {
    "goes out": (23.02, 4.45),
    "followers": (3.23, 3.01),
    "attacks in the colour": (-2.35, -0.45),
    "points": (0.87, -0.31),
    "ends a colour": (8.05, 1.87),
    "ends a colour: near": (-11.32, 13.36),
    "follower: near": (3.76, 22.79),
    "stuck": (-0.01, 2.02),
    "stuck: danger": (32.80, 13.06),
    "unseen answers": (-17.56, -40.64),
    "chain: no follower": (-2.91, 0.00),
    "chain: plain follower": (0.45, 0.00),
    "ready to go out": (-4.26, 0.00),
    "ready in the colour": (12.43, 0.00),
    "skip": (-9.65, -2.96),
    "skip: danger": (25.08, 6.16),
    "skip: last card": (13.28, -1.02),
    "skip: near": (0.08, 4.85),
    "reverse": (0.00, 0.20),
    "reverse: danger": (0.00, 17.97),
    "reverse: last card": (0.00, 3.91),
    "reverse: near": (0.00, -4.24),
    "draw two": (-17.97, -6.98),
    "draw two: danger": (41.32, 21.94),
    "draw two: last card": (12.00, 2.62),
    "draw two: near": (9.55, 4.33),
    "wild": (-17.87, -23.48),
    "wild: danger": (11.18, 5.42),
    "wild: last card": (4.77, 8.28),
    "wild: near": (1.71, 2.61),
    "draw four": (-28.26, -28.47),
    "draw four: danger": (41.55, 13.39),
    "draw four: last card": (15.73, 13.22),
    "draw four: near": (-2.19, 1.11),
    "reverse: danger behind": (0.00, -13.26),
    "spare wild": (5.10, 6.04),
    "bluff": (-1.63, -1.46),
    "bluff: known challenger": (-12.24, -4.89),
    "draw": (-18.04, -19.16),
    "pass": (-12.63, -13.71),
    "wait: danger": (4.57, -5.47),
    "wait: near": (-9.39, -26.54),
    "wait: plain cards": (1.32, 0.99),
    "wait: stuck": (3.63, 0.05),
    "wait: stuck in danger": (34.66, 1.53),
    "challenge": (-8.22, -13.22),
    "challenge: has the colour": (11.29, 17.87),
    "challenge: known bluffer": (6.52, 5.70),
}

COLORS = "RYGB"
SYMBOLS = [*"0123456789", "S", "R", "+2"]
DECK = [color + symbol for color in COLORS for symbol in SYMBOLS + SYMBOLS[1:]] + ["W", "W+4"] * 4
KINDS = {"S": "skip", "R": "reverse", "+2": "draw two", "": "wild", "+4": "draw four"}
KIND = {card: KINDS.get(card[1:], "number") for card in DECK}
POINTS = {card: int(card[1]) if KIND[card] == "number" else 50 if card[0] == "W" else 20 for card in DECK}
ATTACKS = {card for card in DECK if KIND[card] not in ("number", "wild")}  # at two seats, they keep the turn
LONGEST_CHAIN = 7  # bounds the search


def bits(wanted):
    """A set of cards is a number with one bit for each of the 108, which makes counting them quick."""
    return sum(1 << place for place, card in enumerate(DECK) if wanted(card))


ANY = bits(bool)
COPIES = {card: bits(card.__eq__) for card in KIND}
OF_COLOR = {color: bits(lambda card, color=color: card[0] == color) for color in COLORS + "W"}


@cache
def playable_on(top, color):
    return OF_COLOR[color] | OF_COLOR["W"] | bits(lambda card: card[1:] == top[1:])


def without(cards, card):
    """The set less one copy of the card."""
    copies = cards & COPIES[card]
    return cards ^ (copies & -copies)


class Memory:
    """What the events of one game have shown."""

    def start_game(self, seats):
        self.seats = seats
        self.suspicion = Counter()  # by seat: bluffs found out, less challenges that it survived
        self.challenges = Counter()  # by seat: how many it has made

    def start_round(self, top):
        self.top, self.color = top, top[0]
        self.undiscarded = without(ANY, top)
        self.hands = [[ANY] * 7 for _ in range(self.seats)]  # for each card held, oldest first: what it may be
        self.denied = {}  # by seat: the colour that its W+4 said it lacked, until it next draws

    def see(self, event):
        kind, seat = event["event"], event.get("seat")
        if kind == "play":
            self.played(seat, event["card"], event.get("color", event["card"][0]))
        elif kind == "draw":
            if event["reason"] == "turn":
                self.could_not_play(seat)
            self.hands[seat] += [ANY] * event["count"]
            self.denied.pop(seat, None)
        elif kind == "pass":
            self.could_not_play(seat)
        elif kind == "color":
            self.color = event["color"]
        elif kind == "challenge":
            self.challenges[seat] += 1
            self.suspicion[event["against"]] += 1 if event["guilty"] else -1
        elif kind == "reshuffle":
            self.undiscarded = without(ANY, self.top)
        elif kind == "round_start":
            self.start_round(event["top"])
        elif kind == "game_start":
            self.start_game(event["seats"])

    def played(self, seat, card, color):
        hand = self.hands[seat]
        for place, may_be in enumerate(hand):
            if may_be & COPIES[card]:
                del hand[place]
                break
        else:  # it drew by choice, so its draws told nothing
            hand[:] = [ANY] * (len(hand) - 1)
        if self.denied.get(seat) == card[0]:
            self.suspicion[seat] += 1
            del self.denied[seat]
        if card == "W+4":
            self.denied[seat] = self.color
        self.top, self.color = card, color
        self.undiscarded = without(self.undiscarded, card)

    def could_not_play(self, seat):
        others = ~playable_on(self.top, self.color)
        self.hands[seat] = [may_be & others for may_be in self.hands[seat]]


@lru_cache(maxsize=4096)
def goes_out(top, color, hand):
    """Whether the hand can be played on `top` in one chain of attacks, and then any last card."""
    for place, card in enumerate(hand):
        if COPIES[card] & playable_on(top, color) and (card in ATTACKS or len(hand) == 1):
            rest = hand[:place] + hand[place + 1 :]
            if not rest or any(goes_out(card, named, rest) for named in (COLORS if card == "W+4" else card[0])):
                return True
    return False


class Position:
    """One turn's view of the table, and the features of each choice in it.

    In the features' names, `danger` grows as the next seat's hand shrinks, and `near` as this one's does. A `follower`
    is a card still held in the colour put in force, a `plain` card is one that is no attack, and `stuck` is the chance
    that the next seat cannot answer.
    """

    def __init__(self, message, memory):
        self.message, self.memory = message, memory
        self.hand, counts = message["hand"], message["counts"]
        self.duel = len(counts) == 2
        self.after = (message["seat"] + message["direction"]) % len(counts)
        self.before = (message["seat"] - message["direction"]) % len(counts)
        self.danger = 1 / counts[self.after]
        self.danger_behind = 1 / counts[self.before]
        self.near = 1 / len(self.hand)
        self.colors = [card[0] for card in self.hand]
        self.wilds = self.colors.count("W")
        self.attacks = [card[0] for card in self.hand if card in ATTACKS]
        self.plain = len(self.hand) - len(self.attacks)
        self.unseen = memory.undiscarded
        for card in self.hand:
            self.unseen = without(self.unseen, card)

    def lacks(self, seat, cards):
        """The chance that a seat holds none of these cards."""
        chance = 1.0
        for may_be in self.memory.hands[seat]:
            may_be = may_be & self.unseen or ANY
            chance *= 1 - (may_be & cards).bit_count() / may_be.bit_count()
        return chance

    def features(self, entry):
        action = entry["action"]
        if action == "play":
            return self.of_play(entry["card"], entry.get("color", entry["card"][0]), entry.get("bluff"))
        if action == "color":
            return {"followers": self.colors.count(entry["color"]) ** 0.5}
        if action in ("draw", "pass"):
            return self.of_waiting(action)
        if action == "challenge":
            return {
                "challenge": 1,
                "challenge: has the colour": 1 - self.lacks(self.before, OF_COLOR[self.message["previous_color"]]),
                "challenge: known bluffer": self.memory.suspicion[self.before] > 0,
            }
        return {}

    def of_waiting(self, action):
        stuck = self.lacks(self.after, playable_on(self.message["top"], self.message["color"]))
        return {
            action: 1,
            "wait: danger": self.danger,
            "wait: near": self.near,
            "wait: plain cards": min(self.plain, 6),
            "wait: stuck": stuck,
            "wait: stuck in danger": stuck * self.danger,
        }

    def of_play(self, card, color, bluff):
        if len(self.hand) == 1:
            return {"goes out": 1}
        kind, wild, attack = KIND[card], card[0] == "W", card in ATTACKS
        if self.duel and kind == "reverse":
            kind = "skip"
        followers = self.colors.count(color) - (not wild)
        plain = self.plain - (not attack)
        features = {
            "followers": followers**0.5,
            "attacks in the colour": self.attacks.count(color) - (attack and not wild),
            "points": POINTS[card] / 10 if kind == "number" else 0,
        }
        if kind != "number":
            features[kind] = 1
            features[kind + ": danger"] = self.danger
            features[kind + ": last card"] = self.danger == 1
            features[kind + ": near"] = 1 / max(plain, 1)
        if wild:
            features["spare wild"] = self.wilds > 1
        elif not followers:
            features["ends a colour"] = 1
            features["ends a colour: near"] = self.near
        if kind == "reverse":
            features["reverse: danger behind"] = self.danger_behind
        if bluff:
            features["bluff"] = 1
            features["bluff: known challenger"] = self.memory.challenges[self.after] > 0
        if self.duel and attack:
            features["chain: no follower"] = not followers
            features["chain: plain follower"] = followers > self.attacks.count(color) - (not wild)
        else:
            answers = playable_on(card, color)
            stuck = self.lacks(self.before if kind == "reverse" else self.after, answers)
            features["stuck"] = stuck
            features["stuck: danger"] = stuck * self.danger
            features["unseen answers"] = (answers & self.unseen).bit_count() / (self.unseen.bit_count() or 1)
            features["follower: near"] = self.near if followers else 0
        if self.duel and plain <= 1 and len(self.hand) <= LONGEST_CHAIN:
            rest = sorted(self.hand)
            rest.remove(card)
            if attack and goes_out(card, color, tuple(rest)):
                features["goes out"] = 1
            else:
                features["ready to go out"] = sum(goes_out("W", other, tuple(rest)) for other in COLORS) / 4
                features["ready in the colour"] = goes_out("W", color, tuple(rest))
        return features


memory = Memory()


def options(message):
    """Take in a turn's events, and give the features of each entry of `legal`."""
    for event in message["events"]:
        memory.see(event)
    return list(map(Position(message, memory).features, message["legal"]))


def choose(message):
    """The entry of `legal` to answer with."""
    legal = message["legal"]
    if message["type"] != "turn":
        return legal[0]
    described = options(message)
    if legal[0]["action"] == "play" and (len(message["hand"]) == 1 or message["phase"] == "penalty"):
        return legal[0]  # going out and passing a penalty on need no weighing
    column = len(message["counts"]) > 2
    scores = [sum([WEIGHTS[name][column] * value for name, value in each.items()]) for each in described]
    return legal[scores.index(max(scores))]


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            print(json.dumps(choose(message)), flush=True)
