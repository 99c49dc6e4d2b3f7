"""Loading a tournament file, and finding the bots and paths that it names."""

import os
import shutil
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from arena.bots.commands import command
from arena.bots.names import name_of, student_in, unused
from arena.bots.submissions import submissions_in
from arena.errors import UsageError
from arena.model.bot import BotSource
from arena.model.settings import Settings
from arena.paths import DEFAULT_SUBMISSIONS, example_sources
from arena.text import escape_controls, join_words, suggestion
from arena.times import parse_time
from arena.tournament.file.names import KnownBots, match_entrant
from arena.tournament.file.paths import absolute, locate, missing
from arena.tournament.file.roster import Roster, parse_roster
from arena.tournament.file.schema import MAX_BOTS, BotSection, ListedBot, Server, TournamentFile
from arena.tournament.file.tournaments import settings_of
from arena.yamlfile import Document, Place, quoted
from arena.yamlfile.tree import UnreadableError, read_text


@dataclass(frozen=True, slots=True)
class Contest:
    """A tournament file that has been checked, with its defaults filled in and its paths absolute."""

    file: Path
    bots: dict[str, BotSource]
    submissions: Path | None
    labels: dict[str, str]
    python: Path | None
    read: tuple[Path, ...]
    tournaments: tuple[Settings, ...]
    seeds: dict[str, str] = field(repr=False)  # by tournament, where one was typed
    warnings: tuple[str, ...]
    house: frozenset[str]
    roster: Roster | None
    roster_file: Path | None
    about: str  # the organiser's page, as Markdown
    about_file: Path | None
    in_local_zone: frozenset[str]  # the tournaments that have a time with no zone
    listed: frozenset[str]  # the organiser's bots, which are not from the submissions folder
    server: Server

    @property
    def all_labels(self) -> dict[str, str]:
        """Every bot's label, which is its name unless it has another."""
        return {name: self.labels.get(name, name) for name in self.bots}

    @property
    def own_files(self) -> list[Path]:
        """The files and folders that make up the contest, apart from its results and the example bots."""
        bots = (bot.path for bot in self.bots.values() if bot.path not in example_sources().values())
        listed = [path for path in bots if not (self.submissions and path.is_relative_to(self.submissions))]
        return list(
            dict.fromkeys(filter(None, [self.file, self.submissions, self.about_file, self.roster_file, *listed]))
        )

    def chosen(self, only: str | None) -> list[Settings]:
        """Return the tournament that `--tournament` names, or all of them."""
        chosen = [settings for settings in self.tournaments if only in (None, settings.name)]
        if only is not None and not chosen:
            names = [settings.name for settings in self.tournaments]
            raise UsageError(f"{self.file.name} has no tournament named '{only}'. {suggestion(only, names)}")
        return chosen


@dataclass(frozen=True, slots=True)
class Serving:
    """How a server reads the file: its `entrants` may have handed in nothing yet, so a field may be too small."""

    texts: dict[Path, str]  # used in place of the files on disk; any that it lacks is read and added
    entrants: tuple[str, ...]

    def read(self, path: Path) -> str:
        """The text of one of the contest's files. Raises UnreadableError."""
        if path not in self.texts:
            self.texts[path] = read_text(path)
        return self.texts[path]


