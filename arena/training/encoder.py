"""UNO Arena's messages as arrays, and action numbers as replies.

This file needs only numpy, so a bot can carry a copy of it. Trained policies depend on every position here.
"""

import operator
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from os import PathLike
from pathlib import Path
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

Message = Mapping[str, Any]
Observation = dict[str, NDArray[Any]]

_COLORS = "RYGB"
_WILDS = ("W", "W+4")
_COLORED = tuple(color + symbol for color in _COLORS for symbol in (*"0123456789SR", "+2"))
_CARDS = (*_COLORED, *_WILDS)
_PHASES = ("play", "drawn", "penalty", "catch", "color")
_MOST_SEATS = 10
_DECK_SIZE = 108
_LARGEST = 255  # the largest number that a byte holds
_POINTS_IN_A_UNIT = 10  # scores are divided by this, to fit in a byte
_UINT8 = np.dtype(np.uint8)
_INT8 = np.dtype(np.int8)

# Each field's length, and its greatest value.
_SHAPES = {
    "hand": (len(_CARDS), 4),
    "top": (len(_CARDS), 1),
    "discards": (len(_CARDS), 4),
    "color": (len(_COLORS), 1),
    "previous_color": (len(_COLORS), 1),
    "phase": (len(_PHASES), 1),
    "counts": (_MOST_SEATS, _DECK_SIZE),
    "scores": (_MOST_SEATS, _LARGEST),
    "drew_on": (_MOST_SEATS * len(_COLORS), 1),
    "seats": (1, _MOST_SEATS),
    "draw_pile": (1, _DECK_SIZE),
    "pending": (1, _LARGEST),
}
# The position at which each field starts, and the length of an observation.
*_STARTS, _SIZE = accumulate((length for length, _ in _SHAPES.values()), initial=0)
_HAND, _TOP, _DISCARDS, _COLOR, _PREVIOUS, _PHASE, _COUNTS, _SCORES, _DREW_ON, _SEATS, _PILE, _PENDING = _STARTS

# A row is an observation, followed by its action mask. These positions in it are worked out in advance, for speed.
_IN_HAND = {card: position for position, card in enumerate(_CARDS, _HAND)}
_ON_TOP = {card: position for position, card in enumerate(_CARDS, _TOP)}
_IN_DISCARDS = {card: position for position, card in enumerate(_CARDS, _DISCARDS)}
_IN_PHASE = {phase: position for position, phase in enumerate(_PHASES, _PHASE)}
# By the number of seats, and then for each place at the table: the positions of its count, score and `drew_on`.
_PLACES = [
    [(_COUNTS + place, _SCORES + place, _DREW_ON + len(_COLORS) * place) for place in range(seats)]
    for seats in range(_MOST_SEATS + 1)
]

_ACTIONS = (
    *_COLORED,
    *(f"{wild} {color}" for wild in _WILDS for color in _COLORS),
    *("draw", "pass", "accept", "challenge", "catch"),
    *(f"color {color}" for color in _COLORS),
)
_COLOR_NUMBER = {color: number for number, color in enumerate(_COLORS)}
_CHOICES = [action.split()[0] for action in _ACTIONS]  # without the colour that an action names
# The first action for a card or for another kind of reply. If the reply names a colour, its number is added to this.
_FIRST_ACTION = {choice: _CHOICES.index(choice) for choice in _CHOICES}


