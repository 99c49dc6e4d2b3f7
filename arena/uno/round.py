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
from arena.uno.events import DREW, DREW_A_CARD, PASSED, PLAYED, SKIPPED, Inboxes, drew_cards, emit, emit_private, event
from arena.uno.moves import BLUFF_ENTRIES, DRAW, PLAY_ENTRIES, PLAYS, UNO, Legal, Move, actions
from arena.uno.position import Phase as Phase
from arena.uno.rules import Rules

NOBODY = -1

NUMERALS = [str(number) for number in range(256)]  # looking up a number's text is quicker than formatting it

_PLAYABLE = {(top, color): playable_on(top, color) for top, color in PLAYS}
_ACTION = {card: None if card == WILD or card[1:].isdigit() else card[1:] for card in CARDS}
# These go by the move, with or without the UNO call. The few codes that are no play repeat the first plays.
_PLAY_OF = [move % UNO % len(PLAYS) for move in range(DRAW)]
_EFFECTS = [(card, color, _PLAYABLE[card, color], _ACTION[card]) for card, color in map(PLAYS.__getitem__, _PLAY_OF)]
_PLAYED_WITHOUT_CALL = [[played[play] for play in _PLAY_OF] for played in PLAYED]
_ENTRIES, _ENTRIES_WITH_CALL = PLAY_ENTRIES
_DRAW_ENTRY = actions("draw")["draw"]
_PASS = actions("pass")
_ACCEPT = actions("accept")
_ACCEPT_OR_CHALLENGE = actions("accept", "challenge")
_PLAY_OR_PASS = [{card: {card: entries[card]} | _PASS for card in CARDS} for entries in PLAY_ENTRIES]
_CATCH_OR_PASS = actions("catch", "pass")
_ANY_COLOR = actions("color")


