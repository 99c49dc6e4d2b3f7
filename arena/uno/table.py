"""The table as a viewer sees it, rebuilt from events. Narration and the replay viewer both read it from here."""

from arena.uno.cards import DECK, HAND_SIZE, PENALTIES, REVERSE, WILD_DRAW_FOUR, WILDS, Card
from arena.uno.events import Event
from arena.uno.rules import Rules


class Table:
    """The state of a game after the events given to `apply`: either one seat's events, or open ones with all cards."""

    def __init__(self, seats: int, rules: Rules) -> None:
        self.hands: dict[int, list[Card]] = {}  # only those that the viewer can see; `counts` has the size of each
        self.counts = [0] * seats
        self.scores = [0] * seats
        self.forfeited: list[int] = []
        self.round = self.pile = self.pending = 0  # `pending` is the cards of a penalty that is not yet drawn
        self.top = self.color = self.previous_color = ""  # an opening W has no colour until one is named
        self.direction = 1
        self.bluff: bool | None = False  # whether the top card was a bluff; None if the viewer cannot know
        self._bluffs_exist = rules.wild_draw_four == "challenge"
        self._opening_action = rules.opening_action
        self._own_seat = 0

    def apply(self, event: Event) -> None:
        """Bring the table up to date with the next event."""
        match event["event"]:
            case "game_start":
                self._own_seat = event["seat"]
            case "round_start":
                dealt = enumerate(event["hands"]) if "hands" in event else [(self._own_seat, event["hand"])]
                self.hands, self.counts = {seat: list(hand) for seat, hand in dealt}, [HAND_SIZE] * len(self.counts)
                self.round, self.direction, self.pile = event["round"], 1, len(DECK) - sum(self.counts) - 1
                self._put_on_top(event["top"], "")
                if not self._opening_action:
                    self.direction = 1
                    self.pending = 0
            case "play":
                self._put_on_top(event["card"], event.get("color", ""))
                self.counts[event["seat"]] -= 1
                if hand := self.hands.get(event["seat"]):
                    hand.remove(self.top)
                if self.top == WILD_DRAW_FOUR and self._bluffs_exist:
                    self.bluff = None if hand is None else any(card[0] == self.previous_color for card in hand)
            case "draw":
                self.hands.get(event["seat"], []).extend(event.get("cards", ()))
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

    def _put_on_top(self, card: Card, named_color: str) -> None:
        self.previous_color = self.color
        self.color = named_color if card in WILDS else card[0]
        self.top = card
        self.bluff = False
        self.pending += PENALTIES.get(card[1:], 0)
        if card[1:] == REVERSE:
            self.direction = -self.direction