def load(path: Path, need_bots: bool = True, serving: Serving | None = None) -> Contest:
    """Read a tournament file, or a folder's tournaments.yaml. Raises one UsageError that lists every mistake.

    Without `need_bots`, the bots may be absent or too few, and a sandbox path that is absent is dropped with a warning.
    """
    if os.path.isdir(path):
        path = path / "tournaments.yaml"
    file = absolute(path)
    if not os.path.exists(file) and not (serving and file in serving.texts):
        raise UsageError(
            escape_controls(f"{path}: {missing(file)} 'arena init' writes a tournament file to start from.")
        )
    read = serving.read if serving else read_text
    document = Document(file, str(path), read)
    typed = document.read(TournamentFile)
    finder = _Finder(document, file.parent, need_bots, read)
    bots = finder.bots(typed)
    listed = {name.casefold() for name in bots}
    # An example bot comes before the submissions, so that no entrant can take its place by taking its name.
    bots |= {
        name: BotSource(name, path)
        for name, path in example_sources().items()
        if name in typed.house and name not in listed
    }
    own = set(bots)
    # A server needs a folder for what is uploaded, and makes it when the first bot passes.
    is_served = bool(serving) or "server" in typed.model_fields_set
    folder = typed.submissions or (str(DEFAULT_SUBMISSIONS) if is_served else None)
    submissions = finder.submissions(folder, bots, may_be_absent=is_served)
    if serving and not typed.submissions and "server" not in typed.model_fields_set:
        document.warn((), f"uploads go to '{folder}'. Add 'submissions: {folder}', or `arena run` will leave them out.")
    if typed.roster and typed.server.signup == "open":
        message = "with a roster, anyone could sign up under a student's name. Write 'invite', or remove the roster."
        document.mistake(("server", "signup"), message)
    roster_file = locate(file.parent, typed.roster) if typed.roster else None
    found = set(bots)
    roster = finder.roster(roster_file, own, typed.house, bots) if roster_file else None
    default_field = tuple(bots)
    bots |= _examples_in_tournaments(document, typed, bots, own, roster)
    if len(bots) > MAX_BOTS:
        place = ("submissions",) if submissions else ("bots",)
        document.mistake(place, f"there are {len(bots):,} bots, over the limit of {MAX_BOTS:,}. Split the contest.")
    python = finder.python(typed.sandbox.python)
    readable = [
        finder.readable_path(("sandbox", "read", index), text) for index, text in enumerate(typed.sandbox.read) if text
    ]
    complete = need_bots and finder.complete and document.is_valid(("submissions",))
    if complete and (unknown := [name for name in typed.names if name not in bots]):
        message = f"there is no bot named {join_words(map(quoted, unknown), 'or')}. {suggestion(unknown[0], bots)}"
        document.warn(("names",), message)
    labels = _labels(document, typed.names, list(bots), roster.labels if roster else {})
    known = KnownBots(
        document,
        {name: labels.get(name, name) for name in bots},
        roster,
        complete,
        default_field,
        serving.entrants if serving else None,
        found - bots.keys(),
    )
    house, tournaments = known.several(("house",), typed.house), settings_of(document, typed, known)
    about_file = locate(file.parent, typed.about) if typed.about else None
    about = finder.text(("about",), about_file) if about_file else ""
    document.finish()
    return Contest(
        file=file,
        bots=bots,
        submissions=submissions,
        labels=labels,
        python=python,
        read=tuple(filter(None, readable)),
        tournaments=tournaments,
        seeds={tournament.name: tournament.seed for tournament in typed.tournaments if tournament.seed},
        warnings=tuple(document.warnings),
        house=frozenset(house),
        listed=frozenset(own | (bots.keys() - set(default_field))),
        server=typed.server,
        roster=roster,
        roster_file=roster_file,
        about=about,
        about_file=about_file,
        in_local_zone=frozenset(
            each.name
            for each in typed.tournaments
            if any(text and not parse_time(text).tzinfo for text in (each.deadline, *each.extensions.values()))
        ),
    )


def _examples_in_tournaments(
    document: Document, typed: TournamentFile, bots: dict[str, BotSource], listed: set[str], roster: Roster | None
) -> dict[str, BotSource]:
    """Return the example bots that tournaments name. A name that already means another bot keeps that meaning."""
    labels, found = {name: typed.names.get(name) or name for name in bots}, {}
    for index, tournament in enumerate(typed.tournaments or []):
        for key in ("bots", "against") if tournament else ():
            names = getattr(tournament, key)
            for text in names if isinstance(names, list) else ():
                if (name := (text or "").strip().casefold()) not in example_sources():
                    continue
                try:
                    meant = match_entrant(text, labels, roster)
                except ValueError:
                    found[name] = BotSource(name, example_sources()[name])
                    continue
                if key == "against" and meant not in listed:
                    message = f"'{text}' is a submission, not the example bot. For that, add 'house: [{name}]'."
                    document.warn(("tournaments", index, key), message)
    return found


