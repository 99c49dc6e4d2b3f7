"""The report that `arena doctor` prints."""

import platform
import tempfile
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from arena import __version__
from arena.doctor.guarantees import try_guarantees
from arena.errors import ArenaError, HostError
from arena.languages import LANGUAGES
from arena.sandbox.policy import Quota, SandboxConfig, SandboxPolicy
from arena.sandbox.probe import ADVICE, strongest_policy, try_level
from arena.sandbox.process import run_to_end
from arena.sandbox.sandbox import Sandbox
from arena.sandbox.toolchains import python_packages
from arena.system import IS_LINUX
from arena.text import count, escape_controls
from arena.workers.cores import usable_cores

_TOOLCHAINS = {language.title: language.version for language in LANGUAGES.values() if language.version}
_TOOLCHAINS |= {"Make": ("make", "--version"), "CMake": ("cmake", "--version")}

# The marks that start a line, each with its style.
_OK = ("ok  ", "green")
_BAD = ("BAD ", "bold red")
_NO = ("no  ", "yellow")


def examine(config: SandboxConfig, sandboxed: bool) -> Iterator[Text]:
    """Yield the report, line by line. Raises ArenaError at its end if strangers' bots would not be safe here."""
    system = f"{platform.system()} {platform.release()}, {count(usable_cores(), 'usable core')}"
    yield Text(f"UNO Arena {__version__} on Python {platform.python_version()}, {system}")
    if not IS_LINUX:
        yield from _toolchains_section(try_level("none", config))
        raise ArenaError("There is no sandbox on this system. `arena trust` lets you run your own bots.")
    from arena.sandbox.gaps import allow_open_files

    allow_open_files()
    yield from _levels_section(config)
    try:
        policy = strongest_policy(config, sandboxed)
    except HostError:
        yield from _toolchains_section(try_level("none", config))
        raise ArenaError("No sandbox works here. `--no-sandbox` will run bots that you trust.") from None

    yield Text(f"\nAt the level that will be used, {policy.level}, a bot cannot", "bold")
    breaches = 0
    for title, stopped in try_guarantees(policy):
        if stopped:
            yield _line(_OK, title)
        else:
            breaches += 1
            yield _line(_BAD, f"{title}: it got through")
    yield from _measuring_section(policy)
    yield from _toolchains_section(policy)
    if breaches:
        raise ArenaError(f"{count(breaches, 'attempt')} got through. Do not run strangers' bots like this.")


def _levels_section(config: SandboxConfig) -> Iterator[Text]:
    """Try each sandbox level, and yield whether it works or what it needs."""
    yield Text("\nSandbox levels", "bold")
    for level, advice in ADVICE.items():
        try:
            try_level(level, config)
            yield _line(_OK, f"{level}: works")
        except HostError as error:
            yield _line(_NO, f"{level}: {error}.\n       {advice}")


def _measuring_section(policy: SandboxPolicy) -> Iterator[Text]:
    """Yield what this host cannot measure or allow."""
    yield Text("\nMeasuring bots", "bold")
    for gap in policy.gaps:
        yield _line(_NO, gap)
    if policy.level == "none":
        yield _line(_NO, "With no sandbox, only time is limited.")
    elif not policy.gaps:
        yield _line(_OK, "every limit can be measured, and this shell sets no lower one")


def _toolchains_section(policy: SandboxPolicy) -> Iterator[Text]:
    """Run each toolchain in the sandbox and yield its version, and then the Python packages that bots can import."""
    yield Text("\nToolchains, as bots see them", "bold")
    with tempfile.TemporaryDirectory() as folder, Sandbox(policy) as sandbox:
        Path(folder).chmod(0o755)
        for language, command in _TOOLCHAINS.items():
            if not policy.can_find(command[0]):
                yield _line(_NO, f"{language}: not found. Install `{command[0]}` to accept such bots.")
                continue
            process = sandbox.start(command, Path(folder), Quota(memory_mb=1024, processes=64))
            finished = run_to_end(process, seconds=60)
            first_line = finished.output.strip().partition("\n")[0]
            if finished.failure:
                advice = "List its files under `sandbox: read`."
                yield _line(_BAD, f"{language}: it {finished.failure} ({first_line}). {advice}")
            else:
                yield _line(_OK, f"{language}: {first_line}")
    packages = ", ".join(f"{name} {version}" for name, version in python_packages(Path(policy.python)).items())
    yield Text("\nPython packages that bots can import", "bold")
    yield Text(escape_controls(f"  {packages or 'Only the standard library'}."))
    yield Text("  To offer others, install them in a virtual environment, and name its Python as `sandbox: python`.")


def _line(mark: tuple[str, str], text: str) -> Text:
    """Return one line of a section, after the mark `_OK`, `_BAD` or `_NO`."""
    return Text.assemble("  ", mark, " ", escape_controls(text))
