"""Finding the compilers and interpreters that bots may use."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from arena.errors import UsageError
from arena.languages import LANGUAGES
from arena.languages.language import Install

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_PYTHON_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")
# Every run asks for this list, and `each.metadata` would make it four times slower.
_LIST_PACKAGES = (
    "import importlib.metadata as m\n"
    "for each in reversed(list(m.distributions())):\n"
    "    lines = (each.read_text('METADATA') or each.read_text('PKG-INFO') or '').partition('\\n\\n')[0].splitlines()\n"
    "    head = dict(line.partition(': ')[::2] for line in reversed(lines))\n"
    "    print(head.get('Name', ''), head.get('Version', ''))"
)


@dataclass(frozen=True)
class Toolchain:
    """A folder of programs for the PATH, and what they need to read."""

    programs: Path
    needs: tuple[Path, ...]


def python_toolchain(chosen: Path | None) -> tuple[Path, Toolchain]:
    """Return the real interpreter for Python bots, not a shim, and its toolchain. The default is the running one."""
    executable = sys.executable
    prefixes = [sys.prefix, sys.base_prefix]
    if chosen:
        answer = _output_of(
            chosen, "-I", "-c", "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')"
        )
        if len(answer) != 3:
            raise UsageError(f"sandbox.python: {chosen} does not run as Python 3. Name the interpreter itself.")
        executable, *prefixes = answer
    # Parts, not the whole prefix, which may be the organiser's home or project.
    needs = [Path(executable), *(Path(prefix, part) for prefix in prefixes for part in _PYTHON_PARTS)]
    return Path(executable), Toolchain(Path(executable).parent, tuple(needs))


def python_packages(chosen: Path | None = None) -> dict[str, str]:
    """Return the version of each package that Python bots have, in order of name. `chosen` is `sandbox.python`."""
    lines = _output_of(chosen or Path(sys.executable), "-I", "-c", _LIST_PACKAGES)
    found = {name: version for name, _, version in (line.rpartition(" ") for line in lines) if name}
    return {name: found[name] for name in sorted(found, key=str.casefold)}


def all_toolchains(chosen: Path | None) -> tuple[Path, list[Toolchain]]:
    """Return the interpreter for Python bots, and every toolchain on the organiser's PATH. `chosen` is as above."""
    python, for_python = python_toolchain(chosen)
    installs = (install for language in LANGUAGES.values() for install in language.installs)
    return python, [for_python, *filter(None, map(_toolchain, installs))]


def own_folders(found: Iterable[Toolchain]) -> list[str]:
    """The folders that go before the system's on the PATH, so that the organiser's own toolchains are used."""
    return [str(each.programs) for each in found if str(each.programs) not in SYSTEM_PATH]


def _toolchain(install: Install) -> Toolchain | None:
    if not (program := _program(install.program, *install.where)):
        return None
    settings = [path for pattern in install.settings for path in Path("/etc").glob(pattern)]
    if not install.marker:
        return Toolchain(program.parent, (program, *settings))
    prefix = program.parent.parent
    return Toolchain(program.parent, (prefix, *settings)) if (prefix / install.marker).exists() else None


def _program(name: str, *arguments: str) -> Path | None:
    """Return the real file behind a command. A version manager's shim is run with `arguments` to learn it."""
    command = shutil.which(name)
    if not command:
        return None
    real = Path(command).resolve()
    is_shim = (
        real.name.lower().removesuffix(".exe") != name or "shims" in real.parts or (real.parent / "rustup").exists()
    )
    if is_shim and arguments and (answer := _output_of(Path(command), *arguments)):
        place = Path(answer[0])
        return (place / "bin" / name if place.is_dir() else place).resolve()
    return real


def _output_of(program: Path, *arguments: str) -> list[str]:
    try:
        done = subprocess.run([program, *arguments], capture_output=True, timeout=30, stdin=subprocess.DEVNULL, cwd="/")
    except (OSError, subprocess.TimeoutExpired):
        return []
    return os.fsdecode(done.stdout).splitlines() if done.returncode == 0 else []
