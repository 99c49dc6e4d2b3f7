"""`Tracker`: what one seat has seen of a round, and the positions that agree with it.

Search bots carry a copy of this file, so it needs only its neighbours and Python 3.9.
"""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import Any

from .cards import HAND_SIZE, OF_COLOR, PENALTIES, WILD_DRAW_FOUR, WILDS
from .position import CLASSIC_RULES, PLAYABLE, Position
from .unseen import ANY, COPIES, Unseen, copies_of, deal

_HINT_CHANCE = 0.9  # that a sample believes a seat's draws
_WILD_HINT_CHANCE = 0.5  # that it believes them about wilds too, which seats often save
_MOST_TRIES = 200
_WILD_COPIES = copies_of(WILDS)
_PLAYABLE_COPIES = {top_and_color: copies_of(cards) for top_and_color, cards in PLAYABLE.items()}


class Tracker:
    """What one seat has seen. Give it the `hello` message, and then every later message, in order, through `see`.

    With `hints`, a seat that drew is usually dealt nothing that it could have played then. It may have drawn by choice,
    so that is never certain. Without them, the unseen cards fall evenly wherever they can be.
    """

    def __init__(self, hello: Mapping[str, Any], hints: bool = True) -> None:
        if not isinstance(hello, Mapping) or not isinstance(hello.get("rules"), Mapping):
            raise ValueError("Knowledge needs the `hello` message, as a dict with its `rules`")
        self._rules = {name: hello["rules"].get(name, default) for name, default in CLASSIC_RULES.items()}
        self._hints = hints
        self._question: Position | None = None  # the last turn's position, less the unseen cards
        self._seat = self._seats = 0
        self._history: list[Mapping[str, Any]] = []  # this game's forfeits, and its rounds' starts and ends

    def see(self, message: Mapping[str, Any]) -> None:
        """Take in the next message, once. Raises ValueError if it does not follow from those seen so far."""
        if message.get("type") not in ("turn", "end"):
            return
        self._question = None
        try:
            for event in message["events"]:
                self._see_event(event)
            if message["type"] == "turn":
                self._question = self._position_at(message)
        except (AttributeError, LookupError, ValueError) as error:
            raise ValueError(
                "this message does not follow from those seen: give see() each of one seat's messages once, in order"
            ) from error

    def position(self, rng: Random) -> Position:
        """A position that stands at the last turn's question, with the unseen cards dealt at random."""
        if self._question is None:
            raise ValueError("there is no question to sample: the last message given to see() must be a turn")
        position = self._question.copy()
        hands = self._unseen.hands
        pile = self._unseen.pile
        for _ in range(_MOST_TRIES):
            cards = deal([*self._hinted_slots(rng), *pile], self._unseen.copies, rng) if self._hints else []
            cards = cards or deal([*(slot for hand in hands for slot in hand), *pile], self._unseen.copies, rng)
            for seat, slots in enumerate(hands):
                if seat != self._seat:
                    position.hands[seat] = cards[: len(slots)]
                    cards = cards[len(slots) :]
            if not any(OF_COLOR[color].isdisjoint(position.hands[seat]) for seat, color in self._held_colors):
                break
        position.pile = cards
        position.seed = rng.getrandbits(64)
        position.shown = position.hands[self._player][: self._judged]
        return position

    def _hinted_slots(self, rng: Random) -> list[int]:
        slots = []
        for hand, likely in zip(self._unseen.hands, self._likely):  # noqa: B905  `strict` needs Python 3.10
            doubt = rng.random()
            anyway = ANY if doubt >= _HINT_CHANCE else _WILD_COPIES if doubt >= _WILD_HINT_CHANCE else 0
            slots += [slot & (likely[place] | anyway) or slot for place, slot in enumerate(hand)]
        return slots

    def _position_at(self, turn: Mapping[str, Any]) -> Position:
        counts = [len(self._hand if seat == self._seat else hand) for seat, hand in enumerate(self._unseen.hands)]
        tracked = self._hand, self._top, counts, len(self._unseen.pile)
        if tracked != (turn["hand"], turn["top"], turn["counts"], turn["draw_pile"]):
            raise ValueError("the table is not as the events left it")
        return Position.of_fields(
            rules=self._rules,
            hands=[self._hand[:] if seat == self._seat else [] for seat in range(self._seats)],
            pile=[],
            discards=self._discards[:],
            top=self._top,
            color=self._color,
            previous_color=self._previous_color,
            seat=self._seat,
            phase=turn["phase"],
            direction=turn["direction"],
            pending=turn["pending"],
            scores=tuple(turn["scores"]),
            round=self._round,
            turns_left=self._rules["max_turns"] - self._turns - (turn["phase"] == "play"),
            player=self._player,
            received=self._received[:],
            drew_at=self._drew_at.copy(),
        )

    def _see_event(self, event: Mapping[str, Any]) -> None:
        kind = event["event"]
        if kind == "play":
            self._see_play(event["seat"], event["card"], event.get("color", event["card"][0]))
            self._drawing = False
        elif kind == "draw":
            if event["reason"] == "turn":
                self._see_no_play(event["seat"], passed=False)
            self._see_cards_taken(event["seat"], event["count"], event.get("cards", ()))
            self._drawing = event["reason"] == "turn"
            if self._drawing:
                self._note_draw(event["seat"])
        elif kind == "pass":
            self._see_no_play(event["seat"], passed=True)
            self._note_draw(event["seat"])
            self._drawing = False
        elif kind == "skip":
            self._penalty_waits = False
        elif kind == "challenge":
            self._see_challenge(event["against"], event["guilty"], event.get("hand", ()))
        elif kind == "reshuffle":
            self._unseen.reshuffle(self._discards)
            self._discards.clear()
        elif kind == "color":
            self._color = event["color"]
        elif kind == "round_start":
            self._see_round_start(event["round"], event["hand"], event["top"])
            self._history.append(event)
        elif kind in ("round_end", "forfeit"):
            self._history.append(event)
        elif kind == "game_start":
            self._seat = event["seat"]
            self._seats = event["seats"]
            self._history = []

    def _see_round_start(self, number: int, hand: list[str], top: str) -> None:
        self._round = number
        self._turns = 0
        self._top = top
        self._color = "" if top in WILDS else top[0]
        self._previous_color = self._color
        self._hand: list[str] = []
        self._discards: list[str] = []
        self._unseen: Unseen = Unseen(self._seats)
        self._likely: list[list[int]] = [[] for _ in range(self._seats)]  # for each slot, what the draws suggest
        self._held_colors: set[tuple[int, str]] = set()  # proved by a guilty verdict, until the seat plays the colour
        self._player = self._judged = 0  # who played the top card, and how many cards that left it
        self._drawing = self._penalty_waits = False
        self._received = [0] * self._seats
        self._drew_at: dict[tuple[int, str], int] = {}
        for seat in range(self._seats):
            self._see_cards_taken(seat, HAND_SIZE, hand)
        self._unseen.reveal_from_pile(top)

    def _see_cards_taken(self, seat: int, count: int, cards: list[str]) -> None:
        self._received[seat] += count
        if seat == self._seat:
            for card in cards:
                self._unseen.reveal_from_pile(card)
            self._hand += cards
        else:
            self._unseen.hands[seat] += [self._unseen.pile.pop() for _ in range(count)]
            self._likely[seat] += [ANY] * count

    def _note_draw(self, seat: int) -> None:
        self._drew_at[seat, self._color] = self._received[seat]

    def _see_play(self, seat: int, card: str, color: str) -> None:
        if seat == self._seat:
            self._hand.remove(card)
        else:
            self._see_rival_play(seat, card)
        self._turns += not (self._drawing or self._penalty_waits)
        self._discards.append(self._top)
        self._top = card
        self._previous_color = self._color
        self._color = color
        self._player, self._judged = seat, len(self._hand if seat == self._seat else self._unseen.hands[seat])
        self._penalty_waits = card[1:] in PENALTIES

    def _see_rival_play(self, seat: int, card: str) -> None:
        hand = self._unseen.hands[seat]
        likely = self._likely[seat]
        places = range(len(hand) - 1 if self._drawing else 0, len(hand))  # after a draw, only that card can be played
        self._unseen.reveal(hand, places, card)
        place = next((place for place in places if likely[place] & COPIES[card]), None)
        if place is None and card not in WILDS:  # it drew by choice, and not just to save a wild
            likely[:] = [ANY] * len(likely)
        del likely[place or 0]
        self._held_colors.discard((seat, card[0]))
        if card == WILD_DRAW_FOUR and self._rules["wild_draw_four"] == "honest":
            hand[:] = _without(hand, copies_of(OF_COLOR[self._color]))

    def _see_no_play(self, seat: int, passed: bool) -> None:
        """A seat has drawn for its turn, or passed, in place of playing."""
        self._turns += not self._drawing
        if seat == self._seat:
            return
        hand = self._unseen.hands[seat]
        playable = _PLAYABLE_COPIES[self._top, self._color]
        self._likely[seat] = _without(self._likely[seat], playable)
        if not self._drawing:
            if passed or self._rules["must_play"]:
                hand[:] = _without(hand, playable)
        elif not passed:  # it is drawing until it can play, and a forbidden bluff does not stop that
            hand[-1] &= ~playable | (COPIES[WILD_DRAW_FOUR] if self._rules["wild_draw_four"] == "honest" else 0)
        elif self._rules["draw_until_playable"] and (self._unseen.pile or self._discards):
            hand[-1] &= playable
            self._likely[seat][-1] = playable

    def _see_challenge(self, against: int, guilty: bool, shown: list[str]) -> None:
        self._penalty_waits = False
        if against == self._seat:
            return
        hand = self._unseen.hands[against]
        judged = self._judged
        for place, card in enumerate(shown):
            self._unseen.reveal(hand, range(place, judged), card)
            hand.insert(place, self._unseen.hide(card))
            self._likely[against][place] = COPIES[card]
        if guilty:
            self._held_colors.add((against, self._previous_color))
        else:
            hand[:judged] = _without(hand[:judged], copies_of(OF_COLOR[self._previous_color]))


def _without(slots: list[int], copies: int) -> list[int]:
    return [slot & ~copies for slot in slots]
