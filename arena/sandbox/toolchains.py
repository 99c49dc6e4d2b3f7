"""Finding the compilers and interpreters that bots may use."""

import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.metadata import distributions
from pathlib import Path

from arena.errors import UsageError
from arena.languages import LANGUAGES
from arena.languages.language import Install

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_PYTHON_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")
_PRINT_PREFIXES = "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')"
_PRINT_PATH = "import sys; print(*sys.path, sep='\\n')"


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
        answer = _output_of(chosen, "-I", "-c", _PRINT_PREFIXES)
        if len(answer) != 3:
            raise UsageError(f"sandbox.python: {chosen} does not run as Python 3. Name the interpreter itself.")
        executable, *prefixes = answer
    # Parts, not the whole prefix, which may be the organiser's home or project.
    parts = [Path(prefix, part) for prefix in prefixes for part in _PYTHON_PARTS]
    interpreter = Path(executable)
    return interpreter, Toolchain(interpreter.parent, (interpreter, *parts))


def python_packages(chosen: Path | None = None) -> dict[str, str]:
    """Return the version of each package that Python bots have, in order of name. `chosen` is `sandbox.python`."""
    import_path = _output_of(chosen or Path(sys.executable), "-I", "-c", _PRINT_PATH)
    versions: dict[str, str] = {}
    for package in distributions(path=import_path):
        try:
            text = package.read_text("METADATA") or package.read_text("PKG-INFO") or ""
        except (OSError, UnicodeDecodeError):  # one damaged package must not stop a run
            continue
        # Every run lists the packages, and `package.metadata` is four times slower than reading these two headers.
        name = re.search(r"^Name: (.*)", text, re.MULTILINE)
        version = re.search(r"^Version: (.*)", text, re.MULTILINE)
        if name and version:
            versions.setdefault(name[1], version[1])
    return {name: versions[name] for name in sorted(versions, key=str.casefold)}


def all_toolchains(chosen: Path | None) -> tuple[Path, list[Toolchain]]:
    """Return the interpreter for Python bots, and each toolchain on the PATH. `chosen` is `sandbox.python`."""
    python, for_python = python_toolchain(chosen)
    toolchains = [for_python]
    for language in LANGUAGES.values():
        for install in language.installs:
            if toolchain := _find_toolchain(install):
                toolchains.append(toolchain)
    return python, toolchains


def extra_path_folders(toolchains: Iterable[Toolchain]) -> list[str]:
    """Return the folders that go before the system's on the PATH, so that the organiser's own toolchains are used."""
    folders = [str(toolchain.programs) for toolchain in toolchains]
    return [folder for folder in folders if folder not in SYSTEM_PATH]


def _find_toolchain(install: Install) -> Toolchain | None:
    """Return a toolchain, or None if its program is not on the PATH or its marker is missing."""
    program = _real_program(install.program, *install.locate_arguments)
    if not program:
        return None
    settings = [path for pattern in install.settings for path in Path("/etc").glob(pattern)]
    if not install.marker:
        return Toolchain(program.parent, (program, *settings))
    prefix = program.parent.parent
    if not (prefix / install.marker).exists():
        return None
    return Toolchain(program.parent, (prefix, *settings))


def _real_program(name: str, *locate_arguments: str) -> Path | None:
    """Return the real file behind a command. A version manager's shim is run with `locate_arguments` to learn it."""
    command = shutil.which(name)
    if not command:
        return None
    real = Path(command).resolve()
    has_other_name = real.name.lower().removesuffix(".exe") != name
    is_shim = has_other_name or "shims" in real.parts or (real.parent / "rustup").exists()
    if not is_shim or not locate_arguments:
        return real
    answer = _output_of(Path(command), *locate_arguments)
    if not answer:
        return real
    location = Path(answer[0])  # the program itself, or the folder in which the toolchain is installed
    if location.is_dir():
        location = location / "bin" / name
    return location.resolve()


def _output_of(program: Path, *arguments: str) -> list[str]:
    """Run a program outside the sandbox, and return the lines that it prints. There are none if it fails."""
    try:
        done = subprocess.run([program, *arguments], capture_output=True, timeout=30, stdin=subprocess.DEVNULL, cwd="/")
    except (OSError, subprocess.TimeoutExpired):
        return []
    return os.fsdecode(done.stdout).splitlines() if done.returncode == 0 else []
