"""Finding what a command refers to: an entrant, or the tournament file of a results folder."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from arena.errors import UsageError
from arena.store import Store, open_for_reading
from arena.tournament.file import Contest, load
from arena.tournament.file.names import match_entrant


def entrant_named(store: Store, typed: str, also: Mapping[str, str] | None = None) -> str:
    """The stored entrant with this name, label or roster id, or one of those in `also`. Raises UsageError."""
    try:
        return match_entrant(typed, {**(also or {}), **store.entrants.labels()})
    except ValueError as error:
        contest = contest_of(store.folder)  # the roster is not stored, since results may be handed out
        if contest and contest.roster:
            with suppress(ValueError):
                return contest.roster.bot_of(typed)
        raise UsageError(f"In {store.folder}, {error}") from None


def tournament_file(results: Path, tournament: str | None = None) -> Path:
    """Where the tournament file of some results should be: beside their folder, under the name that they recall."""
    with open_for_reading(results, missing_ok=True) as store:
        files = store.files()
    return results.absolute().parent / (files.get(tournament or "") or next(iter(files.values()), "tournaments.yaml"))


def contest_of(results: Path) -> Contest | None:
    """The contest beside some results, for a command that can do without it. None if it cannot be read."""
    with suppress(UsageError):
        return load(tournament_file(results), need_bots=False)
    return None


def contest_if_any(results: Path, file: Path | None) -> Contest | None:
    """The contest in `file`, or else the one beside the results if there is one. Raises UsageError for a mistake."""
    beside = tournament_file(results)
    return load(file or beside, need_bots=False) if file or beside.exists() else None
