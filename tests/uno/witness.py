"""One seat's account of a game, kept from its events alone and sharing no code with the engine."""

FIELDS = {
    "game_start": "seat seats seed",
    "round_start": "round dealer hand top",
    "color": "seat color",
    "play": "seat card",
    "draw": "seat count reason",
    "pass": "seat",
    "skip": "seat",
    "challenge": "seat against guilty",
    "catch": "seat against",
    "reshuffle": "count",
    "forfeit": "seat",
    "round_end": "winner points hands scores stalled",
    "game_end": "scores ranks",
}
PENALTIES = {"+2": 2, "+4": 4}


def worth(card):
    return 50 if card[0] == "W" else int(card[1]) if card[1].isdigit() else 20


class Witness:
    """Asserts that each message to a seat is just what the rules and its earlier events call for."""

    def __init__(self, seat, seats, rules):
        self.seat, self.seats, self.rules = seat, seats, rules
        self.scores = [0] * seats
        self.drawn = self.previous_color = None
        self.kinds = set()

    def check(self, message):
        for event in message["events"]:
            kind = event["event"]
            assert set(event) == {"event", *FIELDS[kind].split(), *self.extra_fields(event)}
            self.kinds.add(kind)
            if handler := getattr(self, "on_" + kind, None):
                handler(event)
        if message["type"] == "end":
            assert list(message) == ["type", "events"]
            assert message["events"][-1]["scores"] == self.scores
            return
        phase = message["phase"]
        assert message == {
            "type": "turn",
            "phase": phase,
            "seat": self.seat,
            "hand": self.hand,
            "top": self.top,
            "color": self.color,
            "direction": self.direction,
            "counts": self.counts,
            "draw_pile": 108 - 1 - self.discards - sum(self.counts),
            "pending": self.pending,
            "scores": self.scores,
            "time_ms": 1234,
            "events": message["events"],
            "legal": self.legal(phase, nothing_to_draw=sum(self.counts) == 107),
        } | ({"previous_color": self.previous_color} if phase == "penalty" else {})
        keys = list(message)
        assert (keys[0], keys[-2:]) == ("type", ["events", "legal"])
        assert {entry["action"] for entry in message["legal"]} - {"draw", "pass", "accept"}, "there is no choice"
        assert not message["legal"][0].get("bluff")

    def extra_fields(self, event):
        kind = event["event"]
        if kind == "play":
            called = event.get("uno") is True and self.counts[event["seat"]] == 2
            return (["color"] if event["card"][0] == "W" else []) + (["uno"] if called else [])
        private = {"draw": ["cards"], "challenge": ["hand"]}
        return private.get(kind, []) if event.get("seat") == self.seat else []

    def legal(self, phase, nothing_to_draw):
        rules = self.rules
        if phase == "color":
            return [{"action": "color", "color": color} for color in "RYGB"]
        if phase == "catch":
            assert rules.uno_penalty
            cards, others = [], ["catch", "pass"]
        elif phase == "penalty":
            four = self.top == "W+4"
            may_stack = rules.stacking_draw_four if four else rules.stacking
            cards = [card for card in self.hand if may_stack and card[1:] == self.top[1:]]
            others = ["accept", "challenge"] if four and rules.wild_draw_four == "challenge" else ["accept"]
        elif phase == "drawn":
            cards, others = list(filter(self.fits, self.drawn)), ["pass"]
        else:
            cards, others = list(filter(self.fits, self.hand)), [] if rules.must_play or nothing_to_draw else ["draw"]
        has_color = rules.wild_draw_four != "free" and any(card[0] == self.color for card in self.hand)
        honest, bluffs = [], []
        for card in dict.fromkeys(cards):
            for color in "RYGB" if card[0] == "W" else [None]:
                bluff = card == "W+4" and has_color
                entry = {"action": "play", "card": card, "color": color, "uno": len(self.hand) == 2, "bluff": bluff}
                (bluffs if bluff else honest).append({key: value for key, value in entry.items() if value})
        allowed_bluffs = bluffs if rules.wild_draw_four == "challenge" else []
        return honest + [{"action": action} for action in others] + allowed_bluffs

    def fits(self, card):
        return card[0] in ("W", self.color) or card[1:] == self.top[1:]

    def on_round_start(self, event):
        self.hand, self.top, self.counts = list(event["hand"]), event["top"], [7] * self.seats
        assert self.top != "W+4"
        self.color = None if self.top == "W" else self.top[0]
        self.direction = -1 if self.top[1:] == "R" else 1
        self.pending, self.discards = PENALTIES.get(self.top[1:], 0), 0

    def on_color(self, event):
        self.color = event["color"]

    def on_play(self, event):
        card = event["card"]
        assert self.fits(card)
        if event["seat"] == self.seat:
            self.hand.remove(card)
        self.counts[event["seat"]] -= 1
        self.discards += 1
        self.top, self.previous_color, self.color = card, self.color, event.get("color", card[0])
        self.direction *= -1 if card[1:] == "R" else 1
        self.pending += PENALTIES.get(card[1:], 0)

    def on_draw(self, event):
        self.counts[event["seat"]] += event["count"]
        assert event["count"] > 0 and sum(self.counts) + self.discards <= 107
        if event["seat"] == self.seat:
            self.drawn = event["cards"]
            self.hand += self.drawn
        if event["reason"] == "penalty":
            assert event["count"] == self.pending or sum(self.counts) == 107
            self.pending = 0

    def on_skip(self, event):
        self.pending = 0  # there may have been nothing to draw

    on_challenge = on_skip

    def on_reshuffle(self, event):
        assert event["count"] == self.discards > 0
        self.discards = 0

    def on_round_end(self, event):
        hands, winner = event["hands"], event["winner"]
        assert (hands[self.seat], [len(hand) for hand in hands]) == (self.hand, self.counts)
        held = [sum(map(worth, hand)) for hand in hands]
        assert held[winner] == min(held) and bool(hands[winner]) == event["stalled"]
        assert event["points"] == sum(held) - held[winner]
        self.scores[winner] += event["points"]
        assert event["scores"] == self.scores
