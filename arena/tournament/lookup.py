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
    """Where the tournament file of some results should be: beside their folder, under the name that they recall."""
    files = store.files()
    return store.folder.absolute().parent / (
        files.get(tournament or "") or next(iter(files.values()), "tournaments.yaml")
    )


def contest_in(store: Store, file: Path, warn: Callable[[str], object], need_bots: bool = False) -> Contest:
    """The contest that a command goes by: the one on disk, unless a server has another in force. Raises UsageError."""
    whole = absolute(file / "tournaments.yaml" if file.is_dir() else file)
    if whole.name in store.facts.files_in_force.get() and is_served(store.folder):
        review = review_files(store, whole)
        if review.mistakes or review.edit:
            warn(f"The last edit of {whole.name} is not in force. The organiser's page says why.")
        return review.contest
    try:
        return load(file, need_bots, Known.of(store))
    except UsageError as error:
        if need_bots or not (in_force := contest_in_force(store, whole)):
            raise
        warn(f"{error}\nThe last good {whole.name} is used.")
        return in_force


def contest_if_any(store: Store, file: Path | None, warn: Callable[[str], object]) -> Contest | None:
    """The contest in `file`, or else the one beside the results if there is one. Raises UsageError for a mistake."""
    beside = tournament_file(store)
    is_there = file or beside.exists() or beside.name in store.facts.files_in_force.get()
    return contest_in(store, file or beside, warn) if is_there else None


def contest_of(store: Store) -> Contest | None:
    """The contest beside some results, for a command that can do without it. None if it cannot be read."""
    with suppress(UsageError):
        return contest_in(store, tournament_file(store), lambda _: None)
    return None


def entrant_named(
    store: Store, typed: str, contest: Contest | None = None, also: Mapping[str, str] | None = None
) -> str:
    """The entrant with this name, label or roster id, masked or not, or one of those in `also`. Raises UsageError."""
    labels = {**(also or {}), **store.entrants.labels()}
    if typed not in labels and (masked := Masks(store).entrant_shown_as(typed)):
        return masked
    if any(entrant.team is not None for entrant in store.entrants.all().values()) or typed not in labels:
        contest = contest or contest_of(store)
    roster = contest.roster if contest else None
    try:
        return match_entrant(typed, labels, roster)
    except ValueError as error:
        raise UsageError(f"In {store.folder}, {error}") from None
