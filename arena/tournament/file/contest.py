"""Loading a tournament file: its bots, whose they are, and the tournaments that they play."""

import os
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from pathlib import Path

from arena.bots.names import student_in
from arena.errors import HostError, UsageError
from arena.model.bot import BotSource
from arena.model.entrant import Entrant
from arena.model.settings import Settings
from arena.paths import DEFAULT_SUBMISSIONS, example_sources
from arena.text import escape_controls, join_words, suggestion
from arena.times import parse_time
from arena.tournament.file.finder import Finder, absolute, locate, missing_path_message
from arena.tournament.file.known import Known
from arena.tournament.file.membership import roster_of
from arena.tournament.file.names import NameableBots, match_entrant
from arena.tournament.file.owners import Submissions, assign_owners, check_listed_names, match_to_roster
from arena.tournament.file.roster import Roster
from arena.tournament.file.schema import MAX_BOTS, ServerSection, TournamentFile, TournamentSection
from arena.tournament.file.tournaments import settings_of
from arena.yamlfile import Document, Place, quoted
from arena.yamlfile.tree import read_text


@dataclass(frozen=True, slots=True)
class Contest:
    """A tournament file that has been checked, with its defaults filled in and its paths absolute."""

    file: Path
    bots: dict[str, BotSource]
    submissions: Path | None  # the submissions folder
    labels: dict[str, str]  # by entrant; an entrant that is not here is shown by its name
    labelled_by_organiser: frozenset[str]  # the entrants under `names`
    python: Path | None  # the interpreter for Python bots
    read: tuple[Path, ...]  # the further paths that bots may read
    tournaments: tuple[Settings, ...]
    seeds: dict[str, str] = field(repr=False)  # by tournament, where one was typed
    embargoed: frozenset[str]  # the tournaments that are to be played unseen
    warnings: tuple[str, ...]
    house: frozenset[str]
    roster: Roster | None
    roster_file: Path | None
    about: str  # the organiser's page, as Markdown
    about_file: Path | None
    in_local_zone: frozenset[str]  # the tournaments that have a time with no zone
    listed: frozenset[str]  # the organiser's bots, which are not from the submissions folder
    server: ServerSection
    folders: dict[str, str]  # by entrant: its bot's name in the submissions folder
    named_fields: dict[str, frozenset[str]]  # by tournament: the entrants in its `bots`, with a bot or not
    lacking: tuple[Path, ...]  # the sandbox's paths that are not on this machine
    texts: dict[str, str] = field(repr=False)  # the files that were read, by their paths from the folder of `file`

    @property
    def entrants(self) -> list[Entrant]:
        """Everyone who has a bot or is on the roster, as they are to be stored."""
        people = self.roster.people if self.roster else ()
        teams = {person.bot: person.team for person in reversed(people)}  # as the first member spells the team
        return [
            Entrant(
                name=name,
                label=self.labels.get(name, name),
                listed=name in self.listed,
                folder=self.folders.get(name),
                team=teams.get(name),
            )
            for name in dict.fromkeys([*self.bots, *teams])
        ]

    @property
    def deadlines(self) -> list[datetime]:
        """Every deadline and every extension's end."""
        ends = []
        for settings in self.tournaments:
            if settings.deadline:
                ends.append(settings.deadline)
            ends.extend(settings.extensions.values())
        return ends

    @property
    def is_for_members(self) -> bool:
        """Whether the contest's server shows results only to those who have signed in, or have a token."""
        if self.server.visibility:
            return self.server.visibility == "members"
        return self.roster is not None

    def has_deadline(self, name: str, settings: Settings) -> bool:
        """Whether a tournament's deadline holds for a bot. House bots and a gauntlet's opponents have none."""
        return name not in self.house and name not in settings.against

    def require_paths(self, known: Known) -> None:
        """Raise HostError if a path of the sandbox is missing, or a submissions folder that has held bots."""
        if self.lacking:
            raise HostError(f"Bots need {self.lacking[0]}, which is missing. Restore it, or change `sandbox`.")
        self.require_submissions(known)

    def require_submissions(self, known: Known) -> None:
        """Raise HostError if the submissions folder has held entrants' bots, and is gone."""
        if self.submissions and known.has_submissions and not self.submissions.is_dir():
            raise HostError(
                f"The submissions folder {self.submissions} is missing. Mount or restore it. "
                "To go on without the bots that it held, make an empty folder there."
            )

    @property
    def all_labels(self) -> dict[str, str]:
        """Every bot's label, which is its name unless it has another."""
        return {name: self.labels.get(name, name) for name in self.bots}

    @property
    def own_files(self) -> list[Path]:
        """The files and folders that make up the contest, apart from its results and the example bots."""
        paths = [self.file, self.submissions, self.about_file, self.roster_file]
        for bot in self.bots.values():
            is_example = bot.path in example_sources().values()
            is_submission = self.submissions and bot.path.is_relative_to(self.submissions)
            if not is_example and not is_submission:
                paths.append(bot.path)
        return list(dict.fromkeys(path for path in paths if path))

    def chosen(self, only: str | None) -> list[Settings]:
        """Return the tournament that `--tournament` names, or all of them."""
        if only is None:
            return list(self.tournaments)
        chosen = [settings for settings in self.tournaments if settings.name == only]
        if not chosen:
            names = [settings.name for settings in self.tournaments]
            raise UsageError(f"{self.file.name} has no tournament named '{only}'. {suggestion(only, names)}")
        return chosen


