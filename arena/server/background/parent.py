"""A background process's end of its connection to the web process."""

import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from queue import Empty, SimpleQueue

from arena.errors import HostError
from arena.server.background.messages import Health
from arena.server.options import ServerOptions
from arena.store import Store
from arena.tournament.edits import contest_in_force
from arena.tournament.file import Contest

NICENESS = 5
"""That of the runner and the publisher. Pages and checks get the cores first, which the bots' clocks allow for."""

_STOP_S = 5


class Parent:
    """The web process. Its first message is the server's options."""

    def __init__(self, connection: Connection) -> None:
        self.options: ServerOptions = connection.recv()
        self._connection = connection
        self._inbox: SimpleQueue[object] = SimpleQueue()
        self._health: Health | None = None
        threading.Thread(target=self._listen, daemon=True).start()

    def contest(self, store: Store) -> Contest:
        """The contest that the web process has put in force, with the submissions as they are now."""
        if not (contest := contest_in_force(store, self.options.file)):
            raise HostError(f"The results in {store.folder} were replaced while the server ran. Start it again.")
        return contest

    def send(self, message: object) -> None:
        """Send a message."""
        with suppress(OSError):  # `_listen` ends this process
            self._connection.send(message)

    def receive(self, seconds: float | None) -> object:
        """The next message, or None if none comes in this time."""
        with suppress(Empty):
            return self._inbox.get(timeout=seconds)
        return None

    def report(self, health: Health) -> None:
        """Say what this process is doing, if that has changed."""
        if health != self._health:
            self._health = health
            self.send(health)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self._inbox.put(self._connection.recv())
        os.kill(os.getpid(), signal.SIGTERM)  # which keeps the games that are finished
        time.sleep(_STOP_S)
        os._exit(1)
