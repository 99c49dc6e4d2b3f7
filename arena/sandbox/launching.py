"""A worker's handle on its launcher, the process that starts its confined programs."""

import contextlib
import os
import socket
import subprocess
import sys
from pathlib import Path

from arena.errors import HostError
from arena.sandbox.launcher import requests
from arena.sandbox.policy import SandboxPolicy
from arena.sandbox.supervised import SupervisedProcess

_BOOT = (
    "import sys; sys.path.append(sys.argv[1]); from arena.sandbox.launcher.serve import main; main(int(sys.argv[2]))"
)
_LAUNCHER_TIMEOUT_SECONDS = 60
_LIBRARY_PATH = {name: os.environ[name] for name in ("LD_LIBRARY_PATH",) if name in os.environ}


class Launcher:
    """Starts programs under one policy. They run on the cores that this process had when it made the sandbox."""

    def __init__(self, policy: SandboxPolicy) -> None:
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
        self._socket.settimeout(_LAUNCHER_TIMEOUT_SECONDS)

    def start(self, request: requests.LaunchRequest) -> SupervisedProcess:
        """Have a program started. Raises HostError."""
        with contextlib.ExitStack() as to_send, contextlib.ExitStack() as to_keep:
            control, theirs = socket.socketpair()
            to_keep.enter_context(control)
            sent = [to_send.enter_context(theirs).fileno()]
            kept = []
            for is_stdin in (True, False, False):
                ours, its = reversed(os.pipe()) if is_stdin else os.pipe()
                to_keep.callback(os.close, ours)
                to_send.callback(os.close, its)
                os.set_blocking(ours, False)
                kept.append(ours)
                sent.append(its)
            self._hand_over(sent)
            to_keep.pop_all()
        with contextlib.suppress(OSError):
            requests.send(control, request)
        return SupervisedProcess(self.policy, request, control, kept)

    def _hand_over(self, descriptors: list[int]) -> None:
        """Send descriptors to the launcher, and wait until it has them."""
        # If the launcher has died, the control socket closes and SupervisedProcess says so.
        with contextlib.suppress(OSError):
            socket.send_fds(self._socket, [b"!"], descriptors)
            self._socket.recv(1)

    def close(self) -> None:
        """Disconnect from the launcher, which exits once its programs have been closed."""
        self._socket.close()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._launcher.wait(1)
