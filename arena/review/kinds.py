"""The kinds of mistake, as a player would name them. A kind depends only on what the seat could know."""

from typing import NamedTuple

from arena.uno import Position
from arena.uno.cards import WILD, WILD_DRAW_FOUR
from arena.uno.moves import ACCEPT, CATCH, CHALLENGE, DRAW, NAME_COLOR, PASS, PLAYS, UNO, Move

_NEARLY_OUT = 2  # cards


class Kind(NamedTuple):
    """A kind of mistake, and what to do in its place."""

    description: str
    advice: str
    depends_on_rival: bool = False  # whether it is right depends on how often that rival bluffs, or challenges


KINDS = {
    "not_going_out": Kind("Not playing its last card", "Always go out when you can."),
    "no_uno_call": Kind("Not calling UNO", 'Print the entry of `legal` as it is, with its `"uno":true`.'),
    "no_catch": Kind("Not catching a missed UNO call", "Always answer `catch`."),
    "poor_color": Kind(
        "Naming a colour that it holds less of",
        "Name the colour of which you hold most, and count an action card for more than a number.",
    ),
    "color_rival_may_hold": Kind(
        "Naming a colour that the next player may hold",
        "Name the colour on which they last had to draw, above all if they have one or two cards.",
    ),
    "other_color": Kind(
        "Naming the wrong one of two likely colours",
        "Name a colour in which you can go on with action cards, or from which you can play out your hand.",
    ),
    "wasted_wild": Kind(
        "Playing a Wild while a coloured card fits",
        "Keep a Wild for last. As your last card it always fits.",
    ),
    "wasted_draw_four": Kind(
        "Playing a Wild Draw Four while another card fits",
        "Keep it until the next player has one or two cards, or until it starts a run of cards that ends your hand.",
    ),
    "wild_not_saved": Kind(
        "Spending a wild where it could draw, or keep the one that it drew",
        "Keep one wild for the end, but no more. If it is your only one, and everyone has three cards or "
        "more, draw or pass.",
    ),
    "held_wild": Kind(
        "Holding on to a Wild",
        "Keep only one wild for the end, and play any other rather than draw. Play that one too if a rival "
        "has one card.",
    ),
    "held_draw_four": Kind(
        "Holding on to a Wild Draw Four",
        "Keep only one wild for the end. Play it if the next player has one or two cards, or if you can then go out.",
    ),
    "early_action": Kind(
        "Playing an action card while a number fits",
        "Keep Skips, Reverses and Draw Twos until they start a run that ends your hand, or a rival has one or "
        "two cards.",
    ),
    "no_attack": Kind(
        "Playing a number while the next player is nearly out",
        "When the next player has one or two cards, play your action cards first.",
    ),
    "held_action": Kind(
        "Playing a number before an action card that it could follow",
        "At two seats an action card gives you another turn. Play it first if that starts a run of cards that "
        "leaves you with one card or none.",
    ),
    "action_order": Kind(
        "Playing its action cards in the wrong order",
        "Play the one after which you can go on: with the same symbol, or with more cards of its colour.",
    ),
    "kept_high_number": Kind(
        "Playing a low number and keeping a high one",
        "Of two numbers of one colour, play the higher. A card that is left counts against you.",
    ),
    "missed_lacking_color": Kind(
        "Not playing the colour that the next player lacks",
        "Remember the colour on which each player last had to draw, and play that one.",
    ),
    "short_color": Kind(
        "Playing a colour that it holds less of",
        "Play the colour of which you hold most, so that you can follow it.",
    ),
    "other_number": Kind(
        "Playing the wrong one of two numbers",
        "Prefer the higher number, a colour in which you hold action cards, and a number that you hold twice.",
    ),
    "needless_draw": Kind("Drawing while a coloured card fits", "Play the card."),
    "kept_drawn_card": Kind("Keeping a coloured card that it drew and could play", "Play the card."),
    "no_draw": Kind(
        "Spending a coloured card where it could draw, or keep the one that it drew",
        "Keep an action card that nothing in your hand can follow, since you would have to draw next anyway.",
    ),
    "stacking": Kind("Passing a penalty on", "Take a small penalty, and keep the card, while your hand is long."),
    "no_stacking": Kind("Taking a penalty that it could pass on", "Answer it with your own card."),
    "bluff": Kind(
        "Bluffing with a Wild Draw Four",
        "Bluff only with three cards or fewer, or on a colour that you have just drawn on.",
        depends_on_rival=True,
    ),
    "no_bluff": Kind(
        "Not bluffing when it would be believed",
        "Bluff when you have three cards or fewer, or the next player has one.",
        depends_on_rival=True,
    ),
    "challenge": Kind(
        "Challenging an honest Wild Draw Four",
        "Challenge only a rival who has five cards or more, and has been seen to bluff.",
        depends_on_rival=True,
    ),
    "no_challenge": Kind(
        "Accepting a Wild Draw Four that may be a bluff",
        "Challenge a rival with five cards or more, unless they have drawn on that colour or have always been honest.",
        depends_on_rival=True,
    ),
}


