"""The organiser's sandbox settings, and the policy that carries them out on this host."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from arena.languages import LANGUAGES
from arena.model.bot import Command
from arena.model.settings import SandboxLevel
from arena.sandbox import toolchains
from arena.sandbox.launcher.requests import LaunchRequest, Setup
from arena.system import find_program

_MB = 1 << 20
_PYTHON = ("python", "python3")
_ENVIRONMENT = {"HOME": "{scratch}", "TMPDIR": "{scratch}", "USER": "bot", "LANG": "C.UTF-8"}


@dataclass(frozen=True)
class SandboxConfig:
    """The organiser's settings: the Python for bots, more paths that bots may read, and paths that they must not."""

    python: Path | None = None
    read: tuple[Path, ...] = ()
    private: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Quota:
    """What one program may use, with all that it starts."""

    memory_mb: int
    processes: int
    disk_mb: int = 16
    files: int = 1024


@dataclass(frozen=True)
class SandboxPolicy:
    """A `SandboxConfig` resolved for one sandbox level on this host. `path` is the PATH that programs get."""

    setup: Setup
    python: str
    path: str
    gaps: tuple[str, ...] = ()  # what this host cannot measure or allow

    @property
    def level(self) -> SandboxLevel:
        """How well programs are isolated."""
        return self.setup["level"]

    def can_find(self, program: str) -> bool:
        """Whether a bare command name is on a confined program's PATH."""
        return program in _PYTHON or find_program(program, self.path) is not None

    def request(self, command: Command, folder: Path, quota: Quota, writable: bool) -> LaunchRequest:
        """Return the request that starts one program under this policy."""
        program = self.python if command[0] in _PYTHON else command[0]
        environment = _ENVIRONMENT | {"PATH": self.path}
        for language in LANGUAGES.values():  # since any program may start one in another language
            environment |= language.environment(quota.memory_mb)
        return LaunchRequest(
            command=[program, *command[1:]],
            folder=str(folder.resolve()),
            writable=writable,
            environment=environment,
            memory=quota.memory_mb * _MB,
            tasks=quota.processes,
            disk=quota.disk_mb * _MB,
            files=quota.files,
        )


def unconfined_policy(python: Path, installed: Sequence[toolchains.Toolchain]) -> SandboxPolicy:
    """Return the policy of the level `none`, with these toolchains at the front of the PATH."""
    temp = os.path.realpath(tempfile.gettempdir())
    setup = Setup(level="none", visible=[], links={}, filter=b"", signal_filter=None, landlock=0, uids=None, temp=temp)
    path = os.pathsep.join([*toolchains.extra_path_folders(installed), os.environ.get("PATH", os.defpath)])
    return SandboxPolicy(setup, str(python), path)
