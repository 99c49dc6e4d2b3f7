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
        seat = 0
        for move in self.game.record.moves:
            yield events_since_move(engine, seat), move
            seat = engine.seat
            self._apply(move)
        self._check_over()
        yield events_since_move(engine, seat), None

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
        clock = dict(record.clock)
        time_ms = [limits.move_ms + limits.bank_ms] * engine.seats
        for number, move in self.turns(range(engine.seats) if seats is None else seats):
            seat = engine.seat
            yield Question(number, engine.rounds, seat, engine.question(time_ms[seat]), move)
            time_ms[seat] = clock.get(number - 1, time_ms[seat])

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
    count = len(engine.inboxes[mover])
    seen = [map(orjson.loads, inbox[len(inbox) - count :]) for inbox in engine.inboxes]
    return list(zip(*seen, strict=True))


def open_view(views: Views) -> Event:
    """An event with every card shown. A `round_start` has `hands`, by seat, in place of `hand`."""
    if views[0]["event"] == "round_start":
        public = {name: value for name, value in views[0].items() if name != "hand"}
        return public | {"hands": [view["hand"] for view in views]}
    return max(views, key=len)


class Step(NamedTuple):
    """An event in a viewer's account of a game. If it shows the viewer a move, it has that move's `number`."""

    event: Event
    round: int
    number: int | None
    declined_catches: tuple[int, ...]  # the moves just before it that made no event


def viewed(game: StoredGame, seat: int | None) -> Iterator[Step]:
    """A game's events as one seat saw them, with only its own moves numbered, or else with all cards open."""
    replay = Replay(game)
    mover = NOBODY
    current = 1
    declined: tuple[int, ...] = ()
    for number, (events, move) in enumerate(replay.steps()):
        for views in events:
            event = open_view(views) if seat is None else views[seat]
            current = event["round"] if event["event"] == "round_start" else current
            if shows_move := event.get("seat") == mover:  # a reshuffle may come first
                mover = NOBODY
            yield Step(event, current, number if shows_move else None, declined)
            declined = ()
        mover = replay.engine.seat if seat in (None, replay.engine.seat) else NOBODY
        if mover != NOBODY and move == PASS and replay.engine.round.phase == "catch":
            declined += (number + 1,)
            mover = NOBODY


class Choice(NamedTuple):
    """A move among its alternatives, each of which is a card or the name of an action."""

    number: int
    seat: int
    events_before: int  # how many the game had had
    options: list[str]
    chosen: str | None  # None for a forfeit

    @property
    def others(self) -> list[str]:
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
    for each in (*earlier, game):
        replay = Replay(each)
        seat = each.record.seating.index(bot)
        yield from (question.line for question in replay.questions([seat]))
        if seat not in replay.engine.forfeits:
            yield replay.engine.end_message(seat)


def reply_of(move: Move, question: bytes) -> Entry:
    """A move as the entry of the question's `legal` that it matched, less any UNO call that it left out."""
    entry = entry_of(move)
    if b'"uno":true' not in (legal := question[question.rindex(b'"legal":') :]):
        entry.pop("uno", None)
    if entry.get("card") == WILD_DRAW_FOUR and b'"bluff"' in legal:
        entry["bluff"] = True
    return entry