@dataclass(frozen=True, slots=True)
class _FoundBots:
    """The bots of a contest, and where they came from."""

    bots: dict[str, BotSource]
    listed: frozenset[str]  # the organiser's bots, examples included
    default_field: tuple[str, ...]  # all but the example bots that only a tournament names
    submissions_folder: Path | None
    submissions: Submissions
    roster_file: Path | None
    roster: Roster | None


def load(
    path: Path,
    need_bots: bool = True,
    known: Known | None = None,
    texts: dict[str, str] | None = None,
    is_served: bool = False,
) -> Contest:
    """Read a tournament file, or a folder's tournaments.yaml. Raises one UsageError that lists every mistake.

    Without `need_bots`, the bots may be absent or too few, and a sandbox path that is absent is dropped with a warning.
    `texts` are used in place of the files on disk; a file that is not among them is read and added. If the contest
    `is_served`, its entrants may have handed in nothing yet.
    """
    known = known or Known()
    texts = {} if texts is None else texts
    if os.path.isdir(path):
        path = path / "tournaments.yaml"
    file = absolute(path)
    if not os.path.exists(file) and file.name not in texts:
        message = f"{path}: {missing_path_message(file)} 'arena init' writes a tournament file to start from."
        raise UsageError(escape_controls(message))
    read = partial(_read_once, file.parent, texts)
    document = Document(file, str(path), read)
    typed = document.read(TournamentFile)

    finder = Finder(document, file.parent, need_bots, read)
    found = _find_bots(finder, typed, known, is_served)
    python = finder.python(typed.sandbox.python)
    readable_paths = finder.readable_paths(typed.sandbox.read)

    # Without a roster, a server's entrants are those that someone has been given access to.
    expected = [] if found.roster else [name for name, entrant in known.entrants.items() if entrant.number]
    roster_labels = found.roster.labels if found.roster else {}
    everyone = list(dict.fromkeys([*found.bots, *roster_labels, *expected]))
    knows_all_names = need_bots and finder.knows_all_names and document.is_valid(("submissions",))
    if knows_all_names:
        _warn_of_unknown_names(document, typed.names, everyone, found.bots)
    labels = _organisers_labels(document, typed.names, everyone, roster_labels)

    # The file cannot name a bot by a label that its entrant chose, or else an entrant could change what it means.
    nameable = NameableBots(
        document=document,
        labels={name: labels.get(name, name) for name in found.bots},
        roster=found.roster,
        knows_all_names=knows_all_names,
        default_field=found.default_field,
        expected=tuple(expected) if is_served else None,
        left_out=found.submissions.left_out,
    )
    house = nameable.having_bots(nameable.resolve_list(("house",), typed.house))
    tournaments, named_fields = settings_of(document, typed, nameable, house, known)

    about_file = locate(file.parent, typed.about) if typed.about else None
    about = finder.text(("about",), about_file) if about_file else ""
    document.finish()
    return Contest(
        file=file,
        bots=found.bots,
        submissions=found.submissions_folder,
        labels=labels | _labels_chosen_by_entrants(known, everyone, typed.names),
        labelled_by_organiser=frozenset(typed.names),
        python=python,
        read=readable_paths,
        tournaments=tournaments,
        seeds={tournament.name: tournament.seed for tournament in typed.tournaments if tournament.seed},
        embargoed=frozenset(tournament.name for tournament in typed.tournaments if tournament.embargo),
        warnings=tuple(document.warnings),
        house=frozenset(house),
        listed=found.listed,
        server=typed.server,
        roster=found.roster,
        roster_file=found.roster_file,
        about=about,
        about_file=about_file,
        in_local_zone=frozenset(tournament.name for tournament in typed.tournaments if _has_local_time(tournament)),
        folders=found.submissions.folders,
        named_fields=named_fields,
        lacking=tuple(finder.lacking),
        texts=texts,
    )


