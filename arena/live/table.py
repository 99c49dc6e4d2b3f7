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

_LEFT = "The seats at this table have changed."


class Owner(NamedTuple):
    """Who a table is counted against: an account, or a guest's network address."""

    name: str
    is_guest: bool


class TableError(ArenaError):
    """A person asked for something that a table cannot do now. Nothing has changed."""


@dataclass(eq=False)
class _Person:
    """A person who has taken a seat. `browser` is their secret, and `answered` the last question that they answered."""

    browser: str
    name: str
    owner: Owner | None
    answered: int = 0
    watches: int = 0
    has_left: bool = False


class OpenTable:
    """A table from its opening to its close. Any thread may call it, and only `watch` ever waits."""

    def __init__(self, plan: Plan) -> None:
        self.id = secrets.token_urlsafe(12)
        self.plan = plan
        self.last_game: StoredGame | None = None
        self.reviews: dict[str, bytes] = {}  # that of its last game, once one has been made, by its key
        self.closed = ""  # why, once it has
        self._people: list[_Person] = []
        self._names: list[str] = []  # of every seat, once play has started
        self._views: list[View] = []
        self._version = 1
        self._opened = self._last_used = time.monotonic()
        self._changed = threading.Condition()

    def seat_of(self, browser: str) -> int | None:
        """The seat that a browser has taken, if any."""
        taken = [secrets.compare_digest(person.browser.encode(), browser.encode()) for person in self._people]
        return taken.index(True) if any(taken) else None

    @property
    def names(self) -> list[str]:
        """The name in each seat. Until play starts, only the people have seats."""
        return self._names or [person.name for person in self._people]

    @property
    def owners(self) -> list[Owner | None]:
        """Those of the people who have not left."""
        return [person.owner for person in self._people if not person.has_left]

    def has_left(self, browser: str) -> bool:
        """Whether a browser has handed its seat to the adviser."""
        return any(person.has_left and person.browser == browser for person in self._people)

    def leave(self, browser: str) -> None:
        """Free a browser's seat or, once play has started, hand it to the adviser. The last to go closes the table."""
        with self._changed:
            if (seat := self.seat_of(browser)) is None:
                return
            if self._names or len(self._people) == 1:
                self.pass_on(Command(seat, "leave"))
            else:
                del self._people[seat]
            self._notify()

    def check_room(self) -> None:
        """Raise TableError if no other person can take a seat."""
        if self._names or self.closed:
            raise TableError(self.closed or "This game has started. If you were in it, use the same browser as before.")

    def join(self, browser: str, name: str, owner: Owner | None = None) -> None:
        """Give a browser the next seat, unless it has one. Play starts when the last person sits down."""
        with self._changed:
            if self.seat_of(browser) is not None:
                return
            self.check_room()
            taken = {person.name.casefold() for person in self._people}
            self._people.append(_Person(browser, unused(name or f"Player {len(self._people) + 1}", taken), owner))
            self._last_used = time.monotonic()
            self._notify()
            if len(self._people) == self.plan.people:
                self.start()

    def start(self) -> None:
        """Start play, unless it has started. The adviser takes any seat that is still empty."""
        with self._changed:
            if self._names or self.closed:
                return
            fillers = [example(ADVISER) for _ in range(self.plan.people - len(self._people))]
            self.plan = replace(self.plan, people=len(self._people), opponents=(*fillers, *self.plan.opponents))
            command = [sys.executable, "-P", "-m", "arena.live.process"]
            process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **APART)
            assert process.stdin
            self._to_process = process.stdin
            for player in (*self._people, *self.plan.opponents):
                self._names.append(unused(player.name, {name.casefold() for name in self._names}))
            self._views = [view_before_play(len(self._names), self.plan.rules)] * self.plan.people
            threading.Thread(target=self._receive, args=[process], daemon=True).start()
            self._send((self.plan, self._names))
            self._notify()

    def watch(self, seat: int, version: int, seconds: float) -> View | None:
        """A seat's view, as soon as its version is not the one given, or after `seconds`.

        A seat has one watcher, so that waiting threads are bounded: a later call makes this one return None.
        """
        with self._changed:
            person = self._person(seat)
            person.watches = own = person.watches + 1
            self._changed.notify_all()
            self._changed.wait_for(lambda: self._version != version or person.watches != own, seconds)
            if person not in self._people:
                raise TableError(_LEFT)
            return self._view(self._people.index(person)) if person.watches == own else None

    def pass_on(self, command: Command) -> None:
        """Pass on a person's command. Raises TableError for a question that is not open, or no choice of it."""
        with self._changed:
            person = self._person(command.seat)
            if self.closed:
                return
            if command.kind == "start":
                self.start()
                return
            if command.kind in ("answer", "hint"):
                question = self._view(command.seat).get("question")
                if not question or question["number"] != command.question:
                    raise TableError("The game has moved on, so nothing was played.")
                if not 0 <= command.choice < len(question["legal"]):
                    raise TableError("That is not one of your choices, so nothing was played.")
                if command.kind == "answer":
                    person.answered = command.question
            else:
                person.has_left = command.kind == "leave"
            self._last_used = time.monotonic()
            if all(each.has_left for each in self._people):
                self.close("Everyone has left this table.")
            elif self._names:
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
            if self._names:
                with contextlib.suppress(OSError):
                    self._to_process.close()
            self._notify()

    def _person(self, seat: int) -> _Person:
        if seat >= len(self._people):  # someone has just left the waiting room
            raise TableError(_LEFT)
        return self._people[seat]

    def _view(self, seat: int) -> View:
        view = {
            "version": self._version,
            "seat": seat,
            "names": self.names,
            "people": self.plan.people,
            "started": bool(self._names),
            "closed": self.closed,
            "away": [],
            "left": [seat for seat, person in enumerate(self._people) if person.has_left],
        }
        if self._views:
            view |= self._views[seat]
            deadline = self._views[seat]["deadline"]
            question = self._views[seat]["question"]
            del view["deadline"]
            view["seconds_left"] = deadline and max(0, deadline - time.monotonic())
            if question and question["number"] == self._people[seat].answered:
                view["question"] = None
        return view

    def _notify(self) -> None:
        self._version += 1
        self._changed.notify_all()

    def _send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # if the process has died, `_receive` will find out
            pickle.dump(message, self._to_process)
            self._to_process.flush()

    def _receive(self, process: "subprocess.Popen[bytes]") -> None:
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
