"""Starting programs under one policy, on any system."""

from pathlib import Path
from typing import Self

from arena.model.bot import Command
from arena.sandbox.policy import Quota, SandboxPolicy
from arena.sandbox.process import Process
from arena.system import IS_LINUX

if IS_LINUX:
    from arena.sandbox.launching import Launcher
else:
    from arena.sandbox.plain import PlainProcess


class Sandbox:
    """Starts programs under one policy. They run on the cores that this process had when it made the sandbox."""

    def __init__(self, policy: SandboxPolicy) -> None:
        self.policy = policy
        self._launcher = Launcher(policy) if IS_LINUX else None

    def start(self, command: Command, folder: Path, quota: Quota, writable: bool = False) -> Process:
        """Run a command from a folder, which it can read. Raises HostError if the sandbox fails.

        A command that cannot be executed is the program's own failure: it says so on stderr and exits with 127.
        """
        request = self.policy.request(command, folder, quota, writable)
        return self._launcher.start(request) if self._launcher else PlainProcess(request)

    def close(self) -> None:
        """Let the launcher exit, once its programs have been closed."""
        if self._launcher:
            self._launcher.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
