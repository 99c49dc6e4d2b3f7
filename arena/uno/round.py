"""One round of UNO, from the shuffle until a hand is empty: the rules for turns, penalties and UNO calls."""

import copy
from dataclasses import dataclass

from arena.uno import moves
from arena.uno.cards import (
    CARDS,
    DRAW_TWO,
    HAND_SIZE,
    OF_COLOR,
    PENALTIES,
    REVERSE,
    SKIP,
    WILD,
    WILD_DRAW_FOUR,
    WILDS,
    Card,
    Color,
    playable_on,
)
from arena.uno.deal import Deal
from arena.uno.events import (
    DREW_PRIVATE,
    DREW_PUBLIC,
    PASSED,
    PLAYED,
    SKIPPED,
    Inboxes,
    drew_cards,
    emit,
    emit_private,
    event,
)
from arena.uno.moves import (
    BLUFF_ENTRIES,
    BLUFF_ENTRIES_WITH_CALL,
    DRAW,
    PLAY_ENTRIES,
    PLAY_ENTRIES_WITH_CALL,
    PLAYS,
    UNO,
    Legal,
    Move,
    actions,
    legal_of,
)
from arena.uno.position import Phase as Phase
from arena.uno.position import Position
from arena.uno.rules import Rules

NOBODY = -1

NUMERALS = [str(number) for number in range(256)]  # looking up a number's text is quicker than formatting it

_PLAYABLE = {(top, color): playable_on(top, color) for top, color in PLAYS}
# The symbol of each card that skips, reverses or sets a penalty, and None for the other cards.
_ACTION = {card: None if card == WILD or card[1:].isdigit() else card[1:] for card in CARDS}

# For each play: the card, the colour that it puts in force, the cards that may follow it, and its action.
_PLAY_EFFECTS = [(card, color, _PLAYABLE[card, color], _ACTION[card]) for card, color in PLAYS]
# The next three lists are indexed by any move below DRAW, so that `Round.apply` need not take the UNO call off first.
# The few unused codes wrap round to the first plays, only to fill their places.
_WITHOUT_CALL = [(move & ~UNO) % len(PLAYS) for move in range(DRAW)]
_EFFECTS = [_PLAY_EFFECTS[play] for play in _WITHOUT_CALL]
_PLAYED_WITHOUT_CALL = [[seat_events[play] for play in _WITHOUT_CALL] for seat_events in PLAYED]  # by seat, then move

# The choices that are offered again and again. They are shared, so nothing may change them.
_DRAW_ENTRY = actions("draw")["draw"]
_PASS = actions("pass")
_ACCEPT = actions("accept")
_ACCEPT_OR_CHALLENGE = actions("accept", "challenge")
_PLAY_OR_PASS = {card: {card: PLAY_ENTRIES[card]} | _PASS for card in CARDS}
_PLAY_WITH_CALL_OR_PASS = {card: {card: PLAY_ENTRIES_WITH_CALL[card]} | _PASS for card in CARDS}
_CATCH_OR_PASS = actions("catch", "pass")
_ANY_COLOR = actions("color")


@dataclass(slots=True)
class Tally:
    """What the rules count for one seat over a game. It becomes part of the seat's stats."""

    rounds_won: int = 0
    conceded: int = 0  # the points that it held at the end of the rounds that it lost
    bluffs: int = 0
    challenges: int = 0
    challenges_won: int = 0
    missed_calls: int = 0
    catches: int = 0
    draws_by_choice: int = 0