def _read_once(base: Path, texts: dict[str, str], path: Path) -> str:
    """Return a file's text from `texts`. Read it from disk and add it there if it is missing."""
    name = str(path.relative_to(base)) if path.is_relative_to(base) else str(path)
    if name not in texts:
        texts[name] = read_text(path)
    return texts[name]


def _find_bots(finder: Finder, typed: TournamentFile, known: Known, is_served: bool) -> _FoundBots:
    """Gather the listed bots, the submissions and the example bots that the file names, each under its entrant."""
    document = finder.document
    listed = finder.listed_bots(typed)
    # An example bot comes before the submissions, so that no entrant can take its place by taking its name.
    listed |= _examples_in_house(typed.house, listed)

    has_server = is_served or "server" in typed.model_fields_set
    folder = _submissions_folder(document, typed, finder.base, has_server)
    may_be_absent = has_server and not known.has_submissions  # a server makes the folder when it starts
    in_folder = finder.submissions(folder, may_be_absent) if folder else {}
    submissions = assign_owners(document, in_folder, listed, known)

    if typed.roster and typed.server.signup == "open":
        message = "with a roster, anyone could sign up under a student's name. Write 'invite', or remove the roster."
        document.mistake(("server", "signup"), message)
    roster_file = locate(finder.base, typed.roster) if typed.roster else None
    people = finder.people(roster_file) if roster_file else None
    roster = None
    if people is not None:
        names = [name for name in (*submissions.bots, *listed) if name not in typed.house]
        roster = roster_of(people, known, names, typed.house, partial(document.mistake, ("roster",)))
        submissions = match_to_roster(document, submissions, roster, known, typed.house)

    bots = listed | {name: bot for name, bot in submissions.bots.items() if name not in listed}
    default_field = tuple(bots)
    examples = _examples_in_tournaments(document, typed, bots, set(listed), roster)
    listed |= examples
    bots |= examples

    check_listed_names(document, listed, in_folder, known)
    if len(bots) > MAX_BOTS:
        place = ("submissions",) if folder else ("bots",)
        document.mistake(place, f"there are {len(bots):,} bots, over the limit of {MAX_BOTS:,}. Split the contest.")
    return _FoundBots(
        bots=bots,
        listed=frozenset(listed),
        default_field=default_field,
        submissions_folder=folder,
        submissions=submissions,
        roster_file=roster_file,
        roster=roster,
    )