def _labels(document: Document, typed: dict[str, str], bots: list[str], on_roster: dict[str, str]) -> dict[str, str]:
    """Return the labels by bot: those under `names`, or else the roster's or a Moodle folder's, if it is unique."""
    labels = {name: typed.get(name) or on_roster.get(name) or student_in(name) or name for name in bots}
    uses = Counter(labels.values())
    if shared := sorted({label for name, label in labels.items() if uses[label] > 1 and name in typed}):
        document.warn(
            ("names",), f"several bots are shown as {join_words(map(quoted, shared))}. Give each its own label."
        )
    return {name: label for name, label in labels.items() if name in typed or (label != name and uses[label] == 1)}


@dataclass(slots=True)
class _Finder:
    """Finds on disk the bots and paths that the file names, and reports those that are missing."""

    document: Document
    base: Path
    need_bots: bool
    read: Callable[[Path], str]
    complete: bool = True  # whether every bot's name is known

    def bots(self, typed: TournamentFile) -> dict[str, BotSource]:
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
            commands = (section.run, section.build) if self.document.is_valid(place) else ()
            bots[name] = BotSource(name, path, *map(command, commands))
        return bots

    def submissions(self, typed: str | None, bots: dict[str, BotSource], may_be_absent: bool) -> Path | None:
        """Return the submissions folder, and add its bots to `bots`."""
        if not typed:
            return None
        place, folder = ("submissions",), locate(self.base, typed)
        found: dict[str, Path] = {}
        try:
            if folder.samefile(self.base):
                self.document.mistake(place, "the results would count as a bot here. Give the bots their own folder.")
            else:
                found = submissions_in(folder, lambda message: self.document.warn(place, message))
        except FileNotFoundError:
            if self.need_bots and not may_be_absent:
                self.document.mistake(place, missing(folder))
        except OSError as error:
            self.document.mistake(place, f"cannot list {folder}: {error.strerror}. Name a folder that you can read.")
        listed = {name.casefold(): bot.path for name, bot in bots.items()}
        taken = {*listed, *(name.casefold() for name in found)}
        for name, path in found.items():
            if name.casefold() in listed:
                if os.path.realpath(listed[name.casefold()]) == os.path.realpath(path):
                    continue  # listed as well, to give it commands
                wanted, name = name, unused(name, taken)
                taken.add(name.casefold())
                self.document.warn(place, f"'{wanted}' is also under 'bots', so the submission plays as '{name}'.")
            bots[name] = BotSource(name, path)
        return folder

    def python(self, typed: str | None) -> Path | None:
        if not typed:
            return None
        place = ("sandbox", "python")
        if "/" not in typed and not os.path.exists(self.base / typed):
            typed = shutil.which(typed) or typed
        path = self.readable_path(place, typed)
        if path and not (os.path.isfile(path) and os.access(path, os.X_OK)):
            self.document.mistake(place, f"{path} is not a program. Name the interpreter, such as venv/bin/python.")
        return path

    def roster(self, path: Path, listed: set[str], house: list[str], bots: dict[str, BotSource]) -> Roster | None:
        """Return the roster, and take the submissions of anyone who is not on it out of `bots`."""
        place = ("roster",)
        text = self.text(place, path, required=os.path.exists(path))
        if not (text or os.path.exists(path)) or not self.document.is_valid(place):
            return None
        roster = parse_roster(
            text, house, lambda line, message: self.document.mistake(place, f"{path.name}:{line}: {message}")
        )
        if not self.document.is_valid(place):
            return None
        roster, strangers = roster.with_bots(
            [name for name in bots if name not in house], listed, partial(self.document.warn, place)
        )
        for name in strangers:
            del bots[name]
        return roster

    def text(self, place: Place, path: Path, required: bool = False) -> str:
        """Return the text of a file that the tournament file names."""
        try:
            return self.read(path)
        except UnreadableError as error:
            if self.need_bots or required:
                where = f"{path.name}:{error.line}" if error.line else path.name
                self.document.mistake(place, f"{where}: {error.message}" if os.path.exists(path) else missing(path))
            return ""

    def readable_path(self, place: Place, typed: str) -> Path | None:
        """Return a path that the sandbox will let bots read, or None if it does not exist."""
        if os.path.exists(path := locate(self.base, typed)):
            return path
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