class Encoder:
    """Turns one seat's `turn` messages into observations, and actions into replies.

    It remembers the round so far, so give it each of that seat's `turn` messages once, in order. It needs no reset
    between games, and its arrays have the same layout for all rules and numbers of seats.
    """

    CARDS = _CARDS
    ACTIONS = _ACTIONS
    SIZE = _SIZE
    FIELDS = {name: slice(start, start + _SHAPES[name][0]) for name, start in zip(_SHAPES, _STARTS, strict=True)}

    def __init__(self) -> None:
        self._memory = Memory()
        self._legal: dict[int, dict[str, Any]] = {}

    def observe(self, message: Message) -> Observation:
        """The `observation` and the `action_mask` for the seat's next `turn` message."""
        if message.get("type") != "turn":
            raise ValueError(f"only a `turn` message has an observation, and this one is `{message.get('type')}`")
        self._memory.see(message["events"])
        fields = ("seat", "hand", "phase", "previous_color", "direction", "counts", "scores", "draw_pile", "pending")
        values: list[Any] = [message.get(name) for name in fields]
        row = self._memory.row(*values)
        self._legal = {self.action(entry): entry for entry in message["legal"]}
        for action in self._legal:
            row[_SIZE + action] = 1
        return as_observation(row)

    def reply(self, action: SupportsIndex) -> dict[str, Any]:
        """The entry of `legal` for an action, with any UNO call. Raises ValueError if the last mask ruled it out."""
        number = operator.index(action)
        if number not in self._legal:
            raise ValueError(f"action {number} is not legal now: choose from {sorted(self._legal)}")
        return self._legal[number]

    @staticmethod
    def action(reply: Message) -> int:
        """The action for an entry of `legal`."""
        choice = reply.get("card") or reply["action"]
        if choice in ("W", "W+4", "color"):
            return _FIRST_ACTION[choice] + _COLOR_NUMBER[reply["color"]]
        return _FIRST_ACTION[choice]

    @staticmethod
    def copy_to(folder: str | PathLike[str]) -> None:
        """Write `encoder.py` in a bot's folder, so that the bot can say `from encoder import Encoder`."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        Path(folder, "encoder.py").write_bytes(Path(__file__).read_bytes())


class Memory:
    """What an observation needs from a seat's events: the discards, and the colour on which each seat last drew."""

    __slots__ = ("base_row", "color", "drew_on", "top")

    def __init__(self) -> None:
        self.base_row = bytearray(_SIZE + len(_ACTIONS))  # a row that holds only the discards
        self.top = ""
        self.color = ""
        self.drew_on: dict[int, int] = {}  # by seat, the number of the colour

    def see(self, events: Iterable[Message]) -> None:
        """Take in the seat's next events."""
        for event in events:
            kind = event["event"]
            if kind == "play":
                card = event["card"]
                self.top = card
                self.color = event.get("color") or card[0]
                self.base_row[_IN_DISCARDS[card]] += 1
            elif kind == "draw":
                if event["reason"] == "turn":
                    self.drew_on[event["seat"]] = _COLOR_NUMBER[self.color]
            elif kind == "color":
                self.color = event["color"]
            elif kind in ("round_start", "reshuffle"):
                if kind == "round_start":
                    self.top = event["top"]
                    self.color = event["top"][0]
                    self.drew_on = {}
                # Either way, the top card is now the only discard.
                self.base_row = bytearray(len(self.base_row))
                self.base_row[_IN_DISCARDS[self.top]] = 1

    def row(
        self,
        seat: int,
        hand: Iterable[str],
        phase: str | None,
        previous_color: str | None,
        direction: int,
        counts: Sequence[int],
        scores: Sequence[int],
        draw_pile: int,
        pending: int,
    ) -> bytearray:
        """An observation, followed by a mask that allows nothing. The arguments are fields of a `turn` message."""
        row = self.base_row[:]
        seats = len(counts)
        drew_on = self.drew_on
        for card in hand:
            row[_IN_HAND[card]] += 1
        row[_ON_TOP[self.top]] = 1
        if self.color in _COLOR_NUMBER:  # an opening W has none
            row[_COLOR + _COLOR_NUMBER[self.color]] = 1
        if previous_color:
            row[_PREVIOUS + _COLOR_NUMBER[previous_color]] = 1
        if phase:
            row[_IN_PHASE[phase]] = 1
        row[_SEATS] = seats
        row[_PILE] = draw_pile
        row[_PENDING] = pending
        # The places start at the observing seat, and go round the table in the direction of play.
        for count_at, score_at, drew_at in _PLACES[seats]:
            row[count_at] = counts[seat]
            score = scores[seat] // _POINTS_IN_A_UNIT
            if score:
                row[score_at] = score if score < _LARGEST else _LARGEST
            if seat in drew_on:
                row[drew_at + drew_on[seat]] = 1
            seat = (seat + direction) % seats
        return row


def as_observation(row: bytearray) -> Observation:
    """A row as two new arrays."""
    return {"observation": np.frombuffer(row[:_SIZE], _UINT8), "action_mask": np.frombuffer(row[_SIZE:], _INT8)}


def greatest_values() -> NDArray[np.uint8]:
    """The greatest value that each position of an observation can have."""
    return np.array([greatest for length, greatest in _SHAPES.values() for _ in range(length)], np.uint8)
