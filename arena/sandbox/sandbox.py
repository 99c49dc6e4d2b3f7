"""A worker's handle on its launcher, the process that starts its confined programs."""

import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path
from typing import Self

from arena.errors import HostError
from arena.model.bot import Command
from arena.sandbox.launcher import requests
from arena.sandbox.policy import Policy, Quota
from arena.sandbox.process import Process

_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); from arena.sandbox.launcher.serve import main; main(int(sys.argv[2]))"
)
_LIBRARY_PATH = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


class Sandbox:
    """Starts programs under one policy. They run on the cores that this process had when it made the sandbox."""

    def __init__(self, policy: Policy) -> None:
        self.policy = policy
        self._socket, theirs = socket.socketpair()
        with theirs:
            package_parent = Path(__file__).parents[2]
            self._launcher = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _BOOT, package_parent, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=_LIBRARY_PATH,
                pass_fds=[theirs.fileno()],
                start_new_session=True,  # no terminal, and out of the way of Ctrl-C
            )
        answer = b""
        with contextlib.suppress(OSError):
            requests.send(self._socket, policy.setup)
            answer = self._socket.recv(4096)
        if answer != b"ready\n":
            self.close()
            reason = answer.decode().removeprefix("error ").strip() or "its launcher died"
            raise HostError(f"the sandbox did not start: {reason}")

    def start(self, command: Command, folder: Path, quota: Quota, writable: bool = False) -> Process:
        """Run a command from a folder, which it can read. Raises HostError if the sandbox fails.

        A command that cannot be executed is the program's own failure: it says so on stderr and exits with 127.
        """
        request = self.policy.request(command, folder, quota, writable)
        control, theirs = socket.socketpair()
        (stdin, to_stdin), (from_stdout, stdout), (from_stderr, stderr) = os.pipe(), os.pipe(), os.pipe()
        ours = [to_stdin, from_stdout, from_stderr]
        for descriptor in ours:
            os.set_blocking(descriptor, False)
        # If the launcher has died, the control socket closes and Process says so.
        with theirs, contextlib.suppress(OSError):
            socket.send_fds(self._socket, [b"!"], [theirs.fileno(), stdin, stdout, stderr])
        for descriptor in (stdin, stdout, stderr):
            os.close(descriptor)
        with contextlib.suppress(OSError):
            requests.send(control, request)
        return Process(self.policy.level, request, control, ours)

    def close(self) -> None:
        """Disconnect from the launcher, which exits once its programs have been closed."""
        self._socket.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._launcher.wait(1)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