def _submissions_folder(document: Document, typed: TournamentFile, base: Path, has_server: bool) -> Path | None:
    """Return the folder that the file names. A server needs a folder for uploads, so it has a default."""
    if typed.submissions:
        return locate(base, typed.submissions)
    if not has_server:
        return None
    name = DEFAULT_SUBMISSIONS
    if "server" not in typed.model_fields_set:
        document.warn((), f"uploads go to '{name}'. Add 'submissions: {name}', or `arena run` will leave them out.")
    return base / name


def _examples_in_house(house: list[str], listed: dict[str, BotSource]) -> dict[str, BotSource]:
    """Return the example bots that `house` names, except where a listed bot has the name."""
    taken = {name.casefold() for name in listed}
    return {
        name: BotSource(name, path) for name, path in example_sources().items() if name in house and name not in taken
    }


def _examples_in_tournaments(
    document: Document, typed: TournamentFile, bots: dict[str, BotSource], listed: set[str], roster: Roster | None
) -> dict[str, BotSource]:
    """Return the example bots that tournaments name. A name that already means another bot keeps that meaning."""
    labels = {name: typed.names.get(name) or name for name in bots}
    examples = {}
    for place, text in _bot_names_in_tournaments(typed):
        name = text.strip().casefold()
        if name not in example_sources():
            continue
        try:
            entrant = match_entrant(text, labels, roster)
        except ValueError:
            examples[name] = BotSource(name, example_sources()[name])
            continue
        if place[-1] == "against" and entrant not in listed:
            document.warn(place, f"'{text}' is a submission, not the example bot. For that, add 'house: [{name}]'.")
    return examples


def _bot_names_in_tournaments(typed: TournamentFile) -> Iterator[tuple[Place, str]]:
    """Yield each name in a tournament's `bots` or `against`, after the place of its list."""
    for index, tournament in enumerate(typed.tournaments or []):
        if tournament is None:  # it has a mistake
            continue
        for key in ("bots", "against"):
            names = getattr(tournament, key)
            if not isinstance(names, list):
                continue
            for text in names:
                if text:
                    yield ("tournaments", index, key), text


def _warn_of_unknown_names(
    document: Document, typed_labels: dict[str, str], everyone: list[str], bots: dict[str, BotSource]
) -> None:
    """Warn if `names` gives a label to someone who is no entrant."""
    unknown = [name for name in typed_labels if name not in everyone]
    if unknown:
        message = f"there is no bot named {join_words(map(quoted, unknown), 'or')}. {suggestion(unknown[0], bots)}"
        document.warn(("names",), message)


def _organisers_labels(
    document: Document, typed_labels: dict[str, str], everyone: list[str], roster_labels: dict[str, str]
) -> dict[str, str]:
    """Return the labels by entrant: those under `names`, or else a unique label from the roster or a Moodle folder."""
    labels = {name: typed_labels.get(name) or roster_labels.get(name) or student_in(name) or name for name in everyone}
    uses = Counter(labels.values())
    shared = sorted({label for name, label in labels.items() if uses[label] > 1 and name in typed_labels})
    if shared:
        message = f"several bots are shown as {join_words(map(quoted, shared))}. Give each its own label."
        document.warn(("names",), message)
    usable = {}
    for name, label in labels.items():
        is_unique = uses[label] == 1
        if name in typed_labels or (is_unique and label != name):
            usable[name] = label
    return usable


def _labels_chosen_by_entrants(known: Known, everyone: list[str], typed_labels: dict[str, str]) -> dict[str, str]:
    """Return the labels that entrants have chosen on a server, except where `names` overrules them."""
    return {
        name: entrant.own_label
        for name, entrant in known.entrants.items()
        if entrant.own_label and name in everyone and not typed_labels.get(name)
    }


def _has_local_time(tournament: TournamentSection) -> bool:
    """Whether a tournament's deadline, or one of its extensions, is typed with no time zone."""
    times = (tournament.deadline, *tournament.extensions.values())
    return any(parse_time(text).tzinfo is None for text in times if text)
