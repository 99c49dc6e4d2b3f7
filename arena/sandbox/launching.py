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

_BOOT_SCRIPT = (
    "import sys; sys.path.append(sys.argv[1]); from arena.sandbox.launcher.serve import main; main(int(sys.argv[2]))"
)
_LAUNCHER_TIMEOUT_SECONDS = 60
# The interpreter may need this one variable in order to start.
_LAUNCHER_ENVIRONMENT = {name: value for name, value in os.environ.items() if name == "LD_LIBRARY_PATH"}


class Launcher:
    """Starts programs under one policy. They run on the cores that this process had when it made the sandbox."""

    def __init__(self, policy: SandboxPolicy) -> None:
        self.policy = policy
        self._socket, theirs = socket.socketpair()
        with theirs:
            package_parent = Path(__file__).parents[2]
            self._launcher = subprocess.Popen(
                [sys.executable, "-I", "-S", "-X", "utf8", "-c", _BOOT_SCRIPT, package_parent, str(theirs.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                cwd="/",
                env=_LAUNCHER_ENVIRONMENT,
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
        """Ask the launcher to start a program, and return the handle on it. Raises HostError."""
        # The descriptors in `to_send` are always closed here, and those in `to_keep` only if something fails.
        with contextlib.ExitStack() as to_send, contextlib.ExitStack() as to_keep:
            control, theirs = socket.socketpair()
            to_keep.enter_context(control)
            to_send.enter_context(theirs)
            sent = [theirs.fileno()]
            kept = []
            for stream in ("stdin", "stdout", "stderr"):
                read_end, write_end = os.pipe()
                our_end = write_end if stream == "stdin" else read_end
                programs_end = read_end if stream == "stdin" else write_end
                to_keep.callback(os.close, our_end)
                to_send.callback(os.close, programs_end)
                os.set_blocking(our_end, False)
                kept.append(our_end)
                sent.append(programs_end)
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
