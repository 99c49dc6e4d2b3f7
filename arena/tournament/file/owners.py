"""Deciding whose each bot in the submissions folder is. Nobody comes to own an entrant by using its name."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from arena.bots.names import student_in
from arena.model.bot import BotSource
from arena.tournament.file.known import Known
from arena.tournament.file.roster import Roster
from arena.yamlfile import Document


@dataclass(slots=True)
class Submissions:
    """The bots in the submissions folder, each under its entrant's name."""

    bots: dict[str, BotSource] = field(default_factory=dict)
    folders: dict[str, str] = field(default_factory=dict)  # each entrant's bot's name in the folder
    left_out: set[str] = field(default_factory=set)  # of people who are not on the roster

    def add(self, name: str, folder: str, path: Path) -> None:
        """Give an entrant the bot that has this name in the folder."""
        self.bots[name] = BotSource(name, path)
        self.folders[name] = folder


def with_owners(
    document: Document, found: Mapping[str, Path], listed: Mapping[str, BotSource], known: Known
) -> Submissions:
    """Give each bot that was `found` in the folder to the entrant that has had that name there, or to a new one."""
    listed_paths = {name.casefold(): os.path.realpath(bot.path) for name, bot in listed.items()}
    submissions = Submissions()
    for folder, path in found.items():
        if listed_paths.get(folder.casefold()) == os.path.realpath(path):
            continue  # listed as well, to give it commands
        is_listed = folder.casefold() in listed_paths
        name = known.owner_of(folder, {*listed_paths, *(map(str.casefold, found) if is_listed else ())})
        if is_listed:
            document.warn(("submissions",), f"'{folder}' is also under 'bots', so the submission plays as '{name}'.")
        _add_unless_second(document, submissions, name, folder, path)
    return submissions


def on_roster(document: Document, found: Submissions, roster: Roster, known: Known, house: list[str]) -> Submissions:
    """Give each bot to an entrant on the roster, or else leave it out."""
    entrants = {*(person.bot for person in roster.people), *house}
    submissions = Submissions()
    for name, bot in found.bots.items():
        try:
            owner = name if name in entrants else _owner_by_roster(name, roster, known)
        except ValueError as error:
            document.warn(("roster",), f"a submission is left out: {error}")
            submissions.left_out.add(name)
        else:
            _add_unless_second(document, submissions, owner, found.folders[name], bot.path)
    return submissions


def _owner_by_roster(name: str, roster: Roster, known: Known) -> str:
    if (earlier := known.entrants.get(name)) and earlier.team is not None:
        raise ValueError(
            f"'{name}' is no longer on the roster. If its people are, under other ids or in another team, "
            f"write {name} for them in a column headed `entrant`."
        )
    return roster.bot_of(student_in(name) or name)


def _add_unless_second(document: Document, submissions: Submissions, name: str, folder: str, path: Path) -> None:
    """Of two bots of one entrant, the one under the entrant's own name plays, since a hand-in is put there."""
    if first := submissions.folders.get(name):
        kept, other = (folder, first) if folder == name else (first, folder)
        document.warn(
            ("submissions",),
            f"'{kept}' and '{other}' are both {name}'s, so '{other}' is left out. Remove one of them.",
        )
        if kept == first:
            return
    submissions.add(name, folder, path)


def check_listed_names(
    document: Document, listed: Mapping[str, BotSource], found: Mapping[str, Path], known: Known
) -> None:
    """Report a listed bot that would take over an entrant's name, and with it the entrant's games and page."""
    in_folder = {folder.casefold(): os.path.realpath(path) for folder, path in found.items()}
    for name, bot in listed.items():
        entrant = known.by_folded_name.get(name.casefold())
        if not entrant or entrant.listed or in_folder.get(name.casefold()) == os.path.realpath(bot.path):
            continue
        is_still_there = name.casefold() in in_folder or entrant.team is not None
        if entrant.number or (entrant.listed is False and is_still_there):
            message = f"'{entrant.name}' is an entrant's name, and stays theirs. List this bot under another."
            document.mistake(("bots", name), message)