def card_of(move: Move) -> str:
    """The card that a move plays, or "" if it plays none."""
    return PLAYS[move & ~UNO][0] if move < DRAW else ""


def color_of(move: Move) -> str:
    """The colour that a move puts in force, or "" if it leaves the colour as it is."""
    return PLAYS[move & ~UNO][1] if move < DRAW else NAME_COLOR.get(move, "")


def is_bluff(position: Position, move: Move) -> bool:
    """Whether a move is a Wild Draw Four from a hand that holds the colour."""
    return card_of(move) == WILD_DRAW_FOUR and position.would_bluff(_hand(position), position.color)


def kind_of(position: Position, played: Move, better: Move) -> str:
    """The key in `KINDS` of the mistake of choosing `played` over `better`. The first case that fits decides."""
    card = card_of(played)
    better_card = card_of(better)
    if better == CATCH:
        return "no_catch"
    if better_card and len(_hand(position)) == 1:
        return "not_going_out"
    if played | UNO == better:
        return "no_uno_call"
    if card == better_card and color_of(played):
        return _kind_of_wrong_color(position, color_of(played), color_of(better))
    if CHALLENGE in (played, better):
        return "challenge" if played == CHALLENGE else "no_challenge"
    if is_bluff(position, played) or is_bluff(position, better):
        return "bluff" if card == WILD_DRAW_FOUR else "no_bluff"
    if ACCEPT in (played, better):
        return "no_stacking" if played == ACCEPT else "stacking"
    if card in (WILD, WILD_DRAW_FOUR) and not better_card:
        return "wild_not_saved"
    if WILD_DRAW_FOUR in (card, better_card):
        return "wasted_draw_four" if card == WILD_DRAW_FOUR else "held_draw_four"
    if WILD in (card, better_card):
        return "wasted_wild" if card == WILD else "held_wild"
    if not card:
        return "kept_drawn_card" if played == PASS else "needless_draw"
    if not better_card:
        return "no_draw"
    return _kind_of_wrong_colored_card(position, card, better_card)


def _kind_of_wrong_color(position: Position, named: str, better: str) -> str:
    if _count_held(position, better) > _count_held(position, named):
        return "poor_color"
    if _is_scarcer_for_next_seat(position, better, than=named):
        return "color_rival_may_hold"
    return "other_color"


def _kind_of_wrong_colored_card(position: Position, card: str, better: str) -> str:
    if not _is_number(better):
        if not _is_number(card):
            return "action_order"
        is_next_nearly_out = len(position.hands[_next_seat(position)]) <= _NEARLY_OUT
        return "no_attack" if is_next_nearly_out else "held_action"
    if not _is_number(card):
        return "early_action"

    color = card[0]
    better_color = better[0]
    if color == better_color:
        return "kept_high_number" if card < better else "other_number"
    if _is_scarcer_for_next_seat(position, better_color, than=color):
        return "missed_lacking_color"
    if _count_held(position, better_color) > _count_held(position, color):
        return "short_color"
    return "other_number"


def _is_number(card: str) -> bool:
    return card[1:].isdigit()


def _hand(position: Position) -> list[str]:
    assert position.seat is not None
    return position.hands[position.seat]


def _next_seat(position: Position) -> int:
    assert position.seat is not None
    return (position.seat + position.direction) % len(position.hands)


def _count_held(position: Position, color: str) -> int:
    """How many cards of a colour the seat to move holds."""
    return sum(card[0] == color for card in _hand(position))


def _is_scarcer_for_next_seat(position: Position, color: str, than: str) -> bool:
    """Whether the next seat's draws make it less likely to hold `color` than the other colour."""
    rival = _next_seat(position)
    return position.may_hold(rival, color) < position.may_hold(rival, than)
