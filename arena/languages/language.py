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
    """Where a toolchain is, so that the sandbox can show it even if it is outside /usr."""

    program: str  # on the PATH
    marker: str = (
        ""  # a path that shows the folder above the program's to be all its own; without one, only it is shown
    )
    where: Command = ()  # the arguments with which a version manager's shim prints the real place
    settings: tuple[str, ...] = ()  # patterns of what it reads in /etc


@dataclass(frozen=True, slots=True)
class Language:
    """One language, or one kind of file that is ready to run."""

    name: str
    title: str
    extensions: tuple[str, ...]
    aliases: tuple[str, ...] = ()  # for `arena new --lang`
    main: str = ""  # a pattern for the code of a file that a program can start in; without one, any can
    interpreter: Command = ()  # what starts a script, in place of the program on its `#!` line
    on_first_line: str = ""  # a pattern for that program
    commands: tuple[str, ...] = ()  # the first words of a `run` command that show it to be in this language
    # The ways to build and run a program from the file that it starts in, the plainest first. None for plain scripts.
    recipes: "Callable[[Source, Sources], list[Recipe]] | None" = None
    is_compiled: bool = False
    is_native: bool = False  # its build makes an executable, so that a Makefile may be that build
    is_last_resort: bool = False  # any other start goes first, since such a bot may come with what was built from it
    installs: tuple[Install, ...] = ()
    environment: Callable[[int], Mapping[str, str]] = lambda _: {}  # the variables that it needs, given `memory_mb`
    version: Command = ()  # for `arena doctor`
    editor_mode: str = ""  # Ace's name for it, if its starter is one file that the server's editor offers


def files_to_compile(entry: "Source", sources: "Sources", *kinds: str) -> "list[Source]":
    """Return the entry point and the files to compile with it, leaving out tests and other programs."""
    others = (source for source in sources.values() if source.kind in kinds and source != entry)
    return [entry, *(source for source in others if not source.is_test and not source.can_start)]


def output_name(entry: "Source") -> str:
    """The name of the executable that a build makes."""
    return "bot.out" if (entry.folder / "bot").is_dir() else "bot"
