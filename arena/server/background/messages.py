"""What the web process and the background processes tell each other, and `Parent`, which carries the messages."""

import os
import signal
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue
from typing import NamedTuple

from arena.errors import HostError
from arena.server.options import ServerOptions
from arena.store import Store
from arena.tournament.edits import contest_in_force
from arena.tournament.file import Contest


class Activity(StrEnum):
    """What a background process can be doing, in the words of the organiser's page."""

    STARTING = "Starting"
    RESTARTING = "Restarting"
    IDLE = "Idle"
    RETRYING = "Waiting to try again"
    CHECKING = "Checking"
    PLANNING = "Planning games"
    PLAYING = "Playing"
    CHALLENGES = "Playing challenges"
    LUCK = "Working out luck"
    PUBLISHING = "Working out the standings"


class Health(NamedTuple):
    """What a process is doing. A `problem` says why the process cannot do its job."""

    activity: Activity
    detail: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def is_playing_rated_games(self) -> bool:
        return self.activity in (Activity.PLANNING, Activity.PLAYING)

    @property
    def is_good(self) -> bool:
        """Whether the process is doing its job."""
        return not self.problem and self.activity is not Activity.STARTING


@dataclass(frozen=True)
class ContestChanged:
    """The files in force, or the bots in the submissions folder, changed at this moment."""

    at: datetime


@dataclass(frozen=True)
class LuckKnown:
    """The runner has worked out the luck of every game."""


@dataclass(frozen=True)
class UploadsStoredQuestion:
    """The runner asks for an `UploadsStored`, before it takes a deadline to have passed."""


@dataclass(frozen=True)
class UploadsStored:
    """Every upload that had arrived by this moment is in the store. Later ones may still be waiting for a thread."""

    until: datetime


NICENESS = 5
"""How far the runner and the publisher give way to pages and checks for the cores. The bots' clocks allow for it."""

_STOP_SECONDS = 5


class Parent:
    """A background process's connection to the web process, whose first message is the server's options."""

    def __init__(self, connection: Connection) -> None:
        self.options: ServerOptions = connection.recv()
        self._connection = connection
        self._inbox: SimpleQueue[object] = SimpleQueue()
        self._health: Health | None = None
        threading.Thread(target=self._listen, daemon=True).start()

    def contest(self, store: Store) -> Contest:
        """The contest that the web process has put in force, with the submissions as they are now."""
        contest = contest_in_force(store, self.options.file)
        if not contest:
            raise HostError(f"The results in {store.folder} were replaced while the server ran. Start it again.")
        return contest

    def send(self, message: object) -> None:
        """Send the web process a message."""
        with suppress(OSError):  # if the web process has gone, `_listen` ends this one
            self._connection.send(message)

    def receive(self, seconds: float | None) -> object:
        """The next message, or None if none comes in this time."""
        with suppress(Empty):
            return self._inbox.get(timeout=seconds)
        return None

    def report(self, health: Health) -> None:
        """Tell the web process what this process is doing, if that has changed."""
        if health != self._health:
            self._health = health
            self.send(health)

    def _listen(self) -> None:
        """Put each message in the inbox. When the connection closes, end this process: gently, and then by force."""
        with suppress(EOFError, OSError):
            while True:
                self._inbox.put(self._connection.recv())
        os.kill(os.getpid(), signal.SIGTERM)  # which keeps the games that are finished
        time.sleep(_STOP_SECONDS)
        os._exit(1)
