"""The organiser's sandbox settings, and the policy that carries them out on this host."""

import os
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from arena.model.bot import Command
from arena.model.sandbox_level import SandboxLevel
from arena.sandbox import gaps, toolchains, visible
from arena.sandbox.launcher import identity, landlock
from arena.sandbox.launcher.requests import LaunchRequest, Setup
from arena.sandbox.launcher.serve import HOME_PREFIX
from arena.sandbox.syscalls import compile_filter, compile_signal_filter

_MB = 1 << 20
_PYTHON = ("python", "python3")
_ENVIRONMENT = {
    "HOME": "{scratch}",
    "TMPDIR": "{scratch}",
    "USER": "bot",
    "LANG": "C.UTF-8",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUTF8": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "OPENSSL_CONF": os.devnull,  # Node stops if it cannot read the real one
    "GOPROXY": "off",
    "GOTOOLCHAIN": "local",
    "GOFLAGS": "-buildvcs=false",
    "CARGO_NET_OFFLINE": "true",
}
# By default Java logs to stdout and sizes its heap and threads for the whole machine.
_JAVA_OPTIONS = (
    "-Xmx{heap}m -XX:+UseSerialGC -XX:-UsePerfData -XX:ActiveProcessorCount=1 -Xlog:disable "
    "-XX:+DisplayVMOutputToStderr -Djava.io.tmpdir={{scratch}}"
)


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
class Policy:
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
        return program in _PYTHON or shutil.which(program, path=self.path) is not None

    def request(self, command: Command, folder: Path, quota: Quota, writable: bool) -> LaunchRequest:
        """Return the request that starts one program under this policy."""
        program = self.python if command[0] in _PYTHON else command[0]
        java = _JAVA_OPTIONS.format(heap=max(8, quota.memory_mb * 3 // 4 - 48))
        return LaunchRequest(
            command=[program, *command[1:]],
            folder=str(folder.resolve()),
            writable=writable,
            environment={**_ENVIRONMENT, "PATH": self.path, "JAVA_TOOL_OPTIONS": java},
            memory=quota.memory_mb * _MB,
            tasks=quota.processes,
            disk=quota.disk_mb * _MB,
            files=quota.files,
        )


def make_policy(level: SandboxLevel, config: SandboxConfig, relay_signals: bool = True) -> Policy:
    """Find the toolchains, visible paths and system-call filter for a level. `probe.try_level` tests the result."""
    python, for_python = toolchains.python_toolchain(config.python)
    temp = os.path.realpath(tempfile.gettempdir())
    setup = Setup(level=level, visible=[], links={}, filter=b"", signal_filter=None, landlock=0, uids=None, temp=temp)
    found = [for_python, *toolchains.other_toolchains()]
    # The organiser's own toolchains come before the system's, whichever of them is in /usr/bin.
    own = [str(toolchain.programs) for toolchain in found if str(toolchain.programs) not in toolchains.SYSTEM_PATH]
    if level == "none":
        return Policy(setup, str(python), os.pathsep.join([*own, os.environ.get("PATH", os.defpath)]))

    wanted = [*visible.SYSTEM, *(need for toolchain in found for need in toolchain.needs), *config.read]
    home = {Path(os.path.expanduser("~")).absolute()} - {Path("/"), *config.read}
    private = [*config.private, *home, Path(temp, HOME_PREFIX), *Path(temp).glob(HOME_PREFIX + "*")]
    setup["visible"], setup["links"] = visible.resolve(wanted, private)
    setup["uids"] = identity.spare_uids()
    isolated = level == "full" or setup["uids"] is not None
    setup["landlock"] = landlock.version()
    missing = [gaps.RENAMING] if level == "confined" and setup["landlock"] < landlock.ALLOWS_MOVES else []
    if not isolated and setup["landlock"] < landlock.SCOPES_SIGNALS:
        if relay_signals:
            setup["signal_filter"] = compile_signal_filter()
        else:
            missing.append(gaps.SIGNALS)
    setup["filter"] = compile_filter(isolated, own_processes_only=gaps.SIGNALS not in missing)
    return Policy(setup, str(python), os.pathsep.join([*own, *toolchains.SYSTEM_PATH]), tuple(missing))
