"""Replaying a game to note each card that left the pile, with the position that it was drawn into."""

from collections.abc import Collection
from typing import NamedTuple

from arena.uno.cards import CARDS, HAND_SIZE, Card
from arena.uno.deal import Deal
from arena.uno.engine import Engine
from arena.uno.moves import PLAYS
from arena.uno.round import Round
from arena.uno.rules import Rules

# Why a seat took cards.
REASONS = range(5)
DEALT, TURNED_UP, TURN, PENALTY, OTHER_PENALTY = REASONS

NO_TOP = len(PLAYS)  # before a card is turned up, or its colour is named

CARD_INDEX = {card: index for index, card in enumerate(CARDS)}
_TOP_INDEX = {play: index for index, play in enumerate(PLAYS)}


class Draw(NamedTuple):
    """Cards that one seat took in a row. Apart from `cards`, all of it was fixed before the first of them was seen."""

    cards: int
    wanted: int  # how many it had to take; 0 for a turn's draw, whose length may depend on the cards
    reason: int
    round: int  # from 0
    seat: int
    next_seat: int
    place: int  # while dealing, how many seats play before this one
    top: int  # the top card with its colour, as an index into PLAYS
    fewest: int  # cards in the smallest other hand
    hand_size: int  # with the new cards
    next_hand_size: int


class DrawLog:
    """All the draws of one game. `hands` and `next_hands` have each draw's two hands, one after another."""

    def __init__(self) -> None:
        self.draws: list[tuple[int, ...]] = []  # the fields of a `Draw`, in plain tuples for speed
        self.cards: list[Card] = []  # in the order in which they left the pile
        self.hands: list[Card] = []
        self.next_hands: list[Card] = []
        # Each shuffled stack, and the place in `cards` at which drawing from it begins.
        self.stacks: list[tuple[int, list[Card]]] = []
        self.scores: list[list[int]] = []  # before each round


class LoggedEngine(Engine):
    """An engine that fills a `DrawLog` as it is played."""

    def __init__(self, seats: int, rules: Rules, deal: Deal, absent: Collection[int] = ()) -> None:
        self.log = DrawLog()
        super().__init__(seats, rules, deal, absent)

    def _deal_round(self) -> Round:
        self.log.scores.append(self.scores[:])
        return _LoggedRound(self)


class _LoggedRound(Round):
    """A round that notes each draw in its engine's log. This runs for many moves, so it passes plain tuples."""

    def __init__(self, engine: LoggedEngine) -> None:
        self._log = engine.log
        super().__init__(engine.rounds, engine.rules, engine.deal, engine.inboxes, engine.tallies)

    def _open(self) -> None:
        log = self._log
        hands = self.hands
        first = self._after(self.dealer)
        start = len(log.cards)
        # Forget any reshuffled stack that the last round ended without reaching.
        while log.stacks and log.stacks[-1][0] >= start:
            log.stacks.pop()
        for seat, hand in enumerate(hands):
            next_seat = (seat + 1) % self.seats
            # A hand that is dealt later must not affect this one's values.
            next_hand = hands[next_seat] if next_seat < seat else []
            place = (seat - first) % self.seats
            self._note((HAND_SIZE, HAND_SIZE, DEALT), seat, hand, next_hand, (place, NO_TOP, HAND_SIZE))
        # The card that is turned up counts as the first seat's draw, since that seat must answer it.
        hand_with_top = [*hands[first], self.top]
        self._note((1, 1, TURNED_UP), first, hand_with_top, hands[self._after(first)], (0, NO_TOP, HAND_SIZE))
        log.stacks.append((start, log.cards[start:] + self.pile))
        super()._open()

    def _draw_for_turn(self, seat: int) -> bool:
        held = len(self.hands[seat])
        is_asked = super()._draw_for_turn(seat)
        self._note_draw(seat, held, 0, TURN)
        return is_asked

    def _draw(self, seat: int, wanted: int, reason: str) -> None:
        held = len(self.hands[seat])
        super()._draw(seat, wanted, reason)
        self._note_draw(seat, held, wanted, PENALTY if reason == "penalty" else OTHER_PENALTY)

    def _reshuffle(self) -> bool:
        if discards := self.discards:
            start, stack = self._log.stacks[-1]
            self._log.stacks.append((start + len(stack), discards))  # it goes beneath what is left of the pile
        return super()._reshuffle()

    def _note_draw(self, seat: int, held: int, wanted: int, reason: int) -> None:
        """Log the cards, if any, that a seat has taken since it had `held` cards."""
        hands = self.hands
        taken = len(hands[seat]) - held
        if taken:
            next_hand = hands[(seat + self.direction) % self.seats]
            fewest = len(next_hand) if self.seats == 2 else min(map(len, hands[:seat] + hands[seat + 1 :]))
            top = _TOP_INDEX[self.top, self.color]
            self._note((taken, wanted, reason), seat, hands[seat], next_hand, (0, top, fewest))

    def _note(
        self,
        draw: tuple[int, int, int],
        seat: int,
        hand: list[Card],
        next_hand: list[Card],
        table: tuple[int, int, int],
    ) -> None:
        """Log one draw, whose cards are at the end of `hand`.

        `draw` has the `cards`, `wanted` and `reason` of a `Draw`, and `table` has its `place`, `top` and `fewest`.
        """
        log = self._log
        next_seat = (seat + self.direction) % self.seats
        log.draws.append((*draw, self.number - 1, seat, next_seat, *table, len(hand), len(next_hand)))
        taken = draw[0]
        log.cards += hand[-taken:]
        log.hands += hand
        log.next_hands += next_hand
