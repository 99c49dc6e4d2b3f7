"""Finding what a command refers to: the contest of a results folder, or an entrant."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from arena.errors import UsageError
from arena.store import Store
from arena.store.locks import is_served
from arena.tournament.edits import contest_in_force, review_files
from arena.tournament.file import Contest, Known, load
from arena.tournament.file.finder import absolute
from arena.tournament.file.names import match_entrant
from arena.tournament.masks import Masks


def tournament_file(store: Store, tournament: str | None = None) -> Path:
    """Where the tournament file of some results should be: beside their folder, under its stored name."""
    files = store.files()
    any_file = next(iter(files.values()), "tournaments.yaml")
    file_name = files.get(tournament or "") or any_file
    return store.folder.absolute().parent / file_name


def contest_in(store: Store, file: Path, warn: Callable[[str], object], need_bots: bool = False) -> Contest:
    """The contest that a command goes by: the one on disk, unless a server has another in force. Raises UsageError."""
    full_path = absolute(file / "tournaments.yaml" if file.is_dir() else file)
    if full_path.name in store.facts.files_in_force.get() and is_served(store.folder):
        review = review_files(store, full_path)
        if review.mistakes or review.edit:
            warn(f"The last edit of {full_path.name} is not in force. The organiser's page says why.")
        return review.contest
    try:
        return load(file, need_bots, Known.of(store))
    except UsageError as error:
        in_force = None if need_bots else contest_in_force(store, full_path)
        if not in_force:
            raise
        warn(f"{error}\nThe last good {full_path.name} is used.")
        return in_force


def contest_if_any(store: Store, file: Path | None, warn: Callable[[str], object]) -> Contest | None:
    """The contest in `file`, or else the one beside the results if there is one. Raises UsageError for a mistake."""
    beside = tournament_file(store)
    if file:
        return contest_in(store, file, warn)
    if beside.exists() or beside.name in store.facts.files_in_force.get():
        return contest_in(store, beside, warn)
    return None


def contest_of(store: Store) -> Contest | None:
    """The contest beside some results, for a command that can do without it. None if it cannot be read."""
    with suppress(UsageError):
        return contest_in(store, tournament_file(store), warn=lambda _: None)
    return None


def entrant_named(
    store: Store, typed: str, contest: Contest | None = None, also: Mapping[str, str] | None = None
) -> str:
    """The name of the entrant that has this name, label or roster id, masked or not. Raises UsageError.

    `also` gives the labels of further names that may be meant.
    """
    labels = {**(also or {}), **store.entrants.labels()}
    if typed not in labels and (masked := Masks(store).entrant_shown_as(typed)):
        return masked
    has_had_roster = any(entrant.team is not None for entrant in store.entrants.all().values())
    if has_had_roster or typed not in labels:  # only then is the contest worth reading, for its roster
        contest = contest or contest_of(store)
    roster = contest.roster if contest else None
    try:
        return match_entrant(typed, labels, roster)
    except ValueError as error:
        raise UsageError(f"In {store.folder}, {error}") from None
