"""`Tracker`: what one seat has seen of a round, and the positions that agree with it.

A "slot" is a place in a hand or the pile, with a bit for each card that it may hold: see unseen.py.
Search bots carry a copy of this file, so it needs only its neighbours and Python 3.9.
"""

from __future__ import annotations

from collections.abc import Mapping
from random import Random
from typing import Any

from .cards import HAND_SIZE, OF_COLOR, PENALTIES, WILD_DRAW_FOUR, WILDS
from .position import CLASSIC_RULES, PLAYABLE, Position
from .unseen import ANY, COPIES, Unseen, copies_of, deal

_HINT_CHANCE = 0.9  # the chance that a sample takes a seat's draws to mean that it could not play
_WILD_HINT_CHANCE = 0.5  # the chance that it takes them to rule out wilds too, which seats often save
_MOST_TRIES = 200
_WILD_COPIES = copies_of(WILDS)
_PLAYABLE_COPIES = {top_and_color: copies_of(cards) for top_and_color, cards in PLAYABLE.items()}


class Tracker:
    """What one seat has seen. Give it the `hello` message, and then every later message, in order, through `see`.

    With `hints`, a sample usually deals a seat that drew no card that it could have played instead. That is only usual,
    because a seat may draw by choice. Without `hints`, the unseen cards fall evenly wherever they can be.
    """

    def __init__(self, hello: Mapping[str, Any], hints: bool = True) -> None:
        if not isinstance(hello, Mapping) or not isinstance(hello.get("rules"), Mapping):
            raise ValueError("Knowledge needs the `hello` message, as a dict with its `rules`")
        self._rules = {name: hello["rules"].get(name, default) for name, default in CLASSIC_RULES.items()}
        self._hints = hints
        self._question: Position | None = None  # the last turn's position, less the unseen cards
        self._seat = 0
        self._seats = 0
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
            if not cards:  # there are no hints, or they cannot all be met
                hand_slots = [slot for hand in hands for slot in hand]
                cards = deal([*hand_slots, *pile], self._unseen.copies, rng)
            for seat, slots in enumerate(hands):
                if seat != self._seat:
                    position.hands[seat] = cards[: len(slots)]
                    cards = cards[len(slots) :]
            # Deal again if a seat lacks a colour that a challenge has proved it to hold.
            if not any(OF_COLOR[color].isdisjoint(position.hands[seat]) for seat, color in self._held_colors):
                break
        position.pile = cards
        position.seed = rng.getrandbits(64)
        position.shown = position.hands[self._player][: self._cards_after_play]
        return position

    def _hinted_slots(self, rng: Random) -> list[int]:
        """The slots of all the rivals' hands, narrowed by their draws. Chance decides how far each is believed."""
        slots = []
        for hand, likely in zip(self._unseen.hands, self._likely):  # noqa: B905  `strict` needs Python 3.10
            doubt = rng.random()
            if doubt >= _HINT_CHANCE:
                allowed_anyway = ANY
            elif doubt >= _WILD_HINT_CHANCE:
                allowed_anyway = _WILD_COPIES
            else:
                allowed_anyway = 0
            # If the hint would leave a slot no card at all, the slot stays as it is.
            slots += [(slot & (likely[place] | allowed_anyway)) or slot for place, slot in enumerate(hand)]
        return slots

    def _position_at(self, turn: Mapping[str, Any]) -> Position:
        """The position of a `turn`, with the rivals' hands and the pile left empty. Raises ValueError."""
        counts = [len(self._hand if seat == self._seat else hand) for seat, hand in enumerate(self._unseen.hands)]
        tracked = self._hand, self._top, counts, len(self._unseen.pile)
        reported = turn["hand"], turn["top"], turn["counts"], turn["draw_pile"]
        if tracked != reported:
            raise ValueError("the table is not as the events left it")
        turns_left = self._rules["max_turns"] - self._turns
        if turn["phase"] == "play":  # this turn has begun, but no event has counted it yet
            turns_left -= 1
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
            turns_left=turns_left,
            player=self._player,
            received=self._received[:],
            drew_at=self._drew_at.copy(),
        )

    def _see_event(self, event: Mapping[str, Any]) -> None:
        kind = event["event"]
        if kind == "play":
            card = event["card"]
            self._see_play(event["seat"], card, event.get("color", card[0]))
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
            self._penalty_pending = False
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
        # Each seat and colour that a guilty verdict has proved, until the seat plays a card of that colour.
        self._held_colors: set[tuple[int, str]] = set()
        self._player = 0  # who played the top card
        self._cards_after_play = 0  # how many cards that seat had left, which a challenge would judge
        self._drawing = False  # whether a seat has drawn for its turn, and has yet to play or pass
        self._penalty_pending = False  # whether the top card's penalty has yet to be settled
        self._received = [0] * self._seats
        self._drew_at: dict[tuple[int, str], int] = {}
        for seat in range(self._seats):
            self._see_cards_taken(seat, HAND_SIZE, hand)
        self._unseen.reveal_from_pile(top)

    def _see_cards_taken(self, seat: int, count: int, cards: list[str]) -> None:
        """Move `count` cards from the pile to a seat. `cards` names them, and is read only for the tracker's seat."""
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
        if not (self._drawing or self._penalty_pending):  # playing a drawn card or stacking begins no new turn
            self._turns += 1
        self._discards.append(self._top)
        self._top = card
        self._previous_color = self._color
        self._color = color
        self._player = seat
        self._cards_after_play = len(self._hand if seat == self._seat else self._unseen.hands[seat])
        self._penalty_pending = card[1:] in PENALTIES

    def _see_rival_play(self, seat: int, card: str) -> None:
        """Take the card out of a rival's slots, and note what its play shows about the rest of that hand."""
        hand = self._unseen.hands[seat]
        likely = self._likely[seat]
        first_place = len(hand) - 1 if self._drawing else 0  # after a draw, only the drawn card can be played
        places = range(first_place, len(hand))
        self._unseen.reveal(hand, places, card)
        likely_place = next((place for place in places if likely[place] & COPIES[card]), None)
        if likely_place is not None:
            del likely[likely_place]
        else:
            # The hints ruled this card out, so the seat drew by choice. Unless it only saved a wild, forget them.
            if card not in WILDS:
                likely[:] = [ANY] * len(likely)
            del likely[0]
        self._held_colors.discard((seat, card[0]))
        if card == WILD_DRAW_FOUR and self._rules["wild_draw_four"] == "honest":
            hand[:] = _without(hand, copies_of(OF_COLOR[self._color]))

    def _see_no_play(self, seat: int, passed: bool) -> None:
        """Note that a seat has drawn for its turn, or passed, and rule out the cards that it then cannot hold."""
        if not self._drawing:
            self._turns += 1
        if seat == self._seat:
            return
        hand = self._unseen.hands[seat]
        playable = _PLAYABLE_COPIES[self._top, self._color]
        self._likely[seat] = _without(self._likely[seat], playable)
        if not self._drawing:
            # A seat that passes without drawing, or that draws under `must_play`, certainly has nothing to play.
            if passed or self._rules["must_play"]:
                hand[:] = _without(hand, playable)
        elif not passed:
            # The seat draws again, so the card that it drew last was not playable, or else was a forbidden bluff.
            possible = ~playable
            if self._rules["wild_draw_four"] == "honest":
                possible |= COPIES[WILD_DRAW_FOUR]
            hand[-1] &= possible
        elif self._rules["draw_until_playable"] and (self._unseen.pile or self._discards):
            # The seat stopped drawing while cards were left, so it has kept a playable card.
            hand[-1] &= playable
            self._likely[seat][-1] = playable

    def _see_challenge(self, against: int, guilty: bool, shown: list[str]) -> None:
        """Note what a challenge proves about the challenged hand. `shown` is empty unless this seat challenged."""
        self._penalty_pending = False
        if against == self._seat:
            return
        hand = self._unseen.hands[against]
        judged = self._cards_after_play  # a card that the seat has drawn since is not judged
        for place, card in enumerate(shown):  # each of these slots becomes one that can hold only the card shown
            self._unseen.reveal(hand, range(place, judged), card)
            hand.insert(place, self._unseen.hide(card))
            self._likely[against][place] = COPIES[card]
        if guilty:
            self._held_colors.add((against, self._previous_color))
        else:
            hand[:judged] = _without(hand[:judged], copies_of(OF_COLOR[self._previous_color]))


def _without(slots: list[int], copies: int) -> list[int]:
    """The slots, with these copies ruled out of each."""
    return [slot & ~copies for slot in slots]
