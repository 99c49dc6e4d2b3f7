"""Loading a tournament file: its bots, whose they are, and the tournaments that they play."""

import os
from collections import Counter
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
from arena.tournament.file.finder import Finder, absolute, locate, missing
from arena.tournament.file.known import Known
from arena.tournament.file.membership import roster_of
from arena.tournament.file.names import KnownBots, match_entrant
from arena.tournament.file.owners import check_listed_names, on_roster, with_owners
from arena.tournament.file.roster import Roster
from arena.tournament.file.schema import MAX_BOTS, ServerSection, TournamentFile
from arena.tournament.file.tournaments import settings_of
from arena.yamlfile import Document, quoted
from arena.yamlfile.tree import read_text


@dataclass(frozen=True, slots=True)
class Contest:
    """A tournament file that has been checked, with its defaults filled in and its paths absolute."""

    file: Path
    bots: dict[str, BotSource]
    submissions: Path | None
    labels: dict[str, str]
    labelled_by_organiser: frozenset[str]
    python: Path | None
    read: tuple[Path, ...]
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
    named_fields: dict[str, frozenset[str]]  # for each tournament with a list of `bots`: those, handed in or not
    lacking: tuple[Path, ...]  # the sandbox's paths that are not on this machine
    texts: dict[str, str] = field(repr=False)  # of the files that were read, by their paths from this one's folder

    @property
    def entrants(self) -> list[Entrant]:
        """Everyone who has a bot or is on the roster, as they are to be stored."""
        teams = {person.bot: person.team for person in reversed(self.roster.people)} if self.roster else {}
        return [
            Entrant(name, self.labels.get(name, name), name in self.listed, self.folders.get(name), teams.get(name))
            for name in dict.fromkeys([*self.bots, *teams])
        ]

    @property
    def deadlines(self) -> list[datetime]:
        """Every deadline and every extension's end."""
        return [end for each in self.tournaments for end in (each.deadline, *each.extensions.values()) if end]

    @property
    def is_for_members(self) -> bool:
        """Whether its server shows results only to those who have signed in, or have a token."""
        return self.server.visibility == "members" if self.server.visibility else bool(self.roster)

    def has_deadline(self, name: str, settings: Settings) -> bool:
        """Whether a tournament's deadline holds for a bot. House bots and a gauntlet's opponents have none."""
        return name not in self.house and name not in settings.against

    def require_paths(self, known: Known) -> None:
        """Raise HostError unless all that bots need, and the folder that has held entrants' bots, is there."""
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


