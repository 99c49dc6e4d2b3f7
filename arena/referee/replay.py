"""Replaying a stored game through the engine, to get its events and the lines that each seat was sent."""

from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

import orjson

from arena.errors import DamagedDataError
from arena.model.record import StoredGame
from arena.protocol.lines import hello
from arena.uno.cards import WILD_DRAW_FOUR
from arena.uno.deal import Deal
from arena.uno.engine import Engine, IllegalMoveError
from arena.uno.events import Event
from arena.uno.moves import CHOICE_OF, PASS, Entry, Move, entry_of
from arena.uno.round import NOBODY

Views = Sequence[Event]  # one event, as each seat saw it


class Question(NamedTuple):
    """A `turn` message as it was sent, and the move or forfeit that followed. A game's moves are numbered from 1."""

    number: int
    round: int
    seat: int
    line: bytes
    move: Move


class Replay:
    """Steps through a stored game. Between steps, `engine` shows the table as the next seat to choose found it."""

    def __init__(self, game: StoredGame) -> None:
        self.game = game
        self.engine = Engine(len(game.bots), game.rules, Deal(game.record.key), game.record.absent)

    def steps(self) -> Iterator[tuple[list[Views], Move | None]]:
        """Yield the events since the last move, and the next move (None at the end). Raises DamagedDataError."""
        engine = self.engine
        mover = 0
        for move in self.game.record.moves:
            yield events_since_move(engine, mover), move
            mover = engine.seat
            self._apply(move)
        self._check_over()
        yield events_since_move(engine, mover), None

    def turns(self, seats: Container[int]) -> Iterator[tuple[int, Move]]:
        """Yield the number and the move at each question to some seats, before it is made. Raises DamagedDataError."""
        engine = self.engine
        for number, move in enumerate(self.game.record.moves, 1):
            if engine.seat in seats:
                yield number, move
            self._apply(move)
        self._check_over()

    def questions(self, seats: Container[int] | None = None) -> Iterator[Question]:
        """Yield the questions to some seats, or to all, each before its move is made. Raises DamagedDataError."""
        engine = self.engine
        record = self.game.record
        limits = self.game.limits
        time_ms_after = dict(record.clock)  # by the index of a move, which is its number less one
        time_ms = [limits.move_ms + limits.bank_ms] * engine.seats
        for number, move in self.turns(range(engine.seats) if seats is None else seats):
            seat = engine.seat
            yield Question(number, engine.rounds, seat, engine.question(time_ms[seat]), move)
            time_ms[seat] = time_ms_after.get(number - 1, time_ms[seat])

    def _apply(self, move: Move) -> None:
        try:
            self.engine.apply(move)
        except IllegalMoveError:
            raise DamagedDataError(f"move {len(self.engine.moves) + 1} of game {self.game.id} is not legal") from None

    def _check_over(self) -> None:
        if self.engine.seat != NOBODY:
            raise DamagedDataError(f"the moves of game {self.game.id} stop before its end")


def events_since_move(engine: Engine, mover: int) -> list[Views]:
    """The events since the move that `mover` has just made. At the start of a game, any seat will do."""
    # The move emptied the mover's inbox, and every event since has gone to every seat.
    count = len(engine.inboxes[mover])
    events_by_seat = [map(orjson.loads, inbox[len(inbox) - count :]) for inbox in engine.inboxes]
    return list(zip(*events_by_seat, strict=True))


def open_view(views: Views) -> Event:
    """An event with every card shown. A `round_start` has `hands`, by seat, in place of `hand`."""
    if views[0]["event"] == "round_start":
        public = {name: value for name, value in views[0].items() if name != "hand"}
        return public | {"hands": [view["hand"] for view in views]}
    return max(views, key=len)  # a view that shows cards has one more field than the others


class Step(NamedTuple):
    """An event in a viewer's account of a game. If the event shows the viewer a move, `number` is that move's."""

    event: Event
    round: int
    number: int | None
    declined_catches: tuple[int, ...]  # the numbers of the passes on a catch just before it, which make no event


def viewed(game: StoredGame, seat: int | None) -> Iterator[Step]:
    """A game's events as one seat saw them, with only its own moves numbered.

    If `seat` is None, all cards are shown and every move is numbered.
    """
    replay = Replay(game)
    mover = NOBODY  # the seat whose move is still to be matched with an event
    round_number = 1
    declined_catches: tuple[int, ...] = ()
    for moves_made, (events, next_move) in enumerate(replay.steps()):
        for views in events:
            event = open_view(views) if seat is None else views[seat]
            if event["event"] == "round_start":
                round_number = event["round"]
            # A move is shown by the first event about its seat. A reshuffle may come before that.
            shows_move = event.get("seat") == mover
            if shows_move:
                mover = NOBODY
            yield Step(event, round_number, moves_made if shows_move else None, declined_catches)
            declined_catches = ()
        mover = replay.engine.seat if seat in (None, replay.engine.seat) else NOBODY
        if mover != NOBODY and next_move == PASS and replay.engine.round.phase == "catch":
            declined_catches += (moves_made + 1,)
            mover = NOBODY


class Choice(NamedTuple):
    """A move among its alternatives, each of which is a card or the name of an action."""

    number: int
    seat: int
    events_before: int  # how many events the game had before this move
    options: list[str]
    chosen: str | None  # None for a forfeit

    @property
    def others(self) -> list[str]:
        """The options that were not chosen."""
        return [option for option in self.options if option != self.chosen]


def choices_in(game: StoredGame) -> Iterator[Choice]:
    """Every move of a game. Raises DamagedDataError."""
    replay = Replay(game)
    engine = replay.engine
    events_before = 0
    for number, (events, move) in enumerate(replay.steps(), start=1):
        events_before += len(events)
        if move is not None and engine.seat != NOBODY:
            yield Choice(number, engine.seat, events_before, list(engine.round.legal), CHOICE_OF[move])


def wire(game: StoredGame, seat: int, earlier: Sequence[StoredGame] = ()) -> Iterator[bytes]:
    """The lines that a seat was sent, after a `hello` and the lines of its bot's `earlier` games in the match."""
    if any(fault.seat == seat and fault.kind == "absent" for fault in game.record.faults):
        return
    yield hello(game.rules, game.limits)
    bot = game.record.seating[seat]
    for played in (*earlier, game):
        replay = Replay(played)
        seat_then = played.record.seating.index(bot)
        for question in replay.questions([seat_then]):
            yield question.line
        if seat_then not in replay.engine.forfeits:
            yield replay.engine.end_message(seat_then)


def reply_of(move: Move, question: bytes) -> Entry:
    """A move as the entry of the question's `legal` that it matched. It has the UNO call only if both of them do."""
    entry = entry_of(move)
    legal_text = question[question.rindex(b'"legal":') :]  # searching the text is quicker than parsing it
    if b'"uno":true' not in legal_text:
        entry.pop("uno", None)
    if entry.get("card") == WILD_DRAW_FOUR and b'"bluff"' in legal_text:
        entry["bluff"] = True
    return entry
