"""Finding the compilers and interpreters that bots may use."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from arena.errors import UsageError

SYSTEM_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
_PYTHON_PARTS = ("bin", "lib", "lib64", "pyvenv.cfg")


@dataclass(frozen=True)
class Toolchain:
    """A folder of programs for the PATH, and what they need to read."""

    programs: Path
    needs: tuple[Path, ...]


def python_toolchain(chosen: Path | None) -> tuple[Path, Toolchain]:
    """The interpreter for Python bots, past any shim, and its toolchain. The default is the one running now."""
    executable, prefixes = sys.executable, [sys.prefix, sys.base_prefix]
    if chosen:
        answer = _ask(chosen, "-I", "-c", "import sys; print(sys.executable, sys.prefix, sys.base_prefix, sep='\\n')")
        if len(answer) != 3:
            raise UsageError(f"sandbox.python: {chosen} does not run as Python 3. Name the interpreter itself.")
        executable, *prefixes = answer
    # Parts, not the whole prefix, which may be the organiser's home or project.
    needs = [Path(executable), *(Path(prefix, part) for prefix in prefixes for part in _PYTHON_PARTS)]
    return Path(executable), Toolchain(Path(executable).parent, tuple(needs))


def other_toolchains() -> list[Toolchain]:
    """Node, Java, Go and Rust, where they are on the organiser's PATH."""
    found = []
    if node := _program("node", "-p", "process.execPath"):
        found.append(Toolchain(node.parent, (node,)))
    for name, marker, question in (
        ("java", "release", ()),
        ("go", "pkg/tool", ("env", "GOROOT")),
        ("rustc", "lib/rustlib", ("--print", "sysroot")),
    ):
        program = _program(name, *question)
        if program and (program.parent.parent / marker).exists():
            prefix = program.parent.parent
            # Distributions link parts of these to /etc or /usr/share.
            settings = Path("/etc").glob("java*") if name == "java" else ()
            found.append(Toolchain(program.parent, (prefix, *settings)))
    return found


def _program(name: str, *question: str) -> Path | None:
    """The real file behind a command. A version manager's shim is asked where it leads."""
    command = shutil.which(name)
    if not command:
        return None
    real = Path(command).resolve()
    is_shim = real.name != name or "shims" in real.parts or (real.parent / "rustup").exists()
    if is_shim and question and (answer := _ask(Path(command), *question)):
        place = Path(answer[0])
        return (place / "bin" / name if place.is_dir() else place).resolve()
    return real


def _ask(program: Path, *arguments: str) -> list[str]:
    try:
        done = subprocess.run([program, *arguments], capture_output=True, timeout=30, stdin=subprocess.DEVNULL, cwd="/")
    except (OSError, subprocess.TimeoutExpired):
        return []
    return os.fsdecode(done.stdout).splitlines() if done.returncode == 0 else []
