"""An open table, as the web process holds it: who sits where, each person's latest view, and the table's process."""

import contextlib
import pickle
import secrets
import subprocess
import sys
import threading
import time
from dataclasses import dataclass, replace
from typing import NamedTuple

from arena.bots.names import unused
from arena.errors import ArenaError
from arena.live.plan import ADVISER, Command, Plan, View, example
from arena.live.view import view_before_play
from arena.model.record import StoredGame
from arena.system import APART

_SEATS_CHANGED = "The seats at this table have changed."


class Owner(NamedTuple):
    """Who a table is counted against: an account, or a guest's network address."""

    name: str
    is_guest: bool


class TableError(ArenaError):
    """A person asked for something that a table cannot do now. Nothing has changed."""


@dataclass(eq=False)
class _Person:
    """A person who has taken a seat."""

    browser: str  # their browser's secret
    name: str
    owner: Owner | None
    last_answered: int = 0  # the number of the last question that they answered
    latest_watch: int = 0  # counts their calls of `watch`, so that a call can tell when a later one has taken over
    has_left: bool = False


class OpenTable:
    """A table from its opening to its close. Any thread may call it, and only `watch` ever waits."""

    def __init__(self, plan: Plan) -> None:
        self.id = secrets.token_urlsafe(12)
        self.plan = plan
        self.last_game: StoredGame | None = None
        self.reviews: dict[str, bytes] = {}  # the latest review that was made, by its job's key
        self.closed = ""  # why the table has closed; empty while it is open
        self._people: list[_Person] = []
        self._names: list[str] = []  # of every seat, once play has started
        self._views: list[View] = []  # the latest from the table's process, by seat
        self._version = 1  # rises with every change that browsers should see
        self._opened = time.monotonic()
        self._last_used = self._opened
        self._changed = threading.Condition()

    def seat_of(self, browser: str) -> int | None:
        """Return the seat that a browser has taken, if any."""
        matches = [secrets.compare_digest(person.browser.encode(), browser.encode()) for person in self._people]
        return matches.index(True) if any(matches) else None

    @property
    def names(self) -> list[str]:
        """The name in each seat. Until play starts, only the people have seats."""
        return self._names or [person.name for person in self._people]

    @property
    def _has_started(self) -> bool:
        return bool(self._names)

    @property
    def owners(self) -> list[Owner | None]:
        """The `Owner` of each person who has not left."""
        return [person.owner for person in self._people if not person.has_left]

    def has_left(self, browser: str) -> bool:
        """Whether a browser has handed its seat to the adviser."""
        return any(person.has_left and person.browser == browser for person in self._people)

    def leave(self, browser: str) -> None:
        """Free a browser's seat or, once play has started, hand it to the adviser. The last to go closes the table."""
        with self._changed:
            seat = self.seat_of(browser)
            if seat is None:
                return
            if self._has_started or len(self._people) == 1:
                self.pass_on(Command(seat, "leave"))
            else:
                del self._people[seat]
            self._notify()

    def check_room(self) -> None:
        """Raise TableError if no other person can take a seat."""
        if self._has_started or self.closed:
            raise TableError(self.closed or "This game has started. If you were in it, use the same browser as before.")

    def join(self, browser: str, name: str, owner: Owner | None = None) -> None:
        """Give a browser the next seat, unless it has one. Play starts when the last person sits down."""
        with self._changed:
            if self.seat_of(browser) is not None:
                return
            self.check_room()
            taken = {person.name.casefold() for person in self._people}
            wanted_name = name or f"Player {len(self._people) + 1}"
            self._people.append(_Person(browser, unused(wanted_name, taken), owner))
            self._last_used = time.monotonic()
            self._notify()
            if len(self._people) == self.plan.people:
                self.start()

    def start(self) -> None:
        """Start play, unless it has started. The adviser takes any seat that is still empty."""
        with self._changed:
            if self._has_started or self.closed:
                return
            fillers = [example(ADVISER) for _ in range(self.plan.people - len(self._people))]
            self.plan = replace(self.plan, people=len(self._people), opponents=(*fillers, *self.plan.opponents))
            command = [sys.executable, "-P", "-m", "arena.live.process"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **APART)
            assert process.stdin
            self._to_process = process.stdin
            for player in (*self._people, *self.plan.opponents):
                taken = {name.casefold() for name in self._names}
                self._names.append(unused(player.name, taken))
            self._views = [view_before_play(len(self._names), self.plan.rules)] * self.plan.people
            threading.Thread(target=self._receive, args=[process], daemon=True).start()
            self._send((self.plan, self._names))
            self._notify()

    def watch(self, seat: int, version: int, seconds: float) -> View | None:
        """Return a seat's view, as soon as its version is not the one given, or after `seconds`.

        A seat has one watcher, so that waiting threads are bounded: a later call makes this one return None.
        """
        with self._changed:
            person = self._person(seat)
            person.latest_watch += 1
            this_watch = person.latest_watch
            self._changed.notify_all()  # wakes the seat's earlier watcher
            self._changed.wait_for(lambda: self._version != version or person.latest_watch != this_watch, seconds)
            if person not in self._people:
                raise TableError(_SEATS_CHANGED)
            if person.latest_watch != this_watch:
                return None
            return self._view(self._people.index(person))  # their seat moves if someone leaves the waiting room

    def pass_on(self, command: Command) -> None:
        """Pass a person's command on to the table's process. Raises TableError if its question or choice is wrong."""
        with self._changed:
            person = self._person(command.seat)
            if self.closed:
                return
            if command.kind == "start":
                self.start()
                return
            if command.kind in ("answer", "hint"):
                self._check_question(command)
                if command.kind == "answer":
                    person.last_answered = command.question
            else:
                person.has_left = command.kind == "leave"
            self._last_used = time.monotonic()
            if all(seated.has_left for seated in self._people):
                self.close("Everyone has left this table.")
            elif self._has_started:
                self._send(command)

    def close_if_due(self) -> None:
        """Close the table if it is too old, or nobody has done anything for too long. Watching does not count."""
        if time.monotonic() - self._opened > self.plan.waits.longest:
            self.close("This table has closed, because it has been open for so long. You can open another.")
        if time.monotonic() - self._last_used > self.plan.waits.idle:
            self.close("This table has closed, because nobody was playing.")

    def close(self, reason: str) -> None:
        """End the table's process, and with it every bot."""
        with self._changed:
            if self.closed:
                return
            self.closed = reason
            if self._has_started:
                with contextlib.suppress(OSError):
                    self._to_process.close()
            self._notify()

    def _check_question(self, command: Command) -> None:
        """Raise TableError unless a command names its seat's open question, and one of that question's choices."""
        question = self._view(command.seat).get("question")
        if not question or question["number"] != command.question:
            raise TableError("The game has moved on, so nothing was played.")
        if not 0 <= command.choice < len(question["legal"]):
            raise TableError("That is not one of your choices, so nothing was played.")

    def _person(self, seat: int) -> _Person:
        if seat >= len(self._people):  # someone has just left the waiting room
            raise TableError(_SEATS_CHANGED)
        return self._people[seat]

    def _view(self, seat: int) -> View:
        """Return what a seat's browser is sent: who is at the table and, once play has started, the game."""
        view = {
            "version": self._version,
            "seat": seat,
            "names": self.names,
            "people": self.plan.people,
            "started": self._has_started,
            "closed": self.closed,
            "away": [],
            "left": [index for index, person in enumerate(self._people) if person.has_left],
        }
        if self._views:
            view |= self._views[seat]
            deadline = self._views[seat]["deadline"]
            question = self._views[seat]["question"]
            del view["deadline"]
            view["seconds_left"] = None if deadline is None else max(0, deadline - time.monotonic())
            if question and question["number"] == self._people[seat].last_answered:
                view["question"] = None  # the answer is on its way to the table's process
        return view

    def _notify(self) -> None:
        """Raise the version, and wake every watcher."""
        self._version += 1
        self._changed.notify_all()

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # if the process has died, `_receive` will find out
            pickle.dump(message, self._to_process)
            self._to_process.flush()

    def _receive(self, process: "subprocess.Popen[bytes]") -> None:
        """Keep the views and games that the table's process sends. When it stops sending, close the table."""
        assert process.stdout
        with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), process.stdout:
            while True:
                message = pickle.load(process.stdout)
                with self._changed:
                    if isinstance(message, StoredGame):
                        self.last_game = message
                    else:
                        self._views = message
                        self._notify()
        self.close("This table has closed, because the server could not run it. The server's log says why.")
        process.kill()
        process.wait()
