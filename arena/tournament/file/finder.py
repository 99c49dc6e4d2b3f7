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
    base: Path
    need_bots: bool
    read: Callable[[Path], str]
    complete: bool = True  # whether every bot's name is known
    lacking: list[Path] = field(default_factory=list)  # the sandbox's paths that are not on this machine

    def listed_bots(self, typed: TournamentFile) -> dict[str, BotSource]:
        """The bots under `bots`."""
        bots: dict[str, BotSource] = {}
        taken: dict[str, str] = {}
        self.complete = bool(typed.bots) or self.document.is_valid(("bots",))
        for place, name, section in _sections(typed):
            path = locate(self.base, section.path) if section.path else self.base
            if self.need_bots and not os.path.exists(path):
                self.document.mistake((*place, "path") if isinstance(place[-1], int) else place, missing(path))
            if not name and not section.path:
                self.complete = False
                continue
            name = name or name_of(path)
            if name.casefold() in taken:
                message = f"a bot is already named '{taken[name.casefold()]}'. Give this one another 'name'."
                self.document.mistake(place, message)
            taken[name.casefold()] = name
            run, build = (section.run, section.build) if self.document.is_valid(place) else (None, None)
            bots[name] = BotSource(name, path, command(run), command(build))
        return bots

    def submissions(self, folder: Path, may_be_absent: bool) -> dict[str, Path]:
        """The bots in the submissions folder, by their names there."""
        place = ("submissions",)
        try:
            if not folder.samefile(self.base):
                return submissions_in(folder, lambda message: self.document.warn(place, message))
            self.document.mistake(place, "the results would count as a bot here. Give the bots their own folder.")
        except FileNotFoundError:
            if self.need_bots and not may_be_absent:
                self.document.mistake(place, missing(folder))
        except OSError as error:
            self.document.mistake(place, f"cannot list {folder}: {error.strerror}. Name a folder that you can read.")
        return {}

    def people(self, path: Path) -> list[Person] | None:
        """The people on the roster, or None if it cannot be read."""
        place = ("roster",)
        text = self.text(place, path, required=os.path.exists(path))
        if not (text or os.path.exists(path)) or not self.document.is_valid(place):
            return None
        people = parse_roster(text, lambda line, why: self.document.mistake(place, f"{path.name}:{line}: {why}"))
        return people if self.document.is_valid(place) else None

    def python(self, typed: str | None) -> Path | None:
        """The interpreter for Python bots."""
        if not typed:
            return None
        place = ("sandbox", "python")
        if "/" not in typed and not os.path.exists(self.base / typed):
            typed = shutil.which(typed) or typed
        path = self.readable_path(place, typed)
        if path and not (os.path.isfile(path) and os.access(path, os.X_OK)):
            self.document.mistake(place, f"{path} is not a program. Name the interpreter, such as venv/bin/python.")
        return path

    def text(self, place: Place, path: Path, required: bool = False) -> str:
        """The text of a file that the tournament file names."""
        try:
            return self.read(path)
        except UnreadableError as error:
            if self.need_bots or required:
                where = f"{path.name}:{error.line}" if error.line else path.name
                self.document.mistake(place, f"{where}: {error.message}" if os.path.exists(path) else missing(path))
            return ""

    def readable_path(self, place: Place, typed: str) -> Path | None:
        """A path that the sandbox will let bots read, or None if it does not exist."""
        if os.path.exists(path := locate(self.base, typed)):
            return path
        self.lacking.append(path)
        if self.need_bots:
            self.document.mistake(place, missing(path))
        else:
            self.document.warn(place, f"{path} is not on this machine, so bots are tried without it.")
        return None


def _sections(typed: TournamentFile) -> Iterator[tuple[Place, str | None, BotSection]]:
    """Yield each bot's place, its name if it has one, and its section, whether `bots` is a mapping or a list."""
    for key, entry in typed.bots.items() if isinstance(typed.bots, dict) else enumerate(typed.bots):
        name = key if isinstance(key, str) else entry.name if isinstance(entry, ListedBot) else None
        yield ("bots", key), name, entry if isinstance(entry, BotSection) else BotSection.model_construct(path=entry)


def absolute(path: Path) -> Path:
    """Make a path absolute without resolving links, since a virtual environment's interpreter is a link."""
    if ".." not in path.parts:
        return path.absolute()
    split = len(path.parts) - path.parts[::-1].index("..")  # only the file system knows where `link/..` leads
    return Path(os.path.realpath(Path(*path.parts[:split])), *path.parts[split:])


def locate(base: Path, typed: str) -> Path:
    """Resolve a typed path, which may start with `~`, use backslashes, or compose accents either way, or not exist."""
    slashed = typed.replace("\\", "/")
    spellings = dict.fromkeys([typed, unicodedata.normalize("NFC", slashed), unicodedata.normalize("NFD", slashed)])
    paths = [absolute(base / os.path.expanduser(on_disk(spelling))) for spelling in [*spellings, slashed]]
    return next(filter(os.path.exists, paths), paths[-1])


def missing(path: Path) -> str:
    """Say that a path does not exist, and what may have been meant."""
    absent = path
    while not os.path.exists(absent.parent):
        absent = absent.parent
    if "\t" in absent.name:
        return f"there is no {quoted(absent.name)}: in double quotes, \\t is a tab. Write paths with '/'."
    advice = ""
    with suppress(OSError):
        advice = suggestion(absent.name, sorted(name for name in os.listdir(absent.parent) if name[0] != "."))
    return f"there is no {quoted(absent.name)} in {absent.parent}. {advice or 'Create it, or correct the path.'}"
