"""A background process's end of its connection to the web process."""

import os
import signal
import threading
import time
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path

from arena.server.background.messages import Health
from arena.server.options import ServerOptions

_STOP_S = 5


class Parent:
    """The web process. It sends the last good `texts` of the tournament file, and has done so `messages` times."""

    def __init__(self, connection: Connection) -> None:
        self.options: ServerOptions = connection.recv()
        self.texts: dict[Path, str] = connection.recv()
        self.messages = 0
        self._connection = connection
        self._health: Health | None = None
        threading.Thread(target=self._listen, daemon=True).start()

    def send(self, message: object) -> None:
        """Send a message."""
        with suppress(OSError):  # `_listen` ends this process
            self._connection.send(message)

    def report(self, health: Health) -> None:
        """Say what this process is doing, if that has changed."""
        if health != self._health:
            self._health = health
            self.send(health)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                self.texts = self._connection.recv()
                self.messages += 1
        os.kill(os.getpid(), signal.SIGTERM)  # which keeps the games that are finished
        time.sleep(_STOP_S)
        os._exit(1)
