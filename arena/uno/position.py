"""`Position`: one round with every card known, and no events or JSON, so that a search can play it out quickly.

Search bots carry a copy of this file, so it needs only its neighbours and Python 3.9. Tests hold it to the engine.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from random import Random
from typing import Any, Literal

from .cards import (
    CARDS,
    COLORS,
    DECK,
    OF_COLOR,
    PENALTIES,
    REVERSE,
    SKIP,
    WILD,
    WILD_DRAW_FOUR,
    WILDS,
    playable_on,
    points,
)
from .moves import ACCEPT, CATCH, CHALLENGE, DRAW, NAME_COLOR, PASS, PLAYS, UNO, IllegalMoveError

Phase = Literal["play", "drawn", "penalty", "catch", "color"]

CLASSIC_RULES: dict[str, Any] = {
    "target": 500,
    "rounds": None,
    "wild_draw_four": "challenge",
    "stacking": False,
    "stacking_draw_four": False,
    "draw_until_playable": False,
    "must_play": False,
    "uno_penalty": 2,
    "max_turns": 1000,
    "opening_action": True,
}

# The symbol of each card that skips, reverses or sets a penalty, and "" for the other cards.
_ACTIONS = {card: card[1:] if card[1:] in (SKIP, REVERSE, *PENALTIES) else "" for card in CARDS}
# For each play: the card, the colour that it puts in force, the cards that may follow it, and its action.
_EFFECTS = [(card, color, playable_on(card, color), _ACTIONS[card]) for card, color in PLAYS]
# The moves that play each card, without the UNO call. A wild has four, and a coloured card has one.
_PLAYS_OF = {card: [move for move, (played, _) in enumerate(PLAYS) if played == card] for card in CARDS}
_COLORED_PLAY = {card: plays[0] for card, plays in _PLAYS_OF.items() if card not in WILDS}
# The cards that may be played, by the top card and the colour in force.
PLAYABLE = {(card, color): playable for card, color, playable, _ in _EFFECTS}


def shuffled(cards: Iterable[Any], rng: Random) -> list[Any]:
    """The cards in a random order. Sorting by random keys is twice as quick as `rng.shuffle`."""
    random = rng.random
    return sorted(cards, key=lambda _: random())


class Position:
    """A round in which `seat` must choose. Its fields are for reading, and are named as in a `turn` message.

    A new position stands at the start of `seat`'s turn, and runs on through any forced draws. Once the round is over,
    `seat` is None. Raises ValueError if there can be no such position.

    The last card of `pile` is drawn first, and the cards that no argument names are the discards. If no `pile` is
    given, those cards are shuffled by `seed` and become the pile instead.
    """

    seat: int | None

    def __init__(
        self,
        hands: Sequence[Iterable[str]],
        top: str,
        *,
        color: str | None = None,
        seat: int = 0,
        direction: int = 1,
        pile: Iterable[str] | None = None,
        scores: Iterable[int] | None = None,
        rules: Mapping[str, Any] | Iterable[tuple[str, Any]] | None = None,
        seed: int | str = 0,
    ) -> None:
        self.rules = {**CLASSIC_RULES, **dict(rules or {})}
        self.hands = [list(hand) for hand in hands]
        self.top = top
        self.color = color or top[:1]
        self.previous_color = self.color
        self.direction = operator.index(direction)
        self.pile = [] if pile is None else list(pile)
        self.scores = (0,) * len(hands) if scores is None else tuple(map(operator.index, scores))  # before this round
        self.seed = seed  # decides the reshuffles
        self.round = 1
        self.phase: Phase = "play"
        self.pending = 0
        self.winner: int | None = None
        self.turns_left: int = self.rules["max_turns"]
        self.player = 0  # who played the top card
        self.shown: list[str] = []  # what that seat had left after a W+4, which a challenge would show
        self.playable = PLAYABLE.get((top, self.color), frozenset())
        self.received = [len(hand) for hand in self.hands]  # how many cards each seat has been dealt and has drawn
        # By seat and colour: the seat's `received` just after it last drew for its turn with that colour in force.
        self.drew_at: dict[tuple[int, str], int] = {}
        unnamed = self._unnamed_cards()
        self._check(seat)
        self.discards: list[str] = []
        if pile is None:
            self.pile = shuffled(unnamed, Random(str(seed)))
        else:
            self.discards = unnamed
        self._begin_turn(operator.index(seat))

    @classmethod
    def of_fields(cls, **fields: Any) -> Position:
        """A position at any question, from fields that are known to be right. This is not in the public API."""
        position = object.__new__(cls)
        playable = PLAYABLE.get((fields["top"], fields["color"]), frozenset())
        position.__dict__.update({"seed": 0, "winner": None, "shown": [], "playable": playable, **fields})
        return position

    def _unnamed_cards(self) -> list[str]:
        """The cards that are in no hand, not on top and not in the pile. Raises ValueError for an impossible card."""
        in_hands = [card for hand in self.hands for card in hand]
        unnamed = Counter(DECK)
        unnamed.subtract([self.top, *self.pile, *in_hands])
        for card, left in unnamed.items():
            if card not in CARDS:
                raise ValueError(f"{card!r} is not a card: a hand is a list such as ['R7', 'GS', 'B+2', 'W+4']")
            if left < 0:
                in_deck = DECK.count(card)
                raise ValueError(f"the position has {in_deck - left} of {card}, and a deck {in_deck}")
        return list(unnamed.elements())

    def _check(self, seat: int) -> None:
        """Raise ValueError unless the rules, hands, colour, seat, direction and scores are all possible."""
        seats = len(self.hands)
        if unknown := sorted(self.rules.keys() - CLASSIC_RULES.keys()):
            raise ValueError(f"there is no rule named {unknown[0]!r}")
        if not (2 <= seats <= 10 and all(self.hands)):
            raise ValueError("hands must be 2 to 10 lists, each with at least one card")
        if not self.playable:
            wanted = "one of R, Y, G and B" if self.top in WILDS else self.top[0]
            raise ValueError(f"color must be {wanted} when {self.top} is on top")
        if not 0 <= seat < seats:
            raise ValueError(f"seat must be from 0 to {seats - 1}, not {seat}")
        if self.direction not in (1, -1):
            raise ValueError(f"direction must be 1 or -1, not {self.direction}")
        if len(self.scores) != seats:
            raise ValueError(f"scores must have a number for each of the {seats} seats")

    @property
    def over(self) -> bool:
        """Whether the round has ended."""
        return self.seat is None

    def copy(self) -> Position:
        """An independent position with the same cards, and the same reshuffles to come."""
        clone = object.__new__(type(self))
        clone.__dict__ = self.__dict__.copy()
        clone.hands = [hand[:] for hand in self.hands]
        clone.pile = self.pile[:]
        clone.discards = self.discards[:]
        clone.received = self.received[:]
        clone.drew_at = self.drew_at.copy()
        return clone

    def may_hold(self, seat: int, color: str) -> int:
        """The most cards of a colour that a seat seems able to hold, going by its draws.

        A seat that drew for its turn probably had no card of the colour in force. So only the cards that it has
        received since then can have that colour.
        """
        received_since = self.received[seat] - self.drew_at.get((seat, color), 0)
        held = len(self.hands[seat])
        return received_since if received_since < held else held  # quicker than `min`

    def moves(self) -> list[int]:
        """The number of each entry that `legal` would have, in the same order. Empty once the round is over."""
        if self.seat is None:
            return []
        hand = self.hands[self.seat]
        phase = self.phase
        if phase == "color":
            return list(NAME_COLOR)
        if phase == "catch":
            return [CATCH, PASS]
        if phase == "drawn":
            cards = hand[-1:]
            others = [PASS]
        elif phase == "penalty":
            cards = self._stackable(hand)
            others = [ACCEPT, CHALLENGE] if self._may_challenge() else [ACCEPT]
        else:
            cards = [card for card in hand if card in self.playable]
            may_draw = not self.rules["must_play"] and (self.pile or self.discards)
            others = [DRAW] if may_draw else []
        call = UNO if len(hand) == 2 else 0
        bluffs = []
        if WILD_DRAW_FOUR in cards and self.would_bluff(hand, self.color):
            cards = [card for card in cards if card != WILD_DRAW_FOUR]
            if self.rules["wild_draw_four"] == "challenge":
                bluffs = [move + call for move in _PLAYS_OF[WILD_DRAW_FOUR]]
        distinct_cards = dict.fromkeys(cards)
        plays = [move + call for card in distinct_cards for move in _PLAYS_OF[card]]
        return plays + others + bluffs

    def play(self, move: int) -> None:
        """Make one of `moves()`, and run on to the next choice. Raises IllegalMoveError for any other move."""
        moves = self.moves()
        is_whole_number = hasattr(move, "__index__")
        # A play is legal both with the UNO call and without it, and `move ^ UNO` is the other of the two.
        is_legal = is_whole_number and (move in moves or (0 <= move < DRAW and move ^ UNO in moves))
        if not is_legal:
            raise IllegalMoveError(f"{move!r} is not one of {moves}" if moves else "the round is over")
        assert self.seat is not None
        self._apply(self.seat, operator.index(move))

    def playout(self, policy: Callable[[Position], int] | None = None) -> tuple[int, ...]:
        """What each seat scores in this round if a policy makes every move from here. The position is unchanged.

        The policy is given a position, and returns one of its `moves()`. By default it makes quick, plain moves.
        """
        trial = self.copy()
        choose = policy or Position._quick_move
        # The moves of a policy that is known to play legally are not checked, which saves time.
        is_trusted = not policy or getattr(policy, "plays_legally", False)
        while (seat := trial.seat) is not None:
            if is_trusted:
                trial._apply(seat, choose(trial))
            else:
                trial.play(choose(trial))
        points_won = [0] * len(trial.hands)
        assert trial.winner is not None
        points_won[trial.winner] = sum(map(points, trial.hands)) - points(trial.hands[trial.winner])
        return tuple(points_won)

    def _quick_move(self) -> int:
        """The default move of a playout: the oldest coloured card that fits, or else a wild for the commonest colour.

        Those plays always carry the UNO call. A drawn W+4 is kept if it would be a bluff, and a penalty is accepted
        unless it can be stacked. Any other question gets its first legal move.
        """
        assert self.seat is not None
        hand = self.hands[self.seat]
        if self.phase == "play":
            playable = self.playable
            for card in hand:
                if card in playable and card in _COLORED_PLAY:
                    return _COLORED_PLAY[card] + UNO
            card = WILD if WILD in hand else WILD_DRAW_FOUR
        elif self.phase == "drawn":
            card = hand[-1]
            if card in _COLORED_PLAY:
                return _COLORED_PLAY[card] + UNO
            if card == WILD_DRAW_FOUR and self.would_bluff(hand, self.color):
                return PASS
        elif self.phase == "penalty" and not self._stackable(hand):
            return ACCEPT
        else:
            return self.moves()[0]
        # `card` is a wild. Its four moves are in the order of COLORS.
        first_letters = "".join([held[0] for held in hand])
        color_counts = list(map(first_letters.count, COLORS))
        commonest = color_counts.index(max(color_counts))
        return _PLAYS_OF[card][commonest] + UNO

    def _apply(self, seat: int, move: int) -> None:
        """Carry out the seat's move, without checking that it is legal, and run on to the next question."""
        if move >= DRAW:
            self._apply_other(seat, move)
            return
        card, color, self.playable, action = _EFFECTS[move & ~UNO]
        hands = self.hands
        hand = hands[seat]
        hand.remove(card)
        self.discards.append(self.top)
        self.top = card
        self.player = seat
        if action == REVERSE:
            self.direction = -self.direction
        elif action in PENALTIES:
            self.pending += PENALTIES[action]
            self.previous_color = self.color
            self.shown = hand[:]
        self.color = color
        next_seat = (seat + self.direction) % len(hands)
        if not hand:
            self._take_penalty(next_seat)
            self.seat = None
            self.winner = seat
        elif move < UNO and len(hand) == 1 and self.rules["uno_penalty"]:  # the UNO call was missed
            self.seat = next_seat
            self.phase = "catch"
        elif action:
            self._resolve_top_card()
        else:
            self._begin_turn(next_seat)

    def _apply_other(self, seat: int, move: int) -> None:
        """Carry out a move that is not the play of a card."""
        next_seat = self._after(seat)
        if move == DRAW:
            if not self._draw_for_turn(seat):
                self._begin_turn(next_seat)
        elif self.phase == "catch":
            if move == CATCH:
                self._draw(self.player, self.rules["uno_penalty"])
            if move == CATCH or next_seat == self.player:  # a seat has caught, or every other seat has passed
                self._resolve_top_card()
            else:
                self.seat = next_seat
        elif move == PASS:
            self._begin_turn(next_seat)
        elif move == CHALLENGE and self.would_bluff(self.shown, self.previous_color):
            self._take_penalty(self.player)
            self._begin_turn(seat)
        elif self.phase == "penalty":  # the seat accepts, or its challenge fails
            self._take_penalty(seat, extra=2 if move == CHALLENGE else 0)
            self._begin_turn(next_seat)
        else:  # the move names the colour for an opening W
            self.color = NAME_COLOR[move]
            self.playable = PLAYABLE[self.top, self.color]
            self._begin_turn(seat)

    def _begin_turn(self, seat: int) -> None:
        """Play out turns from `seat` on, until a seat has a choice or the round stalls."""
        hands = self.hands
        while self.turns_left:
            self.turns_left -= 1
            if not self.playable.isdisjoint(hands[seat]):
                self.seat = seat
                self.phase = "play"
                return
            if self._draw_for_turn(seat):
                return
            seat = (seat + self.direction) % len(hands)
        # The round has stalled. The hand with the fewest points wins, and a tie goes to the first after the dealer.
        seats_after_dealer = [(self.round - 1 + step) % len(hands) for step in range(len(hands))]
        self.seat = None
        self.winner = min(seats_after_dealer, key=lambda holder: points(hands[holder]))

    def _draw_for_turn(self, seat: int) -> bool:
        """Draw for the seat's turn. Return whether it is then asked about a playable card."""
        hand = self.hands[seat]
        while self.pile or self._reshuffle():
            card = self.pile.pop()
            hand.append(card)
            received = self.received[seat] + 1
            self.received[seat] = received
            self.drew_at[seat, self.color] = received
            if card in self.playable and (card != WILD_DRAW_FOUR or self._may_play_draw_four(hand)):
                self.seat = seat
                self.phase = "drawn"
                return True
            if not self.rules["draw_until_playable"]:
                return False
        self.drew_at[seat, self.color] = self.received[seat]  # no card was left to draw
        return False

    def _resolve_top_card(self) -> None:
        """Apply the top card's skip or penalty, if it has one, and go on to the next question."""
        seats = len(self.hands)
        victim = (self.player + self.direction) % seats
        action = _ACTIONS[self.top]
        if self.pending:
            if self._may_challenge() or self._stackable(self.hands[victim]):
                self.seat = victim
                self.phase = "penalty"
                return
            self._take_penalty(victim)
            self._begin_turn((victim + self.direction) % seats)
        elif action == SKIP or (action == REVERSE and seats == 2):
            self._begin_turn((victim + self.direction) % seats)
        else:
            self._begin_turn(victim)

    def _after(self, seat: int) -> int:
        return (seat + self.direction) % len(self.hands)

    def would_bluff(self, hand: list[str], color: str) -> bool:
        """Whether a W+4 played from this hand on this colour is a bluff."""
        return self.rules["wild_draw_four"] != "free" and not OF_COLOR[color].isdisjoint(hand)

    def _may_play_draw_four(self, hand: list[str]) -> bool:
        return self.rules["wild_draw_four"] != "honest" or not self.would_bluff(hand, self.color)

    def _may_challenge(self) -> bool:
        return self.top == WILD_DRAW_FOUR and self.rules["wild_draw_four"] == "challenge"

    def _stackable(self, hand: list[str]) -> list[str]:
        """The cards of a hand that may be played to pass on the top card's penalty."""
        if self.top != WILD_DRAW_FOUR:
            return [card for card in hand if card[1:] == self.top[1:]] if self.rules["stacking"] else []
        may_stack = self.rules["stacking_draw_four"] and self.top in hand and self._may_play_draw_four(hand)
        return [self.top] if may_stack else []

    def _take_penalty(self, seat: int, extra: int = 0) -> None:
        if self.pending:
            self._draw(seat, self.pending + extra)
            self.pending = 0

    def _draw(self, seat: int, wanted: int) -> None:
        """Give the seat the cards of a penalty, or as many as are left."""
        if len(self.pile) < wanted:
            self._reshuffle()
        cards = self.pile[: -wanted - 1 : -1]  # from the end of the list, in the order drawn
        self.hands[seat] += cards
        self.received[seat] += len(cards)
        del self.pile[-wanted:]

    def _reshuffle(self) -> bool:
        """Shuffle the discards and put them beneath the pile. Return whether there were any."""
        if not self.discards:
            return False
        self.pile[:0] = self._shuffled_discards()
        self.discards = []
        return True

    def _shuffled_discards(self) -> list[str]:
        return shuffled(self.discards, Random(f"{self.seed} {self.turns_left}"))
