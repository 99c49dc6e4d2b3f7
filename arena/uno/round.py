"""One round: from the shuffle until a hand is empty."""

import copy
from typing import Literal

from arena.uno import moves
from arena.uno.cards import (
    CARDS,
    COLORS,
    DRAW_TWO,
    HAND_SIZE,
    OF_COLOR,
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
from arena.uno.events import PASSED, PLAYED, SKIPPED, Inboxes
from arena.uno.legal import Legal, legal
from arena.uno.moves import DRAW, PLAYS, UNO, Move
from arena.uno.rules import Rules
from arena.uno.tally import Tally

Phase = Literal["play", "drawn", "penalty", "catch", "color"]

NOBODY = -1

_FITS = {(top, color): playable_on(top, color).__contains__ for top, color in PLAYS}
_ACTION = {card: None if card == WILD or card[1:].isdigit() else card[1:] for card in CARDS}
_PENALTY = {DRAW_TWO: 2, WILD_DRAW_FOUR[1:]: 4}
_STACKS_ON = {top: frozenset(card for card in CARDS if card[1:] == top[1:]) for top in CARDS if top[1:] in _PENALTY}
_MAY_DRAW, _MAY_PASS = (moves.DRAW,), (moves.PASS,)
_CATCH_OR_PASS = legal((), (moves.CATCH, moves.PASS))
_ANY_COLOR = legal((), tuple(moves.NAME_COLOR))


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
        self.discards: list[Card] = []  # under the top card
        self.direction = 1
        self.pending = 0
        self.winner = NOBODY
        self._deal = deal
        self._reshuffles = 0
        self._turns_left = rules.max_turns
        self._player = NOBODY  # who played the top card
        self._bluffed = False
        self._shown: list[Card] = []  # what a challenger would see
        self.top = self._turn_up()
        self.color: Color = self.top[0]  # means nothing in the `color` phase
        self.previous_color = self.color
        self._fits = _FITS[self.top, COLORS[0] if self.top in WILDS else self.color]
        self._open()

    def copy(self, inboxes: Inboxes, tallies: list[Tally]) -> "Round":
        """An independent round in the same state, for a copied game."""
        twin = copy.copy(self)
        twin.inboxes, twin.tallies = inboxes, tallies
        twin.pile, twin.discards = self.pile[:], self.discards[:]
        twin.hands = [hand[:] for hand in self.hands]
        return twin

    def apply(self, move: Move) -> None:
        """Carry out a move that `legal` accepts, and run on to the next question."""
        seat = self.seat
        if move < DRAW:
            self._play(seat, move)
        elif move == DRAW:
            self.tallies[seat].draws_by_choice += self.legal.moves[0] != DRAW
            if not self._draw_for_turn(seat):
                self._begin_turn(self._after(seat))
        elif self.phase == "catch":
            self._answer_missed_call(seat, caught=move == moves.CATCH)
        elif move == moves.PASS:
            self.inboxes.tell(PASSED[seat])
            self._begin_turn(self._after(seat))
        elif move == moves.ACCEPT:
            self._accept_penalty(seat)
        elif move == moves.CHALLENGE:
            self._challenge(seat)
        else:
            self.color = moves.NAME_COLOR[move]
            self._fits = _FITS[self.top, self.color]
            self.inboxes.tell({"event": "color", "seat": seat, "color": self.color})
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
            inbox.append(
                {"event": "round_start", "round": self.number, "dealer": self.dealer, "hand": hand[:], "top": self.top}
            )
        first, action = self._after(self.dealer), _ACTION[self.top]
        if self.top == WILD:
            self.seat, self.phase, self.legal = first, "color", _ANY_COLOR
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
            playable = tuple(filter(self._fits, hand))
            if playable:
                # A bluff needs a card of the colour, so there is always an honest play beside it.
                may_draw = (self.pile or self.discards) and not self.rules.must_play
                self._offer(seat, "play", playable, _MAY_DRAW if may_draw else ())
                return
            if self._draw_for_turn(seat):
                return
            seat = (seat + self.direction) % self.seats
        self.seat = NOBODY

    def _offer(self, seat: int, phase: Phase, playable: tuple[Card, ...], others: tuple[Move, ...]) -> bool:
        """Ask the seat to play one of `playable` or make another move. Says whether any card can be played."""
        hand = self.hands[seat]
        bluff = WILD_DRAW_FOUR in playable and self._would_bluff(hand)
        if bluff and self.rules.wild_draw_four == "honest":
            playable = tuple(card for card in playable if card != WILD_DRAW_FOUR)
        self.seat = seat
        self.phase = phase
        self.legal = legal(playable, others, len(hand) == 2, bluff)
        return playable != ()

    def _would_bluff(self, hand: list[Card]) -> bool:
        return self.rules.wild_draw_four != "free" and not OF_COLOR[self.color].isdisjoint(hand)

    def _draw_for_turn(self, seat: int) -> bool:
        """Draw for the turn. Either the seat is asked about a playable card, or it has passed."""
        while cards := self._draw(seat, 1, "turn"):
            if self._fits(cards[0]) and self._offer(seat, "drawn", (cards[0],), _MAY_PASS):
                return True
            if not self.rules.draw_until_playable:
                break
        self.inboxes.tell(PASSED[seat])
        return False

    def _play(self, seat: int, move: Move) -> None:
        play = move & ~UNO
        card, color = top = PLAYS[play]
        hand = self.hands[seat]
        hand.remove(card)
        left = len(hand)
        event = PLAYED[seat][move if left == 1 else play]
        for inbox in self.inboxes:
            inbox.append(event)
        action = _ACTION[card]
        if action is not None:
            self._prepare_action(seat, card, action)
        self.discards.append(self.top)
        self.top = card
        self.color = color
        self._fits = _FITS[top]
        if left > 1 and action is None:
            self._begin_turn((seat + self.direction) % self.seats)
        elif not left:
            self._go_out(seat)
        elif left == 1 and move == play:
            self._miss_call(seat)
        else:
            self._carry_out(seat)

    def _prepare_action(self, seat: int, card: Card, action: str) -> None:
        """The part of an action that changes at once, while the old colour is still in force."""
        if action == REVERSE:
            self.direction = -self.direction
        elif action != SKIP:
            self.pending += _PENALTY[action]
            self.previous_color = self.color
            if card == WILD_DRAW_FOUR:
                self._player, self._shown = seat, self.hands[seat][:]
                self._bluffed = self._would_bluff(self._shown)
                self.tallies[seat].bluffs += self._bluffed

    def _carry_out(self, player: int) -> None:
        """The skip or the penalty of the top card, if it has one."""
        victim, action = (player + self.direction) % self.seats, _ACTION[self.top]
        if self.pending:
            self._face_penalty(victim)
        elif action == SKIP or (action == REVERSE and self.seats == 2):
            self._skip(victim)
        else:
            self._begin_turn(victim)

    def _skip(self, seat: int) -> None:
        self.inboxes.tell(SKIPPED[seat])
        self._begin_turn((seat + self.direction) % self.seats)

    def _go_out(self, seat: int) -> None:
        if self.pending:
            self._draw(self._after(seat), self.pending, "penalty")
            self.pending = 0
        self.winner, self.seat = seat, NOBODY

    def _after(self, seat: int) -> int:
        return (seat + self.direction) % self.seats

    # Calling UNO

    def _miss_call(self, seat: int) -> None:
        self.tallies[seat].missed_calls += 1
        self._player = seat
        if self.rules.uno_penalty:
            self.seat, self.phase, self.legal = self._after(seat), "catch", _CATCH_OR_PASS
        else:
            self._carry_out(seat)

    def _answer_missed_call(self, seat: int, caught: bool) -> None:
        if caught:
            self.tallies[seat].catches += 1
            self.inboxes.tell({"event": "catch", "seat": seat, "against": self._player})
            self._draw(self._player, self.rules.uno_penalty, "uno")
        if caught or self._after(seat) == self._player:
            self._carry_out(self._player)
        else:
            self.seat = self._after(seat)

    # Penalties

    def _face_penalty(self, seat: int) -> None:
        draw_four = self.top == WILD_DRAW_FOUR
        may_stack = self.rules.stacking_draw_four if draw_four else self.rules.stacking
        stackable = tuple(filter(_STACKS_ON[self.top].__contains__, self.hands[seat])) if may_stack else ()
        if draw_four and self.rules.wild_draw_four == "challenge":
            self._offer(seat, "penalty", stackable, (moves.ACCEPT, moves.CHALLENGE))
        elif not (stackable and self._offer(seat, "penalty", stackable, (moves.ACCEPT,))):
            self._accept_penalty(seat)

    def _accept_penalty(self, seat: int) -> None:
        penalty, self.pending = self.pending, 0
        self._draw(seat, penalty, "penalty")
        self._skip(seat)

    def _challenge(self, seat: int) -> None:
        self.tallies[seat].challenges += 1
        self.tallies[seat].challenges_won += self._bluffed
        event = {"event": "challenge", "seat": seat, "against": self._player, "guilty": self._bluffed}
        self.inboxes.confide(seat, event | {"hand": self._shown}, event)
        penalty, self.pending = self.pending, 0
        if self._bluffed:
            self._draw(self._player, penalty, "challenge")
            self._begin_turn(seat)
        else:
            self._draw(seat, penalty + 2, "challenge")
            self._skip(seat)

    # The pile

    def _draw(self, seat: int, wanted: int, reason: str) -> list[Card]:
        pile = self.pile
        if len(pile) < wanted and self.discards:
            self._reshuffle()
        if not pile:
            return []
        cards = [pile.pop()] if wanted == 1 else self._take(wanted)
        self.hands[seat] += cards
        public = {"event": "draw", "seat": seat, "count": len(cards), "reason": reason}
        self.inboxes.confide(seat, {**public, "cards": cards}, public)
        return cards

    def _take(self, wanted: int) -> list[Card]:
        cards = self.pile[: -wanted - 1 : -1]
        del self.pile[-wanted:]
        return cards

    def _reshuffle(self) -> None:
        self._reshuffles += 1
        self.inboxes.tell({"event": "reshuffle", "count": len(self.discards)})
        self.pile[:0] = self._deal.reshuffle(self.discards, self.number, self._reshuffles)
        self.discards = []