class Round:
    """The cards on the table, and the question that is open: `seat` must pick from `legal`.

    Between questions the round runs by itself through whatever leaves no choice. It is over when `seat` is NOBODY;
    `winner` is then the seat that went out, or NOBODY if the round stalled.
    """

    seat: int
    phase: Phase
    legal: Legal

    def __init__(self, number: int, rules: Rules, deal: Deal, inboxes: Inboxes, tallies: list[Tally]) -> None:
        self.number = number
        self.rules = rules
        self.inboxes = inboxes
        self.tallies = tallies
        self.seats = len(inboxes)
        self.dealer = (number - 2) % self.seats
        self.pile = deal.deck(number)
        self.hands = [self._take(HAND_SIZE) for _ in range(self.seats)]
        self.counts = [NUMERALS[HAND_SIZE]] * self.seats  # the sizes of the hands, as text
        # `received` and `drew_at` are kept only for `Position.may_hold`, and are described in `Position`.
        self.received = [HAND_SIZE] * self.seats
        self.drew_at: dict[tuple[int, Color], int] = {}
        self.discards: list[Card] = []  # under the top card
        self.direction = 1
        self.pending = 0  # the cards of a penalty that is not yet drawn
        self.winner = NOBODY
        self._deal = deal
        self._reshuffles = 0
        self._turns_left = rules.max_turns
        self._may_draw = not rules.must_play
        self._player = NOBODY  # the seat that last played a W+4 or missed its UNO call
        self._bluffed = False  # whether the latest W+4 was a bluff
        self._shown: list[Card] = []  # what a challenger would see
        self.top = self._turn_up()
        self.color: Color = "" if self.top in WILDS else self.top[0]
        self.previous_color = self.color
        self._playable = _PLAYABLE.get((self.top, self.color), frozenset())
        self._open()

    @classmethod
    def at_position(
        cls, position: Position, rules: Rules, deal: Deal, inboxes: Inboxes, tallies: list[Tally]
    ) -> "Round":
        """A round that stands at the position's question. It has every field that `__init__` sets."""
        position = position.copy()  # the round takes over its lists
        assert position.seat is not None
        current = object.__new__(cls)
        current.number = position.round
        current.rules = rules
        current.inboxes = inboxes
        current.tallies = tallies
        current.seats = len(inboxes)
        current.dealer = (position.round - 2) % current.seats
        current.pile = position.pile
        current.hands = position.hands
        current.counts = [NUMERALS[len(hand)] for hand in position.hands]
        current.received = position.received
        current.drew_at = position.drew_at
        current.discards = position.discards
        current.direction = position.direction
        current.pending = position.pending
        current.winner = NOBODY
        current._deal = deal
        current._reshuffles = 0
        current._turns_left = position.turns_left
        current._may_draw = not rules.must_play
        current._player = position.player
        faces_draw_four = position.pending > 0 and position.top == WILD_DRAW_FOUR
        current._bluffed = faces_draw_four and position.would_bluff(position.shown, position.previous_color)
        current._shown = position.shown
        current.top = position.top
        current.color = position.color
        current.previous_color = position.previous_color
        current._playable = position.playable
        current.seat = position.seat
        current.phase = position.phase
        has_color = position.color != ""  # an opening W has none
        would_bluff = has_color and position.would_bluff(position.hands[position.seat], position.color)
        current.legal = legal_of(position.moves(), would_bluff)
        return current

    def copy(self, inboxes: Inboxes, tallies: list[Tally]) -> "Round":
        """Return an independent round in the same state, which writes to a copied game's inboxes and tallies."""
        clone = copy.copy(self)
        clone.inboxes = inboxes
        clone.tallies = tallies
        clone.pile = self.pile[:]
        clone.discards = self.discards[:]
        clone.counts = self.counts[:]
        clone.hands = [hand[:] for hand in self.hands]
        clone.received = self.received[:]
        clone.drew_at = self.drew_at.copy()
        return clone

    def apply(self, move: Move) -> None:
        """Carry out a move whose choice is in `legal`, and run on to the next question."""
        seat = self.seat
        if move >= DRAW:
            self._apply_other(seat, move)
            return
        card, color, self._playable, action = _EFFECTS[move]
        hand = self.hands[seat]
        hand.remove(card)
        cards_left = len(hand)
        self.counts[seat] = NUMERALS[cards_left]
        # The UNO call is announced only if the play leaves one card.
        played = PLAYED[seat][move] if cards_left == 1 else _PLAYED_WITHOUT_CALL[seat][move]
        for inbox in self.inboxes:
            inbox.append(played)
        if action is not None:
            self._prepare_action(seat, card, action)
        self.discards.append(self.top)
        self.top = card
        self.color = color
        if cards_left > 1 and action is None:  # the commonest case comes first
            self._begin_turn((seat + self.direction) % self.seats)
        elif cards_left == 0:
            self._go_out(seat)
        elif cards_left == 1 and move < UNO:  # the move has no UNO call
            self._miss_call(seat)
        else:
            self._resolve_top_card(seat)

    def _apply_other(self, seat: int, move: Move) -> None:
        """Carry out a move that is not the play of a card."""
        if move == DRAW:
            self.tallies[seat].draws_by_choice += 1
            if not self._draw_for_turn(seat):
                self._begin_turn(self._after(seat))
        elif self.phase == "catch":
            self._answer_missed_call(seat, caught=move == moves.CATCH)
        elif move == moves.PASS:
            emit(self.inboxes, PASSED[seat])
            self._begin_turn(self._after(seat))
        elif move == moves.ACCEPT:
            self._accept_penalty(seat)
        elif move == moves.CHALLENGE:
            self._challenge(seat)
        else:  # the move names the colour for an opening W
            self.color = moves.NAME_COLOR[move]
            self._playable = _PLAYABLE[self.top, self.color]
            emit(self.inboxes, event("color", seat=seat, color=self.color))
            self._begin_turn(seat)

    # Opening

    def _turn_up(self) -> Card:
        """Take the opening card from the pile. A W+4 goes back in at a random place, and the next card is tried."""
        times_put_back = 0
        while (top := self.pile.pop()) == WILD_DRAW_FOUR:
            times_put_back += 1
            place = self._deal.place(len(self.pile), self.number, times_put_back)
            self.pile.insert(place, top)
        return top

    def _open(self) -> None:
        """Tell each seat its hand, apply the opening card, and run on to the first question."""
        for inbox, hand in zip(self.inboxes, self.hands, strict=True):
            inbox.append(event("round_start", round=self.number, dealer=self.dealer, hand=hand, top=self.top))
        first = self._after(self.dealer)
        action = _ACTION[self.top] if self.rules.opening_action else None
        if self.top == WILD:
            self.seat = first
            self.phase = "color"
            self.legal = _ANY_COLOR
        elif action == REVERSE:
            self.direction = -1
            self._begin_turn(self.dealer)
        elif action == DRAW_TWO:
            self.pending = 2
            self._accept_penalty(first)
        elif action == SKIP:
            self._skip(first)
        else:
            self._begin_turn(first)

    # A turn

    def _begin_turn(self, seat: int) -> None:
        """Play out turns from `seat` on, until a seat has a choice or the round stalls."""
        while self._turns_left:
            self._turns_left -= 1
            hand = self.hands[seat]
            playable = self._playable
            entries = PLAY_ENTRIES_WITH_CALL if len(hand) == 2 else PLAY_ENTRIES
            legal = {}
            for card in hand:
                if card in playable:
                    legal[card] = entries[card]
            if legal:
                if self._may_draw and (self.pile or self.discards):
                    legal["draw"] = _DRAW_ENTRY
                if WILD_DRAW_FOUR in legal:
                    # This never removes the only play: a W+4 is a bluff only beside a card of the colour in force.
                    self._mark_or_remove_bluff(legal, hand)
                self.seat = seat
                self.phase = "play"
                self.legal = legal
                return
            if self._draw_for_turn(seat):
                return
            seat = (seat + self.direction) % self.seats
        self.seat = NOBODY

    def _offer(self, seat: int, phase: Phase, playable: list[Card], others: Legal) -> bool:
        """Ask the seat to play one of `playable` or do one of the `others`. Return whether it can play a card."""
        hand = self.hands[seat]
        entries = PLAY_ENTRIES_WITH_CALL if len(hand) == 2 else PLAY_ENTRIES
        legal = {}
        for card in playable:
            legal[card] = entries[card]
        legal |= others
        if WILD_DRAW_FOUR in legal:
            self._mark_or_remove_bluff(legal, hand)
        self.seat = seat
        self.phase = phase
        self.legal = legal
        return len(legal) > len(others)

    def _mark_or_remove_bluff(self, legal: Legal, hand: list[Card]) -> None:
        """If the W+4 would be a bluff, mark it and put it last in `legal`, or remove it if bluffs are forbidden."""
        if self._would_bluff(hand):
            del legal[WILD_DRAW_FOUR]
            if self.rules.wild_draw_four == "challenge":
                legal[WILD_DRAW_FOUR] = BLUFF_ENTRIES_WITH_CALL if len(hand) == 2 else BLUFF_ENTRIES

    def _would_bluff(self, hand: list[Card]) -> bool:
        return self.rules.wild_draw_four != "free" and not OF_COLOR[self.color].isdisjoint(hand)

    def _draw_for_turn(self, seat: int) -> bool:
        """Draw for the seat's turn. Return True if it is asked about a playable card, False if it has passed."""
        hand = self.hands[seat]
        inboxes = self.inboxes
        while self.pile or self._reshuffle():
            card = self.pile.pop()
            hand.append(card)
            received = self.received[seat] + 1
            self.received[seat] = received
            self.drew_at[seat, self.color] = received
            self.counts[seat] = NUMERALS[len(hand)]
            for inbox in inboxes:
                inbox.append(DREW_PUBLIC[seat])
            inboxes[seat][-1] = DREW_PRIVATE[seat][card]
            if card in self._playable:
                if card != WILD_DRAW_FOUR:  # the usual case needs no new `legal`
                    self.seat = seat
                    self.phase = "drawn"
                    self.legal = _PLAY_WITH_CALL_OR_PASS[card] if len(hand) == 2 else _PLAY_OR_PASS[card]
                    return True
                if self._offer(seat, "drawn", [card], _PASS):
                    return True
            if not self.rules.draw_until_playable:
                break
        else:  # no card was left to draw
            self.drew_at[seat, self.color] = self.received[seat]
        for inbox in inboxes:
            inbox.append(PASSED[seat])
        return False

    def _prepare_action(self, seat: int, card: Card, action: str) -> None:
        """Reverse the direction or add to the penalty. This runs while the old colour is still in force."""
        if action == REVERSE:
            self.direction = -self.direction
        elif action != SKIP:
            self.pending += PENALTIES[action]
            self.previous_color = self.color
            if card == WILD_DRAW_FOUR:
                self._player = seat
                self._shown = self.hands[seat][:]
                self._bluffed = self._would_bluff(self._shown)
                if self._bluffed:
                    self.tallies[seat].bluffs += 1

    def _resolve_top_card(self, player: int) -> None:
        """Apply the top card's skip or penalty, if it has one, and go on to the next question."""
        victim = (player + self.direction) % self.seats
        action = _ACTION[self.top]
        if self.pending:
            self._face_penalty(victim)
        elif action == SKIP or (action == REVERSE and self.seats == 2):
            self._skip(victim)
        else:
            self._begin_turn(victim)

    def _skip(self, seat: int) -> None:
        """Announce that the seat loses its turn, and begin the next seat's turn."""
        for inbox in self.inboxes:
            inbox.append(SKIPPED[seat])
        self._begin_turn((seat + self.direction) % self.seats)

    def _go_out(self, seat: int) -> None:
        """End the round as a win for the seat. The next seat still draws any penalty, which adds to the score."""
        if self.pending:
            self._draw(self._after(seat), self.pending, "penalty")
            self.pending = 0
        self.winner = seat
        self.seat = NOBODY

    def _after(self, seat: int) -> int:
        return (seat + self.direction) % self.seats

    # Calling UNO

    def _miss_call(self, seat: int) -> None:
        """Count the seat's missed UNO call and, if the rules penalise it, ask the next seat whether it catches."""
        self.tallies[seat].missed_calls += 1
        self._player = seat
        if self.rules.uno_penalty:
            self.seat = self._after(seat)
            self.phase = "catch"
            self.legal = _CATCH_OR_PASS
        else:
            self._resolve_top_card(seat)

    def _answer_missed_call(self, seat: int, caught: bool) -> None:
        """Take one seat's answer to a missed call. The other seats are asked in turn, until one of them catches."""
        if caught:
            self.tallies[seat].catches += 1
            emit(self.inboxes, event("catch", seat=seat, against=self._player))
            self._draw(self._player, self.rules.uno_penalty, "uno")
        if caught or self._after(seat) == self._player:
            self._resolve_top_card(self._player)
        else:
            self.seat = self._after(seat)

    # Penalties

    def _face_penalty(self, seat: int) -> None:
        """Ask the seat how it answers the penalty. If it can neither stack nor challenge, it draws at once."""
        is_draw_four = self.top == WILD_DRAW_FOUR
        may_stack = self.rules.stacking_draw_four if is_draw_four else self.rules.stacking
        stackable = [card for card in self.hands[seat] if card[1:] == self.top[1:]] if may_stack else []
        if is_draw_four and self.rules.wild_draw_four == "challenge":
            self._offer(seat, "penalty", stackable, _ACCEPT_OR_CHALLENGE)
            return
        if stackable:
            can_stack = self._offer(seat, "penalty", stackable, _ACCEPT)  # false if that would be a forbidden bluff
            if can_stack:
                return
        self._accept_penalty(seat)

    def _accept_penalty(self, seat: int) -> None:
        penalty = self.pending
        self.pending = 0
        self._draw(seat, penalty, "penalty")
        self._skip(seat)

    def _challenge(self, seat: int) -> None:
        """Settle the seat's challenge of a W+4. A bluffer draws the penalty, and a wrong challenger draws two more."""
        self.tallies[seat].challenges += 1
        public = event("challenge", seat=seat, against=self._player, guilty=self._bluffed)
        emit_private(self.inboxes, seat, public, "hand", self._shown)
        penalty = self.pending
        self.pending = 0
        if self._bluffed:
            self.tallies[seat].challenges_won += 1
            self._draw(self._player, penalty, "challenge")
            self._begin_turn(seat)
        else:
            self._draw(seat, penalty + 2, "challenge")
            self._skip(seat)

    # The pile

    def _draw(self, seat: int, wanted: int, reason: str) -> None:
        """Give the seat the cards of a penalty, or as many as are left."""
        if len(self.pile) < wanted:
            self._reshuffle()
        if cards := self._take(wanted):
            self.hands[seat] += cards
            self.received[seat] += len(cards)
            self.counts[seat] = NUMERALS[len(self.hands[seat])]
            emit_private(self.inboxes, seat, drew_cards(seat, len(cards), reason), "cards", cards)

    def _take(self, wanted: int) -> list[Card]:
        """Remove up to `wanted` cards from the top of the pile, and return them in the order drawn."""
        cards = self.pile[: -wanted - 1 : -1]
        del self.pile[-wanted:]
        return cards

    def _reshuffle(self) -> bool:
        """Shuffle the discards and put them beneath the pile. Return whether there were any."""
        if not self.discards:
            return False
        self._reshuffles += 1
        emit(self.inboxes, event("reshuffle", count=len(self.discards)))
        self.pile[:0] = self._deal.reshuffle(self.discards, self.number, self._reshuffles)
        self.discards = []
        return True