@dataclass(slots=True)
class Tally:
    """What the rules count for one seat over a game. It becomes part of the seat's stats."""

    rounds_won: int = 0
    conceded: int = 0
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
        self.received = [HAND_SIZE] * self.seats  # this and the next are for `Position.may_hold`
        self.drew_at: dict[tuple[int, Color], int] = {}
        self.discards: list[Card] = []  # under the top card
        self.direction = 1
        self.pending = 0
        self.winner = NOBODY
        self._deal = deal
        self._reshuffles = 0
        self._turns_left = rules.max_turns
        self._may_draw = not rules.must_play
        self._player = NOBODY  # who played the top card
        self._bluffed = False
        self._shown: list[Card] = []  # what a challenger would see
        self.top = self._turn_up()
        self.color: Color = "" if self.top in WILDS else self.top[0]
        self.previous_color = self.color
        self._playable = _PLAYABLE.get((self.top, self.color), frozenset())
        self._open()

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
        left = len(hand)
        self.counts[seat] = NUMERALS[left]
        played = PLAYED[seat][move] if left == 1 else _PLAYED_WITHOUT_CALL[seat][move]
        for inbox in self.inboxes:
            inbox.append(played)
        if action is not None:
            self._prepare_action(seat, card, action)
        self.discards.append(self.top)
        self.top = card
        self.color = color
        if left > 1 and action is None:
            self._begin_turn((seat + self.direction) % self.seats)
        elif not left:
            self._go_out(seat)
        elif left == 1 and move < UNO:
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
        else:
            self.color = moves.NAME_COLOR[move]
            self._playable = _PLAYABLE[self.top, self.color]
            emit(self.inboxes, event("color", seat=seat, color=self.color))
            self._begin_turn(seat)

    # Opening

    def _turn_up(self) -> Card:
        put_back = 0
        while (top := self.pile.pop()) == WILD_DRAW_FOUR:
            put_back += 1
            self.pile.insert(self._deal.place(len(self.pile), self.number, put_back), top)
        return top

    def _open(self) -> None:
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
            entries = _ENTRIES_WITH_CALL if len(hand) == 2 else _ENTRIES
            legal = {}
            for card in hand:
                if card in playable:
                    legal[card] = entries[card]
            if legal:
                # A bluff needs a card of the colour, so there is always an honest play beside it.
                if self._may_draw and (self.pile or self.discards):
                    legal["draw"] = _DRAW_ENTRY
                if WILD_DRAW_FOUR in legal:
                    self._mark_bluff(legal, hand)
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
        entries = PLAY_ENTRIES[len(hand) == 2]
        legal = {}
        for card in playable:
            legal[card] = entries[card]
        legal |= others
        if WILD_DRAW_FOUR in legal:
            self._mark_bluff(legal, hand)
        self.seat = seat
        self.phase = phase
        self.legal = legal
        return len(legal) > len(others)

    def _mark_bluff(self, legal: Legal, hand: list[Card]) -> None:
        """If the W+4 would be a bluff, move it to the end of `legal`, or remove it where bluffs are forbidden."""
        if self._would_bluff(hand):
            del legal[WILD_DRAW_FOUR]
            if self.rules.wild_draw_four == "challenge":
                legal[WILD_DRAW_FOUR] = BLUFF_ENTRIES[len(hand) == 2]

    def _would_bluff(self, hand: list[Card]) -> bool:
        return self.rules.wild_draw_four != "free" and not OF_COLOR[self.color].isdisjoint(hand)

    def _draw_for_turn(self, seat: int) -> bool:
        """Draw for the seat's turn. Return True if it is asked about a playable card, False if it has passed."""
        hand = self.hands[seat]
        inboxes = self.inboxes
        while self.pile or self._reshuffle():
            card = self.pile.pop()
            hand.append(card)
            self.drew_at[seat, self.color] = self.received[seat] = self.received[seat] + 1
            self.counts[seat] = NUMERALS[len(hand)]
            for inbox in inboxes:
                inbox.append(DREW_A_CARD[seat])
            inboxes[seat][-1] = DREW[seat][card]
            if card in self._playable:
                if card != WILD_DRAW_FOUR:  # the usual case needs no new `legal`
                    self.seat = seat
                    self.phase = "drawn"
                    self.legal = _PLAY_OR_PASS[len(hand) == 2][card]
                    return True
                if self._offer(seat, "drawn", [card], _PASS):
                    return True
            if not self.rules.draw_until_playable:
                break
        else:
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
                self.tallies[seat].bluffs += self._bluffed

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
        for inbox in self.inboxes:
            inbox.append(SKIPPED[seat])
        self._begin_turn((seat + self.direction) % self.seats)

    def _go_out(self, seat: int) -> None:
        if self.pending:
            self._draw(self._after(seat), self.pending, "penalty")
            self.pending = 0
        self.winner = seat
        self.seat = NOBODY

    def _after(self, seat: int) -> int:
        return (seat + self.direction) % self.seats

    # Calling UNO

    def _miss_call(self, seat: int) -> None:
        self.tallies[seat].missed_calls += 1
        self._player = seat
        if self.rules.uno_penalty:
            self.seat = self._after(seat)
            self.phase = "catch"
            self.legal = _CATCH_OR_PASS
        else:
            self._resolve_top_card(seat)

    def _answer_missed_call(self, seat: int, caught: bool) -> None:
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
        draw_four = self.top == WILD_DRAW_FOUR
        may_stack = self.rules.stacking_draw_four if draw_four else self.rules.stacking
        stackable = [card for card in self.hands[seat] if card[1:] == self.top[1:]] if may_stack else []
        if draw_four and self.rules.wild_draw_four == "challenge":
            self._offer(seat, "penalty", stackable, _ACCEPT_OR_CHALLENGE)
        elif not (stackable and self._offer(seat, "penalty", stackable, _ACCEPT)):
            self._accept_penalty(seat)

    def _accept_penalty(self, seat: int) -> None:
        penalty = self.pending
        self.pending = 0
        self._draw(seat, penalty, "penalty")
        self._skip(seat)

    def _challenge(self, seat: int) -> None:
        self.tallies[seat].challenges += 1
        self.tallies[seat].challenges_won += self._bluffed
        public = event("challenge", seat=seat, against=self._player, guilty=self._bluffed)
        emit_private(self.inboxes, seat, public, "hand", self._shown)
        penalty = self.pending
        self.pending = 0
        if self._bluffed:
            self._draw(self._player, penalty, "challenge")
            self._begin_turn(seat)
        else:
            self._draw(seat, penalty + 2, "challenge")
            self._skip(seat)

    # The pile

    def _draw(self, seat: int, wanted: int, reason: str) -> None:
        if len(self.pile) < wanted:
            self._reshuffle()
        if cards := self._take(wanted):
            self.hands[seat] += cards
            self.received[seat] += len(cards)
            self.counts[seat] = NUMERALS[len(self.hands[seat])]
            emit_private(self.inboxes, seat, drew_cards(seat, len(cards), reason), "cards", cards)

    def _take(self, wanted: int) -> list[Card]:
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
