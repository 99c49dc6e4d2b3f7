"""The people at a table, as its process sees them: the questions put to them, their answers, and who has gone."""

import itertools
import math
import queue
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from arena.live.plan import Command, View
from arena.protocol.lines import Message

_TICK_SECONDS = 0.25


@dataclass
class OpenQuestion:
    """A choice that is open to one person. No two questions at a table share a `number`."""

    number: int
    phase: str
    legal: list[Message]
    advise: Callable[[], int | None]  # gives the index in `legal` that the adviser would choose
    hint: int | None = None
    answer: Message | None = None


class People:
    """Waits for time to pass or for answers. It calls `changed` when the views need sending, and `tick` regularly."""

    def __init__(
        self, count: int, commands: "queue.Queue[Command]", changed: Callable[[], None], tick: Callable[[], None]
    ) -> None:
        self.seats = range(count)
        self.away: set[int] = set()  # the adviser plays for them
        self._commands = commands
        self._changed = changed
        self._tick = tick
        self._numbers = itertools.count(1)
        self._questions: dict[int, OpenQuestion] = {}
        self._deadline = math.inf

    def as_json(self, seat: int) -> View:
        """A seat's open question, if it has one, and what everyone may know of the wait."""
        waiting = {each: question for each, question in self._questions.items() if question.answer is None}
        own = waiting.get(seat) if seat not in self.away else None
        phases = {question.phase for question in self._questions.values()}
        return {
            "between": bool(phases & {"continue", "rematch"}),  # two rounds, or two games
            "is_catching": "catch" in phases,
            "question": own and {"number": own.number, "phase": own.phase, "legal": own.legal, "hint": own.hint},
            "waiting_for": sorted(waiting.keys() - self.away),
            "deadline": self._deadline if waiting and self._deadline < math.inf else None,
            "away": sorted(self.away),
        }

    def pause(self, seconds: float) -> None:
        """Let time pass, and then wait until someone is at the table, so that it never plays on for nobody."""
        self._wait(lambda: False, time.monotonic() + seconds)
        self._wait(self._anyone_present)

    def ask(
        self, seat: int, phase: str, legal: list[Message], advise: Callable[[], int | None], seconds: float
    ) -> Message | None:
        """Wait for a person's move. Return None if they are away, or go away by keeping others waiting `seconds`."""
        question = OpenQuestion(next(self._numbers), phase, legal, advise)
        self._questions = {seat: question}

        def is_settled() -> bool:
            return question.answer is not None or seat in self.away

        def others_wait() -> bool:
            return bool(set(self.seats) - self.away - {seat})

        while not is_settled():
            if others_wait():
                self._announce(time.monotonic() + seconds)
                if not self._wait(lambda: is_settled() or not others_wait(), self._deadline):
                    self.away.add(seat)
            else:
                self._announce(math.inf)
                self._wait(lambda: is_settled() or others_wait())
        self._questions = {}
        return question.answer

    def offer(self, seat: int, phase: str, legal: list[Message], seconds: float) -> Message | None:
        """Give a person `seconds` to take a chance. Return None if they let it go by."""
        question = OpenQuestion(next(self._numbers), phase, legal, lambda: 0)
        self._questions = {seat: question}
        self._announce(time.monotonic() + seconds)
        self._wait(lambda: bool(question.answer) or seat in self.away, self._deadline)
        self._questions = {}
        return question.answer

    def gather(self, action: str, seconds: float) -> None:
        """Wait until everyone present has agreed to go on, or for `seconds` after the first of them has."""
        self._questions = {
            seat: OpenQuestion(next(self._numbers), action, [{"action": action}], lambda: 0) for seat in self.seats
        }

        def answers(seats: Iterable[int]) -> list[Message | None]:
            return [self._questions[seat].answer for seat in seats]

        self._announce(math.inf)
        self._wait(lambda: any(answers(self.seats)))
        if not all(answers(set(self.seats) - self.away)):
            self._announce(time.monotonic() + seconds)
            self._wait(lambda: all(answers(set(self.seats) - self.away)), self._deadline)
        self._questions = {}

    def _anyone_present(self) -> bool:
        return len(self.away) < len(self.seats)

    def _announce(self, deadline: float) -> None:
        self._deadline = deadline
        self._changed()

    def _wait(self, done: Callable[[], bool], deadline: float = math.inf) -> bool:
        """Carry out commands until `done` holds or the deadline passes. Return whether it holds."""
        while not done():
            if (left := deadline - time.monotonic()) <= 0:
                return False
            try:
                changed = self._carry_out(self._commands.get(timeout=min(left, _TICK_SECONDS)))
            except queue.Empty:
                changed = False
            if changed and not done():
                self._changed()
            if not done():
                self._tick()
        return True

    def _carry_out(self, command: Command) -> bool:
        """Carry out a command, and return whether it changed anything. One for a past question does nothing."""
        question = self._questions.get(command.seat)
        if command.kind == "leave":
            self.away.add(command.seat)
        elif command.kind == "return":
            self.away.discard(command.seat)
        elif not question or question.number != command.question or question.answer:
            return False
        elif command.kind == "answer":
            question.answer = question.legal[command.choice] | {"uno": command.uno}
        elif question.hint is None:
            question.hint = question.advise()
        return True
