"""Counts the cards, notes the colours that each seat could not follow, and plays what is hardest to answer."""

import json
import sys
from collections import Counter, defaultdict

CARDS_OF_A_COLOR = 25
CARDS_OF_A_SYMBOL = defaultdict(lambda: 8, {"0": 4})


class Memory:
    """What the events of one round have shown."""

    def __init__(self):
        self.start("W")

    def start(self, top):
        self.discards = [top]
        self.color = top[0]
        self.lacks = defaultdict(set)  # by seat: the colours that it drew on and has not played since

    def see(self, event):
        kind = event["event"]
        if kind == "round_start":
            self.start(event["top"])
        elif kind == "color":
            self.color = event["color"]
        elif kind == "play":
            self.discards.append(event["card"])
            self.color = event.get("color", event["card"][0])
            self.lacks[event["seat"]].discard(event["card"][0])
        elif kind == "draw" and event["reason"] == "turn":
            self.lacks[event["seat"]].add(self.color)
        elif kind == "draw":
            self.lacks[event["seat"]].clear()  # a penalty may have brought any colour
        elif kind == "reshuffle":
            del self.discards[:-1]


memory = Memory()


def choose(message):
    """The entry of `legal` to answer with."""
    legal = message["legal"]
    if message["type"] != "turn":
        return legal[0]
    for event in message["events"]:
        memory.see(event)
    hand, counts = message["hand"], message["counts"]
    rival = (message["seat"] + message["direction"]) % len(counts)
    seen = [card for card in hand + memory.discards if card[0] != "W"]
    seen_colors, seen_symbols = Counter(card[0] for card in seen), Counter(card[1:] for card in seen)

    def merit(entry):
        card = entry.get("card", "W")
        color = entry.get("color", card[0])
        answers = 0 if color in memory.lacks[rival] else CARDS_OF_A_COLOR - seen_colors[color]
        if card[0] != "W":
            answers += CARDS_OF_A_SYMBOL[card[1:]] - seen_symbols[card[1:]]
        attacks = counts[rival] <= 2 and card != "W" and not card[1:].isdigit()
        followers = sum(held[0] == color for held in hand)
        return attacks, card[0] != "W", 5 * followers - answers

    honest = [entry for entry in legal if entry["action"] in ("play", "color") and not entry.get("bluff")]
    return max(honest, key=merit, default=legal[0])


if __name__ == "__main__":
    for line in sys.stdin:
        message = json.loads(line)
        if "legal" in message:
            print(json.dumps(choose(message)), flush=True)
