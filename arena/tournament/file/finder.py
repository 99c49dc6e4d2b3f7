"""Finding on disk the bots and other paths that a tournament file names."""

import os
import shutil
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.commands import command
from arena.bots.names import name_of, on_disk
from arena.bots.submissions import submissions_in
from arena.model.bot import BotSource
from arena.text import suggestion
from arena.tournament.file.roster import Person
from arena.tournament.file.roster_csv import parse_roster
from arena.tournament.file.schema import BotSection, ListedBot, TournamentFile
from arena.yamlfile import Document, Place, quoted
from arena.yamlfile.tree import UnreadableError


@dataclass(slots=True)
class Finder:
    """Finds what the file names. With `need_bots`, whatever is missing is a mistake."""

    document: Document
    base: Path  # the tournament file's folder
    need_bots: bool
    read: Callable[[Path], str]
    knows_all_names: bool = True  # False once a mistake has hidden a listed bot's name
    lacking: list[Path] = field(default_factory=list)  # the sandbox's paths that are not on this machine

    def listed_bots(self, typed: TournamentFile) -> dict[str, BotSource]:
        """Return the bots under `bots`, by name."""
        bots: dict[str, BotSource] = {}
        by_folded_name: dict[str, str] = {}
        self.knows_all_names = bool(typed.bots) or self.document.is_valid(("bots",))
        for place, typed_name, section in _bot_sections(typed):
            path = locate(self.base, section.path) if section.path else self.base
            if self.need_bots and not os.path.exists(path):
                is_in_a_list = isinstance(place[-1], int)
                path_place: Place = (*place, "path") if is_in_a_list else place
                self.document.mistake(path_place, missing_path_message(path))
            if not typed_name and not section.path:
                self.knows_all_names = False
                continue
            name = typed_name or name_of(path)
            if name.casefold() in by_folded_name:
                message = f"a bot is already named '{by_folded_name[name.casefold()]}'. Give this one another 'name'."
                self.document.mistake(place, message)
            by_folded_name[name.casefold()] = name
            is_valid = self.document.is_valid(place)
            run = command(section.run if is_valid else None)
            build = command(section.build if is_valid else None)
            bots[name] = BotSource(name, path, run, build)
        return bots

    def submissions(self, folder: Path, may_be_absent: bool) -> dict[str, Path]:
        """Return the bots in the submissions folder, by their names there."""
        place = ("submissions",)
        try:
            if not folder.samefile(self.base):
                return submissions_in(folder, lambda message: self.document.warn(place, message))
            self.document.mistake(place, "the results would count as a bot here. Give the bots their own folder.")
        except FileNotFoundError:
            if self.need_bots and not may_be_absent:
                self.document.mistake(place, missing_path_message(folder))
        except OSError as error:
            self.document.mistake(place, f"cannot list {folder}: {error.strerror}. Name a folder that you can read.")
        return {}

    def people(self, path: Path) -> list[Person] | None:
        """Return the people on the roster, or None if it is missing or has a mistake."""
        place = ("roster",)
        exists = os.path.exists(path)
        text = self.text(place, path, required=exists)
        is_missing = not text and not exists  # a text may be in force without its file
        if is_missing or not self.document.is_valid(place):
            return None
        people = parse_roster(text, lambda line, why: self.document.mistake(place, f"{path.name}:{line}: {why}"))
        return people if self.document.is_valid(place) else None

    def python(self, typed: str | None) -> Path | None:
        """Return the interpreter for Python bots, which may be typed as a path or as a command on the PATH."""
        if not typed:
            return None
        place = ("sandbox", "python")
        if "/" not in typed and not os.path.exists(self.base / typed):
            typed = shutil.which(typed) or typed
        path = self._sandbox_path(place, typed)
        if path and not (os.path.isfile(path) and os.access(path, os.X_OK)):
            self.document.mistake(place, f"{path} is not a program. Name the interpreter, such as venv/bin/python.")
        return path

    def text(self, place: Place, path: Path, required: bool = False) -> str:
        """Return the text of a file that the tournament file names, or an empty text if it cannot be read."""
        try:
            return self.read(path)
        except UnreadableError as error:
            if self.need_bots or required:
                where = f"{path.name}:{error.line}" if error.line else path.name
                message = f"{where}: {error.message}" if os.path.exists(path) else missing_path_message(path)
                self.document.mistake(place, message)
            return ""

    def readable_paths(self, typed: list[str]) -> tuple[Path, ...]:
        """Return those of the paths under `sandbox.read` that exist."""
        paths = []
        for index, text in enumerate(typed):
            if not text:  # its mistake has been reported
                continue
            if path := self._sandbox_path(("sandbox", "read", index), text):
                paths.append(path)
        return tuple(paths)

    def _sandbox_path(self, place: Place, typed: str) -> Path | None:
        """Return a path that the sandbox will let bots read. If it does not exist, report that and return None."""
        path = locate(self.base, typed)
        if os.path.exists(path):
            return path
        self.lacking.append(path)
        if self.need_bots:
            self.document.mistake(place, missing_path_message(path))
        else:
            self.document.warn(place, f"{path} is not on this machine, so bots are tried without it.")
        return None


def _bot_sections(typed: TournamentFile) -> Iterator[tuple[Place, str | None, BotSection]]:
    """Yield each bot's place, its name if it has one, and its section, whether `bots` is a mapping or a list."""
    if isinstance(typed.bots, dict):
        for name, entry in typed.bots.items():
            yield ("bots", name), name, _as_section(entry)
    else:
        for index, item in enumerate(typed.bots):
            typed_name = item.name if isinstance(item, ListedBot) else None
            yield ("bots", index), typed_name, _as_section(item)


def _as_section(entry: str | BotSection) -> BotSection:
    """Return a bot's section, or make one for a bot that is typed as a path alone."""
    return entry if isinstance(entry, BotSection) else BotSection.model_construct(path=entry)


def absolute(path: Path) -> Path:
    """Make a path absolute without resolving links, since a virtual environment's interpreter is a link."""
    if ".." not in path.parts:
        return path.absolute()
    # Only the file system knows where `link/..` leads, so the path is resolved as far as its last `..`.
    last = max(index for index, part in enumerate(path.parts) if part == "..")
    resolved = os.path.realpath(Path(*path.parts[: last + 1]))
    return Path(resolved, *path.parts[last + 1 :])


def locate(base: Path, typed: str) -> Path:
    """Resolve a typed path, which may start with `~`, use backslashes, or compose accents either way, or not exist."""
    slashed = typed.replace("\\", "/")
    spellings = [typed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed), slashed]
    paths = [absolute(base / os.path.expanduser(on_disk(spelling))) for spelling in spellings]
    for path in paths:
        if os.path.exists(path):
            return path
    return paths[-1]


def missing_path_message(path: Path) -> str:
    """Return a message that names the first missing part of a path, and what may have been meant."""
    absent = path
    while not os.path.exists(absent.parent):
        absent = absent.parent
    if "\t" in absent.name:
        return f"there is no {quoted(absent.name)}: in double quotes, \\t is a tab. Write paths with '/'."
    advice = ""
    with suppress(OSError):
        neighbours = sorted(name for name in os.listdir(absent.parent) if not name.startswith("."))
        advice = suggestion(absent.name, neighbours)
    return f"there is no {quoted(absent.name)} in {absent.parent}. {advice or 'Create it, or correct the path.'}"
