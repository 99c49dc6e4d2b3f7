"""What the definition of a language holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from arena.model.bot import Command

if TYPE_CHECKING:
    from arena.languages.sources import Source, Sources


@dataclass(frozen=True, slots=True)
class Recipe:
    """The commands that build a bot, in order, and the one that starts it. All run from its folder, with no shell.

    An empty `run` stands for the program that the build makes, whose name is known only once it is built.
    """

    language: str
    build: tuple[Command, ...]
    run: Command


class Install(NamedTuple):
    """How to find a toolchain, so that the sandbox can show it even if it is outside /usr."""

    # The name of its command, which is on the PATH.
    program: str
    # If the program is PREFIX/bin/NAME, all of PREFIX is shown, provided that this path exists in it.
    # With no marker, only the program is shown.
    marker: str = ""
    # The arguments with which a version manager's shim prints where the real program is.
    locate_arguments: Command = ()
    # Patterns for the files that the toolchain reads in /etc.
    settings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Language:
    """One language, or one kind of file that is ready to run."""

    name: str
    title: str
    extensions: tuple[str, ...]
    # Other names for `arena new --lang`.
    aliases: tuple[str, ...] = ()
    # A pattern that finds a main function. With no pattern, a program can start in any file.
    main: str = ""
    # The command that starts a script. It replaces the program on the script's `#!` line.
    interpreter: Command = ()
    # A pattern for the programs on a `#!` line that mean this language.
    shebang: str = ""
    # A `run` command that starts with one of these words is in this language.
    commands: tuple[str, ...] = ()
    # Returns the ways to build and run a program from the file that it starts in, the plainest first.
    # It is None for scripts that only need their interpreter.
    recipes: "Callable[[Source, Sources], list[Recipe]] | None" = None
    is_compiled: bool = False
    # Whether its build makes an executable, so that a Makefile may be that build.
    is_native: bool = False
    # Whether starts in other languages are tried first, since such a bot may come with what was built from it.
    is_last_resort: bool = False
    installs: tuple[Install, ...] = ()
    # Returns the environment variables that its programs need, given `memory_mb`.
    environment: Callable[[int], Mapping[str, str]] = lambda _: {}
    # The command with which `arena doctor` tries the toolchain.
    version: Command = ()
    # The Ace editor's name for it, if its starter is one file that the server's editor offers.
    editor_mode: str = ""


def files_to_compile(entry: "Source", sources: "Sources", *kinds: str) -> "list[Source]":
    """Return the entry point and the files to compile with it, leaving out tests and other programs."""
    others = (source for source in sources.values() if source.kind in kinds and source != entry)
    return [entry, *(source for source in others if not source.is_test and not source.can_start)]


def output_name(entry: "Source") -> str:
    """Return the name for the executable that a build makes: `bot`, unless a folder has that name."""
    return "bot.out" if (entry.folder / "bot").is_dir() else "bot"
