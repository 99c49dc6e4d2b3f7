"""Observations read straight from the engine, with no JSON in between. Tests hold them to those of `Encoder`."""

import copy
from functools import cache, lru_cache

import orjson

from arena.training.encoder import Encoder, Memory
from arena.uno.engine import Engine
from arena.uno.moves import CHOICE_OF, UNO, entry_of

ACTION_OF = {move: Encoder.action(entry_of(move)) for move, choice in enumerate(CHOICE_OF) if choice}
MOVE_OF = {action: move for move, action in ACTION_OF.items() if not move & UNO}

_event = lru_cache(maxsize=4096)(orjson.loads)  # nearly all events are among a few hundred texts


@cache
def _in_mask(entries: str) -> list[int]:
    return [Encoder.SIZE + Encoder.action(entry) for entry in orjson.loads(f"[{entries}]")]


class Observer:
    """Gives each seat of one game its rows: an observation, and then a mask."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._memories = [Memory() for _ in range(engine.seats)]

    def asked(self) -> bytearray:
        """The row of the seat that must choose. Call it once for each of that seat's questions."""
        engine = self._engine
        seat = engine.seat
        table = engine.round
        memory = self._memories[seat]
        hands = table.hands
        phase = table.phase
        memory.see(map(_event, engine.inboxes[seat]))
        previous = table.previous_color if phase == "penalty" else None
        counts = [*map(len, hands)]
        row = memory.row(
            seat, hands[seat], phase, previous, table.direction, counts, engine.scores, len(table.pile), table.pending
        )
        for entries in table.legal.values():
            for position in _in_mask(entries):
                row[position] = 1
        return row

    def waiting(self, seat: int, was_asked: bool = False) -> bytearray:
        """The row of a seat that has no choice to make. With `was_asked`, it has seen its events already."""
        engine = self._engine
        table = self._engine.round
        memory = copy.copy(self._memories[seat])  # its own gets these events with its next question
        memory.blank, memory.drew_on = memory.blank[:], dict(memory.drew_on)
        memory.see(() if was_asked else map(_event, engine.inboxes[seat]))
        hand = table.hands[seat]
        counts = [*map(len, table.hands)]
        pile = len(table.pile)
        return memory.row(seat, hand, None, None, table.direction, counts, engine.scores, pile, table.pending)
