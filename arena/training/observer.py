"""Observations read straight from the engine, with no JSON in between. Tests hold them to those of `Encoder`."""

import copy
from functools import cache, lru_cache

import orjson

from arena.training.encoder import Encoder, Memory
from arena.uno.engine import Engine
from arena.uno.moves import CHOICE_OF, UNO, entry_of

# The encoder's action for each of the engine's moves, and the way back, which gives the move without the UNO call.
ACTION_OF = {move: Encoder.action(entry_of(move)) for move, choice in enumerate(CHOICE_OF) if choice}
MOVE_OF = {action: move for move, action in ACTION_OF.items() if not move & UNO}

_parse_event = lru_cache(maxsize=4096)(orjson.loads)  # nearly all events are among a few hundred texts


@cache
def _mask_positions(entries: str) -> list[int]:
    """The positions in a row that allow one choice, given the JSON text of its entries."""
    return [Encoder.SIZE + Encoder.action(entry) for entry in orjson.loads(f"[{entries}]")]


class Observer:
    """Makes the rows of one game's seats. A row is an observation, followed by its action mask."""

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
        memory.see(map(_parse_event, engine.inboxes[seat]))
        previous_color = table.previous_color if phase == "penalty" else None
        counts = [*map(len, hands)]
        row = memory.row(
            seat,
            hands[seat],
            phase,
            previous_color,
            table.direction,
            counts,
            engine.scores,
            len(table.pile),
            table.pending,
        )
        for entries in table.legal.values():
            for position in _mask_positions(entries):
                row[position] = 1
        return row

    def waiting(self, seat: int, was_asked: bool = False) -> bytearray:
        """The row of a seat that has no choice to make. `was_asked` means that `asked` has read its events already."""
        engine = self._engine
        table = engine.round
        # Work on a copy, because the seat's real memory gets these events with its next question.
        memory = copy.copy(self._memories[seat])
        memory.base_row = memory.base_row[:]
        memory.drew_on = dict(memory.drew_on)
        if not was_asked:
            memory.see(map(_parse_event, engine.inboxes[seat]))
        hand = table.hands[seat]
        counts = [*map(len, table.hands)]
        pile = len(table.pile)
        phase = None  # another seat's question would tell of that seat's cards
        previous_color = None
        return memory.row(
            seat, hand, phase, previous_color, table.direction, counts, engine.scores, pile, table.pending
        )
