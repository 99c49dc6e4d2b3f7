"""The table as a viewer sees it, rebuilt from events. Narration and the replay viewer both read it from here."""

from arena.uno.cards import DECK, HAND_SIZE, PENALTIES, REVERSE, WILD_DRAW_FOUR, WILDS, Card
from arena.uno.events import Event
from arena.uno.rules import Rules


class Table:
    """The state of a game after the events given to `apply`. They are one seat's events, or they show every card."""

    def __init__(self, seats: int, rules: Rules) -> None:
        self.hands: dict[int, list[Card]] = {}  # only those that the viewer can see; `counts` has the size of each
        self.counts = [0] * seats
        self.scores = [0] * seats
        self.forfeited: list[int] = []
        self.round = 0
        self.pile = 0  # the number of cards in the draw pile
        self.pending = 0  # the cards of a penalty that is not yet drawn
        self.top = ""
        self.color = ""  # an opening W has no colour until one is named
        self.previous_color = ""
        self.direction = 1
        self.bluff: bool | None = False  # whether the top card was a bluff; None if the viewer cannot know
        self._bluffs_exist = rules.wild_draw_four == "challenge"
        self._opening_action = rules.opening_action
        self._viewer_seat = 0

    def apply(self, event: Event) -> None:
        """Bring the table up to date with the next event."""
        match event["event"]:
            case "game_start":
                self._viewer_seat = event["seat"]
            case "round_start":
                self._start_round(event)
            case "play":
                self._play(event["seat"], event["card"], event.get("color", ""))
            case "draw":
                if event["seat"] in self.hands:
                    self.hands[event["seat"]].extend(event.get("cards", ()))
                self.counts[event["seat"]] += event["count"]
                self.pile -= event["count"]
                if event["reason"] == "penalty":
                    self.pending = 0
            case "skip":  # a penalty makes no `draw` event when no card is left to draw
                self.pending = 0
            case "challenge":
                self.pending = 0
                self.bluff = event["guilty"]
            case "reshuffle":
                self.pile += event["count"]
            case "color":
                self.color = event["color"]
            case "forfeit":
                self.forfeited = [*self.forfeited, event["seat"]]
            case "round_end":
                self.pending = 0
                self.scores = event["scores"]

    def _start_round(self, event: Event) -> None:
        if "hands" in event:
            self.hands = {seat: list(hand) for seat, hand in enumerate(event["hands"])}
        else:
            self.hands = {self._viewer_seat: list(event["hand"])}
        self.counts = [HAND_SIZE] * len(self.counts)
        self.round = event["round"]
        self.direction = 1
        self.pile = len(DECK) - sum(self.counts) - 1  # one card is turned up
        self._put_on_top(event["top"], "")
        if not self._opening_action:  # undo what an opening Reverse or Draw Two has just done
            self.direction = 1
            self.pending = 0

    def _play(self, seat: int, card: Card, named_color: str) -> None:
        self._put_on_top(card, named_color)
        self.counts[seat] -= 1
        hand = self.hands.get(seat)
        if hand:
            hand.remove(card)
        if card == WILD_DRAW_FOUR and self._bluffs_exist:
            self.bluff = None if hand is None else any(held[0] == self.previous_color for held in hand)

    def _put_on_top(self, card: Card, named_color: str) -> None:
        self.previous_color = self.color
        self.color = named_color if card in WILDS else card[0]
        self.top = card
        self.bluff = False
        self.pending += PENALTIES.get(card[1:], 0)
        if card[1:] == REVERSE:
            self.direction = -self.direction
