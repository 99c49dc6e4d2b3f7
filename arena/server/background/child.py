"""Keeping one background process running, from the web process."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import Pipe
from multiprocessing.connection import Connection

from arena.sandbox.process import describe_exit
from arena.server.background.messages import Activity, Health
from arena.server.options import ServerOptions

_FIRST_PAUSE_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 30.0
_STOP_SECONDS = 10

log = logging.getLogger(__name__)


class BackgroundProcess:
    """A background process, started again whenever it ends. `receive` is given each message that it sends."""

    def __init__(self, name: str, options: ServerOptions, receive: Callable[[object], object]) -> None:
        self.name = name
        self.health = Health(Activity.STARTING)
        self._options = options
        self._receive = receive
        self._connection: Connection | None = None
        self._process: subprocess.Popen[bytes] | None = None
        self._lock = threading.RLock()
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._keep_running, daemon=True)

    def start(self) -> None:
        """Start the process."""
        self._thread.start()

    def send(self, message: object) -> None:
        """Send the process a message. If it has died, the message is dropped: a new process reads all afresh."""
        with self._lock, suppress(OSError):
            if self._connection:
                self._connection.send(message)

    def stop(self) -> None:
        """Ask the process to end, and do not start it again."""
        with self._lock:
            self._stopping.set()
            if self._process:
                self._process.terminate()

    def wait(self) -> None:
        """Wait for the end that `stop` asked for, and kill the process if that takes too long."""
        self._thread.join(_STOP_SECONDS)
        if self._process:
            self._process.kill()

    def _keep_running(self) -> None:
        """Run the process again and again until `stop`. The pause between runs doubles while runs are short."""
        pause = _FIRST_PAUSE_SECONDS
        while not self._stopping.is_set():
            began = time.monotonic()
            try:
                ending = describe_exit(self._run_once())
            except OSError as error:
                ending = f"could not be started: {error.strerror}"
            if time.monotonic() - began > _LONGEST_PAUSE_SECONDS:
                pause = _FIRST_PAUSE_SECONDS
            else:
                pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            if not self._stopping.is_set():
                problem = f"The {self.name} {ending}, and is being started again."
                self.health = Health(Activity.RESTARTING, problem=problem)
                log.warning("%s", self.health.problem)
                self._stopping.wait(pause)

    def _run_once(self) -> int:
        """Start the process, pass on its messages until it ends, and return its exit code."""
        our_end, child_end = Pipe()
        with self._lock, child_end:
            if self._stopping.is_set():
                return 0
            process = start_process(self.name, child_end.fileno())
            with suppress(OSError):
                our_end.send(self._options)
            self._connection = our_end
            self._process = process
        self._receive_until_closed(our_end)
        with self._lock, our_end:
            self._connection = None
        return process.wait()

    def _receive_until_closed(self, connection: Connection) -> None:
        with suppress(EOFError, OSError):
            while True:
                message = connection.recv()
                if isinstance(message, Health):
                    self.health = message
                else:
                    self._receive(message)
                del message  # a site is large, and the next message may be long in coming


def start_process(name: str, descriptor: int) -> subprocess.Popen[bytes]:
    """Start a background process in a new interpreter. `descriptor` is its end of the connection to this process."""
    command = [sys.executable, "-P", "-m", "arena.server.background", name, str(descriptor)]
    # Ctrl-C does not reach a process in a group of its own, so the web process alone decides when it ends.
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, pass_fds=[descriptor], process_group=0)
