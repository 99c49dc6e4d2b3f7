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
    folders: dict[str, str] = field(default_factory=dict)  # by entrant: its bot's name in the folder
    left_out: set[str] = field(default_factory=set)  # the submissions of people who are not on the roster

    def add(self, name: str, folder: str, path: Path) -> None:
        """Give an entrant the bot that has this name in the folder."""
        self.bots[name] = BotSource(name, path)
        self.folders[name] = folder


def assign_owners(
    document: Document, in_folder: Mapping[str, Path], listed: Mapping[str, BotSource], known: Known
) -> Submissions:
    """Give each bot in the submissions folder to the entrant that has had that name there, or to a new entrant."""
    listed_paths = {name.casefold(): os.path.realpath(bot.path) for name, bot in listed.items()}
    submissions = Submissions()
    for folder, path in in_folder.items():
        if listed_paths.get(folder.casefold()) == os.path.realpath(path):
            continue  # listed as well, to give it commands
        taken = set(listed_paths)
        clashes_with_listed = folder.casefold() in listed_paths
        if clashes_with_listed:  # it needs another name, which must not be that of another submission
            taken.update(other.casefold() for other in in_folder)
        name = known.owner_of(folder, taken)
        if clashes_with_listed:
            document.warn(("submissions",), f"'{folder}' is also under 'bots', so the submission plays as '{name}'.")
        _add_one_per_entrant(document, submissions, name, folder, path)
    return submissions


def match_to_roster(
    document: Document, submissions: Submissions, roster: Roster, known: Known, house: list[str]
) -> Submissions:
    """Give each bot to an entrant on the roster, or else leave it out with a warning."""
    entrants = {person.bot for person in roster.people} | set(house)
    matched = Submissions()
    for name, bot in submissions.bots.items():
        try:
            owner = name if name in entrants else _owner_by_roster(name, roster, known)
        except ValueError as error:
            document.warn(("roster",), f"a submission is left out: {error}")
            matched.left_out.add(name)
        else:
            _add_one_per_entrant(document, matched, owner, submissions.folders[name], bot.path)
    return matched


def _owner_by_roster(name: str, roster: Roster, known: Known) -> str:
    """Return the entrant on the roster that a submission is named after. Raises ValueError with the fix."""
    stored = known.entrants.get(name)
    was_on_a_roster = stored is not None and stored.team is not None
    if was_on_a_roster:
        raise ValueError(
            f"'{name}' is no longer on the roster. If its people are, under other ids or in another team, "
            f"write {name} for them in a column headed `entrant`."
        )
    return roster.bot_of(student_in(name) or name)


def _add_one_per_entrant(document: Document, submissions: Submissions, name: str, folder: str, path: Path) -> None:
    """Give an entrant a bot. If the entrant has a bot already, keep one of the two and warn of the other."""
    earlier_folder = submissions.folders.get(name)
    if not earlier_folder:
        submissions.add(name, folder, path)
        return
    # A hand-in is put under the entrant's own name, so a bot of that name is preferred.
    kept = folder if folder == name else earlier_folder
    dropped = earlier_folder if folder == name else folder
    message = f"'{kept}' and '{dropped}' are both {name}'s, so '{dropped}' is left out. Remove one of them."
    document.warn(("submissions",), message)
    if kept != earlier_folder:
        submissions.add(name, folder, path)


def check_listed_names(
    document: Document, listed: Mapping[str, BotSource], in_folder: Mapping[str, Path], known: Known
) -> None:
    """Report a listed bot that would take over an entrant's name, and with it the entrant's games and page."""
    submission_paths = {folder.casefold(): os.path.realpath(path) for folder, path in in_folder.items()}
    for name, bot in listed.items():
        entrant = known.by_folded_name.get(name.casefold())
        if not entrant or entrant.listed:
            continue
        if submission_paths.get(name.casefold()) == os.path.realpath(bot.path):
            continue  # the entrant's own submission, listed to give it commands
        is_on_a_server = bool(entrant.number)
        was_seen_as_entrant = entrant.listed is False  # None means that no run has seen it
        is_still_there = name.casefold() in submission_paths or entrant.team is not None
        if is_on_a_server or (was_seen_as_entrant and is_still_there):
            message = f"'{entrant.name}' is an entrant's name, and stays theirs. List this bot under another."
            document.mistake(("bots", name), message)
