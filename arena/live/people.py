"""The people at a table, as its process sees them: the questions put to them, their answers, and who has gone."""

import itertools
import math
import queue
import time
from collections.abc import Callable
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
        self.away: set[int] = set()  # the seats that the adviser plays, since their people have gone
        self._commands = commands
        self._changed = changed
        self._tick = tick
        self._question_numbers = itertools.count(1)
        self._questions: dict[int, OpenQuestion] = {}  # by seat
        self._deadline = math.inf

    def as_json(self, seat: int) -> View:
        """Return a seat's open question, if it has one, and what everyone may know of the wait."""
        unanswered = {asked for asked, question in self._questions.items() if question.answer is None}
        waiting_for = unanswered - self.away
        own_question = None
        if seat in waiting_for:
            question = self._questions[seat]
            own_question = {
                "number": question.number,
                "phase": question.phase,
                "legal": question.legal,
                "hint": question.hint,
            }
        phases = {question.phase for question in self._questions.values()}
        return {
            "between": "continue" in phases or "rematch" in phases,  # between two rounds, or two games
            "is_catching": "catch" in phases,
            "question": own_question,
            "waiting_for": sorted(waiting_for),
            "deadline": self._deadline if unanswered and self._deadline < math.inf else None,
            "away": sorted(self.away),
        }

    def pause(self, seconds: float) -> None:
        """Let `seconds` pass, and then wait until someone is present, so that a game never plays on for nobody."""
        self._wait_until(lambda: False, time.monotonic() + seconds)
        self._wait_until(self._anyone_present)

    def ask(
        self, seat: int, phase: str, legal: list[Message], advise: Callable[[], int | None], seconds: float
    ) -> Message | None:
        """Wait for a person's move, and return it. Return None if they are away.

        A person who keeps others waiting for `seconds` is marked as away. A person who is alone has no time limit.
        """
        question = OpenQuestion(next(self._question_numbers), phase, legal, advise)
        self._questions = {seat: question}

        def is_settled() -> bool:
            return question.answer is not None or seat in self.away

        def others_wait() -> bool:
            return bool(self._present_seats() - {seat})

        while not is_settled():
            if others_wait():
                self._announce_deadline(time.monotonic() + seconds)
                in_time = self._wait_until(lambda: is_settled() or not others_wait(), self._deadline)
                if not in_time:
                    self.away.add(seat)
            else:
                self._announce_deadline(math.inf)
                self._wait_until(lambda: is_settled() or others_wait())
        self._questions = {}
        return question.answer

    def offer(self, seat: int, phase: str, legal: list[Message], seconds: float) -> Message | None:
        """Give a person `seconds` to make an optional move. Return the move, or None if they make none."""
        question = OpenQuestion(next(self._question_numbers), phase, legal, advise=lambda: 0)
        self._questions = {seat: question}
        self._announce_deadline(time.monotonic() + seconds)
        self._wait_until(lambda: bool(question.answer) or seat in self.away, self._deadline)
        self._questions = {}
        return question.answer

    def wait_for_agreement(self, action: str, seconds: float) -> None:
        """Wait until everyone present has agreed to go on, or for `seconds` after the first of them has."""
        self._questions = {
            seat: OpenQuestion(next(self._question_numbers), action, [{"action": action}], advise=lambda: 0)
            for seat in self.seats
        }

        def anyone_has_agreed() -> bool:
            return any(self._questions[seat].answer for seat in self.seats)

        def all_present_have_agreed() -> bool:
            return all(self._questions[seat].answer for seat in self._present_seats())

        self._announce_deadline(math.inf)
        self._wait_until(anyone_has_agreed)
        if not all_present_have_agreed():
            self._announce_deadline(time.monotonic() + seconds)
            self._wait_until(all_present_have_agreed, self._deadline)
        self._questions = {}

    def _present_seats(self) -> set[int]:
        return set(self.seats) - self.away

    def _anyone_present(self) -> bool:
        return len(self.away) < len(self.seats)

    def _announce_deadline(self, deadline: float) -> None:
        self._deadline = deadline
        self._changed()

    def _wait_until(self, done: Callable[[], bool], deadline: float = math.inf) -> bool:
        """Carry out commands until `done()` is true or the deadline passes. Return False if the deadline came first."""
        while not done():
            seconds_left = deadline - time.monotonic()
            if seconds_left <= 0:
                return False
            try:
                command = self._commands.get(timeout=min(seconds_left, _TICK_SECONDS))
                changed = self._carry_out(command)
            except queue.Empty:
                changed = False
            if changed and not done():
                self._changed()
            if not done():
                self._tick()
        return True

    def _carry_out(self, command: Command) -> bool:
        """Carry out a command and return True, or return False if it is for a question that is no longer open."""
        question = self._questions.get(command.seat)
        if command.kind == "leave":
            self.away.add(command.seat)
        elif command.kind == "return":
            self.away.discard(command.seat)
        elif not question or question.number != command.question or question.answer:
            return False
        elif command.kind == "answer":
            question.answer = question.legal[command.choice] | {"uno": command.uno}
        elif question.hint is None:  # the command asks for a hint
            question.hint = question.advise()
        return True