def load(
    path: Path,
    need_bots: bool = True,
    known: Known | None = None,
    texts: dict[str, str] | None = None,
    is_served: bool = False,
) -> Contest:
    """Read a tournament file, or a folder's tournaments.yaml. Raises one UsageError that lists every mistake.

    Without `need_bots`, the bots may be absent or too few, and a sandbox path that is absent is dropped with a warning.
    `texts` are used in place of the files on disk; any that it lacks is read and added. If the contest `is_served`,
    its entrants may have handed in nothing yet.
    """
    known = known or Known()
    texts = {} if texts is None else texts
    if os.path.isdir(path):
        path = path / "tournaments.yaml"
    file = absolute(path)
    if not os.path.exists(file) and file.name not in texts:
        raise UsageError(
            escape_controls(f"{path}: {missing(file)} 'arena init' writes a tournament file to start from.")
        )
    read = partial(_read_once, file.parent, texts)
    document = Document(file, str(path), read)
    typed = document.read(TournamentFile)
    finder = Finder(document, file.parent, need_bots, read)

    listed = finder.listed_bots(typed)
    # An example bot comes before the submissions, so that no entrant can take its place by taking its name.
    listed |= {
        name: BotSource(name, path)
        for name, path in example_sources().items()
        if name in typed.house and name not in map(str.casefold, listed)
    }
    has_server = is_served or "server" in typed.model_fields_set
    folder = _submissions_folder(document, typed, file.parent, has_server)
    # A server makes the folder when it starts.
    found = finder.submissions(folder, may_be_absent=has_server and not known.has_submissions) if folder else {}
    submissions = with_owners(document, found, listed, known)

    if typed.roster and typed.server.signup == "open":
        message = "with a roster, anyone could sign up under a student's name. Write 'invite', or remove the roster."
        document.mistake(("server", "signup"), message)
    roster_file = locate(file.parent, typed.roster) if typed.roster else None
    roster = None
    if roster_file and (people := finder.people(roster_file)) is not None:
        names = [name for name in (*submissions.bots, *listed) if name not in typed.house]
        roster = roster_of(people, known, names, typed.house, partial(document.mistake, ("roster",)))
        submissions = on_roster(document, submissions, roster, known, typed.house)

    bots = listed | {name: bot for name, bot in submissions.bots.items() if name not in listed}
    default_field = tuple(bots)
    examples = _examples_in_tournaments(document, typed, bots, set(listed), roster)
    listed |= examples
    bots |= examples
    check_listed_names(document, listed, found, known)
    if len(bots) > MAX_BOTS:
        place = ("submissions",) if folder else ("bots",)
        document.mistake(place, f"there are {len(bots):,} bots, over the limit of {MAX_BOTS:,}. Split the contest.")
    python = finder.python(typed.sandbox.python)
    readable = [
        finder.readable_path(("sandbox", "read", index), text) for index, text in enumerate(typed.sandbox.read) if text
    ]

    complete = need_bots and finder.complete and document.is_valid(("submissions",))
    on_the_roster = roster.labels if roster else {}
    expected = [name for name, entrant in known.entrants.items() if entrant.number and not roster]
    everyone = list(dict.fromkeys([*bots, *on_the_roster, *expected]))
    if complete and (unknown := [name for name in typed.names if name not in everyone]):
        message = f"there is no bot named {join_words(map(quoted, unknown), 'or')}. {suggestion(unknown[0], bots)}"
        document.warn(("names",), message)
    chosen = {name: entrant.own_label for name, entrant in known.entrants.items() if entrant.own_label}
    chosen = {name: label for name, label in chosen.items() if name in everyone and not typed.names.get(name)}
    # The file cannot name a bot by a label that its entrant chose, or else an entrant could change what it means.
    labels = _labels(document, typed.names, everyone, on_the_roster)
    nameable = KnownBots(
        document=document,
        labels={name: labels.get(name, name) for name in bots},
        roster=roster,
        complete=complete,
        default_field=default_field,
        expected=tuple(expected) if is_served else None,
        left_out=submissions.left_out,
    )
    house = nameable.present(nameable.several(("house",), typed.house))
    tournaments, named_fields = settings_of(document, typed, nameable, house, known)
    about_file = locate(file.parent, typed.about) if typed.about else None
    about = finder.text(("about",), about_file) if about_file else ""
    document.finish()
    return Contest(
        file=file,
        bots=bots,
        submissions=folder,
        labels=labels | chosen,
        labelled_by_organiser=frozenset(typed.names),
        python=python,
        read=tuple(filter(None, readable)),
        tournaments=tournaments,
        seeds={tournament.name: tournament.seed for tournament in typed.tournaments if tournament.seed},
        embargoed=frozenset(tournament.name for tournament in typed.tournaments if tournament.embargo),
        warnings=tuple(document.warnings),
        house=frozenset(house),
        listed=frozenset(listed),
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
        folders=submissions.folders,
        named_fields=named_fields,
        lacking=tuple(finder.lacking),
        texts=texts,
    )


def _read_once(base: Path, texts: dict[str, str], path: Path) -> str:
    name = str(path.relative_to(base)) if path.is_relative_to(base) else str(path)
    if name not in texts:
        texts[name] = read_text(path)
    return texts[name]


def _submissions_folder(document: Document, typed: TournamentFile, base: Path, has_server: bool) -> Path | None:
    if typed.submissions or not has_server:
        return locate(base, typed.submissions) if typed.submissions else None
    name = DEFAULT_SUBMISSIONS
    if "server" not in typed.model_fields_set:
        document.warn((), f"uploads go to '{name}'. Add 'submissions: {name}', or `arena run` will leave them out.")
    return base / name


def _examples_in_tournaments(
    document: Document, typed: TournamentFile, bots: dict[str, BotSource], listed: set[str], roster: Roster | None
) -> dict[str, BotSource]:
    """Return the example bots that tournaments name. A name that already means another bot keeps that meaning."""
    labels = {name: typed.names.get(name) or name for name in bots}
    found = {}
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
