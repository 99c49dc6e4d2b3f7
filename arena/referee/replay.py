"""Replaying a stored game through the engine, to get its events and the lines that each seat was sent."""

from collections.abc import Iterator, Sequence

import orjson

from arena.errors import DamagedDataError
from arena.model.record import StoredGame
from arena.protocol.lines import hello
from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.events import Event
from arena.uno.moves import Move
from arena.uno.round import NOBODY

Views = Sequence[Event]  # one event, as each seat saw it


class Replay:
    """Steps through a stored game. Between steps, `engine` shows the table as the next seat to choose found it."""

    def __init__(self, game: StoredGame) -> None:
        self.game = game
        self.engine = Engine(len(game.bots), game.rules, Deal(game.record.key), game.record.absent)

    def steps(self) -> Iterator[tuple[list[Views], Move | None]]:
        """Yield the events since the last move, and the next move (None at the end). Raises DamagedDataError."""
        engine, seat = self.engine, 0
        for move in self.game.record.moves:
            yield events_since_move(engine, seat), move
            seat = engine.seat
            try:
                engine.apply(move)
            except IllegalMoveError:
                raise DamagedDataError(f"move {len(engine.moves) + 1} of game {self.game.id} is not legal") from None
        if engine.seat != NOBODY:
            raise DamagedDataError(f"the moves of game {self.game.id} stop before its end")
        yield events_since_move(engine, seat), None


def events_since_move(engine: Engine, mover: int) -> list[Views]:
    """The events since the move that `mover` has just made. At the start of a game, any seat will do."""
    count = len(engine.inboxes[mover])
    seen = [map(orjson.loads, inbox[len(inbox) - count :]) for inbox in engine.inboxes]
    return list(zip(*seen, strict=True))


def open_view(views: Views) -> Event:
    """An event with every card shown. A `round_start` has `hands`, by seat, in place of `hand`."""
    if views[0]["event"] == "round_start":
        public = {name: value for name, value in views[0].items() if name != "hand"}
        return public | {"hands": [view["hand"] for view in views]}
    return max(views, key=len)


def wire(game: StoredGame, seat: int) -> Iterator[bytes]:
    """The lines that a seat was sent, after the `hello` that a fresh process would get."""
    record, limits = game.record, game.limits
    if any(fault.seat == seat and fault.kind == "absent" for fault in record.faults):
        return
    yield hello(game.rules, limits)
    replay, clock, time_ms = Replay(game), dict(record.clock), limits.move_ms + limits.bank_ms
    engine = replay.engine
    for index, _ in enumerate(replay.steps()):
        if engine.seat == seat:
            yield engine.question(time_ms)
            time_ms = clock.get(index, time_ms)
    if seat not in engine.forfeits:
        yield engine.end_message(seat)
